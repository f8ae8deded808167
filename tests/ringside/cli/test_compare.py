import json
import signal
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from games.matches.replays import read_replay
from tests.support.stack import descendants, is_alive
from tests.support.waiting import eventually

IDLE = 'while read line; do [ "$line" = go ] && echo go; done\n'
QUICK = ("--max-turns", 3, "--seed", 1)


@pytest.fixture(autouse=True)
def bots(tmp_path):
    scripts = {
        "idle": IDLE,
        "crash": "echo oops >&2; exit 3\n",
        "learner": f"[ -f read/book ] && [ ! -f read/new ] || exit 1\necho 1 > write/new\n{IDLE}",
    }
    for name, script in scripts.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "run.sh").write_text(f"#!/bin/sh\n{script}")


def test_it_stops_as_soon_as_it_knows_that_a_bot_is_stronger(cli):
    ended = cli("compare", "planet-wars", "idle", "crash", "--elo1", 300, "--json", *QUICK)

    found = ended.document
    assert (ended.status, found["verdict"], found["games"], found["opponent_faults"]) == (0, "stronger", 12, 12)
    assert found["llr"] >= 2.944
    assert 0 < found["elo_interval"][0] < found["elo"] < found["elo_interval"][1]


def test_a_weaker_bot_is_told_why_with_links_to_its_losses_from_both_seats_of_fresh_maps(cli):
    ended = cli("compare", "planet-wars", "crash", "idle", "--elo1", 300, "--losses", "lost", *QUICK)

    verdict = ended.out.splitlines()[-1]
    assert verdict.startswith("crash is not stronger than idle: at most ")
    assert int(verdict.split()[8]) < 300
    assert "crash had a fault in 6 of 6 games" in ended.out
    assert "oops" in ended.out
    assert "Warning: 6 of the 6 games against idle had a fault" in ended.out
    links = [word for word in ended.out.split() if word.startswith("file:")]
    assert [Path(url2pathname(urlsplit(link).path)).is_file() for link in links] == [True] * 5
    replays = [read_replay(path.read_bytes()) for path in Path("lost").iterdir()]
    assert len({(replay["map"], replay["seats"][0]["name"]) for replay in replays}) == 6
    assert len({replay["map"] for replay in replays}) == 3


def test_bots_that_repeat_their_games_are_warned_of_but_not_on_fresh_maps(cli):
    repeated = cli("compare", "planet-wars", "idle", "idle", "--map", "lyra", "--max-games", 8, *QUICK)
    fresh = cli("compare", "planet-wars", "idle", "idle", "--max-games", 8, "--json", *QUICK)

    assert "play the same two games again and again" in repeated.err
    assert repeated.out.splitlines()[-2].endswith("Use --map generated for varied starts.")
    assert (fresh.document["repeats"], "Warning" in fresh.err) == (False, False)


@pytest.mark.parametrize(("opponents", "games"), [(["crash"], 2), (["--test-bed", "crash", "idle"], 4)])
def test_when_its_time_is_up_it_reports_a_whole_pair_against_each_opponent(cli, opponents, games):
    ended = cli("compare", "planet-wars", "idle", *opponents, "--max-minutes", 0, "--json", *QUICK)

    assert (ended.status, ended.document["games"]) == (0, games)


def test_it_says_what_it_repaired_in_each_bot_and_tells_namesakes_apart(cli, tmp_path):
    for name in ("new", "old"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "run.sh").write_text(f"#!/bin/sh\r\n# {name}\n{IDLE}")

    ended = cli("compare", "planet-wars", "new/run.sh", "old/run.sh", "--max-games", 2, *QUICK)

    assert [line.partition(":")[0] for line in ended.err.splitlines()[:2]] == ["new/run.sh", "old/run.sh"]


def test_a_test_bed_lists_problem_opponents_and_freezes_learning_data(cli, tmp_path):
    (tmp_path / "data" / "learner").mkdir(parents=True)
    (tmp_path / "data" / "learner" / "book").write_text("e4")
    options = ("--test-bed", "--max-games", 4, "--learning", "data", "--max-turns", 60, "--seed", 1, "--json")

    found = cli("compare", "planet-wars", "learner", "crash", "idle", "house:greedy", *options).document

    assert [(row["bot"], row["score"], row["faults"]) for row in found["opponents"]] == [
        ("greedy", 0, 0),
        ("idle", 0.5, 0),
        ("crash", 1, 0),
    ]
    assert found["problem_opponents"] == ["greedy"]
    assert [path.name for path in (tmp_path / "data" / "learner").iterdir()] == ["book"]


def test_a_test_beds_interval_counts_a_pair_of_games_as_one_piece_of_evidence(cli):
    ended = cli("compare", "planet-wars", "idle", "crash", "--test-bed", "--max-games", 8, *QUICK)

    # Four pairs won have a likelihood of 15% at a score of 62%. Eight separate games would give 68%.
    assert "62% to 100%" in ended.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["idle", "crash", "--elo0", -1500, "--elo1", -500], "elo0 must be below elo1, and both between -500 and 500"),
        (["idle", "crash", "learner"], "add --test-bed"),
        (["idle", "missing"], "There is no bot at missing"),
        (["idle", "crash", "--seats", 3], "played by 2 bots"),
        (["idle", "crash", "--turn-seconds", "nan"], "Invalid value for '--turn-seconds'"),
        (["idle", "crash", "--losses", "idle/run.sh"], "Losses cannot be saved"),
    ],
)
def test_bad_input_is_refused_before_any_game(cli, arguments, words):
    ended = cli("compare", "planet-wars", *arguments)

    assert (ended.status, ended.out) == (2, "")
    assert words in ended.err


def test_an_interrupt_reports_what_is_known_and_leaves_no_process(launch, tmp_path):
    running = launch("compare", "planet-wars", tmp_path / "idle", tmp_path / "idle", "--elo1", 1, "--json", *QUICK)
    running.says("50 games")
    children = descendants(running.process.pid)

    assert running.stop(signal.SIGINT) == 1

    found = json.loads(running.stdout)
    assert (found["verdict"], found["draws"]) == ("undecided", found["games"])
    assert found["games"] >= 50
    eventually(lambda: not any(map(is_alive, children)))
