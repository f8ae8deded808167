"""Alpha-beta, one ply deeper at a time, with captures played out at the leaves."""

from __future__ import annotations

import time
from collections.abc import Iterator

from board import Board, Move
from evaluation import VALUES, evaluate, is_endgame

MATE = 100_000
MAX_DEPTH = 40
DELTA = 200
"""A capture is not looked at if even this much more than its victim would not help."""


class OutOfTime(Exception):
    pass


class Search:
    def __init__(self, history: list[Board], seconds: float | None, nodes: int | None, captures: int) -> None:
        self.deadline = None if seconds is None else time.monotonic() + seconds
        self.nodes_left = nodes
        self.captures = captures
        """How many plies of captures are played out."""
        self.seen = {board[:3] for board in history}
        self.best_moves: dict[tuple, Move] = {}
        self.refutations: dict[int, Move] = {}
        self.endgame = False

    def deepening(self, board: Board, moves: list[Move], max_depth: int) -> Iterator[tuple[int, Move, int]]:
        """The depth, the move and its score, each time that a better move is known."""
        self.endgame = is_endgame(board)
        self.seen.add(board[:3])
        moves = sorted(moves, key=lambda move: _gain(board, move), reverse=True)
        try:
            for depth in range(1, max_depth + 1):
                alpha = -MATE
                for move in list(moves):
                    score = -self.score(board.play(move), depth - 1, 1, -MATE, -alpha)
                    if score > alpha:
                        alpha = score
                        moves.insert(0, moves.pop(moves.index(move)))
                        yield depth, move, score
                if abs(alpha) > MATE - 2 * MAX_DEPTH or len(moves) == 1:
                    return
        except OutOfTime:
            return

    def score(self, board: Board, depth: int, ply: int, alpha: int, beta: int) -> int:
        key = board[:3]
        if key in self.seen or board.quiet_plies >= 100:
            return 0
        in_check = board.in_check()
        if depth <= 0 and not (in_check and ply < MAX_DEPTH and depth > -2):
            return self.after_captures(board, self.captures, alpha, beta)
        self.count_node()
        has_moved = False
        for move in self.ordered(board, ply):
            after = board.play(move)
            if after.in_check(board.white_to_move):
                continue
            has_moved = True
            score = -self.score(after, depth - 1, ply + 1, -beta, -alpha)
            if score > alpha:
                alpha = score
                self.best_moves[key] = move
            if alpha >= beta:
                self.refutations[ply] = move
                break
        if has_moved:
            return alpha
        return ply - MATE if in_check else 0

    def after_captures(self, board: Board, plies: int, alpha: int, beta: int) -> int:
        self.count_node()
        standing = evaluate(board, self.endgame)
        alpha = max(alpha, standing)
        if alpha >= beta or not plies:
            return alpha
        captures = [(_gain(board, move), move) for move in board.candidate_moves() if board.squares[move.end] != "."]
        for gain, move in sorted(captures, reverse=True):
            if gain <= 0 or standing + gain + DELTA < alpha:
                break
            after = board.play(move)
            if not after.in_check(board.white_to_move):
                alpha = max(alpha, -self.after_captures(after, plies - 1, -beta, -alpha))
                if alpha >= beta:
                    break
        return alpha

    def ordered(self, board: Board, ply: int) -> list[Move]:
        """The move that was best here before, then captures, then the move that refuted a neighbouring position."""
        bonus = {self.refutations.get(ply): 1, self.best_moves.get(board[:3]): MATE}
        return sorted(board.candidate_moves(), key=lambda move: _gain(board, move) + bonus.get(move, 0), reverse=True)

    def count_node(self) -> None:
        if self.nodes_left is not None:
            self.nodes_left -= 1
            if self.nodes_left < 0:
                raise OutOfTime
        if self.deadline is not None and time.monotonic() > self.deadline:
            raise OutOfTime


def _gain(board: Board, move: Move) -> int:
    """Big victims first, and among those, small attackers."""
    gain = VALUES[move.promotion or "."]
    victim = board.squares[move.end]
    if victim != "." and not board.is_castling(move):
        gain += VALUES[victim.lower()] - VALUES[board.squares[move.start].lower()] // 100
    return gain
