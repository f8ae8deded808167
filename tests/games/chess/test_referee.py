"""The real referee, on python-chess, with engines that follow a script."""

import io
import subprocess
import sys

import pytest

from games.chess.records import name_event, read_record
from games.matches.replays import read_replay
from tests.games.chess.conftest import SCRIPTED

SHUFFLE = ("g1f3 f3g1 " * 4, "g8f6 f6g8 " * 4)


def ranks(report):
    return [seat.rank for seat in report.seats]


@pytest.mark.parametrize(
    ("opening", "white", "black", "expected", "ending"),
    [
        ("startpos", "f2f3 g2g4", "e7e5 d8h4", [2, 1], "{1} won by checkmate."),
        ("7k/8/8/8/8/8/8/K5Q1 w - - 0 1", "g1g6", "", [1, 1], "Drawn by stalemate."),
        ("7k/8/8/8/8/8/1q6/K5N1 w - - 0 1", "a1b2", "", [1, 1], "Drawn, since neither side has the pieces to mate."),
        ("7k/8/8/8/8/8/8/KR6 w - - 98 90", "b1b2", "h8h7", [1, 1], "Drawn by the fifty-move rule."),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 90", "a1a8", "", [1, 2], "{0} won by checkmate."),
        ("1. Nf3 Nf6 2. Ng1 Ng8", "g1f3 f3g1", "g8f6 f6g8", [1, 1], "Drawn by threefold repetition."),
        ("startpos", "e2e5", "", [2, 1], "{1} won: {0} made an illegal move on move 1."),
        ("startpos", "e2e4", "0000", [1, 2], "{0} won: {1} made an illegal move on move 1."),
        ("1. e4", "", "exit", [1, 2], "{0} won: {1} crashed (exit status 3) on move 1."),
    ],
)
def test_a_game_ends_by_the_laws(scripted, play, opening, white, black, expected, ending):
    report, _ = play(scripted(white), scripted(black), opening)

    assert (ranks(report), report.ending) == (expected, ending)


@pytest.mark.parametrize(("other", "expected"), [("kr6", [2, 1]), ("k7", [1, 1])])
def test_running_out_of_time_loses_unless_the_opponent_cannot_mate(scripted, play, other, expected):
    report, pgn = play(scripted("wait"), scripted(""), f"{other}/8/8/8/8/8/7P/7K w - - 0 1", time_control="0.1")

    assert (ranks(report), report.seats[0].fault) == (expected, "timeout")
    assert '[Termination "time forfeit"]' in pgn
    assert name_event(pgn.encode(), "Cup: Final").startswith(b'[Event "Cup: Final"]\n')


def told(seat, command):
    return [line.split(maxsplit=1)[1] for line in seat.log.splitlines() if line.startswith(f"{command} ")]


def test_an_engine_cannot_stall_the_referee_with_a_line_of_blanks(scripted, build, play):
    padded = SCRIPTED.replace('"$OFFERS"', """"$(printf 'option name %20000s' x)\"""")
    white = build({"run.sh": padded.encode(), "bot.toml": b'args = "f2f3 g2g4"'})

    report, _ = play(white, scripted("e7e5 d8h4"))

    assert report.ending == "{1} won by checkmate."


def test_engines_are_told_the_openings_moves_as_they_were_played(scripted, play):
    report, _ = play(scripted(""), scripted("exit"), '[FEN "k7/8/8/8/8/8/3K4/4R3 w - - 0 1"] 1. Rh1 Kb8 2. Ke1')

    assert told(report.seats[1], "position")[0].endswith("moves e1h1 a8b8 d2e1")


def test_the_clock_gains_its_increment_and_its_next_period(scripted, play):
    report, pgn = play(*map(scripted, SHUFFLE), time_control="2/1000+100, 1/5000, 50:00+10")

    orders = [dict(zip(*[iter(line.split())] * 2, strict=True)) for line in told(report.seats[0], "go")]
    assert [round(int(order["wtime"]), -4) // 1000 for order in orders] == [1100, 1200, 6200, 9210]
    assert [(order.get("winc"), order.get("movestogo")) for order in orders] == [
        ("100000", "2"),
        ("100000", "1"),
        (None, "1"),
        ("10000", None),
    ]
    assert '[TimeControl "2/1000+100:1/5000:3000+10"]' in pgn


@pytest.mark.parametrize(
    ("options", "order"),
    [({"nodes": 500}, "nodes 500"), ({"depth": 3}, "depth 3"), ({"time_control": "20/move"}, "movetime 20000")],
)
def test_an_engine_may_have_a_fixed_search_in_place_of_a_clock(scripted, play, options, order):
    report, _ = play(*map(scripted, SHUFFLE), **options)

    assert set(told(report.seats[1], "go")) == {order}


@pytest.mark.parametrize(
    ("scores", "options", "plies", "ending"),
    [
        (("cp 0", "cp -900"), {"resign_moves": 2, "resign_score": 900}, 4, "{0} won by adjudication."),
        (("cp 0", "mate -5"), {"resign_moves": 2, "resign_agreed": True}, 8, "Drawn by threefold repetition."),
        (("mate 5", "cp 0"), {"resign_moves": 1}, 8, "Drawn by threefold repetition."),
        (("cp 10", "cp -10"), {"draw_moves": 1, "draw_after": 3}, 6, "Drawn by adjudication."),
        (("cp 0", ""), {"draw_moves": 1, "draw_after": 0}, 8, "Drawn by threefold repetition."),
    ],
)
def test_adjudication_never_takes_one_engines_word_against_the_other(scripted, play, scores, options, plies, ending):
    report, _ = play(*map(scripted, SHUFFLE, scores), **options)

    assert (report.turns, report.ending) == (plies, ending)


def test_each_entry_gets_its_own_uci_options_and_is_told_of_those_that_were_not_set(scripted, play):
    more = '[options]\nhash = 64\n"Clear Hash" = true\nPonder = true\nSkill = 3'

    report, _ = play(scripted(SHUFFLE[0], more=more), scripted(SHUFFLE[1]))

    white, black = report.seats
    assert (told(white, "setoption"), told(black, "setoption")) == (["name Hash value 64", "name Clear Hash"], [])
    assert "Skill was not set, since the engine does not offer it. It offers: Hash, Clear Hash." in white.log
    assert "cannot ponder" in white.log


def test_chess960_castles_onto_the_rook_and_needs_an_engine_that_offers_it(scripted, play):
    offer = "option name UCI_Chess960 type check"
    opening = "1rk4r/pppppppp/8/8/8/8/PPPPPPPP/1RK4R w HBhb - 0 1"

    report, pgn = play(scripted("c1b1 exit", offers=offer), scripted("c8h8", offers=offer), opening)
    unready, _ = play(scripted("", offers=offer), scripted(""), chess960=True)

    assert '[Variant "Chess960"]' in pgn
    assert [frame.get("san") for frame in next(read_record(pgn.encode())).replay().frames] == [None, "O-O-O", "O-O"]
    assert told(report.seats[0], "setoption") == ["name UCI_Chess960 value true"]
    assert (ranks(unready), unready.ending) == ([1, 2], "{0} won: {1} does not play Chess960.")


def test_the_pgn_has_names_clocks_scores_and_depths_and_reads_back_as_the_replay(scripted, play, python_chess):
    white = scripted("g2g4", "cp -25", name='A "quoted\\" name}')
    _, pgn = play(white, scripted("d8h4", "mate 1", name="Émile"), "1. f3 e5", time_control="600")

    game = python_chess.pgn.read_game(io.StringIO(pgn))
    *_, blunder, mate = game.mainline()
    assert (game.errors, game.headers["Black"], game.headers["Result"]) == ([], "Émile", "0-1")
    assert (str(blunder.eval().white()), blunder.eval_depth(), str(mate.eval().white())) == ("-25", 7, "#-1")
    assert 590 < blunder.clock() <= 600
    [recorded] = read_record(pgn.encode())
    replay = read_replay(play.replay)
    outcome = recorded.replay()
    assert recorded.names == [white.name, "Émile"]
    assert (outcome.graph, outcome.setup, outcome.frames[-1]) == (
        replay["graph"],
        replay["setup"],
        replay["frames"][-1],
    )


def test_nothing_of_python_chess_is_in_ringsides_own_process():
    program = "import sys, games.chess.game as game; game.GAME.generate_map(1); print('chess' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "False\n"
