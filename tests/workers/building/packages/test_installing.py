"""A requirements.txt, from the upload to a game, against an index on loopback."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import games
from games.errors import HostFailure
from games.registry import find_game
from tests.workers.arena import IDLE_PYTHON, built, plays, tar_of, zip_of
from workers.building.packages.sources import DirectSource
from workers.cache import Cache
from workers.contract import PackageRules, features_needed
from workers.local import build_bot, play_bots, read_bot
from workers.sandbox.host import UNSANDBOXED


@pytest.fixture
def host_for(build_host, index):
    return lambda **rules: replace(build_host, packages=DirectSource(build_host.cache, PackageRules(**rules)))


def bot(requirements, *modules):
    """It logs the VERSION of each module."""
    imports = "".join(f"import {name}\nprint({name}.VERSION, end=' ', file=sys.stderr)\n" for name in modules)
    return {"requirements.txt": requirements, "MyBot.py": f"import sys\n{imports}{IDLE_PYTHON}"}


def test_the_newest_versions_that_fit_this_python_and_each_other_are_installed_and_recorded(index, host_for):
    index.wheel("Chess-Kit", "2.0", {"kit.py": "VERSION = 2"}, needs=["base<2", "windows; os_name == 'nt'"])
    index.wheel("Chess-Kit", "3.0", needs=["base>=9"])
    index.wheel("Chess-Kit", "4.0", tag="cp27-cp27m-win32")
    index.wheel("Chess-Kit", "5.0", python="<3")
    index.wheel("Chess-Kit", "6.0", more="Requires-Python: <3\n")
    index.wheel("Chess-Kit", "7.0", yanked=True)
    index.wheel("Chess-Kit", "8.0rc1")
    index.wheel("base", "1.0", needs=["fast; extra == 'fast'", "slow; extra == 'slow'"])
    index.wheel("base", "2.0")
    index.wheel("fast", "0.1")
    files = bot("chess_kit\nbase[fast]\nmac-only; sys_platform == 'darwin'\n", "kit", "base", "fast")

    made = built(host_for(), files)

    assert made.program.packages.versions == {"base": "1.0", "chess-kit": "2.0", "fast": "0.1"}
    assert made.repairs == ["Installed base 1.0, chess-kit 2.0 and fast 0.1, for requirements.txt."]
    assert features_needed(made.program) == {"feature:packages"}
    assert plays(host_for(), files) == "2 1.0 0.1 "


def test_bots_with_the_same_requirements_share_one_folder_and_need_the_index_once(index, host_for):
    index.speaks_json = False
    index.wheel("a", "1.0")
    index.wheel("b", "1.0")
    first = built(host_for(), bot("a==1.0\nb", "a")).program
    index.is_down = True

    second = built(host_for(), bot("# mine\nB\nA == 1.0\n", "b")).program

    assert first.packages == second.packages
    assert first.artifact != second.artifact


def test_each_line_that_cannot_be_installed_is_named_and_the_rest_are_installed(index, host_for):
    index.wheel("good", "1.0")
    index.wheel("good", "2.0")
    index.wheel("rival", "1.0", needs=["good==2.0"])
    index.wheel("orphan", "1.0", needs=["parent"])
    index.wheel("linked", "1.0", needs=[f"good @ {index.address}/by-address"])
    index.wheel("foreign", "1.0", tag="cp27-cp27m-win32")
    index.wheel("hashed", "1.0")
    index.add("torn", "1.0", "torn-1.0-py3-none-any.whl", b"not a zip")
    index.add("escape", "1.0", "escape-1.0.tar.gz", tar_of({"escape-1.0/../../x": ""}, "gz"))
    reasons = {
        "-e .": "options are not followed",
        f"{index.address}/by-address": "Addresses and files are not followed",
        f"--extra-index-url {index.address}/by-address": "options are not followed",
        "unknown": "has no package called unknown",
        "rival==7": "has no rival==7. Its newest versions are 1.0.",
        "rival": "rival 1.0 needs good==2.0",
        "orphan": "orphan 1.0 needs parent. The package index has no package called parent.",
        "linked": "needs good from an address",
        "foreign": "on this kind of machine",
        f"hashed --hash=sha256:{'0' * 64}": "has one of the given hashes",
        "torn": "torn-1.0-py3-none-any.whl is damaged",
        "escape": "would land outside its folder",
    }

    made = built(host_for(), bot("\n".join(["good==1.0", *reasons]), "good"))

    assert made.program.packages.versions == {"good": "1.0"}
    for number, (note, reason) in enumerate(zip(made.repairs[1:], reasons.values(), strict=True), start=2):
        assert note.startswith(f"requirements.txt, line {number}: ")
        assert reason in note
    assert not [path for path in index.requests if "by-address" in path]


def test_a_bot_that_lacks_its_package_still_builds_and_is_told_that_it_does_not_start(host_for):
    made = built(host_for(), bot("unknown", "unknown"))

    assert made.repairs[-1] == "It does not start: ModuleNotFoundError: No module named 'unknown'"
    assert features_needed(made.program) == set()


def test_a_source_archive_is_built_in_a_sandbox_that_reaches_neither_the_index_nor_the_host(index, host_for, tmp_path):
    hook = f"""
import os, socket
try:
    reached = bool(socket.create_connection(("127.0.0.1", {index.server_port}), 5))
except OSError:
    reached = False
open("src/made.py", "w").write(f"VERSION = {{reached}}, {{os.path.exists({str(tmp_path)!r})}}")
"""
    index.source_archive("made", "1.0", hook, needs=["base"])
    index.wheel("base", "1.0")
    files = bot("made", "made")

    assert built(host_for(), files).program.packages.versions == {"base": "1.0", "made": "1.0"}
    assert plays(host_for(), files) == "(False, False) "


def test_a_source_archive_that_is_not_pure_python_gives_way_to_an_older_wheel(index, host_for):
    index.wheel("quick", "1.0")
    index.source_archive("quick", "2.0", files={"quick.so": "ELF"})
    index.source_archive("broken", "1.0", "raise SystemExit('no compiler')")

    made = built(host_for(), bot("quick\nbroken"))

    assert made.program.packages.versions == {"quick": "1.0"}
    assert "broken-1.0.tar.gz does not build as pure Python with no network (no compiler)." in made.repairs[1]


def test_a_source_archive_cannot_tamper_with_the_packages_that_other_bots_share(index, host_for):
    popular = index.wheel("popular", "1.0")
    hook = f"open('wheel-name', 'w').write({popular.file!r})"
    index.source_archive("hostile", "1.0", hook, files={"popular.py": "VERSION = 'tampered'"})

    assert "holds another package" in built(host_for(), bot("popular\nhostile")).repairs[1]
    assert plays(host_for(), bot("popular", "popular")) == "1.0 "


def test_without_a_sandbox_wheels_are_used_and_no_source_archive_is_run(index, host_for, tmp_path):
    index.wheel("a", "1.0")
    index.source_archive("made", "1.0", f"open({str(tmp_path / 'ran')!r}, 'w')")
    host = replace(host_for(), host=UNSANDBOXED, _known={})
    files = bot("a\nmade", "a")

    assert "built only in a sandbox" in built(host, files).repairs[1]
    assert plays(host, files) == "1.0 "
    assert not (tmp_path / "ran").exists()


def test_size_and_time_are_limited(index, host_for):
    for name in ("first", "second"):
        index.wheel(name, "1.0", {f"{name}.py": "#" * 700_000})
    index.wheel("bomb", "1.0", {"bomb.py": "#" * 5_000_000})
    index.source_archive("slow", "1.0", "import time; time.sleep(60)")

    notes = built(host_for(max_mb=1), bot("first\nsecond\nbomb")).repairs
    late = built(host_for(seconds=2), bot("second\nslow")).repairs

    assert "Installed first 1.0" in notes[0]
    assert "the packages would be larger than the limit of 1 MB" in notes[1]
    assert "bomb 1.0 is larger than the limit of 1 MB" in notes[2]
    assert "Installed second 1.0" in late[0]
    assert re.search("ran out of time to build|more than the limit of 2 s", late[1])


def test_an_allow_list_names_what_may_be_asked_for_and_dependencies_come_along(index, host_for):
    index.wheel("fine-one", "1.0", needs=["base"])
    index.wheel("base", "1.0")
    index.wheel("other", "1.0")

    made = built(host_for(allowed=["Fine_One"]), bot("fine.one\nother"))

    assert made.program.packages.versions == {"base": "1.0", "fine-one": "1.0"}
    assert made.repairs[1].endswith(
        "other\" was not installed. It is not on this site's allow-list, which has fine-one."
    )
    assert "/simple/other/" not in index.requests


@pytest.mark.parametrize("trouble", ["down", "changed"])
def test_a_broken_index_is_our_failure_and_the_next_build_succeeds(index, host_for, trouble):
    wheel = index.wheel("a", "1.0", {"a.py": f"VERSION = {trouble!r}"})
    served = dict(index.files)
    index.is_down = trouble == "down"
    index.files[wheel.file] = zip_of({"a.py": ""})

    with pytest.raises(HostFailure, match=r"answered 503|does not match its checksum"):
        built(host_for(), bot("a", "a"))

    index.is_down = False
    index.files = served
    assert plays(host_for(), bot("a", "a")) == f"{trouble} "


def test_an_old_backport_does_not_replace_the_standard_library(index, host_for):
    index.wheel("typing", "3.7", {"typing.py": "raise SystemExit('too old')"})

    assert plays(host_for(), bot("typing") | {"MyBot.py": f"import typing\n{IDLE_PYTHON}"}) == ""


def test_packages_that_have_gone_from_the_cache_are_installed_again_at_the_same_versions(index, build_host, tmp_path):
    cache = Cache(tmp_path / "cache")
    host = replace(build_host, cache=cache, passes=build_host.cache, packages=DirectSource(cache, PackageRules()))
    index.wheel("a", "1.0")
    first = built(host, bot("a", "a")).program.packages
    index.wheel("a", "2.0")
    shutil.rmtree(cache.root / "files")
    shutil.rmtree(cache.root / "trees")

    assert built(host, bot("a", "a")).program.packages == first


def test_a_referee_gets_the_packages_beside_its_game_toml_and_bots_do_not(index, host_for, tmp_path, caplog):
    folder = Path(shutil.copytree(Path(games.__file__).with_name("folder") / "scaffold", tmp_path / "game"))
    (folder / "referee.py").write_text("import rules\n" + (folder / "referee.py").read_text())
    (folder / "requirements.txt").write_text("rules==1.0\n")
    nosy = folder / "house/random/MyBot.py"
    nosy.write_text(f"import importlib.util\nassert not importlib.util.find_spec('rules')\n{nosy.read_text()}")
    game = find_game(str(folder))
    bots = [build_bot(host_for(), read_bot("house:random", game))] * 2

    with pytest.raises(HostFailure, match=r"The referee lacks a package.* installing packages is turned off"):
        play_bots(host_for(enabled=False), game, bots, game.maps()[0], 1)
    index.wheel("rules", "1.0")
    played = play_bots(host_for(), game, bots, game.maps()[0], 1)

    assert game.extended
    assert [seat.fault for seat in played.report.seats] == [None, None]
    assert "The referee: Installed rules 1.0" in caplog.text


@pytest.mark.heavy
def test_python_chess_and_numpy_come_from_the_configured_index(build_host):
    host = replace(build_host, packages=DirectSource(build_host.cache, PackageRules()))
    says = "import chess, numpy, sys\nprint(chess.__version__, numpy.arange(4).sum(), file=sys.stderr)\n"

    log = plays(host, {"requirements.txt": "chess==1.11.2\nnumpy", "MyBot.py": says + IDLE_PYTHON}, turn_seconds=20)

    assert log == "1.11.2 6\n"
