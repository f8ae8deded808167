"""Each player is an agent with a book of rules. All are asked, and the one whose rule is the most urgent acts."""

from __future__ import annotations

from collections.abc import Callable

import messages
from judgement import chance_of, promise, wants_reroll
from scrimmage import DISTANCE, END, NOBODY, OURS, ROLES, THEIRS, WIDTH, Action, State, X, actions_of

Rule = Callable[[State, Action], bool]


def score(state: State, action: Action) -> bool:
    is_last_turn = state.turns_left <= 2
    is_a_try = action.player == state.carrier and action.kind != "block" and X[action.to] == WIDTH - 1
    return is_a_try and (is_last_turn or chance_of(state, action) > 0.55)


def hit_the_carrier(state: State, action: Action) -> bool:
    return action.kind == "block" and action.to == state.ball and action.edge >= -1


def run_on_with_the_ball(state: State, action: Action) -> bool:
    return action.player == state.active and advance(state, action)


def charge_the_carrier(state: State, action: Action) -> bool:
    is_open = state.carrier in THEIRS and not state.charged and ROLES[action.player].power >= ROLES[state.carrier].power
    return is_open and _moves_next_to_the_ball(state, action) and action.chance > 0.6


def block_safely(state: State, action: Action) -> bool:
    return action.kind == "block" and action.chance == 1 and action.player != state.active


def stand_up(state: State, action: Action) -> bool:
    return action.player in state.down and not action.needs


def pick_up(state: State, action: Action) -> bool:
    return state.carrier == NOBODY and action.to == state.ball and chance_of(state, action) > 0.6


def advance(state: State, action: Action) -> bool:
    return action.player == state.carrier and action.kind != "block" and promise(state, action) > 0


def crowd_the_ball(state: State, action: Action) -> bool:
    return _moves_next_to_the_ball(state, action) and not action.needs


def take_position(state: State, action: Action) -> bool:
    return action.kind == "move" and not action.needs and promise(state, action) > 0


def block_evenly(state: State, action: Action) -> bool:
    return action.kind == "block" and action.edge >= 0 and action.player != state.carrier


def take_a_chance(state: State, action: Action) -> bool:
    return action.player != state.carrier and promise(state, action) > 0


def _moves_next_to_the_ball(state: State, action: Action) -> bool:
    to_ball = DISTANCE[state.ball]
    return action.kind == "move" and to_ball[action.to] == 1 < to_ball[state.squares[action.player]]


URGENCY: list[Rule] = [
    score,
    hit_the_carrier,
    run_on_with_the_ball,
    block_safely,
    charge_the_carrier,
    pick_up,
    advance,
    crowd_the_ball,
    stand_up,
    take_position,
    block_evenly,
    take_a_chance,
]
NOT_FOR = {"runner": (block_evenly,), "bruiser": (pick_up,)}
BOOKS = [[rule for rule in URGENCY if rule not in NOT_FOR.get(ROLES[player].name, ())] for player in OURS]


def wish(state: State, player: int) -> tuple[int, float, Action]:
    """The first rule in its book that fits, as its urgency, and the best action under that rule."""
    actions = actions_of(state, player)
    for rule in BOOKS[player]:
        if fitting := [(promise(state, action), action) for action in actions if rule(state, action)]:
            return (-URGENCY.index(rule), *max(fitting))
    return (-len(URGENCY), 0, END)


def choose(state: State, bank: float) -> tuple[Action, bool]:
    action = max(wish(state, player) for player in OURS)[2]
    return action, wants_reroll(state, action)


if __name__ == "__main__":
    messages.run(choose)
