"""A Terminal replay is JSON lines: the configuration, and then the states. This reads those of 2018 and of 2025."""

from __future__ import annotations

import json
from collections import Counter
from typing import Any, NamedTuple

STRUCTURES = range(3)
MOBILE_UNITS = range(3, 6)
UPGRADES = 7
"""The number of a list of units, which is not there in 2018."""
STATS = ("Health", "SP", "MP")


class Unreadable(Exception):
    pass


class Replay(NamedTuple):
    text: str
    frames: list[dict[str, Any]]
    result: dict[str, Any]
    """The keys of the referee's `finish`."""


def read_matches(text: str) -> list[Replay]:
    """A file may hold several, end to end. Raises Unreadable."""
    matches = []
    lines: list[str] = []
    states: list[dict[str, Any]] = []
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            state = json.loads(line)
            if ("unitInformation" in state) == bool(states):
                raise Unreadable(f"Line {number}: a replay has its configuration first, and endStats before another.")
            lines.append(line)
            states.append(state)
            if "endStats" in state:
                matches.append(_replay("\n".join(lines) + "\n", states[0], states[1:]))
                lines = []
                states = []
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise Unreadable(f"Line {number}, or the match that it ends, is not Terminal's: {error!r:.100}") from None
    if states or not matches:
        raise Unreadable("The replay stops before its last line, which has endStats.")
    return matches


def _replay(text: str, config: dict[str, Any], states: list[dict[str, Any]]) -> Replay:
    healths = [unit.get("startHealth") or unit.get("stability") or 1 for unit in config["unitInformation"]]
    frames = [_frame(state, healths) for state in states]
    starts = {}
    for at, frame in enumerate(frames):
        starts.setdefault(frame["turn"], at)
    setup = {"chapters": [{"title": f"Round {turn}", "turn": at} for turn, at in starts.items()]}
    graph = {
        label: [[frame["stats"][seat][column] for frame in frames] for seat in (0, 1)]
        for column, label in enumerate(STATS)
    }
    end = states[-1]["endStats"]
    seats = [_seat(end, number, frames[-1]["stats"][number - 1][0]) for number in (1, 2)]
    # The engine names a winner even when both algos have crashed.
    if any("fault" in seat for seat in seats):
        for seat in seats:
            seat["rank"] = 2 if "fault" in seat else 1
    return Replay(text, frames, {"seats": seats, "turns": len(frames) - 1, "setup": setup, "graph": graph})


def _seat(end: dict[str, Any], number: int, health: float) -> dict[str, Any]:
    player = end[f"player{number}"]
    seat = {
        "name": player.get("name") or f"Player {number}",
        "rank": 1 if end["winner"] == number else 2,
        "score": health,
    }
    if player.get("timeout_death"):
        seat.update(fault="timeout", detail="ran out of time")
    elif player.get("crashed"):
        seat.update(fault="crash", detail="crashed")
    return seat


def _frame(state: dict[str, Any], healths: list[float]) -> dict[str, Any]:
    """A structure is [seat, kind, x, y, share of its health, upgraded], and a stack [seat, kind, x, y, how many]."""
    structures = []
    stacks: Counter[tuple[int, ...]] = Counter()
    for seat, units in enumerate((state["p1Units"], state["p2Units"])):
        upgraded = {(x, y) for x, y, *_ in units[UPGRADES]} if len(units) > UPGRADES else set()
        for kind in STRUCTURES:
            for x, y, health, *_ in units[kind]:
                structures.append([seat, kind, x, y, round(min(health / healths[kind], 1), 1), int((x, y) in upgraded)])
        stacks.update((seat, kind, x, y) for kind in MOBILE_UNITS for x, y, *_ in units[kind])
    events = state.get("events", {})
    return {
        "turn": state["turnInfo"][1],
        "stats": [state["p1Stats"][:3], state["p2Stats"][:3]],
        "structures": structures,
        "stacks": [[*stack, count] for stack, count in stacks.items()],
        "shots": sorted({(event[-1] - 1, *event[0], *event[1]) for event in events.get("attack", [])}),
        "breaches": sorted({tuple(event[0]) for event in events.get("breach", [])}),
    }
