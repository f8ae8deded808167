"""Beam search over plans for the whole turn. It follows its plan for as long as the dice do."""

from __future__ import annotations

from typing import NamedTuple

import draw
import messages
from judgement import candidates, evaluate, outcomes, wants_reroll
from scrimmage import END, Action, State, X, Y

BEAM = 3
EXTENSIONS = 6
HURRY_SECONDS = 3


class Plan(NamedTuple):
    steps: tuple[tuple[State, Action], ...]
    state: State
    """Where it ends, if all goes as hoped."""
    chance: float
    """Of getting there."""
    elsewhere: float
    """The worth of every other way that it can end, each weighed by its chance."""

    def worth(self) -> float:
        return self.elsewhere + self.chance * evaluate(self.state)

    def extended(self, action: Action) -> Plan:
        (chance, hoped), *others = outcomes(self.state, action)
        # A block that only pushes does not end the turn, so the plan goes on as if from the likelier result.
        if action.kind == "block" and action.to != self.state.ball:
            pushed, after = others.pop(0)
            likelier = hoped if chance >= pushed else after
            bonus = chance * evaluate(hoped) + pushed * evaluate(after) - (chance + pushed) * evaluate(likelier)
            chance += pushed
            hoped = likelier
        else:
            bonus = 0
        elsewhere = bonus + sum(share * evaluate(state) for share, state in others)
        return Plan(
            (*self.steps, (self.state, action)), hoped, self.chance * chance, self.elsewhere + self.chance * elsewhere
        )


def make_plan(state: State, width: int) -> dict[State, Action]:
    beam = [Plan((), state, 1.0, 0.0)]
    best = beam[0]
    while beam:
        longer = [plan.extended(action) for plan in beam for action in candidates(plan.state, EXTENSIONS)]
        # Of plans that end alike, only the best is kept, or one line in many orders would fill the beam.
        distinct = {plan.state: plan for plan in sorted(longer, key=Plan.worth)}
        beam = sorted(distinct.values(), key=Plan.worth)[-width:]
        best = max([best, *beam], key=Plan.worth)
    draw.numbers(worth=round(best.worth(), 2), chance=round(best.chance, 2))
    return dict([*best.steps, (best.state, END)])


def draw_plan(plan: dict[State, Action], now: State) -> None:
    """Numbers the steps that are left. All but the next are dashed, and a block is red."""
    steps = list(plan.items())[list(plan).index(now) : -1]
    for number, (state, action) in enumerate(steps, start=1):
        points = [(X[square], Y[square]) for square in (state.squares[action.player], *(action.path or [action.to]))]
        draw.line(*points, arrow=True, dashed=number > 1, color="red" if action.kind == "block" else "cyan")
        draw.text(number, (points[0][0] - 0.35, points[0][1] - 0.35))


plan: dict[State, Action] = {}


def choose(state: State, bank: float) -> tuple[Action, bool]:
    global plan
    if state not in plan:
        plan = make_plan(state, BEAM if bank > HURRY_SECONDS else 1)
    draw_plan(plan, state)
    return plan[state], wants_reroll(state, plan[state])


if __name__ == "__main__":
    messages.run(choose)
