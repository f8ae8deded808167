"""Plays the move that leaves it the most material. It never thinks about the reply: start there."""

import uci
from board import Board, Move

VALUES = {"p": 100, "n": 300, "b": 300, "r": 500, "q": 900}
MATE = 100_000


def worth(board: Board) -> int:
    """For the side that has just moved."""
    if not board.legal_moves():
        return MATE if board.in_check() else 0
    for_white = sum(VALUES.get(piece.lower(), 0) * (1 if piece.isupper() else -1) for piece in board.squares)
    return -for_white if board.white_to_move else for_white


def choose(turn: uci.Turn) -> Move:
    board = turn.board
    seen = {earlier.squares for earlier in turn.history}
    # Of equal moves, it prefers one that leads somewhere new.
    best = max(board.legal_moves(), key=lambda move: (worth(board.play(move)), board.play(move).squares not in seen))
    uci.report(depth=1, centipawns=worth(board.play(best)))
    return best


uci.run("MyBot", choose)
