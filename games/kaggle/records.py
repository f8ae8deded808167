"""Reading episodes back: the JSON that Kaggle's site and its `toJSON` give, and that the referee writes."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import orjson

from games.interface import Fault, InputError, Outcome, RecordedMatch, SeatOutcome
from games.kaggle.catalogue import Entry, entries
from games.kaggle.kit.results import FAULTS, RULES_ERROR, frame_of, graph_of, ranks_of, score_of
from games.matches.endings import ending_of
from games.text import decode_text

DETAILS = dict(FAULTS.values())


def member_of_record(content: bytes) -> str | None:
    with suppress(InputError):
        name = next(_episodes(content))["name"]
        return name if name in entries() else None
    return None


def read_episodes(entry: Entry, content: bytes) -> Iterator[RecordedMatch]:
    """Raises InputError."""
    for number, episode in enumerate(_episodes(content), start=1):
        if episode["name"] != entry.name:
            raise InputError(f"Episode {number} is of {episode['name']:.60}, not of {entry.name}.")
        try:
            yield _recorded(entry, episode)
        except InputError as error:
            raise InputError(f"Episode {number} {error}") from None
        except (LookupError, TypeError, AttributeError):
            raise InputError(f"Episode {number} lacks a status and a reward for each seat in its last step.") from None


def _episodes(content: bytes) -> Iterator[dict[str, Any]]:
    """One episode, a list of them, or many end to end."""
    text = decode_text(content).strip()
    # Python's own reader takes NaN, which Kaggle's tools write, and says where a value ends.
    decoder = json.JSONDecoder(parse_constant=lambda _: None)
    position = 0
    while position < len(text) or not position:
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(f"Line {error.lineno}, column {error.colno} is not JSON: {error.msg}.") from None
        except (RecursionError, ValueError):
            raise InputError("The file's JSON nests too deeply, or holds a number that is too long.") from None
        for episode in value if value and isinstance(value, list) else [value]:
            if not (isinstance(episode, dict) and isinstance(episode.get("name"), str) and episode.get("steps")):
                raise InputError("This is not a Kaggle episode, which has a `name` and `steps`.")
            yield episode
        while text[position : position + 1].isspace():
            position += 1


def _recorded(entry: Entry, episode: dict[str, Any]) -> RecordedMatch:
    steps = episode["steps"]
    last = steps[-1]
    info = episode.get("info") or {}
    if len(last) not in entry.seats:
        raise InputError(f"has {len(last)} seats, which {entry.title} does not allow.")
    if "faults" not in info and any(state["status"] == "ACTIVE" for state in last):
        raise InputError("was saved before it had ended.")
    faults = info.get("faults") or [_fault_of(steps, seat) for seat in range(len(last))]
    rewards = [state["reward"] for state in last]
    ranks = ranks_of(rewards, [bool(fault) for fault in faults], entry.sides, RULES_ERROR in info)
    seats = [
        SeatOutcome(
            ranks[seat],
            score_of(rewards[seat]),
            Fault(fault) if fault else None,
            DETAILS.get(fault, "ran out of memory") if fault else "",
            side=entry.sides[seat] if entry.sides else None,
        )
        for seat, fault in enumerate(faults)
    ]
    ending = ending_of(seats)
    replay = partial(_replayed, episode, seats, ending)
    return RecordedMatch(_names(info, len(last)), seats, replay, turns=len(steps) - 1, ending=ending)


def _fault_of(steps: list[Any], seat: int) -> str | None:
    """Some rules give a seat DONE at the end, whatever it did before."""
    return next((FAULTS[step[seat]["status"]][0] for step in steps if step[seat]["status"] in FAULTS), None)


def _names(info: dict[str, Any], seats: int) -> list[str]:
    """An episode from Kaggle's own runner has none."""
    names = info.get("TeamNames") or [agent.get("Name") for agent in info.get("Agents") or ()]
    if len(names) != seats or not all(names):
        return [f"Player {seat}" for seat in range(1, seats + 1)]
    return [str(name) for name in names]


def _replayed(episode: dict[str, Any], seats: list[SeatOutcome], ending: str) -> Outcome:
    steps = episode["steps"]
    frames = [frame_of(number, step) for number, step in enumerate(steps)]
    return Outcome(seats, len(steps) - 1, ending, frames, graph=graph_of(steps), record=orjson.dumps(episode))


def actions_in(record: bytes) -> bytes:
    """Of an episode that our own referee wrote."""
    return orjson.dumps([[state["action"] for state in step] for step in orjson.loads(record)["steps"]])
