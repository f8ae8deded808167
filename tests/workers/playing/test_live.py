"""What onlookers are sent, and a person's seat, in real matches."""

import random
from pathlib import Path

import pytest

import games
from games.errors import HostFailure
from games.interface import GameMap
from games.matches.replays import read_replay
from games.registry import find_game
from tests.support.streams import Onlooker
from workers.contract import Limits
from workers.local import build_bot, play_bots, read_bot
from workers.playing import live
from workers.playing.live import Broadcast

SCAFFOLD = Path(games.__file__).parent / "folder/scaffold"
LIGHT_CYCLES = Path(games.__file__).parents[1] / "examples/light-cycles"


@pytest.fixture
def play(build_host):
    def run(name, *bots, game_map=None, max_turns=None):
        game = find_game(str(name))
        built = [build_bot(build_host, read_bot(f"house:{bot}", game)) for bot in bots]
        limits = Limits(max_turns=max_turns, turn_seconds=10)
        played = play_bots(build_host, game, built, game_map or game.maps()[0], 1, limits)
        return played.report, read_replay(played.files[played.report.replay])

    return run


def named(*names):
    moves = iter(names)

    def choose(question):
        name = next(moves)
        return next((choice for choice in question.choices if choice.name == name), name)

    return choose


@pytest.mark.parametrize(
    ("game", "bots"),
    [("planet-wars", ["rush", "greedy"]), ("scrimmage", ["rulebook"] * 2), (SCAFFOLD, ["random"] * 4)],
)
def test_onlookers_are_sent_the_frames_that_the_replay_will_have(play, monkeypatch, game, bots):
    onlooker = Onlooker(monkeypatch)

    _, replay = play(game, *bots, max_turns=12)

    setup, frames = onlooker.seen()
    assert frames == replay["frames"]
    assert len(frames) > 2
    assert setup | {"chapters": None} == replay["setup"] | {"chapters": None}


def test_a_person_plays_a_whole_game_of_scrimmage_by_its_choices(play, monkeypatch):
    chance = random.Random(1)
    onlooker = Onlooker(monkeypatch, lambda question: chance.choice(question.choices), seat=1)

    report, replay = play("scrimmage", "rulebook", "rulebook")

    assert [seat.fault for seat in report.seats] == [None, None]
    assert [seat["name"] for seat in replay["seats"]] == ["rulebook", "ada"]
    assert [question.number for question in onlooker.questions] == list(range(1, len(onlooker.questions) + 1))
    assert all(len(choice.at) == 2 for choice in onlooker.questions[0].choices if choice.name != "End the turn")


def test_a_person_mates_at_chess_with_no_clock(play, chess_runtime, monkeypatch):
    onlooker = Onlooker(monkeypatch, named("Qh4#"), seat=1)

    report, replay = play("chess", "random", "random", game_map=GameMap("fool", "1. f3 e5 2. g4\n"))

    assert [seat.rank for seat in report.seats] == [2, 1]
    assert next(choice.at for choice in onlooker.questions[0].choices if choice.name == "Qh4#") == [[3, 7], [7, 3]]
    assert replay["frames"][-1]["clocks"][1] is None


@pytest.mark.parametrize(("chosen", "words"), [("resign", "resigned"), (None, "left the game")])
def test_one_who_resigns_or_stays_idle_loses_with_no_fault(play, monkeypatch, chosen, words):
    onlooker = Onlooker(monkeypatch, lambda _: chosen, idle_seconds=1)

    report, _ = play(SCAFFOLD, "random", "random")

    assert [(seat.rank, seat.fault) for seat in report.seats] == [(2, None), (1, None)]
    assert words in report.seats[0].detail
    assert [choice.name for choice in onlooker.questions[0].choices] == list("123456789")


def test_a_game_that_lists_no_actions_fails_rather_than_defeat_the_person(play, monkeypatch):
    Onlooker(monkeypatch, lambda _: None)

    with pytest.raises(HostFailure, match="listed no legal actions"):
        play(LIGHT_CYCLES, *["wanderer"] * 4)


def test_frames_go_in_order_and_once_however_batches_fail(monkeypatch):
    monkeypatch.setattr(live, "BATCH_FRAMES", 7)
    chance, broadcast, received = random.Random(1), Broadcast(), []
    for frame in range(300):
        broadcast.show(frame)
        if chance.random() < 0.2:
            batch = broadcast.batch()
            received[batch.first :] = batch.frames
            if chance.random() < 0.7:
                broadcast.was_sent(batch)
    while broadcast.has_unsent:
        batch = broadcast.batch()
        received[batch.first :] = batch.frames
        broadcast.was_sent(batch)

    assert received == [str(frame) for frame in range(300)]


def test_a_stream_that_grows_too_large_is_cut_and_keeps_nothing_more(monkeypatch):
    monkeypatch.setattr(live, "MAX_STREAM_BYTES", 100)
    broadcast = Broadcast()
    for _ in range(1000):
        broadcast.show_json(b'"0123456789"')

    batch = broadcast.batch()
    broadcast.was_sent(batch)

    assert (len(batch.frames), batch.is_cut, broadcast.has_unsent) == (8, True, False)
