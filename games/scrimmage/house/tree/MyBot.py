"""Selective search over its own actions. It never looks at the opponent's turn."""

from __future__ import annotations

import messages
from judgement import candidates, evaluate, outcomes, wants_reroll
from scrimmage import END, Action, State

WIDTHS = (1, 2, 6)
"""How many actions are tried, by the depth that is left."""
HURRY_SECONDS = 3


def search(state: State, depth: int, table: dict[tuple[State, int], float]) -> tuple[float, Action]:
    best = (evaluate(state), END)
    for action in candidates(state, WIDTHS[depth - 1]):
        value = sum(chance * worth(after, depth - 1, table) for chance, after in outcomes(state, action))
        if value > best[0]:
            best = (value, action)
    return best


def worth(state: State, depth: int, table: dict[tuple[State, int], float]) -> float:
    """Moves in another order often reach the same position, so each is searched once."""
    if state.ended or not depth:
        return evaluate(state)
    if (state, depth) not in table:
        table[state, depth] = search(state, depth, table)[0]
    return table[state, depth]


def choose(state: State, bank: float) -> tuple[Action, bool]:
    action = search(state, len(WIDTHS) if bank > HURRY_SECONDS else 2, {})[1]
    return action, wants_reroll(state, action)


if __name__ == "__main__":
    messages.run(choose)
