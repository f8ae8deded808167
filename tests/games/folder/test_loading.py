import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.folder.loading import game_files, load_game
from games.folder.manifest import parse_manifest
from games.interface import InputError

EXAMPLE = Path(__file__).parents[3] / "examples/light-cycles"


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(EXAMPLE, tmp_path / "game"))


def test_a_folder_declares_its_maps_bots_and_viewer():
    game = load_game(EXAMPLE)

    assert (game.slug, game.min_seats, game.usual_seats, game.referee_language) == ("light-cycles", 4, 4, "python")
    assert [each.name for each in game.maps()] == ["open", "pillars"]
    assert (list(game.house_bots), list(game.starters)) == (["hugger", "roomy", "wanderer"], ["python"])
    assert game.viewer == EXAMPLE / "viewer.js"


def test_a_game_as_windows_saves_it_is_the_same_game(folder):
    for path in (folder / "game.toml", folder / "maps/open.txt", folder / "rules.md"):
        text = (
            path.read_text()
            .replace("turn_seconds", "Turn-Seconds")
            .replace("\n", " \r\n" * (path.suffix == ".txt") or "\r\n")
        )
        path.write_bytes(text.encode("utf-16"))
    (folder / "game.toml").rename(folder / "Game.TOML")
    (folder / "maps/Thumbs.db").write_bytes(b"\0\1")
    (folder / "maps").rename(folder / "Maps")

    game, clean = load_game(folder), load_game(EXAMPLE)

    assert (game.turn_seconds, game.rules, game.maps()) == (clean.turn_seconds, clean.rules, clean.maps())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seats = 4", "seats = 0", "`seats` must be a number from 1"),
        ("seats = 4", "seats = 1", '`seats = 1` and `scoring = "solo"` go together'),
        ("seats = 4", "seats = ", "not valid TOML.*line 3"),
        ("max_turns", "max_turn", "Did you mean `max_turns`"),
        ('language = "python"', "", r"`language` is missing in \[referee\]"),
        ("[referee]", "[referee]\nsummary = 'x'", "Move it above"),
        ("referee.py", "../referee.py", "no such file in the game's folder"),
        ('= "wanderer"', '= "nobody"', "no folder house/nobody"),
        ("[.#0-3]+", "[.0-3]+", "maps/pillars.txt: Line 2"),
        ("[.#0-3]+", "[", "`map_line` cannot be"),
        ("Light Cycles", "光", "Add one: slug"),
    ],
)
def test_a_mistake_in_game_toml_is_named(folder, old, new, message):
    (folder / "game.toml").write_text((folder / "game.toml").read_text().replace(old, new))

    with pytest.raises(InputError, match=rf"(?s)game\.toml: .*{message}"):
        load_game(folder)


def test_hidden_files_do_not_travel(folder):
    (folder / ".env").write_text("secret")

    assert game_files(folder).keys() == game_files(EXAMPLE).keys()


@given(st.integers(0, 400), st.text(max_size=6))
def test_a_damaged_game_toml_is_read_or_refused(at, noise):
    text = (EXAMPLE / "game.toml").read_text()
    try:
        assert parse_manifest(text[:at] + noise + text[at + 3 :]).slug
    except InputError as error:
        assert str(error)  # noqa: PT017
