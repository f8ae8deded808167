"""The viewer's frames. In a grid, 0 and 1 are the two players' pieces, and A and B their crowned ones."""

import math
import re
from typing import Any

import pyspiel

GRIDS = {
    # Kind: the pattern of a row, with its cells as the group, and what the cells mean.
    "columns": (r"([.xo]+)", {"x": "0", "o": "1"}),
    "marks": (r"([.xo]+)", {"x": "0", "o": "1"}),
    "gomoku": (r"([.bw]+)", {"b": "0", "w": "1"}),
    "othello": (r"\d ([-xo ]+) \d", {"x": "0", "o": "1"}),
    "hex": (r"([.xoXOyzpq ]+)", dict.fromkeys("xXyz", "0") | dict.fromkeys("oOpq", "1")),
    "pawns": (r"[^ ]([.bw]+)", {"b": "0", "w": "1"}),
    "clobber": (r" ?\d+([.xo]+)", {"o": "0", "x": "1"}),
    "checkers": ("", {"o": "0", "+": "1", "8": "A", "*": "B"}),
    "go": (r" ?\d+ ([+XO]+)", {"X": "0", "O": "1"}),
}


def drawn(kind: str, state: pyspiel.State) -> dict[str, Any]:
    if kind == "kuhn":
        return _kuhn(state)
    if kind == "leduc":
        return _leduc(state)
    if kind == "gomoku" and state.get_game().get_parameters()["dims"] != 2:
        return {"grid": _layers(state)}
    pattern, meanings = GRIDS[kind]
    lines = str(state).splitlines()
    if kind == "checkers":
        # A crowned piece is an 8, so only its place tells it from the row's number.
        margin = len(lines[-1]) - len(lines[-1].lstrip())
        rows = [line[margin:] for line in lines[:-1]]
    else:
        rows = [found[1].replace(" ", "") for line in lines if (found := re.fullmatch(pattern, line))]
    return {"grid": ["".join(meanings.get(cell, ".") for cell in row) for row in rows]}


def _layers(state: pyspiel.State) -> list[str]:
    """A board that is not a square, as square layers with gaps between. Its text is the mover, and then every cell."""
    size = state.get_game().get_parameters()["size"]
    cells = str(state)[1:].translate(str.maketrans("bw", "01"))
    rows = [cells[at : at + size] for at in range(0, len(cells), size)]
    layers = [rows[at : at + size] for at in range(0, len(rows), size)]
    across = math.ceil(math.sqrt(len(layers)))
    grid = []
    for at in range(0, len(layers), across):
        grid += [*map(" ".join, zip(*layers[at : at + across], strict=True)), ""]
    return grid[:-1]


def _kuhn(state: pyspiel.State) -> dict[str, Any]:
    players = state.num_players()
    history = state.full_history()
    bets = [1] * players
    folded = [False] * players
    for step in history[players:]:
        folded[step.player] = step.action == 0 and max(bets) > 1
        bets[step.player] += step.action
    cards = [_rank(step.action, players + 1) for step in history[:players]]
    return {"cards": cards, "bets": bets, "folded": folded}


def _leduc(state: pyspiel.State) -> dict[str, Any]:
    players = state.num_players()
    history = state.full_history()
    dealt = [step.action for step in history if step.player == pyspiel.PlayerId.CHANCE]
    has_suits = not state.get_game().get_parameters()["suit_isomorphism"]
    cards = [_rank(card // 2 if has_suits else card, players + 1) for card in dealt]
    bets = [1] * players
    folded = [False] * players
    raise_by = 2
    for step in history[players:]:
        if step.player == pyspiel.PlayerId.CHANCE:
            raise_by = 4
        elif step.action == 0:
            folded[step.player] = True
        else:
            bets[step.player] = max(bets) + (raise_by if step.action == 2 else 0)
    return {"cards": cards[:players], "shared": cards[players:], "bets": bets, "folded": folded}


def _rank(number: int, ranks: int) -> str:
    """The highest is a king."""
    return "A23456789TJQK"[number - ranks].replace("T", "10")
