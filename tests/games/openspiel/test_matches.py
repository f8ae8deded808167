"""Whole matches, with OpenSpiel and each bot in a sandbox."""

import json
import math

import pytest

from games import bundles
from games.errors import HostFailure, InputError
from games.registry import find_game

RANDOM = "house:random"


def bot(answer):
    """It logs each line that it reads."""
    return f"""
import json, random, sys
for line in sys.stdin:
    turn = json.loads(line)
    print(line.strip(), file=sys.stderr)
    print({answer}, flush=True)
"""


FIRST = bot("turn['legal'][0]['name']")
# One of Kuhn's equilibria: the chance of betting, for each card and betting so far.
EQUILIBRIUM = """
import json, os, random, sys
random.seed(os.environ["RINGSIDE_SEED"])
BET = {"1pb": 1/3, "2pb": 1, "0p": 1/3, "2p": 1, "1b": 1/3, "2b": 1}
for line in sys.stdin:
    print(int(random.random() < BET.get(json.loads(line)["observation"], 0)), flush=True)
"""
PYSPIEL_BOT = """
import pyspiel
from open_spiel.python.algorithms import mcts

class Searcher(mcts.MCTSBot):
    def __init__(self, game, rng, size=300):
        print("starting")
        super().__init__(game, 2, size, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
"""


def told(seat):
    return [json.loads(line) for line in seat.log.splitlines() if line.startswith("{")]


def rewards(replay, seat=0):
    return [frame["returns"][frame["seats"].index(seat)] for frame in replay["frames"] if "returns" in frame]


def test_a_bot_reads_the_json_line_and_may_answer_with_a_name(play):
    report, replay = play("tic_tac_toe", FIRST, FIRST)

    turn = told(report.seats[1])[0]
    assert (turn["seat"], turn["observation"], turn["history"], turn["seconds"]) == (1, "x..\n...\n...", [0], 10)
    assert turn["legal"][0] == {"id": 1, "name": "o(0,1)"}
    assert (report.ending, replay["frames"][-1]["grid"]) == ("{0} won.", ["010", "101", "0.."])


def test_deals_come_again_from_the_other_seat_to_a_bot_that_has_been_started_afresh(play):
    counts = "import sys\nfor count, line in enumerate(sys.stdin): print(count, line, file=sys.stderr); print(1)"

    report, replay = play("kuhn_poker", counts, bot(1), hands=5)

    ends = [frame for frame in replay["frames"] if "returns" in frame]
    assert [frame["cards"] for frame in ends[:5]] == [frame["cards"] for frame in ends[5:]]
    assert [frame["seats"] for frame in ends] == [[0, 1]] * 5 + [[1, 0]] * 5
    assert [seat.score for seat in report.seats] == [0, 0]
    assert [line[0] for line in report.seats[0].log.splitlines() if line[:1].isdigit()] == list("0123401234")
    turns = told(report.seats[1])
    assert [turn["observation"] for turn in turns[:5]] == [f"{'JQK'.index(end['cards'][1])}b" for end in ends[:5]]
    assert [("history" in turn, "previous" in turn) for turn in turns] == [(False, False), *[(False, True)] * 4] * 2


def test_seats_that_move_at_once_learn_of_each_other_only_in_the_next_hand(play):
    tit_for_tat = bot("turn['previous']['observation'][-1] if 'previous' in turn else 0")

    report, _ = play("matrix_pd", tit_for_tat, bot(1), hands=3)

    assert [seat.score for seat in report.seats] == [2, 12]


def test_the_next_hand_tells_that_one_stopped_at_the_limit_scored_nothing(play):
    report, _ = play("tic_tac_toe", FIRST, FIRST, max_turns=2, hands=2)

    assert told(report.seats[0])[1]["previous"] == {"observation": "xo.\n...\n...", "reward": 0}


def test_partners_win_together_and_stay_partners_when_seats_are_swapped(play):
    report, _ = play("euchre", FIRST, RANDOM, FIRST, RANDOM, hands=3, seed=2)

    assert [seat.side for seat in report.seats] == [0, 1, 0, 1]
    assert report.seats[0].score == report.seats[2].score == -report.seats[1].score
    assert {turn["seat"] for turn in told(report.seats[0])} == {0, 3}


def test_a_fault_is_last_and_the_other_seats_finish(play):
    report, replay = play("leduc_poker", RANDOM, bot("'all in'"), RANDOM, hands=3)

    assert (report.seats[1].rank, report.seats[1].fault) == (3, "illegal")
    assert "'all in' is not the id or the name of a legal action" in report.seats[1].log
    assert len(rewards(replay)) == 9
    assert all(sum(frame["bets"]) >= 3 for frame in replay["frames"])
    for frame in (each for each in replay["frames"] if "returns" in each):
        assert all(gain == -bet for gain, bet in zip(frame["returns"], frame["bets"], strict=True) if gain < 0)


def test_parameters_shape_the_game_and_those_that_openspiel_refuses_are_named(play):
    _, replay = play("hex", RANDOM, RANDOM, board_size=3)

    assert replay["frames"][0]["grid"] == ["..."] * 3
    with pytest.raises(HostFailure, match=r"options of Battleship: ship_sizes = '\[40\]'"):
        play("battleship", RANDOM, RANDOM, ship_sizes="[40]")


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("hex", {"board_size": 1}, "nobody has a legal action"),
        ("checkers", {"rows": 1}, "over before its first move"),
        ("nim", {"pile_sizes": "5"}, "cannot read back its own name"),
        ("universal_poker", {"stack": "5"}, "stack = '5'"),
    ],
)
def test_options_that_make_no_game_are_named_and_nobody_loses_by_them(play, name, options, reason):
    with pytest.raises(HostFailure, match=f"(?s)Check the options of .*{reason}") as failure:
        play(name, RANDOM, RANDOM, **options)

    assert "Traceback" not in str(failure.value)


def test_a_board_that_is_not_flat_is_drawn_in_layers(play):
    _, replay = play("gomoku", FIRST, FIRST, dims=3, size=3, connect=3)

    assert replay["frames"][2]["grid"] == ["01. ...", "... ...", "... ...", "", "...", "...", "..."]


def test_no_colour_codes_for_a_terminal_reach_a_replay(play):
    _, replay = play("twixt", FIRST, FIRST)

    assert "\\u001b" not in json.dumps(replay)


def test_four_play_cribbage_as_partners_and_two_do_not(play):
    four, _ = play("cribbage", *[RANDOM] * 4, hands=1, swap_seats=False)
    two, _ = play("cribbage", RANDOM, RANDOM, hands=1, swap_seats=False)

    assert [seat.side for seat in four.seats + two.seats] == [0, 1, 0, 1, None, None]


def test_a_python_bot_may_be_a_pyspiel_bot_where_nothing_is_hidden(play):
    report, _ = play("tic_tac_toe", PYSPIEL_BOT, FIRST)

    assert (report.ending, report.seats[0].log) == ("{0} won.", "starting\n")
    assert play.built[0].repairs == ["It plays as Searcher(game, rng)."]
    with pytest.raises(InputError, match="In Kuhn poker something is hidden"):
        play("kuhn_poker", PYSPIEL_BOT, RANDOM)
    with pytest.raises(InputError, match="Searcher needs `size`"):
        play("tic_tac_toe", PYSPIEL_BOT.replace("size=300", "size"), RANDOM)


@pytest.mark.parametrize("language", ["python", "cpp", "java", "javascript"])
def test_a_starter_plays_a_game_whose_text_is_not_ascii(play, language):
    starter = bundles.files_in(find_game("openspiel/skat").starters[language])

    report, _ = play("skat", starter, RANDOM, RANDOM, hands=2, swap_seats=False)

    assert [seat.fault for seat in report.seats] == [None] * 3
    assert "warning" not in play.built[0].log.lower()


@pytest.mark.parametrize("name", ["connect_four", "othello", "breakthrough", "checkers", "clobber", "gomoku", "go"])
def test_a_drawn_board_keeps_its_shape_and_has_both_sides_pieces(play, name):
    _, replay = play(name, RANDOM, RANDOM, **({"board_size": 7} if name == "go" else {}))

    grids = [frame["grid"] for frame in replay["frames"]]
    shape = {"connect_four": (6, 7), "clobber": (5, 6), "gomoku": (15, 15), "go": (7, 7)}.get(name, (8, 8))
    assert {(len(grid), len(row)) for grid in grids for row in grid} == {shape}
    assert {"0", "1"} <= set("".join(grids[3]))


def is_within_chance(values, expected):
    mean = sum(values) / len(values)
    deviation = math.sqrt(sum((value - mean) ** 2 for value in values) / len(values))
    return abs(mean - expected) < 3 * deviation / math.sqrt(len(values))


@pytest.mark.heavy
def test_the_known_values_of_tic_tac_toe_come_out(play):
    at_random = rewards(play("tic_tac_toe", RANDOM, RANDOM, hands=5000)[1])
    searched = rewards(play("tic_tac_toe", "house:mcts-1000", "house:mcts-1000", hands=10)[1])

    assert is_within_chance([gain == 1 for gain in at_random], 0.5849)
    assert is_within_chance([gain == -1 for gain in at_random], 0.2881)
    assert searched == [0] * 10


@pytest.mark.heavy
@pytest.mark.parametrize(("player", "value"), [(RANDOM, 0.125), (EQUILIBRIUM, -1 / 18)], ids=["uniform", "equilibrium"])
def test_the_known_values_of_kuhn_poker_come_out(play, player, value):
    gains = rewards(play("kuhn_poker", player, player, hands=10_000, swap_seats=False)[1])

    assert is_within_chance(gains, value)
    assert not is_within_chance(gains, 0)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("weaker", "stronger"), [("random", "mcts-100"), ("mcts-10", "mcts-100"), ("mcts-100", "mcts-1000")]
)
def test_more_search_wins_at_connect_four(play, weaker, stronger):
    report, _ = play("connect_four", f"house:{stronger}", f"house:{weaker}", hands=8, swap_seats=True)

    assert report.seats[0].score >= 6
