"""What is written down as a game goes on: the viewer's frames, the evaluation graph and the PGN."""

from __future__ import annotations

import time
from typing import Any

import chess
from endings import Ending, side_to_move
from engines import Score
from ringside_referee import Match

GRAPH_PAWNS = 10
LINE_LENGTH = 79
RESULTS = {0: "1-0", 1: "0-1", None: "1/2-1/2"}


class Scoresheet:
    def __init__(self, match: Match, board: chess.Board, clocks: list[float] | None) -> None:
        self._match = match
        self._board = board
        self._start = board.copy()
        self._words: list[str] = []
        self._curves = [[0.0], [0.0]]
        self._setup = {"first_move": board.fullmove_number, "first_side": side_to_move(board)}
        if match.person is not None:
            self._setup["person"] = match.person
        match.set_up(self._setup)
        match.frame({"board": board.board_fen(), "clocks": clocks})

    def play(
        self, move: chess.Move, clocks: list[float] | None, seconds: float | None = None, score: Score | None = None
    ) -> None:
        """Makes the move on the board. One with no `seconds` is from the opening book."""
        board = self._board
        side = side_to_move(board)
        # After a comment, Black's move has a number too.
        number = f"{board.fullmove_number}{'...' if side else '.'}"
        frame: dict[str, Any] = {"move": board.uci(move), "san": board.san_and_push(move)}
        frame.update(board=board.board_fen(), clocks=clocks)
        comment = ["book"] if seconds is None else [f"{seconds:.3f}s"]
        if seconds is None:
            frame["book"] = True
        elif clocks and clocks[side] is not None:
            comment.append(f"[%clk {_as_a_clock(clocks[side])}]")
        for curve in self._curves:
            curve.append(curve[-1])
        if score:
            frame.update(score=str(score), depth=score.depth)
            for_white = -score.value if side else score.value
            comment.insert(0, f"{score}/{score.depth}")
            comment.append(f"[%eval {f'#{for_white}' if score.is_mate else f'{for_white / 100:.2f}'},{score.depth}]")
            pawns = for_white * GRAPH_PAWNS if score.is_mate else for_white / 100
            self._curves[side][-1] = max(-GRAPH_PAWNS, min(pawns, GRAPH_PAWNS))
        self._words += [f"{number} {frame['san']}", f"{{{' '.join(comment)}}}"]
        self._match.frame(frame)

    def finish(self, ending: Ending, time_control: str) -> None:
        match = self._match
        scores = [0.5, 0.5] if ending.winner is None else [int(ending.winner == side) for side in (0, 1)]
        if not match.playing:
            scores = [0, 0]
        result = RESULTS[ending.winner] if match.playing else "*"
        match.record(self._pgn(ending, result, time_control))
        setup = {**self._setup, "result": result}
        graph = {"Evaluation for White": self._curves} if any(map(any, self._curves)) else {}
        ranks = [1 if score == max(scores) else 2 for score in scores]
        match.finish(scores, ranks, ending=ending.words, setup=setup, graph=graph)

    def _pgn(self, ending: Ending, result: str, time_control: str) -> str:
        match = self._match
        tags = {
            "Event": "Ringside",
            "Site": "?",
            "Date": time.strftime("%Y.%m.%d", time.gmtime()),
            "Round": str(match.round),
            "White": match.seats[0].name,
            "Black": match.seats[1].name,
            "Result": result,
        }
        if self._start.chess960:
            tags["Variant"] = "Chess960"
        if self._start.chess960 or self._start.fen() != chess.STARTING_FEN:
            tags.update(SetUp="1", FEN=self._start.fen())
        plies = str(len(self._board.move_stack))
        tags.update(Opening=match.map.name, PlyCount=plies, Termination=ending.termination, TimeControl=time_control)
        lines = [f'[{name} "{_escaped(value)}"]' for name, value in tags.items()]
        reason = ending.words.replace("{0}", "White").replace("{1}", "Black").replace("}", ")")
        lines += ["", ""]
        for word in [*self._words, f"{{{reason}}}", result]:
            if lines[-1] and len(lines[-1]) + len(word) >= LINE_LENGTH:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".lstrip()
        return "\n".join(lines) + "\n\n"


def _as_a_clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def _escaped(value: str) -> str:
    return " ".join(value.split()).replace("\\", "\\\\").replace('"', '\\"')
