import json

import pytest

from ringside.cli import main


@pytest.fixture
def run(capsys):
    def command(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        return ended.value.code, capsys.readouterr().out

    return command


@pytest.fixture
def check(run, tmp_path):
    """Checks a new game after one change to it."""

    def check_changed(name="game.toml", old="", new=""):
        run("new", "game", tmp_path / "hex")
        path = tmp_path / "hex" / name
        assert old in path.read_text()
        # The bot that never answers uses up the whole first turn.
        (tmp_path / "hex/referee.py").write_text((tmp_path / "hex/referee.py").read_text().replace("=3 if", "=1 if"))
        path.write_text(path.read_text().replace(old, new))
        status, output = run("games", "check", tmp_path / "hex", "--json")
        return status, [each["text"] for each in json.loads(output)["findings"] if each["level"] != "ok"]

    return check_changed


def test_the_list_names_each_games_seats_and_house_bots(run):
    status, output = run("games")

    assert status == 0
    assert "robocode: Robocode, for 2 to 10 bots" in output
    assert "minimum-risk" in output


def test_one_game_is_shown_with_the_options_that_play_takes(cli):
    shown = cli("games", "show", "kaggle/connectx").out
    options = cli("games", "show", "kaggle/connectx", "--json").document["options"]

    assert "House bots: random, negamax" in shown
    assert "\n  inarow=4" in shown
    assert [(each["type"], each["default"]) for each in options if each["name"] == "rows"] == [("integer", 6)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["ConnectX", "a", "b"], "Did you mean kaggle/connectx?\n"),
        (["orbit-wars", "a", "b"], "Did you mean kaggle/orbit_wars?\n"),
        (["planet_wars", "a", "b"], "Did you mean planet-wars or kaggle/planet_wars?\n"),
        (["kaggle/connectx", "negamax", "b"], "For the house bot, write house:negamax."),
        (["kaggle/rps", "a", "b", "--map", "generated"], "has no map generator"),
    ],
)
def test_a_name_as_another_tool_spells_it_is_answered_with_ours(cli, arguments, words):
    ended = cli("play", *arguments)

    assert ended.status == 2
    assert words in ended.err


def test_a_new_game_passes_its_check(check):
    assert check() == (0, [])


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("referee.py", "scores[picks.index(min(unique))]", "scores[None]", "TypeError"),
        ("referee.py", " and answer.strip() in numbers", "", "With a bot that writes nonsense"),
        (
            "referee.py",
            "finish(scores)",
            "finish(scores, [1 if seat.fault else 2 for seat in match.seats])",
            "ranked above one that played properly",
        ),
        ("game.toml", '"Hex"', '"Robocode"', "There is already a game called robocode"),
        ("game.toml", '"python"', '"pyhton"', "game.toml gives the referee's language as pyhton"),
        ("house/random/MyBot.py", "import os", "import os os", "Could not build house:random"),
        ("viewer.js", "frames[turn]", "frames[turn + 1]", "viewer.js failed. On turn 30: TypeError"),
    ],
)
def test_a_check_says_what_is_wrong(check, name, old, new, message):
    status, findings = check(name, old, new)

    assert status == 2
    assert message in findings[0]


def test_a_referee_that_leaves_off_the_newline_is_told_why_every_bot_is_late(run, tmp_path):
    run("new", "game", tmp_path)
    referee = tmp_path / "referee.py"
    by_hand = referee.read_text().replace("seat.send(", 'match.order("send", seat=seat.number, text=')
    referee.write_text(by_hand.replace("seat.receive()", "seat.receive(0.05)"))

    status, output = run("games", "check", tmp_path)

    assert status == 2
    assert "ends with a newline" in output.splitlines()[-1]


def test_play_gives_each_of_two_bots_a_whole_side_of_a_game_of_teams(run, tmp_path):
    game = tmp_path / "pairs"
    run("new", "game", game)
    settings = (game / "game.toml").read_text()
    (game / "game.toml").write_text(settings.replace("[2, 6]", '4\nscoring = "teams"\nsides = [0, 1, 1, 0]'))
    (game / "referee.py").write_text(
        "from ringside_referee import Match\nMatch().finish([1, 0, 0, 1], sides=[0, 1, 1, 0])"
    )

    _, output = run("play", game, game / "starters/python", "house:random", "--json")

    assert [seat["bot"] for seat in json.loads(output)["seats"]] == ["python", "random", "random", "python"]
    assert run("play", game, *["house:random"] * 3)[0] != 0
