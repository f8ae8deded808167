import pytest

from games.bundles import files_in
from games.registry import find_game
from ringside.cli import main


def run(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return ended.value.code


@pytest.mark.parametrize(
    ("game", "options", "language"),
    [("planet-wars", [], "python"), ("planet-wars", ["-l", "C++"], "cpp"), ("robocode", [], "java")],
)
def test_a_new_bot_is_the_games_starter(tmp_path, capsys, game, options, language):
    assert run("new", game, tmp_path / "my bot", *options) == 0

    assert files_in([tmp_path / "my bot"]) == files_in(find_game(game).starters[language])
    assert f"ringside play {game} '{tmp_path}/my bot' house:" in capsys.readouterr().out


def test_a_new_bot_can_be_a_copy_of_a_house_bot(tmp_path):
    assert run("new", "robocode", tmp_path, "--house", "corners") == 0

    assert {"house/Corners.java", "house/MeleeRobot.java"} <= files_in([tmp_path]).keys()


def test_nothing_is_written_over(tmp_path, capsys):
    (tmp_path / "MyBot.py").write_text("mine")

    assert run("new", "planet-wars", tmp_path) == 2
    assert files_in([tmp_path]) == {"MyBot.py": b"mine"}
    assert "already there" in capsys.readouterr().err


def test_an_unknown_language_is_refused_with_the_known_ones(tmp_path, capsys):
    assert run("new", "robocode", tmp_path, "-l", "python") == 2
    assert "no starter in python. It has: java." in capsys.readouterr().err
