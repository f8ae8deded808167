"""Whole matches, in sandboxes."""

from pathlib import Path

import pytest

from games import bundles
from games.matches.replays import read_replay
from games.scrimmage.game import GAME
from workers.local import Upload, build_bot, open_build_host, play_bots, read_bot

ENDS_ITS_TURN = "import json, sys\nfor line in sys.stdin: print(json.loads(line)['legal'][-1]['id'], flush=True)"


@pytest.fixture(scope="module")
def build_host():
    return open_build_host()


@pytest.fixture
def play(build_host):
    def build(bot):
        if isinstance(bot, str) and bot.startswith("house:"):
            return build_bot(build_host, read_bot(bot, GAME))
        files = {"MyBot.py": bot.encode()} if isinstance(bot, str) else bot
        return build_bot(build_host, Upload("bot", "bot.tar.gz", bundles.pack(files)))

    def play(*bots, seed=1, **options):
        played = play_bots(build_host, GAME, list(map(build, bots)), GAME.maps()[0], seed, options=options)
        return played.report, read_replay(played.files[played.report.replay])

    return play


def test_a_level_match_has_extra_time_and_each_seat_receives_one_half(play):
    report, replay = play(ENDS_ITS_TURN, ENDS_ITS_TURN, turns_a_half=2)

    assert (report.ending, [len(seat.turn_ms) for seat in report.seats]) == ("Drawn 0–0.", [6, 6])
    assert [chapter["title"] for chapter in replay["setup"]["chapters"]] == ["Half 1", "Half 2", "Extra time"]
    first, second, _ = replay["frames"]
    assert (first["seat"], second["seat"]) == (0, 1)
    assert first["ball"][0] < 7 < second["ball"][0]


@pytest.mark.parametrize(
    ("bot", "fault"),
    [
        ("print(99999); input()", "illegal"),
        ("print('²'); input()", "illegal"),
        ("import time; time.sleep(9)", "timeout"),
    ],
)
def test_a_wrong_or_late_answer_loses(play, bot, fault):
    report, _ = play(ENDS_ITS_TURN, bot, bank_seconds=1)

    assert [(seat.rank, seat.fault) for seat in report.seats] == [(1, None), (2, fault)]
    assert ("is not an id from 0 to" in report.seats[1].log) == (fault == "illegal")


def test_the_example_in_the_docs_picks_up_the_ball_and_scores(play):
    page = (Path(__file__).parents[3] / "docs/scrimmage.md").read_text("utf-8")
    example = page.split("```python\n")[1].split("```")[0]
    files = bundles.files_in(GAME.starters["python"]) | {"MyBot.py": example.encode()}

    report, _ = play(files, ENDS_ITS_TURN, turns_a_half=5, extra_time=False)

    assert report.seats[0].score > 0


def test_the_three_starters_play_the_same_match_and_score_from_the_second_seat(play):
    starters = [bundles.files_in(folders) for folders in GAME.starters.values()]

    replays = [play(ENDS_ITS_TURN, starter, turns_a_half=5)[1] for starter in starters]

    assert replays[0]["frames"] == replays[1]["frames"] == replays[2]["frames"]
    scored = next(frame for frame in replays[0]["frames"] if frame["event"].get("ended") == "touchdown")
    assert (scored["score"], scored["ball"][0]) == ([0, 1], 0)


@pytest.mark.parametrize("name", ["rulebook", "beam", "tree"])
def test_an_engine_beats_the_random_bot_through_the_forward_model(play, name):
    report, _ = play("house:random", f"house:{name}", turns_a_half=4, bank_seconds=120)

    assert [(seat.rank, seat.fault) for seat in report.seats] == [(2, None), (1, None)]
