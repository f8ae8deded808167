"""The engine's half of the Universal Chess Interface. Call `run` with a function that chooses a move."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass

from board import START, Board, Move, perft

MOVES_TO_PLAN_FOR = 30
SAFETY_SECONDS = 0.03


@dataclass(frozen=True)
class Turn:
    board: Board
    history: list[Board]
    """The positions before this one."""
    seconds: float | None
    """A sensible time to spend on this move. None if there is no clock."""
    depth: int | None
    nodes: int | None
    options: dict[str, int]


def report(depth: int, centipawns: int, mate_in: int | None = None) -> None:
    """The last report before a move goes into the PGN and the evaluation graph. Scores are for the side to move."""
    score = f"mate {mate_in}" if mate_in else f"cp {centipawns}"
    print(f"info depth {depth} score {score}", flush=True)


def run(name: str, choose: Callable[[Turn], Move], options: dict[str, tuple[int, int, int]] | None = None) -> None:
    """`options` gives the default, the least and the most of each whole-number option."""
    declared = options or {}
    values = {option: default for option, (default, _, _) in declared.items()}
    boards = [Board.from_fen()]
    chess960 = False
    for line in sys.stdin:
        command, *words = line.split() or [""]
        if command == "uci":
            print(f"id name {name}\noption name UCI_Chess960 type check default false")
            for option, (default, least, most) in declared.items():
                print(f"option name {option} type spin default {default} min {least} max {most}")
            print("uciok", flush=True)
        elif command == "isready":
            print("readyok", flush=True)
        elif command == "setoption":
            option, _, value = " ".join(words[1:]).partition(" value ")
            if option == "UCI_Chess960":
                chess960 = value == "true"
            elif option in declared:
                values[option] = int(value)
        elif command == "position":
            boards = _game_so_far(words, chess960)
        elif command == "go" and words[:1] == ["perft"]:
            print(f"Nodes searched: {perft(boards[-1], int(words[1]))}", flush=True)
        elif command == "go":
            pairs = zip(words, words[1:])
            limits = {key: int(number) for key, number in pairs if number.isdigit()}
            board = boards[-1]
            turn = Turn(board, boards[:-1], _budget(board, limits), limits.get("depth"), limits.get("nodes"), values)
            print(f"bestmove {board.uci(choose(turn), chess960)}", flush=True)
        elif command == "quit":
            return


def _game_so_far(words: list[str], chess960: bool) -> list[Board]:
    start, _, moves = " ".join(words).partition(" moves ")
    boards = [Board.from_fen(start[len("fen ") :] if start.startswith("fen") else START)]
    for text in moves.split():
        boards.append(boards[-1].play(boards[-1].from_uci(text, chess960)))
    return boards


def _budget(board: Board, limits: dict[str, int]) -> float | None:
    if "movetime" in limits:
        return max(limits["movetime"] / 1000 - SAFETY_SECONDS, 0)
    side = "w" if board.white_to_move else "b"
    if f"{side}time" not in limits:
        return None
    left = limits[f"{side}time"] / 1000
    increment = limits.get(f"{side}inc", 0) / 1000
    share = left / (limits.get("movestogo", MOVES_TO_PLAN_FOR) + 1) + increment / 2
    return max(min(share, left / 2 - SAFETY_SECONDS), 0)
