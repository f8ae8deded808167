import ast
import builtins
import random
import re
import sysconfig
from pathlib import Path

import pytest

from games.bundles import files_in
from games.planet_wars.game import GAME
from workers.building import similarity
from workers.building.fingerprints import fingerprinted
from workers.building.languages import load_languages
from workers.building.opened_sources import OpenedSource
from workers.contract.similarity import SimilaritySettings

EXTENSIONS = {
    each for language in load_languages().values() for each in language.extensions + language.other_extensions
}
STARTER = files_in(GAME.starters["python"])
HOUSE = {name: bot.all_files() for name, bot in GAME.house_bots.items()}


def compare(bots, house=()):
    starters = [(path, content.decode()) for path, content in STARTER.items()]
    sources = (OpenedSource(key, files) for key, files in bots.items())
    return similarity.compare(sources, SimilaritySettings(starters=starters, house=house), EXTENSIONS)


def independent_work(count):
    """Real code by different people: the first lines of modules of Python's own library."""
    library = Path(sysconfig.get_path("stdlib"))
    modules = [path for folder in (".", "email", "http", "urllib") for path in sorted((library / folder).glob("*.py"))]
    texts = [path.read_text() for path in modules if not path.name.startswith("_")]
    return [text[text.index("\ndef ") :][:4000].encode() for text in texts if "\ndef " in text][:count]


def disguised(source):
    """With every name changed, its functions and methods in another order, and no comments or docstrings."""
    tree = ast.parse(source)
    names = {}
    for node in ast.walk(tree):
        for field in ("id", "arg", "name", "attr"):
            name = getattr(node, field, None)
            if isinstance(name, str) and not hasattr(builtins, name):
                setattr(node, field, names.setdefault(name, f"thing_{len(names)}"))
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
        if isinstance(node, ast.Module | ast.ClassDef):
            random.Random(1).shuffle(node.body)
    return ast.unparse(tree).encode()


def test_a_renamed_reordered_and_padded_copy_comes_first_among_120_bots():
    *work, padding = independent_work(109)
    bots = {f"student-{number}": STARTER | {"strategy.py": code} for number, code in enumerate(work)}
    bots |= {f"idle-{number}": STARTER for number in range(10)}
    original = HOUSE["futures"]["search.py"]
    bots["author"] = STARTER | {"search.py": original}
    bots["copier"] = STARTER | {"lib/brain.py": disguised(original), "extra.py": padding}
    assert len(bots) == 120

    report = compare(bots)

    first, *others = report.pairs
    assert (first.left, first.right) == ("author", "copier")
    assert first.left_share > 0.8 > first.right_share
    assert all(max(pair.left_share, pair.right_share) < 0.8 for pair in others)
    assert {f"idle-{number}" for number in range(10)} <= set(report.notes)
    longest = first.passages[0]
    assert (longest.left.path, longest.right.path) == ("search.py", "lib/brain.py")
    assert longest.left.lines == original.decode().split("\n")[longest.left.first_line - 1 :][: len(longest.left.lines)]
    assert len(longest.left.lines) > 10


def test_two_bots_that_share_only_the_starter_are_no_pair():
    one, other = independent_work(2)

    report = compare({"one": STARTER | {"own.py": one}, "other": STARTER | {"own.py": other}})

    assert (report.compared, report.pairs) == (2, [])


@pytest.mark.parametrize(("holders", "is_listed"), [(10, True), (11, False)])
def test_code_that_many_bots_have_is_left_out(holders, is_listed):
    handout = {"handout.py": HOUSE["greedy"]["MyBot.py"]}

    assert bool(compare({str(number): handout for number in range(holders)}).pairs) == is_listed


def test_a_house_bot_is_paired_with_its_copy_but_not_with_its_own_kind():
    report = compare(dict.fromkeys(["house", "house too", "student"], HOUSE["futures"]), house=["house", "house too"])

    assert [(pair.left, pair.right) for pair in report.pairs] == [("house", "student"), ("house too", "student")]


@pytest.mark.parametrize("language", GAME.starters)
def test_in_each_language_new_names_change_no_fingerprint(language):
    own = files_in(GAME.starters[language][-1:])
    path = next(path for path in own if Path(path).stem.lower() in ("mybot", "main"))
    text = own[path].decode()
    renamed = re.sub(r"\b(source|target|needed|claimed)\b", r"my_\1_2", text)

    assert renamed != text
    assert fingerprinted(path, renamed).hashes.tolist() == fingerprinted(path, text).hashes.tolist()


def test_what_cannot_be_compared_is_named_and_the_rest_goes_on(monkeypatch):
    monkeypatch.setattr(similarity, "MAX_BOT_SECONDS", 0.2)
    code = {"MyBot.py": HOUSE["greedy"]["MyBot.py"]}
    bots = {
        "built": {"bot.jar": b"PK\x03\x04\0", "vendor/library.py": code["MyBot.py"]},
        "slow": {"MyBot.py": b"a=1\n" * 130_000},
        "large": code | {"table.py": b"#" * 600_000},
        "plain": code,
    }

    report = compare(bots)

    assert [(pair.left, pair.right) for pair in report.pairs] == [("large", "plain")]
    assert report.notes == {
        "built": "Its upload holds no source.",
        "slow": "Reading its source took over 0.2 s.",
        "large": "Only 512 kB of its source was compared, without table.py.",
    }
