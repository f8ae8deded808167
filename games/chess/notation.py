"""Positions and moves as people write them: FEN, EPD and algebraic notation."""

import re

from games.chess.kit.board import FILES, NAMES, Board, Move
from games.interface import InputError

ROW = r"[pnbrqkPNBRQK1-8]{1,8}"
POSITION = re.compile(
    rf"({ROW}(?:/{ROW}){{7}})\s+([wbWB])\s+(-|[KQkqA-Ha-h]{{1,4}})\s+(-|[a-h][36])(?:\s+([0-9]{{1,4}})\s+([0-9]{{1,4}}))?(?![^\s;,])"
)
MOVE = re.compile(r"([PNBRQK])?([a-h])?([1-8])?[-x:]?([a-h][1-8])=?([NBRQnbrq])?")
CASTLING = re.compile(r"[Oo0]-[Oo0](-[Oo0])?")
CORNERS = {0: "Q", 7: "K", 56: "q", 63: "k"}


def read_position(text: str) -> Board:
    """From a FEN or an EPD line. Raises InputError."""
    found = POSITION.match(text.strip())
    rows = [_spelled_out(row) for row in found[1].split("/")] if found else []
    if not found or any(len(row) != 8 for row in rows):
        raise InputError(f"{text.strip()[:90]!r} is not a position in FEN or EPD.")
    operations = dict(re.findall(r"\b(hmvc|fmvn) ([0-9]{1,4})\b", text))
    quiet_plies = found[5] or operations.get("hmvc", 0)
    move_number = max(int(found[6] or operations.get("fmvn", 1)), 1)
    board = Board.from_fen(f"{found[1]} {found[2].lower()} {found[3]} {found[4]} {quiet_plies} {move_number}")
    if board.squares.count("K") != 1 or board.squares.count("k") != 1:
        raise InputError("Each side needs one king.")
    if "p" in (rows[0] + rows[-1]).lower():
        raise InputError("A pawn is on the first or the last rank.")
    if board.in_check(not board.white_to_move):
        raise InputError("The side that has just moved is in check.")
    wings = [(rook // 8, rook > board.king(rook < 8)) for rook in board.castling]
    if len(set(wings)) < len(wings):
        raise InputError("Two rooks on the same side of a king may castle.")
    return board if _may_be_passed(board) else board._replace(en_passant=None)


def needs_chess960(board: Board) -> bool:
    return any(rook not in CORNERS or board.king(rook < 8) % 8 != 4 for rook in board.castling)


def placement_of(board: Board) -> str:
    rows = "/".join(board.squares[start : start + 8] for start in range(56, -1, -8))
    return re.sub(r"\.+", lambda empty: str(len(empty[0])), rows)


def fen_of(board: Board) -> str:
    rooks = sorted(board.castling, key=lambda rook: (rook // 8, -rook))
    if needs_chess960(board):
        rights = "".join(FILES[rook].upper() if rook < 8 else FILES[rook % 8] for rook in rooks)
    else:
        rights = "".join(CORNERS[rook] for rook in rooks)
    passed = "-" if board.en_passant is None else NAMES[board.en_passant]
    turn = "w" if board.white_to_move else "b"
    return f"{placement_of(board)} {turn} {rights or '-'} {passed} {board.quiet_plies} {board.move_number}"


def read_move(board: Board, text: str) -> Move:
    """In short or long algebraic notation. Raises InputError."""
    fitting = [
        move for move in _fitting(board, text.rstrip("+#!?")) if not board.play(move).in_check(board.white_to_move)
    ]
    if len(fitting) != 1:
        number = f"{board.move_number}{'.' if board.white_to_move else '...'}"
        raise InputError(f"{number} {text[:20]} is {'ambiguous' if fitting else 'not a legal move'}.")
    return fitting[0]


def _fitting(board: Board, text: str) -> list[Move]:
    if castling := CASTLING.fullmatch(text):
        castlings = filter(board.is_castling, board.candidate_moves([board.king(board.white_to_move)]))
        return [move for move in castlings if (move.end < move.start) == bool(castling[1])]
    if not (found := MOVE.fullmatch(text)):
        return []
    piece, file, rank, end, promotion = found.groups("")
    if file and rank and not piece:
        written = file + rank + end + promotion.lower()
        moves = list(board.candidate_moves([NAMES.index(file + rank)]))
        exact = [move for move in moves if board.uci(move, chess960=True) == written]
        return exact or [move for move in moves if board.uci(move) == written]
    mover = piece or "P"
    file = file if piece else file or end[0]
    starts = [
        each.start()
        for each in re.finditer(mover if board.white_to_move else mover.lower(), board.squares)
        if NAMES[each.start()].startswith(file) and NAMES[each.start()].endswith(rank)
    ]
    return [
        move
        for move in board.candidate_moves(starts)
        if NAMES[move.end] == end and move.promotion == promotion.lower() and not board.is_castling(move)
    ]


def _spelled_out(row: str) -> str:
    return re.sub(r"[1-8]", lambda count: "." * int(count[0]), row)


def _may_be_passed(board: Board) -> bool:
    """Whether a pawn can just have passed over the square that the position names."""
    square = board.en_passant
    if square is None or square // 8 != (5 if board.white_to_move else 2):
        return False
    step, pawn = (-8, "p") if board.white_to_move else (8, "P")
    return board.squares[square + step] == pawn and board.squares[square] == board.squares[square - step] == "."
