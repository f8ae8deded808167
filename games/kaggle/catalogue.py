"""What each environment is, so that it can be listed with no runtime.

A pin is a lock and the facts that pin.py read from its runtime. Our own words for each game are in games.toml.
"""

import json
import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from games.interface import InputError, Option, OptionType
from games.runtimes.pins import Pin, read_lock

HERE = Path(__file__).parent
FOLDER_VARIABLE = "RINGSIDE_KAGGLE_PIN"
LOCK = "runtime.lock"
FACTS = "facts.json"
OVERAGE = "remainingOverageTime"
MAX_STEPS = 100_000
MAX_SECONDS = 3600
NEEDS_MORE = {
    "cabt": "Its engine is a binary with no source.",
    "football": "It needs gfootball, which must be compiled.",
    "lux_ai_s2": "It needs pygame, gymnasium and pettingzoo.",
    "lux_ai_s3": "It needs jax, flax and gymnax.",
    "pyxis": "It needs pydantic, gymnasium and more.",
    "werewolf": "It needs pydantic and litellm.",
}
TYPES = {
    "boolean": OptionType.BOOLEAN,
    "integer": OptionType.INTEGER,
    "number": OptionType.NUMBER,
    "string": OptionType.TEXT,
}
SEED_KEYS = ("seed", "randomSeed")
RANGES = {"episodeSteps": (2, MAX_STEPS), "actTimeout": (0, MAX_SECONDS)} | dict.fromkeys(SEED_KEYS, (0, 2**31 - 1))


@dataclass(frozen=True)
class Entry:
    name: str
    seats: Sequence[int]
    overage: float
    agents: Sequence[str]
    configuration: Mapping[str, Mapping[str, Any]]
    title: str
    summary: str = "One of Kaggle's simulations."
    group: str = "Strategy games"
    featured: bool = False
    usual: int | None = None
    """The number of seats in Kaggle's contest, if that is not the smallest."""
    sides: Sequence[int] = ()
    open: bool = False
    """Every agent sees the whole state, so onlookers may too."""
    opening_moves: int = 0
    """For a game of columns: how many pieces `--map generated` drops at random before the agents take over."""

    def default(self, key: str) -> Any:
        return self.configuration[key].get("default")

    def options(self, descriptions: Mapping[str, str]) -> list[Option]:
        own = [_option(key, schema, descriptions.get(key, "")) for key, schema in self.configuration.items()]
        bank = "Each agent's bank of seconds, which pays for turns that take longer than actTimeout."
        return [*own, Option(OVERAGE, OptionType.NUMBER, self.overage, bank, 0, MAX_SECONDS)]

    def changed(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The part of the configuration that differs from Kaggle's."""
        return {key: options[key] for key in self.configuration if options[key] not in (None, self.default(key))}


def pin_folder() -> Path:
    """Raises InputError."""
    if not (named := os.environ.get(FOLDER_VARIABLE)):
        return HERE
    folder = Path(named).expanduser()
    if not ((folder / LOCK).is_file() and (folder / FACTS).is_file()):
        raise InputError(
            f"{FOLDER_VARIABLE} names {folder}, which has no {LOCK} and {FACTS}. "
            f"Write them with: python -m games.kaggle.pin VERSION {folder}"
        )
    return folder


@cache
def runtime() -> Pin | None:
    return read_lock(pin_folder() / LOCK).get("kaggle")


@cache
def entries() -> dict[str, Entry]:
    """A game that is new to us comes last, under its own name."""
    facts = json.loads((pin_folder() / FACTS).read_bytes())
    words = tomllib.loads((HERE / "games.toml").read_text("utf-8"))
    found = {}
    for name in dict.fromkeys([*words, *facts]):
        if name in facts:
            own = words.get(name, {"title": name.replace("_", " ").title()})
            found[name] = Entry(name, **facts[name], **own)
    return found


def why_not(name: str) -> str | None:
    if name.startswith("open_spiel"):
        game = name.removeprefix("open_spiel").strip("_") or "GAME"
        return f"Kaggle's wrappers of OpenSpiel can show an agent hidden cards. Play openspiel/{game} instead."
    return NEEDS_MORE.get(name)


def _option(key: str, schema: Mapping[str, Any], description: str) -> Option:
    kind = schema.get("type", "")
    kind = kind if isinstance(kind, str) else kind[0]
    minimum, maximum = RANGES.get(key, (schema.get("minimum"), schema.get("maximum")))
    default = schema.get("default")
    return Option(
        key,
        TYPES.get(kind, OptionType.JSON),
        None if default == "" else default,
        description,
        minimum,
        maximum,
        schema.get("enum", ()),
    )
