"""Games in PGN, read back as results and replays, whoever wrote them, and named for their event."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from games.chess.kit.board import Board
from games.chess.notation import needs_chess960, placement_of, read_move, read_position
from games.chess.pgn import RESULTS, PgnGame, read_games
from games.interface import Fault, InputError, Outcome, RecordedMatch, SeatOutcome
from games.text import decode_text

GRAPH_PAWNS = 10
UNNAMED_EVENT = b'[Event "Ringside"]'
"""The first line that the referee writes."""
POINTS = {"1-0": (1.0, 0.0), "0-1": (0.0, 1.0), "1/2-1/2": (0.5, 0.5)}
FAULTS = {
    "time forfeit": (Fault.TIMEOUT, "ran out of time"),
    "rules infraction": (Fault.ILLEGAL, "made an illegal move"),
    "illegal move": (Fault.ILLEGAL, "made an illegal move"),
    "abandoned": (Fault.CRASH, "abandoned the game"),
}
OWN_SCORE = re.compile(r"(?<![\w.])([-+]?)(M?)([0-9]{1,9}(?:\.[0-9]+)?)/([0-9]{1,4})\b")
WHITES_SCORE = re.compile(r"\[%eval\s+(#?)([-+]?[0-9]{1,9}(?:\.[0-9]+)?)(?:,([0-9]{1,4}))?")
CLOCK = re.compile(r"\[%clk\s+([0-9]{1,4}):([0-9]{1,2}):([0-9]{1,2}(?:\.[0-9]+)?)")


def read_record(content: bytes) -> Iterator[RecordedMatch]:
    """Games without a result are left out. Raises InputError."""
    is_empty = True
    for game in read_games(decode_text(content, "The PGN file")):
        result = game.result if game.result in POINTS else RESULTS.get(game.tags.get("result", "").strip(), "*")
        if result in POINTS:
            is_empty = False
            yield _recorded(game, result)
    if is_empty:
        raise InputError("The PGN file has no finished game.")


def name_event(record: bytes, title: str) -> bytes:
    """An imported game keeps the event that it came with."""
    if not record.startswith(UNNAMED_EVENT):
        return record
    escaped = re.sub(r'["\\]', r"\\\g<0>", " ".join(title.split()))
    return f'[Event "{escaped}"]'.encode() + record.removeprefix(UNNAMED_EVENT)


def _recorded(game: PgnGame, result: str) -> RecordedMatch:
    names = [game.tags.get(colour, "").strip() or colour.title() for colour in ("white", "black")]
    points = POINTS[result]
    fault, detail = FAULTS.get(game.tags.get("termination", "").lower(), (None, ""))
    seats = [
        SeatOutcome(1, own) if own else SeatOutcome(2, own, fault, detail)  # Only a loser can have had the fault.
        for own in points
    ]
    ending = {"1-0": "{0} won.", "0-1": "{1} won.", "1/2-1/2": "Drawn."}[result]
    number = re.match(r"[1-9][0-9]{0,5}", game.tags.get("round", ""))
    return RecordedMatch(
        names=names,
        seats=seats,
        replay=partial(_replayed, game, seats, ending, result),
        map_name=game.tags.get("opening", "").strip(),
        round=int(number[0]) if number else None,
        turns=len(game.moves),
        ending=ending,
    )


def _replayed(game: PgnGame, seats: list[SeatOutcome], ending: str, result: str) -> Outcome:
    try:
        board = start = read_position(game.tags["fen"]) if "fen" in game.tags else Board.from_fen()
        frames: list[dict[str, Any]] = [{"board": placement_of(board), "clocks": None}]
        curves = [[0.0], [0.0]]
        for ply, written in enumerate(game.moves, start=1):
            move = read_move(board, written)
            side = 0 if board.white_to_move else 1
            frame = {"move": board.uci(move, needs_chess960(start)), "san": written, "clocks": frames[-1]["clocks"]}
            board = board.play(move)
            frames.append(frame | {"board": placement_of(board)})
            for curve in curves:
                curve.append(curve[-1])
            _read_comment(game.comments.get(ply, ""), side, frames[-1], curves[side])
    except InputError as error:
        raise InputError(f"The game on line {game.line}: {error}") from None
    setup = {"first_move": start.move_number, "first_side": 0 if start.white_to_move else 1, "result": result}
    graph = {"Evaluation for White": curves} if any(map(any, curves)) else {}
    closing = "" if game.result else f"\n{result}"  # Other programs need it, to tell joined games apart.
    record = f"{game.text.strip()}{closing}\n\n".encode()
    return Outcome(seats, len(game.moves), ending, frames, setup, graph, record)


def _read_comment(comment: str, side: int, frame: dict[str, Any], curve: list[float]) -> None:
    if comment.split()[:1] == ["book"]:
        frame["book"] = True
    if clock := CLOCK.search(comment):
        frame["clocks"] = list(frame["clocks"] or [None, None])
        frame["clocks"][side] = round(3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3]), 3)
    sign = -1 if side else 1
    if own := OWN_SCORE.search(comment):
        value, is_mate, depth = float(own[1] + own[3]), bool(own[2]), own[4]
    elif whites := WHITES_SCORE.search(comment):
        value, is_mate, depth = sign * float(whites[2]), bool(whites[1]), whites[3]
    else:
        return
    frame["score"] = f"{'+' if value > 0 else '-'}M{abs(value):.0f}" if is_mate else f"{value:+.2f}"
    frame["depth"] = int(depth or 0)
    pawns = sign * value * (GRAPH_PAWNS if is_mate else 1)
    curve[-1] = max(-GRAPH_PAWNS, min(pawns, GRAPH_PAWNS))
