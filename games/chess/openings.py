"""A map is an opening: a position, moves from the usual start, or both. A file of many is a book."""

import random
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from typing import Any, overload

from games.chess.kit.board import NAMES, Board, Move, is_attacked
from games.chess.notation import fen_of, needs_chess960, read_move, read_position
from games.chess.pgn import PgnGame, read_games
from games.interface import GameMap, InputError

USUAL_START = "startpos"
START = Board.from_fen()
MAX_PLIES = 200
RANDOM_PLIES = 4
WORTH = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9, "k": 0}
LOOKS_LIKE_POSITIONS = re.compile(r"(?m)^\s*\w+(/\w+){3}")


@dataclass(frozen=True)
class Opening:
    position: Board | None
    """None for the usual start."""
    written: Sequence[str] = ()
    moves: Sequence[Move] = ()

    @property
    def boards(self) -> list[Board]:
        """Before each move, and after the last."""
        boards = [self.position or START]
        for move in self.moves:
            boards.append(boards[-1].play(move))
        return boards

    @property
    def text(self) -> str:
        if not self.moves:
            return f"{fen_of(self.position) if self.position else USUAL_START}\n"
        words: list[str] = []
        first_ply = 2 * self.position.move_number + (not self.position.white_to_move) if self.position else 2
        for ply, written in enumerate(self.written, start=first_ply):
            number, is_blacks = divmod(ply, 2)
            if not (is_blacks and words):
                words.append(f"{number}{'...' if is_blacks else '.'}")
            words.append(written)
        tag = f'[FEN "{fen_of(self.position)}"]\n' if self.position else ""
        return f"{tag}{' '.join(words)}\n"


class Book(Sequence[GameMap]):
    """Each opening is checked when it is asked for, since a book may have millions."""

    def __init__(self, stem: str, count: int, read: Callable[[int], Opening]) -> None:
        self._stem = stem
        self._count = count
        self._read = read

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> GameMap: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[GameMap]: ...
    def __getitem__(self, index: int | slice) -> GameMap | Sequence[GameMap]:
        if isinstance(index, slice):
            return [self[each] for each in range(self._count)[index]]
        index = range(self._count)[index]
        return GameMap(f"{self._stem}-{index + 1}" if self._count > 1 else self._stem, self._read(index).text)


def split_maps(stem: str, text: str) -> Book:
    """Raises InputError, and so may taking a map from it."""
    return Book(stem, *_openings_in(text))


def read_opening(text: str) -> Opening:
    """Raises InputError."""
    count, read = _openings_in(text)
    if count > 1:
        raise InputError(f"It has {count:,} openings, and a map is one.")
    return read(0)


def check_map(text: str) -> str:
    return read_opening(text).text


def for_referee(text: str, chess960: bool) -> dict[str, Any]:
    """In Chess960, an opening from the usual start stands for a shuffled start: always the same one."""
    opening = read_opening(text)
    if chess960 and not opening.position:
        opening = Opening(chess960_start(zlib.crc32(text.encode()) % 960))
    boards = opening.boards
    chess960 = chess960 or needs_chess960(boards[0])
    moves = [board.uci(move, chess960) for board, move in zip(boards, opening.moves, strict=False)]
    return {"fen": fen_of(boards[0]), "moves": moves, "chess960": chess960}


def chess960_start(number: int) -> Board:
    """In the standard numbering, where 518 is the usual start."""
    number, light = divmod(number, 4)
    number, dark = divmod(number, 4)
    knights, queen = divmod(number, 6)
    rank = ["r", "k", "r"]
    for place in list(combinations(range(5), 2))[knights]:
        rank.insert(place, "n")
    rank.insert(queen, "q")
    for place in sorted([2 * light + 1, 2 * dark]):
        rank.insert(place, "b")
    pieces = "".join(rank)
    return Board.from_fen(f"{pieces}/pppppppp/8/8/8/8/PPPPPPPP/{pieces.upper()} w KQkq - 0 1")


@cache
def bundled_maps() -> tuple[GameMap, ...]:
    lines = Path(__file__).with_name("openings.txt").read_text("utf-8").splitlines()
    return tuple(GameMap(name, f"{moves}\n") for name, _, moves in (line.partition(": ") for line in lines))


def generate_map(seed: int) -> GameMap:
    """A well-known opening and a few quiet moves at random, so that tens of thousands of games all differ."""
    chance = random.Random(seed)
    known = chance.choice([each for each in bundled_maps() if each.text.strip() != USUAL_START])
    opening = read_opening(known.text)
    for _ in range(RANDOM_PLIES):
        board = opening.boards[-1]
        moves = board.legal_moves()
        chance.shuffle(moves)
        if move := next(filter(partial(_is_quiet, board), moves), None):
            piece = board.squares[move.start].upper().replace("P", "")
            written = f"{piece}{NAMES[move.start]}-{NAMES[move.end]}"
            opening = Opening(None, [*opening.written, written], [*opening.moves, move])
    return GameMap(f"{known.name}-{seed}", opening.text)


def _is_quiet(board: Board, move: Move) -> bool:
    """It takes nothing, gives no check, and leaves nothing to be taken for less than it is worth."""
    after = board.play(move)
    if move.promotion or board.squares[move.end] != "." or board.squares[move.start] in "Kk" or after.in_check():
        return False
    for reply in after.candidate_moves():
        victim = after.squares[reply.end].lower()
        if victim != "." and not after.is_castling(reply):
            is_defended = is_attacked(after.play(reply).squares, reply.end, board.white_to_move)
            if not is_defended or WORTH[victim] > WORTH[after.squares[reply.start].lower()] > 0:
                return False
    return True


def _openings_in(text: str) -> tuple[int, Callable[[int], Opening]]:
    if text.strip().lower() == USUAL_START:
        return 1, lambda _: Opening(None)
    if LOOKS_LIKE_POSITIONS.search(text[:10_000]) and '"]' not in text[:10_000]:
        lines = text.split("\n")
        used = [index for index, line in enumerate(lines) if line.strip() and not line.lstrip().startswith("#")]
        return len(used), lambda index: _checked(used[index] + 1, partial(_set_up, lines[used[index]]))
    games = list(read_games(text))
    if not games:
        raise InputError("It has no opening. Give positions in FEN or EPD, one a line, or games in PGN.")
    return len(games), lambda index: _checked(games[index].line, partial(_played, games[index]))


def _checked(line: int, read: Callable[[], Opening]) -> Opening:
    try:
        return read()
    except InputError as error:
        raise InputError(f"Line {line}: {error}") from None


def _check_playable(board: Board) -> None:
    if all(board.play(move).in_check(board.white_to_move) for move in board.candidate_moves()):
        raise InputError("The game is already over in this opening.")


def _set_up(line: str) -> Opening:
    position = read_position(line)
    _check_playable(position)
    return Opening(position)


def _played(game: PgnGame) -> Opening:
    if len(game.moves) > MAX_PLIES:
        raise InputError(f"An opening may have {MAX_PLIES} plies, and this has {len(game.moves):,}.")
    position = read_position(game.tags["fen"]) if "fen" in game.tags else None
    board = position or START
    moves = []
    for written in game.moves:
        moves.append(read_move(board, written))
        board = board.play(moves[-1])
    _check_playable(board)
    return Opening(position, [written.rstrip("!?") for written in game.moves], moves)
