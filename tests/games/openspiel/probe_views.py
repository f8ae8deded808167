"""Runs in OpenSpiel's runtime, and looks for anything hidden in what the referee tells a seat.

It plays at random up to some seat's turn, changes one earlier deal or opponent's action, and plays the same again.
If OpenSpiel's own account of that seat's knowledge has not changed at any step, neither may what the seat is told.
"""

import json
import random

import pyspiel
import views

GAMES = 20
CHANGES = 15
MAX_STEPS = 40


def options_at(state):
    return [action for action, _ in state.chance_outcomes()] if state.is_chance_node() else state.legal_actions()


def knowledge(state, player):
    """Its tensor where there is one, since that is written apart from the strings that a seat is sent."""
    kind = state.get_game().get_type()
    if kind.provides_observation_tensor:
        return state.observation_tensor(player)
    if kind.provides_information_state_tensor:
        return state.information_state_tensor(player)
    return state.observation_string(player) if kind.provides_observation_string else None


def replayed(start, actions, player):
    """The state, and all that the player knew or could do on the way. None if the actions do not fit."""
    state = start.clone()
    known = []
    for action in actions:
        if state.is_terminal() or action not in options_at(state):
            return None
        is_own = state.current_player() == player
        known.append(action if is_own else None)
        state.apply_action(action)
        if not state.is_chance_node() and not state.is_terminal():
            known.append(knowledge(state, player))
    return (state, [*known, state.legal_actions(), state.returns()]) if state.current_player() == player else None


def probe(game, withheld, chance):
    counts = {"hidden": 0, "leaks": 0, "example": None}
    for _ in range(GAMES):
        start = game.new_initial_state()
        if game.get_type().chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC and start.is_chance_node():
            start.apply_action(0)
        state = start.clone()
        steps = []
        while not state.is_terminal() and sum(mover >= 0 for mover, _, _ in steps) < MAX_STEPS:
            options = options_at(state)
            steps.append((state.current_player(), options, chance.choice(options)))
            state.apply_action(steps[-1][2])
        end = chance.choice([at for at, (mover, _, _) in enumerate(steps) if mover >= 0][1:])
        player = steps[end][0]
        actions = [action for _, _, action in steps[:end]]
        state, known = replayed(start, actions, player)
        told = views.view(state, player, withheld)
        others = [at for at in range(end) if steps[at][0] != player]
        for at in chance.choices(others, k=CHANGES) if others else []:
            new = chance.choice(steps[at][1])
            # A card that was dealt later changes places with this one.
            swap = {actions[at]: new, new: actions[at]} if steps[at][0] < 0 else {}
            rest = [swap.get(action, action) if steps[n][0] < 0 else action for n, action in enumerate(actions)]
            changed = new != actions[at] and replayed(start, [*actions[:at], new, *rest[at + 1 :]], player)
            if not changed:
                continue
            other = views.view(changed[0], player, withheld)
            counts["hidden"] += other == told
            if other != told and changed[1] == known and knowledge(state, player) is not None:
                counts["leaks"] += 1
                counts["example"] = [told, other]
    return counts


def first_turn(game, withheld):
    """Where seats move at once, all are told before any has chosen, so only the state itself could leak."""
    state = game.new_initial_state()
    chance = random.Random(0)
    while state.is_chance_node():
        state.apply_action(chance.choice(options_at(state)))
    return views.view(state, max(state.current_player(), 0), withheld)


with open("given.json") as file:
    wanted = json.load(file)
found = {}
for name, withheld in wanted.items():
    game = pyspiel.load_game(name)
    found[name] = {"open": views.is_open(game), "keys": sorted(first_turn(game, withheld))}
    if not views.is_open(game) and game.get_type().dynamics == pyspiel.GameType.Dynamics.SEQUENTIAL:
        found[name] |= probe(game, withheld, random.Random(name))
print(json.dumps(found))
