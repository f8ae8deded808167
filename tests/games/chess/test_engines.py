"""The starters, the house bots and Debian's engines."""

from contextlib import ExitStack, closing

import pytest

from games import bundles
from games.chess.game import GAME
from workers.cache import cached_only
from workers.contract import Limits, SeatOrder
from workers.playing.runner import seat_spec
from workers.playing.seats import BotSeat

# The counts that the Chess Programming Wiki publishes.
PERFT = [
    ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1", 2, 2039),
    ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 3, 2812),
    ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 3, 9467),
    ("b1q1rrkb/pppppppp/3nn3/8/P7/1PPP4/4PPPP/BQNNRKRB w GE - 1 9", 3, 10471),
]
DEBIAN = {"stockfish": "", "ethereal-chess": "", "toga2": "", "gnuchess": "--uci"}


def debian(build, name):
    return build({"bot.toml": f'run = "exec /usr/games/{name}"\nargs = "{DEBIAN[name]}"'.encode()}, name)


@pytest.mark.parametrize("language", GAME.starters)
def test_a_starter_builds_cleanly_counts_moves_rightly_and_plays_chess960(build, build_host, play, language):
    starter = build(bundles.files_in(GAME.starters[language]))
    with ExitStack() as held:
        order = SeatOrder(name="starter", program=starter.program, environment={})
        box = held.enter_context(
            closing(build_host.host.start(seat_spec(build_host, order, Limits(), cached_only, held)))
        )
        seat = BotSeat("starter", box, Limits())
        for fen, depth, count in PERFT:
            seat.send(f"position fen {fen}\ngo perft {depth}\n")
            assert seat.receive(60) == [f"Nodes searched: {count}"]

    report, _ = play(starter, build("house:random"), chess960=True, time_control="600")

    assert "warning" not in starter.log.lower()
    assert [seat.fault for seat in report.seats] == [None, None]
    assert report.seats[0].rank == 1


def test_stockfish_as_a_binary_beats_the_expert_and_repeats_itself_at_fixed_nodes(build, play):
    stockfish = build("/usr/games/stockfish")

    report, pgn = play(stockfish, build("house:expert"), "1. e4 e5", nodes=300)
    again, _ = play(stockfish, build("house:expert"), "1. e4 e5", nodes=300)

    assert report.ending == "{0} won by checkmate."
    assert report.turns == again.turns
    assert "[%eval #" in pgn


def test_the_expert_cuts_short_a_fixed_search_that_it_has_no_time_for(build, play):
    report, _ = play(build("house:expert"), build("house:random"), limits=Limits(turn_seconds=2, max_turns=2), depth=20)

    assert [seat.fault for seat in report.seats] == [None, None]


@pytest.mark.heavy
@pytest.mark.parametrize(("weaker", "stronger"), [("random", "novice"), ("novice", "club"), ("club", "expert")])
def test_each_house_bot_beats_the_one_before(build, play, weaker, stronger):
    bots = [build(f"house:{stronger}"), build(f"house:{weaker}")]
    points = 0
    for number, opening in enumerate(GAME.maps()[:6]):
        side = number % 2
        report, _ = play(bots[side], bots[1 - side], opening.text, nodes=2000)
        assert [seat.fault for seat in report.seats] == [None, None]
        points += report.seats[side].score

    assert points >= 4


@pytest.mark.heavy
@pytest.mark.parametrize(("white", "black"), [("stockfish", "gnuchess"), ("toga2", "ethereal-chess")])
def test_debians_engines_finish_a_game_on_the_clock(build, play, white, black):
    report, pgn = play(
        debian(build, white), debian(build, black), time_control="4+0.1", resign_moves=3, resign_score=400
    )

    assert [seat.fault for seat in report.seats] == [None, None]
    assert pgn.count("[%clk") == report.turns > 10
