"""All that a seat is ever told. A state's own text and its history show hidden cards."""

import re
from typing import Any

import pyspiel

Information = pyspiel.GameType.Information


def is_open(game: pyspiel.Game) -> bool:
    return game.get_type().information == Information.PERFECT_INFORMATION


def observation(state: pyspiel.State, player: int, withheld: str) -> str:
    """Where something is hidden, a seat's information state is better: it also has what the seat saw before."""
    game = state.get_game()
    kind = game.get_type()
    prefers_view = is_open(game) or not kind.provides_information_state_string
    if prefers_view and kind.provides_observation_string:
        text = state.observation_string(player)
    else:
        text = state.information_state_string(player)
    return re.sub(rf"(?m)^{withheld}.*\n?", "", text) if withheld else text


def legal_actions(state: pyspiel.State, player: int) -> list[dict[str, Any]]:
    # In blind chess, a move's mark of check would show where the other king is.
    marks = "" if is_open(state.get_game()) else "+#"
    return [
        {"id": action, "name": state.action_to_string(player, action).rstrip(marks)}
        for action in state.legal_actions(player)
    ]


def view(state: pyspiel.State, player: int, withheld: str) -> dict[str, Any]:
    told = {"seat": player, "observation": observation(state, player, withheld), "legal": legal_actions(state, player)}
    if is_open(state.get_game()):
        told["history"] = state.history()
    return told
