"""For people: the squares that an action is clicked by, and a card table with its cards face down."""

from typing import Any

import boards
import pyspiel

MARKS = ("0A", "1B")


def choices(state: pyspiel.State, legal: list[dict[str, Any]], kind: str) -> list[dict[str, Any]]:
    listed = [{"answer": str(action["id"]), "name": action["name"].strip()} for action in legal]
    if kind in boards.GRIDS:
        before = boards.drawn(kind, state)["grid"]
        for choice, action in zip(listed, legal, strict=True):
            after = boards.drawn(kind, state.child(action["id"]))["grid"]
            choice["at"] = _squares(before, after, MARKS[state.current_player()])
            if kind == "columns":
                choice["at"] = [[column, 0, 1, len(before)] for column, _ in choice["at"]]
    return listed


def _squares(before: list[str], after: list[str], own: str) -> list[list[int]]:
    """Where a piece left, if one did, and where one arrived. A pass has neither."""
    changes = [
        ([column, row], old, new)
        for row, lines in enumerate(zip(before, after, strict=True))
        for column, (old, new) in enumerate(zip(*lines, strict=True))
        if old != new
    ]
    left = [square for square, old, new in changes if old in own and new not in own]
    gained = [(old, square) for square, old, new in changes if new in own and old not in own]
    # In Othello the discs that turn over are gained too.
    arrived = [square for old, square in gained if old == "."] or [square for _, square in gained]
    return left[:1] + arrived[:1] if arrived else []


def card_table(frame: dict[str, Any], person: int | None) -> dict[str, Any]:
    """A person sees their own card, and those of a showdown. Onlookers see none: a deal may be played again."""
    staying = [player for player, folded in enumerate(frame["folded"]) if not folded]
    is_showdown = person is not None and "returns" in frame and len(staying) > 1
    seen = {person, *staying} if is_showdown else {person}
    return frame | {"cards": [card if player in seen else "?" for player, card in enumerate(frame["cards"])]}
