import gzip
import json
from pathlib import Path

import pytest

from games.interface import Fault, HostFailure, SeatFault
from games.matches.replays import fill_names
from games.planet_wars.game import GAME
from tests.games.planet_wars.seats import play, reply

TRACES = [
    json.loads(line) for line in gzip.decompress((Path(__file__).parent / "traces.jsonl.gz").read_bytes()).splitlines()
]
MAP = "P 0 0 1 50 5\nP 10 0 2 50 5\nP 5 0 0 10 2\n"


def ranks(outcome):
    return [seat.rank for seat in outcome.seats]


def ending(outcome):
    return fill_names(outcome.ending, ["ada", "bob"])


@pytest.mark.parametrize("number", range(40))
def test_a_game_recorded_from_the_contests_server_agrees_on_every_turn(number):
    trace = TRACES[number]
    scripts = [[reply(turn["orders"][seat]) for turn in trace["turns"]] for seat in (0, 1)]

    outcome, _ = play(trace["map"], *scripts, turns=trace["max_turns"])

    played = [[list(pair) for pair in zip(f["owners"], f["ships"], strict=True)] for f in outcome.frames[1:]]
    assert played == [turn["planets"] for turn in trace["turns"]]
    assert ranks(outcome) == [[1, 1], [1, 2], [2, 1]][trace["winner"]]


@pytest.mark.parametrize("number", range(0, 40, 5))
def test_frames_graphs_and_states_tell_the_same_story(number):
    trace = TRACES[number]
    scripts = [[reply(turn["orders"][seat]) for turn in trace["turns"]] for seat in (0, 1)]

    outcome, seats = play(trace["map"], *scripts, turns=trace["max_turns"])

    growth = [planet[2] for planet in outcome.setup["planets"]]
    flying = []
    for turn, frame in enumerate(outcome.frames):
        flying = [[*fleet[:5], fleet[5] - 1] for fleet in flying] + frame["launched"]
        flying = [fleet for fleet in flying if fleet[5] > 0]
        for seat in (0, 1):
            held = [planet for planet, owner in enumerate(frame["owners"]) if owner == seat + 1]
            in_flight = sum(fleet[1] for fleet in flying if fleet[0] == seat + 1)
            assert outcome.graph["Ships"][seat][turn] == sum(frame["ships"][planet] for planet in held) + in_flight
            assert outcome.graph["Growth"][seat][turn] == sum(growth[planet] for planet in held)
        if turn < outcome.turns:
            rows = [line.split() for line in seats[0].states[turn].splitlines()]
            assert [list(map(int, row[1:])) for row in rows if row[0] == "F"] == flying
            assert [int(row[3]) for row in rows if row[0] == "P"] == frame["owners"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        pytest.param("0 2 -1", "a negative number of ships (-1)", id="negative ships"),
        pytest.param("0 0 30\n0 2 21", "sent 51 ships from planet 0, which had only 50", id="a round trip is spent"),
        pytest.param("1 2 5", "planet 1, which it did not own", id="the enemy's planet"),
        pytest.param("2 1 0", "planet 2, which it did not own", id="no ships from an unowned planet"),
        pytest.param("0 1 25\n0 2 26", "sent 51 ships from planet 0, which had only 50", id="too many in all"),
        pytest.param("-1 2 5", "named planet -1", id="negative source"),
        pytest.param("0 -1 5", "named planet -1", id="negative destination"),
        pytest.param("3 2 5", "named planet 3", id="source too large"),
        pytest.param("0 3 0", "named planet 3", id="destination too large"),
        pytest.param("a b c", "not a whole number", id="letters"),
        pytest.param("0 2 5.0", "not a whole number", id="a decimal"),
        pytest.param("0 2 1_0", "not a whole number", id="an underscore"),
        pytest.param("0 2 " + "9" * 5000, "not a whole number", id="thousands of digits"),
        pytest.param("hello", "1 field", id="one word"),
        pytest.param("# hi", "2 fields", id="a comment"),
        pytest.param("0 2 5 1", "4 fields", id="four numbers"),
    ],
)
def test_an_illegal_order_forfeits(text, complaint):
    outcome, _ = play(MAP, [text + "\ngo\n"], turns=10)

    assert (ranks(outcome), outcome.turns) == ([2, 1], 1)
    assert [seat.fault for seat in outcome.seats] == [Fault.ILLEGAL, None]
    assert complaint in outcome.seats[0].detail
    assert ending(outcome) == f"bob won by forfeit: ada {outcome.seats[0].detail}."


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        pytest.param("0 2 0\ngo\n", 0, id="no ships"),
        pytest.param("0 0 50\ngo\n", 0, id="to itself"),
        pytest.param("\n  \n0 2 5\n\ngo\n", 5, id="empty lines"),
        pytest.param("0\t2   5\ngo\n", 5, id="tabs and double spaces"),
        pytest.param(" 0 2 +05 \r\n GO\r\n", 5, id="CRLF, outer spaces, GO and +05"),
        pytest.param("0 2 5\n0 2 7\ngo\n", 12, id="one route twice"),
        pytest.param("0 2 50\ngo\n", 50, id="the whole garrison"),
    ],
)
def test_an_odd_but_legal_order_is_carried_out(text, sent):
    outcome, _ = play(MAP, [text])

    assert outcome.seats[0].fault is None
    assert outcome.frames[1] == {
        "owners": [1, 2, 0],
        "ships": [55 - sent, 55, 10],
        "launched": [[1, sent, 0, 2, 5, 4]] if sent else [],
    }


def test_an_order_after_go_belongs_to_the_next_turn():
    outcome, _ = play(MAP, ["go\n0 2 55\n"], turns=2)

    assert [frame["launched"] for frame in outcome.frames] == [[], [], [[1, 55, 0, 2, 5, 4]]]


def test_each_bot_sees_itself_as_player_one_and_fleets_in_launch_order():
    text = "P 0.0 0 1 50 5\nP 10 0.1234567890123456 2 50 5\nP 5.50 0.00001 0 10 2\nP 0 1 1 0 0\n"

    _, seats = play(text, ["0 3 4\n0 2 3\n0 1 2\ngo\n"], ["1 0 1\ngo\n"], turns=2)

    planets = "P 0 0 {0} 46 5\nP 10 0.123456789012 {1} 54 5\nP 5.5 0.00001 0 10 2\nP 0 1 {0} 4 0\n"
    fleets = "F {0} 2 0 1 11 10\nF {0} 3 0 2 6 5\nF {1} 1 1 0 11 10\ngo\n"
    assert [seat.states[1] for seat in seats] == [(planets + fleets).format(1, 2), (planets + fleets).format(2, 1)]


def test_the_first_two_turns_have_triple_time():
    _, seats = play(MAP, turns=4)

    assert [seat.allowances for seat in seats] == [[3, 3, 1, 1]] * 2


@pytest.mark.parametrize(
    ("ours", "theirs", "result"),
    [(11, 0, (1, 1)), (10, 0, (0, 0)), (18, 7, (1, 8)), (15, 15, (0, 0)), (3, 4, (0, 6)), (12, 20, (2, 8))],
)
def test_a_battle_subtracts_only_the_second_largest_force(ours, theirs, result):
    outcome, _ = play(MAP, [reply([(0, 2, ours)])], [reply([(1, 2, theirs)])], turns=5)

    assert (outcome.frames[5]["owners"][2], outcome.frames[5]["ships"][2]) == result


def test_a_forfeit_frees_the_planets_drops_the_fleets_and_completes_the_turn():
    late = SeatFault(Fault.TIMEOUT, "took more than 1 s on turn 2")

    outcome, _ = play(MAP, ["0 2 20\ngo\n", late], ["go\n", "1 2 5\ngo\n"], turns=9)

    assert outcome.frames[-1] == {
        "owners": [0, 2, 0],
        "ships": [35, 55, 10],
        "launched": [[2, 5, 1, 2, 5, 4]],
        "forfeited": [1],
    }
    assert [(seat.rank, seat.score, seat.fault) for seat in outcome.seats] == [(2, 0, Fault.TIMEOUT), (1, 60, None)]
    assert ending(outcome) == "bob won by forfeit: ada took more than 1 s on turn 2."


def test_two_forfeits_on_one_turn_are_a_draw():
    outcome, _ = play(MAP, [SeatFault(Fault.CRASH, "exited")], ["oops\ngo\n"])

    assert [(seat.rank, seat.fault) for seat in outcome.seats] == [(1, Fault.CRASH), (1, Fault.ILLEGAL)]
    assert ending(outcome).startswith("A draw, because both forfeited: ada exited and bob wrote")


def test_a_failure_of_ours_is_not_a_forfeit():
    with pytest.raises(HostFailure):
        play(MAP, [HostFailure("The disk is full.")])


def test_a_player_with_only_a_fleet_plays_on_until_it_is_gone():
    outcome, seats = play("P 0 0 1 50 0\nP 9 0 0 9 1\nF 2 5 1 0 9 3\n", turns=20)

    assert (ranks(outcome), len(seats[1].states)) == ([1, 2], 3)
    assert ending(outcome) == "ada won by wiping out bob on turn 3."


def test_a_sole_survivor_with_no_ships_wins():
    outcome, _ = play("P 0 0 1 5 0\nP 9 0 0 9 1\nF 2 5 1 0 9 1\n", turns=20)

    assert [(seat.rank, seat.score) for seat in outcome.seats] == [(1, 0), (2, 0)]


def test_nobody_left_is_a_draw():
    outcome, _ = play("P 0 0 0 5 0\nP 9 0 0 9 1\nF 1 7 1 0 9 1\nF 2 7 1 0 9 1\n", turns=20)

    assert (ranks(outcome), ending(outcome)) == ([1, 1], "A draw: both sides lost their last ships on turn 1.")


def test_at_the_turn_limit_ships_in_flight_count():
    outcome, _ = play("P 0 0 1 50 5\nP 10 0 2 51 5\n", second=["1 0 51\ngo\n"], turns=3)

    assert (ranks(outcome), outcome.turns, len(outcome.frames)) == ([2, 1], 3, 4)
    assert ending(outcome) == "bob won on ships, 66 to 65, when the game reached its limit on turn 3."


def test_equal_ships_at_the_turn_limit_are_a_draw():
    outcome, _ = play(MAP, turns=200)

    assert ranks(outcome) == [1, 1]
    assert ending(outcome).startswith("A draw: both had 1,050 ships")


def test_a_preview_is_the_first_frame_of_a_match():
    outcome, _ = play(MAP + "F 2 5 1 0 10 3\n")

    assert GAME.preview_map(MAP + "F 2 5 1 0 10 3\n") == (outcome.setup, outcome.frames[0])
    assert outcome.frames[0]["launched"] == [[2, 5, 1, 0, 10, 3]]
