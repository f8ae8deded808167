"""Cities do research, and workers wander. Each of `observation.updates` is one line about the board."""

import random


def agent(observation, configuration):
    commands = []
    for kind, *words in map(str.split, observation.updates):
        if kind == "u":
            _type, team, unit, _x, _y, cooldown, *_cargo = words
            if int(team) == observation.player and float(cooldown) < 1:
                commands.append(f"m {unit} {random.choice('nesw')}")
        elif kind == "ct":
            team, _city, x, y, cooldown = words
            if int(team) == observation.player and float(cooldown) < 1:
                commands.append(f"r {x} {y}")
    return commands
