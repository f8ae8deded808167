import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.interface import InputError
from games.planet_wars.generator import generate_map
from ringside.competition_files.document import parse
from ringside.competition_files.plan import read_plan

CUP = """\
name = "Café Cup"
game = "planet-wars"
seed = 1
bots = ["bots/alice.py", "bots/bob", "house:rush"]
maps = ["maps/*.txt"]

[[stages]]
format = "round-robin"
rounds = 20
"""


@pytest.fixture
def read(tmp_path):
    (tmp_path / "bots/bob").mkdir(parents=True)
    (tmp_path / "bots/bob/MyBot.py").write_text("print('go')")
    (tmp_path / "bots/alice.py").write_text("print('go')")
    (tmp_path / "maps").mkdir()
    for number in (1, 10, 2):
        (tmp_path / f"maps/map{number}.txt").write_text(generate_map(number).text)

    def read(content=CUP):
        (tmp_path / "cup.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_plan(tmp_path / "cup.toml")

    return read


def test_paths_are_relative_to_the_file_and_maps_come_in_natural_order(read):
    plan = read()

    assert plan.slug == "cafe-cup"
    assert [getattr(bot, "name", bot) for bot in plan.bots] == ["alice", "bob", "rush"]
    assert [game_map.name for game_map in plan.maps] == ["map1", "map2", "map10"]


@pytest.mark.parametrize(
    "content",
    [
        CUP.encode("utf-8-sig"),
        CUP.encode("utf-16"),
        CUP.encode("cp1252"),
        CUP.replace("\n", "\r\n"),
        CUP.replace("name =", "Name =").replace("round-robin", "Round Robin").replace("house:rush", "House: Rush"),
        CUP.replace('["maps/*.txt"]', "'MAPS\\*.TXT'"),
        CUP.replace('"bots/alice.py", "bots/bob"', '"bots/*"'),
        CUP.replace("[[stages]]", "[stages]").replace("20", '"20"'),
        f"```toml\n{CUP}```\n".replace(" = ", "\xa0= "),
    ],
    ids=["bom", "utf-16", "cp1252", "crlf", "capitals", "windows-path", "pattern", "one-stage", "pasted"],
)
def test_a_file_as_people_save_it_means_the_same(read, content):
    assert read(content).fingerprint == read().fingerprint


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rounds", "round", "`round` is not a known key in stage 1. Did you mean `rounds`"),
        ("rounds = 20", "rounds = 0", "`rounds` in stage 1 cannot be 0"),
        ("rounds = 20", 'slug = "cup"', "`slug` does not belong in stage 1. Move it above"),
        ("rounds = 20", "[limits]\nmemory = 1", r"`memory` is not a known key in \[limits\]"),
        ("round-robin", "league", "`format` in stage 1 cannot be 'league'.*round-robin"),
        ('game = "planet-wars"', "", "`game` is missing"),
        ("planet-wars", "tiddlywinks", "tiddlywinks"),
        ('"Café Cup"', "“Café Cup”", "(?s)line 1.*straight quotes"),
        ("bots/bob", "bots\\bob", "forward slashes"),
        ("bots/bob", "bots/carol", "no bot at .*bots/carol"),
        ("bots/bob", "bots/alice.py", "two bots are called alice"),
        ("house:rush", "house:nobody", "nobody"),
        ('"bots/alice.py", "bots/bob", ', "", "at least 2 bots"),
        ("maps/*.txt", "maps/*.map", "no map at"),
        ("maps/*.txt", "maps", "is a folder"),
        ("maps/*.txt", "bots/alice.py", "(?i)alice.py.*line 1"),
    ],
)
def test_a_mistake_is_named_with_its_file(read, old, new, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(CUP.replace(old, new))

    assert "cup.toml" in str(refusal.value)


def test_the_fingerprint_follows_what_decides_the_games_and_nothing_else(read, tmp_path):
    before = read().fingerprint

    assert read('# Ours\ndescription = "Welcome"\n' + CUP).fingerprint == before
    assert read(CUP.replace("seed = 1", "seed = 2")).fingerprint != before
    (tmp_path / "bots/bob/MyBot.py").write_text("print('stop')")
    assert read().fingerprint != before


@given(st.integers(0, len(CUP)), st.integers(0, 12), st.text('[]="\\\n.-0ae{},', max_size=4))
def test_a_damaged_file_is_read_or_refused_by_name(start, length, insertion):
    try:
        outcome = parse(CUP[:start] + insertion + CUP[start + length :], "cup.toml").stages
    except InputError as error:
        outcome = str(error).startswith("cup.toml")
    assert outcome
