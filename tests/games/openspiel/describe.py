"""Runs in OpenSpiel's runtime, and says what its competitive games are."""

import json

import pyspiel

Type = pyspiel.GameType
found = {}
for registered in pyspiel.registered_games():
    if not registered.default_loadable:
        continue
    game = pyspiel.load_game(registered.short_name)
    kind = game.get_type()
    if game.num_players() > 1 and kind.utility != Type.Utility.IDENTICAL:
        is_open = kind.information == Type.Information.PERFECT_INFORMATION
        found[registered.short_name] = {
            "players": game.num_players(),
            "parameters": kind.parameter_specification,
            "search": is_open and kind.dynamics == Type.Dynamics.SEQUENTIAL,
        }
print(json.dumps(found))
