"""Battles on the real engine, in the sandbox."""

import pytest

from games.interface import GameMap
from games.matches.replays import read_replay
from games.robocode.game import GAME, HERE
from tests.games.robocode.packaging import classes, jar
from workers.cache import cached_only
from workers.contract import GameRef, Limits, MatchOrder, SeatOrder
from workers.local import Upload, build_bot, play_bots, read_bot
from workers.playing.runner import play_match


def field(rounds=1):
    return GameMap("small", f"size 500x500\nrounds {rounds}\n")


def robot(build_host, name, called=None, more=None):
    return build_bot(build_host, Upload(called or name.lower(), "robot.jar", jar(name, more), GAME))


@pytest.fixture(scope="module")
def misbehaving(build_host):
    names = ["Gunner", "Gunner", "Thrower", "Stillborn", "Spinner", "Snoop"]
    # Its class file is whole, but claims to be for a Java that does not exist yet.
    future = {"trial/Hog.class": b"\xca\xfe\xba\xbe\0\0\1\0" + classes()["trial/Hog.class"][8:]}
    bots = [*(robot(build_host, name) for name in names), robot(build_host, "Hog", "future", future)]
    played = play_bots(build_host, GAME, bots, field(rounds=2), 1, Limits(turn_seconds=0.004))
    return dict(zip((bot.name for bot in bots), played.report.seats, strict=True)), played


@pytest.mark.parametrize(
    ("name", "fault", "detail"),
    [
        ("gunner", None, ""),
        ("thrower", "crash", "threw IllegalStateException in round 1"),
        ("stillborn", "crash", "could not be started in round 1"),
        ("spinner", "timeout", "stopped taking turns in round 1"),
        ("snoop", "illegal", "broke Robocode's security rules in round 1"),
        ("future", "crash", "could not be loaded by Robocode"),
    ],
)
def test_each_misbehaviour_gets_its_verdict_while_the_battle_goes_on(misbehaving, name, fault, detail):
    seat = misbehaving[0][name]

    assert (seat.fault, seat.detail, seat.rounds_played) == (fault, detail, 2)


def test_what_a_robot_says_is_for_its_owner_alone(misbehaving):
    seats, played = misbehaving

    assert "a private word" in seats["thrower"].log
    assert "a private word" not in str(read_replay(played.files[played.report.replay]))
    assert "access denied" in seats["snoop"].log


def test_only_a_robot_that_never_got_going_looks_so_to_a_trial_game(misbehaving):
    assert {name for name, seat in misbehaving[0].items() if len(seat.turn_ms) <= 1} == {"stillborn", "future"}


def test_an_expelled_robot_sits_out_the_next_round(misbehaving):
    replay = read_replay(misbehaving[1].files[misbehaving[1].report.replay])
    second_round = replay["frames"][replay["setup"]["chapters"][1]["turn"] + 2]

    assert [bool(tank) for tank in second_round] == [True, True, True, False, False, False, False]


def test_the_house_robots_and_the_starter_beat_a_duck_and_leave_a_whole_replay(build_host):
    names = [
        "house:minimum-risk",
        "house:antigravity",
        "house:corners",
        str(HERE / "starters/java"),
        "house:sample-duck",
    ]
    bots = [build_bot(build_host, read_bot(name, GAME)) for name in names]

    played = play_bots(build_host, GAME, bots, field(rounds=3), 1)

    seats, replay = played.report.seats, read_replay(played.files[played.report.replay])
    assert [(seat.fault, seat.log) for seat in seats[:4]] == [(None, "")] * 4
    assert seats[4].score < sum(seat.score for seat in seats[:4]) / 4
    assert [seat.rank for seat in seats] == [1 + sum(other.score > seat.score for other in seats) for seat in seats]
    assert [min(places) for places in zip(*(seat.places for seat in seats), strict=True)] == [1, 1, 1]
    assert len(replay["frames"]) == played.report.turns + 1 == len(seats[0].turn_ms) + 1
    assert [chapter["title"] for chapter in replay["setup"]["chapters"]] == ["Round 1", "Round 2", "Round 3"]
    assert {shot[2] for shot in replay["setup"]["shots"]} == {0, 1, 2, 3}


def test_two_uploads_of_one_class_keep_their_own_names_and_saved_data(build_host, tmp_path):
    packaged = {"trial/Diarist.data/diary.txt": "packaged\n", "trial/Diarist.data/book.txt": "unchanged"}
    bots = [robot(build_host, "Diarist", "alice", packaged), robot(build_host, "Diarist", "bob")]
    folders = [tmp_path / "alice", tmp_path / "bob"]

    for seed in (1, 2):
        played = play_bots(build_host, GAME, bots, field(), seed, Limits(max_turns=30), folders)

    assert [path.name for path in folders[0].iterdir()] == ["diary.txt"]
    assert (folders[0] / "diary.txt").read_text() == "packaged\n" + "trial.Diarist alice\n" * 2
    assert (folders[1] / "diary.txt").read_text() == "trial.Diarist bob\n" * 2
    assert played.report.seats[0].log == "sees trial.Diarist bob\n"
    assert played.report.turns == 30
    assert "stopped at the limit of 30 turns" in played.report.ending


def test_an_alias_hides_a_robots_class_too(build_host):
    program = robot(build_host, "Diarist").program
    seats = [
        SeatOrder(name=name, program=program, environment={"RINGSIDE_NAME": name, "RINGSIDE_OPPONENTS": other})
        for name, other in (("alice", "heron"), ("bob", "otter"))
    ]
    place = {"game": GameRef(slug="robocode"), "map_name": "small", "map_text": field().text}
    order = MatchOrder(attempt="a", lease_seconds=0, seed=1, limits=Limits(max_turns=30), seats=seats, **place)

    report = play_match(build_host, GAME, order, cached_only).report

    assert [seat.log for seat in report.seats] == ["sees hidden.Robot heron\n", "sees hidden.Robot otter\n"]
    assert [seat.writes for seat in report.seats] == [{}, {}]


def test_robots_that_share_a_core_are_charged_only_for_their_own_thinking(build_host):
    """By the wall clock, as the engine counts, each would be charged for the others too."""
    played = play_bots(build_host, GAME, [robot(build_host, "Thinker")] * 10, field(), 1, Limits(max_turns=40))

    assert [(seat.fault, seat.log) for seat in played.report.seats] == [(None, "")] * 10
    assert all(sum(seat.turn_ms) > 1 for seat in played.report.seats)


def test_a_robot_that_fills_the_shared_memory_is_the_one_blamed(build_host):
    bots = [robot(build_host, "Gunner"), robot(build_host, "Hog")]

    gunner, hog = play_bots(build_host, GAME, bots, field(), 1, Limits(memory_mb=64)).report.seats

    assert (gunner.rank, gunner.fault, gunner.score) == (1, None, 60)
    assert (hog.rank, hog.fault, hog.score) == (2, "memory", 0)
