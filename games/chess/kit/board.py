"""A chess position and its legal moves, for ordinary chess and Chess960.

Squares are numbered from a1 = 0 to h8 = 63. White's pieces are PNBRQK, Black's pnbrqk, and "." is an empty square.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
FILES = "abcdefgh"
NAMES = [file + rank for rank in "12345678" for file in FILES]
STRAIGHT = [(0, 1), (1, 0), (0, -1), (-1, 0)]
DIAGONAL = [(1, 1), (1, -1), (-1, -1), (-1, 1)]
JUMPS = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]


def _rays(steps: list[tuple[int, int]], reach: int) -> list[list[list[int]]]:
    """For each square, the lines of squares that lead away from it."""
    table = []
    for square in range(64):
        rank, file = divmod(square, 8)
        lines = [[(file + n * right, rank + n * up) for n in range(1, reach + 1)] for right, up in steps]
        rays = [[8 * y + x for x, y in line if 0 <= x < 8 and 0 <= y < 8] for line in lines]
        table.append([ray for ray in rays if ray])
    return table


RAYS = {
    "n": _rays(JUMPS, 1),
    "b": _rays(DIAGONAL, 7),
    "r": _rays(STRAIGHT, 7),
    "q": _rays(STRAIGHT + DIAGONAL, 7),
    "k": _rays(STRAIGHT + DIAGONAL, 1),
}
PAWN_ATTACKS = {True: _rays([(-1, 1), (1, 1)], 1), False: _rays([(-1, -1), (1, -1)], 1)}
PIECES = {True: "PNBRQK", False: "pnbrqk"}


class Move(NamedTuple):
    """Castling is a move of the king to its own rook's square."""

    start: int
    end: int
    promotion: str = ""


class Board(NamedTuple):
    """It never changes: `play` returns a new one."""

    squares: str
    white_to_move: bool
    castling: tuple[int, ...]
    """The squares of the rooks that may still castle."""
    en_passant: int | None
    quiet_plies: int
    """Since the last capture or pawn move."""
    move_number: int

    @staticmethod
    def from_fen(fen: str = START) -> Board:
        placement, turn, rights, passed, *counters = fen.split()
        rows = reversed(placement.split("/"))
        squares = "".join("." * int(mark) if mark.isdigit() else mark for row in rows for mark in row)
        rooks = {_castling_rook(squares, right) for right in rights.strip("-")}
        castling = tuple(sorted(rook for rook in rooks if rook is not None))
        quiet_plies, move_number = map(int, counters) if len(counters) == 2 else (0, 1)
        en_passant = None if passed == "-" else NAMES.index(passed)
        return Board(squares, turn == "w", castling, en_passant, quiet_plies, move_number)

    def king(self, white: bool) -> int:
        return self.squares.index("K" if white else "k")

    def in_check(self, white: bool | None = None) -> bool:
        white = self.white_to_move if white is None else white
        return is_attacked(self.squares, self.king(white), not white)

    def legal_moves(self) -> list[Move]:
        return [move for move in self.candidate_moves() if not self.play(move).in_check(self.white_to_move)]

    def candidate_moves(self, starts: Collection[int] = range(64)) -> Iterator[Move]:
        """The legal moves, and those that would leave the king in check. A search saves time by testing these late."""
        squares = self.squares
        own = PIECES[self.white_to_move]
        for start in starts:
            piece = squares[start]
            if piece == own[0]:
                yield from self._pawn_moves(start)
            elif piece in own:
                for ray in RAYS[piece.lower()][start]:
                    for end in ray:
                        if squares[end] not in own:
                            yield Move(start, end)
                        if squares[end] != ".":
                            break
        for rook in self.castling:
            if squares[rook] in own and self.king(self.white_to_move) in starts and self._may_castle(rook):
                yield Move(self.king(self.white_to_move), rook)

    def is_castling(self, move: Move) -> bool:
        return self.squares[move.end] in PIECES[self.white_to_move]

    def play(self, move: Move) -> Board:
        start, end, promotion = move
        white = self.white_to_move
        squares = list(self.squares)
        piece = squares[start]
        taken = squares[end]
        squares[start] = "."
        quiet_plies = self.quiet_plies + 1
        en_passant = None
        if taken in PIECES[white]:
            king_end, rook_end = castled_squares(start, end)
            squares[end] = "."
            squares[king_end] = piece
            squares[rook_end] = taken
        else:
            squares[end] = (promotion.upper() if white else promotion) or piece
            if taken != "." or piece in "Pp":
                quiet_plies = 0
            if piece in "Pp" and end == self.en_passant:
                squares[end - 8 if white else end + 8] = "."
            if piece in "Pp" and abs(end - start) == 16:
                en_passant = (start + end) // 2
        castling = self.castling
        if castling:
            castling = tuple(rook for rook in castling if rook != start and rook != end)
            if piece in "Kk":
                castling = tuple(
                    rook for rook in castling if rook // 8 != start // 8 or squares[rook] not in PIECES[white]
                )
        move_number = self.move_number if white else self.move_number + 1
        return Board("".join(squares), not white, castling, en_passant, quiet_plies, move_number)

    def uci(self, move: Move, chess960: bool = False) -> str:
        end = castled_squares(move.start, move.end)[0] if self.is_castling(move) and not chess960 else move.end
        return NAMES[move.start] + NAMES[end] + move.promotion

    def from_uci(self, text: str, chess960: bool = False) -> Move:
        """It trusts that the move is legal."""
        start = NAMES.index(text[:2])
        end = NAMES.index(text[2:4])
        if not chess960 and self.squares[start] in "Kk" and abs(end - start) == 2:
            end = start + 3 if end > start else start - 4
        return Move(start, end, text[4:])

    def _pawn_moves(self, start: int) -> Iterator[Move]:
        white = self.white_to_move
        squares = self.squares
        step = 8 if white else -8
        enemy = PIECES[not white]
        ends = [end for (end,) in PAWN_ATTACKS[white][start] if squares[end] in enemy or end == self.en_passant]
        if squares[start + step] == ".":
            ends.append(start + step)
            if start // 8 == (1 if white else 6) and squares[start + 2 * step] == ".":
                ends.append(start + 2 * step)
        for end in ends:
            for promotion in "qrbn" if end // 8 in (0, 7) else [""]:
                yield Move(start, end, promotion)

    def _may_castle(self, rook: int) -> bool:
        king = self.king(self.white_to_move)
        king_end, rook_end = castled_squares(king, rook)
        crossed = {*_span(king, king_end), *_span(rook, rook_end)} - {king, rook}
        if any(self.squares[square] != "." for square in crossed):
            return False
        return not any(is_attacked(self.squares, square, not self.white_to_move) for square in _span(king, king_end))


def is_attacked(squares: str, square: int, by_white: bool) -> bool:
    pawn, knight, bishop, rook, queen, king = tuple(PIECES[by_white])
    for piece, rays in ((pawn, PAWN_ATTACKS[not by_white]), (knight, RAYS["n"]), (king, RAYS["k"])):
        for (start,) in rays[square]:
            if squares[start] == piece:
                return True
    for piece, rays in ((bishop, RAYS["b"]), (rook, RAYS["r"])):
        for ray in rays[square]:
            for start in ray:
                if squares[start] != ".":
                    if squares[start] in (piece, queen):
                        return True
                    break
    return False


def castled_squares(king: int, rook: int) -> tuple[int, int]:
    """Where the king and the rook end."""
    corner = king - king % 8
    return (corner + 6, corner + 5) if rook > king else (corner + 2, corner + 3)


def perft(board: Board, depth: int) -> int:
    """How many games of `depth` plies there are. Published counts test a move generator."""
    return sum(perft(board.play(move), depth - 1) for move in board.legal_moves()) if depth else 1


def _span(one: int, other: int) -> range:
    return range(min(one, other), max(one, other) + 1)


def _castling_rook(squares: str, right: str) -> int | None:
    """K and Q mean the outermost rook on that side of the king. A file's letter names the rook outright."""
    rook, king = "RK" if right.isupper() else "rk"
    home = range(8) if right.isupper() else range(56, 64)
    kings = [square for square in home if squares[square] == king]
    rooks = [square for square in home if squares[square] == rook and kings]
    if right in "Kk":
        return max((square for square in rooks if square > kings[0]), default=None)
    if right in "Qq":
        return min((square for square in rooks if square < kings[0]), default=None)
    return next((square for square in rooks if FILES[square % 8] == right.lower()), None)
