"""The legal actions, in words and squares, for a person who has a seat."""

from collections.abc import Sequence

from games.interface import Choice
from games.scrimmage.kit import scrimmage as rules
from games.scrimmage.kit.scrimmage import ROLES, Action, State, X, Y

VERBS = {"move": "moves to", "block": "blocks", "pass": "passes to", "handoff": "hands off to"}


def choices_for(state: State, legal: Sequence[Action]) -> list[Choice]:
    choices = []
    for number, action in enumerate(legal):
        if action is rules.END:
            choices.append(Choice(str(number), "End the turn"))
            continue
        at = [[X[square], Y[square]] for square in (state.squares[action.player], action.to)]
        start, end = (f"{x},{y}" for x, y in at)
        name = f"{ROLES[action.player].name.capitalize()} on {start} {VERBS[action.kind]} {end}"
        choices.append(Choice(str(number), f"{name}: {action.chance:.0%}" if action.needs else name, at))
        if action.needs and rules.may_reroll(state):
            choices.append(Choice(f"{number} reroll", f"{name}: {action.chance_with_reroll:.0%} with a reroll", at))
    return choices
