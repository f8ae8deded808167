"""When a game is over: by the Laws of Chess, or by adjudication. Sides are numbered as seats are, White first."""

from __future__ import annotations

from typing import Any, NamedTuple

import chess
from engines import Score


class Ending(NamedTuple):
    winner: int | None
    words: str
    """`{0}` and `{1}` stand for the engines' names."""
    termination: str = "normal"
    """As the PGN standard has it."""


def side_to_move(board: chess.Board) -> int:
    return 0 if board.turn == chess.WHITE else 1


def by_the_laws(board: chess.Board) -> Ending | None:
    """Engines cannot claim a draw, so the referee claims for them as soon as one of them could."""
    if board.is_checkmate():
        winner = 1 - side_to_move(board)
        return Ending(winner, f"{{{winner}}} won by checkmate.")
    if board.is_stalemate():
        return Ending(None, "Drawn by stalemate.")
    if board.is_insufficient_material():
        return Ending(None, "Drawn, since neither side has the pieces to mate.")
    if board.halfmove_clock >= 100:
        return Ending(None, "Drawn by the fifty-move rule.")
    if board.halfmove_clock >= 8 and board.is_repetition(3):
        return Ending(None, "Drawn by threefold repetition.")
    return None


def by_fault(board: chess.Board, side: int, fault: str, detail: str) -> Ending:
    other = 1 - side
    termination = {"timeout": "time forfeit", "illegal": "rules infraction"}.get(fault, "abandoned")
    if fault == "timeout" and board.has_insufficient_material(chess.WHITE if other == 0 else chess.BLACK):
        return Ending(None, f"Drawn: {{{side}}} {detail}, but {{{other}}} has not the pieces to mate.", termination)
    return Ending(other, f"{{{other}}} won: {{{side}}} {detail}.", termination)


class Adjudicator:
    """It never takes an engine's word that it is winning, only that it is lost, or that both see a draw."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        self._level_plies = 0
        self._lost_moves = [0, 0]
        self._won_moves = [0, 0]

    def after_move(self, board: chess.Board, side: int, score: Score | None) -> Ending | None:
        options = self._options
        if board.halfmove_clock == 0:
            self._level_plies = 0
        is_level = score is not None and not score.is_mate and abs(score.value) <= options["draw_score"]
        is_decided = score is not None and (score.is_mate or abs(score.value) >= options["resign_score"])
        self._level_plies = self._level_plies + 1 if is_level else 0
        self._lost_moves[side] = self._lost_moves[side] + 1 if is_decided and score.value < 0 else 0
        self._won_moves[side] = self._won_moves[side] + 1 if is_decided and score.value > 0 else 0
        other = 1 - side
        moves = options["resign_moves"]
        if moves and self._lost_moves[side] >= moves:
            is_agreed = self._won_moves[other] >= moves
            if is_agreed or not options["resign_agreed"]:
                return Ending(other, f"{{{other}}} won by adjudication.", "adjudication")
        moves = options["draw_moves"]
        if moves and self._level_plies >= 2 * moves and board.fullmove_number > options["draw_after"]:
            return Ending(None, "Drawn by adjudication.", "adjudication")
        return None
