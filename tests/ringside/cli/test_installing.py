"""`ringside games install`, and the commands that install as they go."""

import json
from pathlib import Path

import pytest

from games.runtimes import store
from tests.support.waiting import eventually
from tests.workers.arena import IDLE_PYTHON
from workers.diagnosis import examine
from workers.local import open_build_host

pytestmark = pytest.mark.integration


def write_bot(folder, requirements):
    folder.mkdir()
    (folder / "MyBot.py").write_text(f"import helper\n{IDLE_PYTHON}")
    (folder / "requirements.txt").write_text(requirements)


def test_a_game_is_installed_once_and_the_list_says_so(cli, dice, index):
    assert "Not installed. `ringside games install dice` fetches dice 1.0" in cli("games").out
    assert (cli("games", "install", "dice", "no-such-game").status, index.requests) == (2, [])

    first = cli("games", "install", "Dice", "planet-wars")
    second = cli("games", "install", "dice")

    assert "Dice is installed: dice 1.0" in first.out
    assert "Planet Wars needs nothing installed." in first.out
    assert (second.status, len(index.downloads)) == (0, 1)
    assert "was already installed" in second.out
    assert "Installed: dice 1.0" in cli("games").out

    assert cli("games", "remove", "dice").out.startswith("Removed dice-")
    assert cli("games", "remove", "dice").out == "Dice has nothing installed.\n"


def test_doctor_says_how_to_get_a_missing_runtime(dice):
    def fixes():
        return [finding.fix for finding in examine(open_build_host()) if finding.subject == "Dice"]

    assert fixes() == ["ringside games install dice"]
    store.install([dice])
    assert fixes() == []


def test_play_installs_requirements_and_names_what_it_left_out(cli, index, monkeypatch):
    index.wheel("helper", "1.0")
    write_bot(Path("bot"), "helper\n-e .\n")
    play = ["play", "planet-wars", "bot", "house:random", "--max-turns", 2, "--json"]

    played = cli(*play)
    monkeypatch.setenv("RINGSIDE_PACKAGES", "off")
    without = cli(*play)

    assert [seat["fault"] for seat in played.document["seats"]] == [None, None]
    assert "bot: Installed helper 1.0" in played.err
    assert 'bot: requirements.txt, line 2: "-e ." was not installed.' in played.err
    assert "installing packages is turned off" in without.err


def test_play_goes_on_without_an_index_unless_the_bot_needs_its_packages(cli, index):
    index.wheel("helper", "1.0")
    write_bot(Path("bot"), "helper")
    Path("bot/MyBot.py").write_text(IDLE_PYTHON)
    play = ["play", "planet-wars", "bot", "house:random", "--max-turns", 2, "--json"]
    index.is_down = True

    without = cli(*play)
    Path("bot/MyBot.py").write_text(f"import helper\n{IDLE_PYTHON}")
    stopped = cli(*play)
    index.is_down = False
    later = cli(*play)

    assert [seat["fault"] for seat in without.document["seats"]] == [None, None]
    assert "bot: Nothing in requirements.txt was installed. The package index answered 503" in without.err
    assert stopped.status
    assert "needs its packages to start" in stopped.out + stopped.err
    assert "bot: Installed helper 1.0" in later.err


@pytest.mark.heavy
def test_run_does_not_wait_for_an_index_that_its_bots_can_do_without(launch, index, tmp_path):
    index.is_down = True
    write_bot(tmp_path / "ada", "helper")
    (tmp_path / "ada" / "MyBot.py").write_text(IDLE_PYTHON)
    bots = '[[bots]]\npath = "ada"\n[[bots]]\npath = "house:random"\n'
    stage = '[[stages]]\nformat = "round-robin"\nrounds = 1\n'
    (tmp_path / "cup.toml").write_text(f'name = "Cup"\ngame = "planet-wars"\n{bots}{stage}')

    run = launch("run", tmp_path / "cup.toml", "--json", "--slots", 1)
    eventually(lambda: run.process.poll() is not None, seconds=55)

    assert json.loads(run.stdout)["matches"] == 1


@pytest.mark.heavy
def test_run_installs_the_games_runtime_and_its_bots_packages(launch, dice, index, tmp_path):
    index.wheel("helper", "1.0")
    for name in ("ada", "bea"):
        write_bot(tmp_path / name, "helper")
        (tmp_path / name / "MyBot.py").write_text("import helper\ninput()\nprint(helper.VERSION)")
    bots = "".join(f'[[bots]]\npath = "{name}"\n' for name in ("ada", "bea"))
    stage = '[[stages]]\nformat = "round-robin"\nrounds = 1\n'
    (tmp_path / "cup.toml").write_text(f'name = "Cup"\ngame = "dice"\n{bots}{stage}')

    run = launch("run", tmp_path / "cup.toml", "--json", "--slots", 1)
    eventually(lambda: run.process.poll() is not None, seconds=120)

    assert "Dice needs its runtime" in run.output
    assert json.loads(run.stdout)["matches"] == 1
    assert run.count("packageset") == 1
