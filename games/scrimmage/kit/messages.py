"""A bot's side of the protocol. Call `run` with a function that chooses an action."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from typing import Any

from scrimmage import WIDTH, Action, State, legal_actions


def read_state(message: dict[str, Any]) -> State:
    players = message["players"]
    return State(
        squares=tuple(WIDTH * player["y"] + player["x"] for player in players),
        ball=WIDTH * message["ball"]["y"] + message["ball"]["x"],
        carrier=message["ball"]["carrier"],
        down=frozenset(number for number, player in enumerate(players) if player["down"]),
        score=tuple(message["score"]),
        rerolls=tuple(message["rerolls"]),
        turns_left=message["turns_left"],
        used=frozenset(number for number, player in enumerate(players) if player["used"]),
        active=message["active"],
        steps=message["steps"],
        charged=bool(message["charged"]),
        thrown=bool(message["thrown"]),
        rerolled=bool(message["rerolled"]),
    )


def run(choose: Callable[[State, float], tuple[Action, bool]]) -> None:
    """`choose` is given the state and the seconds in the bank. It returns an action, and whether to use a reroll."""
    for line in sys.stdin:
        message = json.loads(line)
        state = read_state(message)
        action, reroll = choose(state, message["bank"])
        print(legal_actions(state).index(action), "reroll" if reroll else "", flush=True)
