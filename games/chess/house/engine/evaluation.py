"""What a position is worth, in hundredths of a pawn: material, and where each piece stands."""

from board import Board

VALUES = {"p": 100, "n": 310, "b": 330, "r": 500, "q": 920, "k": 0, ".": 0}
ENDGAME_MATERIAL = 2700
"""Of both sides' pieces together, without pawns."""


def _placement(kind: str, square: int, endgame: bool) -> int:
    """For one of White's pieces."""
    rank, file = divmod(square, 8)
    off_edge = min(file, 7 - file)
    centre = off_edge + min(rank, 7 - rank)
    if kind == "p":
        return 3 * rank * rank if endgame else 3 * rank + 6 * min(rank - 1, 2) * max(off_edge - 1, 0)
    if kind == "k" and endgame:
        return 9 * centre
    if kind == "k":
        return (30 if file in (1, 2, 6) else 0) - 25 * rank
    if kind == "r":
        return (20 if rank == 6 else 0) + 3 * off_edge
    return {"n": 9, "b": 5, "q": 1}[kind] * centre - (12 if rank == 0 and kind != "q" else 0)


def _table(endgame: bool) -> list[dict[str, int]]:
    table = []
    for square in range(64):
        worth = {".": 0}
        for kind in "pnbrqk":
            worth[kind.upper()] = VALUES[kind] + _placement(kind, square, endgame)
            worth[kind] = -VALUES[kind] - _placement(kind, square ^ 56, endgame)
        table.append(worth)
    return table


TABLES = {endgame: _table(endgame) for endgame in (False, True)}


def is_endgame(board: Board) -> bool:
    return sum(VALUES[piece] for piece in board.squares.lower() if piece != "p") <= ENDGAME_MATERIAL


def evaluate(board: Board, endgame: bool) -> int:
    """For the side to move."""
    score = sum(map(dict.__getitem__, TABLES[endgame], board.squares))
    if endgame and abs(score) > VALUES["b"]:
        # The stronger side's king has to come close in order to mate.
        (rank, file), (other_rank, other_file) = divmod(board.king(True), 8), divmod(board.king(False), 8)
        closeness = 14 - abs(rank - other_rank) - abs(file - other_file)
        score += 6 * closeness if score > 0 else -6 * closeness
    return score if board.white_to_move else -score
