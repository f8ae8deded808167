"""One engine, which its options make into three house bots."""

import os
import random

import uci
from board import Move
from search import MATE, MAX_DEPTH, Search

chance = random.Random(os.environ.get("RINGSIDE_SEED"))
# A search to a fixed depth has no clock, but each move still has a time limit.
MAX_SECONDS = 0.8 * float(os.environ.get("RINGSIDE_TURN_SECONDS", 60))


def choose(turn: uci.Turn) -> Move:
    depth = min(turn.depth or MAX_DEPTH, turn.options["Depth"])
    moves = turn.board.legal_moves()
    chance.shuffle(moves)
    best = moves[0]
    seconds = MAX_SECONDS if turn.seconds is None else turn.seconds
    search = Search(turn.history, seconds, turn.nodes, turn.options["Captures"])
    for reached, best, score in search.deepening(turn.board, moves, depth):  # noqa: B007
        plies_to_mate = MATE - abs(score)
        moves_to_mate = (plies_to_mate + 1) // 2 if plies_to_mate < 2 * MAX_DEPTH else 0
        uci.report(reached, score, moves_to_mate if score > 0 else -moves_to_mate)
    return best


uci.run("Ringside", choose, {"Depth": (MAX_DEPTH, 1, MAX_DEPTH), "Captures": (8, 0, 16)})
