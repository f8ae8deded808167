"""Plays one game between two UCI engines. games/chess/game.py has already read the opening and the time control."""

from __future__ import annotations

import json

import chess
from clocks import Timing
from endings import Adjudicator, Ending, by_fault, by_the_laws, side_to_move
from engines import last_score, start_engine
from ringside_referee import Match, Seat
from scoresheet import Scoresheet


def main() -> None:
    match = Match()
    opening = json.loads(match.map.text)
    board = chess.Board(opening["fen"], chess960=opening["chess960"])
    timing = Timing(match.options, match.turn_seconds, match.person)
    sheet = Scoresheet(match, board, timing.shown())
    is_standard = board.fen() == chess.STARTING_FEN and not board.chess960
    position = ["position", "startpos" if is_standard else f"fen {board.fen()}"]
    for seat in match.seats:
        if not seat.is_person:
            start_engine(seat, board.chess960)
    for move in opening["moves"]:
        sheet.play(board.parse_uci(move), timing.shown())
    ending = by_failed_start(match, board) or play(match, board, timing, sheet, " ".join(position))
    for seat in match.seats:
        seat.send("quit")
    sheet.finish(ending, timing.tag)


def by_failed_start(match: Match, board: chess.Board) -> Ending | None:
    failed = [seat for seat in match.seats if seat.fault]
    if len(failed) == 2:
        return Ending(None, f"Nobody won: {{0}} {failed[0].detail}, and {{1}} {failed[1].detail}.", "abandoned")
    return by_fault(board, failed[0].number, "unready", failed[0].detail) if failed else None


def play(match: Match, board: chess.Board, timing: Timing, sheet: Scoresheet, start: str) -> Ending:
    adjudicator = Adjudicator(match.options)
    moves = [move.uci() for move in board.move_stack]
    ending = by_the_laws(board)
    for _ in range(match.max_turns):
        if ending:
            break
        side = side_to_move(board)
        seat = match.seats[side]
        seat.send(f"{start} moves {' '.join(moves)}\n{timing.go(side)}" if moves else f"{start}\n{timing.go(side)}")
        legal = choices(board) if seat.is_person else ()
        lines = seat.receive_lines(timing.deadline(side), until_prefix="bestmove", legal=legal)
        move = lines and legal_move(board, seat, lines[-1])
        if not move:
            cause = "ran out of time" if seat.fault == "timeout" else seat.detail.rpartition(" on turn ")[0]
            seat.detail = f"{cause} on move {board.fullmove_number}"
            return by_fault(board, side, seat.fault, seat.detail)
        timing.charge(side, seat.seconds)
        score = last_score(lines)
        moves.append(board.uci(move))
        sheet.play(move, timing.shown(), seat.seconds, score)
        ending = by_the_laws(board) or adjudicator.after_move(board, side, score)
    return ending or Ending(None, f"Drawn at the limit of {match.max_turns} plies.", "adjudication")


def choices(board: chess.Board) -> list[dict]:
    listed = []
    for move in sorted(board.legal_moves, key=board.san):
        squares = [[chess.square_file(each), chess.square_rank(each)] for each in (move.from_square, move.to_square)]
        listed.append({"answer": f"bestmove {board.uci(move)}", "name": board.san(move), "at": squares})
    return listed


def legal_move(board: chess.Board, seat: Seat, line: str) -> chess.Move | None:
    try:
        move = board.parse_uci(line.split()[1].lower())
    except (IndexError, ValueError):
        move = None
    # A null move is false too.
    if not move:
        seat.forfeit("made an illegal move")
        seat.note(f"{line[:100]!r} is not a legal move in {board.fen()}")
    return move or None


if __name__ == "__main__":
    main()
