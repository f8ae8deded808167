"""Kaggle's own Environment, less the work that it repeats on every step. Tests hold it to the unchanged one.

This is the only module that uses the package's private names.
"""

import copy
import importlib
import random
import sys
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import orjson
from quick_import import PACKAGE, defer_kaggle

defer_kaggle()
# It runs agents in this process, or calls their addresses. We do neither, and it takes long to import.
sys.modules[f"{PACKAGE}.agent"] = SimpleNamespace(Agent=object)
core = importlib.import_module(f"{PACKAGE}.core")
utils = importlib.import_module(f"{PACKAGE}.utils")
jsonschema = importlib.import_module("jsonschema")

SCALARS = frozenset({int, float, str, bool, type(None)})


def structify(value: Any) -> Any:
    """As the package's, which also drops the key `items`."""
    if isinstance(value, list):
        if SCALARS.issuperset(map(type, value)):
            return list(value)
        return [structify(each) for each in value]
    if isinstance(value, dict):
        entries = {key: each if type(each) in SCALARS else structify(each) for key, each in dict.items(value)}
        entries.pop("items", None)
        struct = dict.__new__(utils.Struct)
        dict.update(struct, entries)
        object.__setattr__(struct, "__dict__", entries)
        return struct
    return value


def _validate(data: Any, schema: dict) -> None:
    """As jsonschema's, which first checks the schema itself at a far greater cost."""
    validator = jsonschema.validators.validator_for(schema)(schema)
    if error := jsonschema.exceptions.best_match(validator.iter_errors(data)):
        raise error


def _copied_tables(value: Any) -> Any:
    """Enough of a copy for one who changes no list and nothing inside one."""
    if not isinstance(value, dict):
        return value
    return {key: _copied_tables(each) if isinstance(each, dict) else each for key, each in dict.items(value)}


core.structify = structify
utils.jsonschema = SimpleNamespace(validate=_validate)


def to_json(value: Any) -> bytes:
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return orjson.dumps(value, default=_plain, option=options)


def _plain(value: Any) -> float | list:
    """A named tuple, or a subclass of float."""
    return float(value) if isinstance(value, float) else list(value)


def check_loadable(action: Any) -> None:
    """Raises if Kaggle's own tools would trip over an episode that held this action, as over the key `self`."""
    copy.deepcopy(utils.structify(action))


class Environment(core.Environment):
    _Environment__state_schema = cached_property(core.Environment._Environment__state_schema.fget)
    statuses_given = ()
    """What the rules were last handed. Some overwrite a seat's INVALID with DONE."""
    complaint = ""

    def _Environment__run_interpreter(self, state: list, logs: list) -> list:
        self.statuses_given = [each["status"] for each in state]
        return super()._Environment__run_interpreter(state, logs)

    def debug_print(self, message: str) -> None:
        if message.startswith("Invalid Action"):
            self.complaint = message.partition("\n")[0][:300]

    def observation_of(self, seat: int) -> dict:
        """With the shared fields, which only seat 0 stores, and without the hidden ones."""
        core.copy = SimpleNamespace(deepcopy=_copied_tables)
        try:
            return self._Environment__get_shared_state(seat)["observation"]
        finally:
            core.copy = copy

    def heading(self) -> dict:
        """The episode's JSON, but for its steps."""
        steps = self.steps
        self.steps = steps[-1:]
        try:
            return {key: value for key, value in self.toJSON().items() if key != "steps"}
        finally:
            self.steps = steps


def start(name: str, configuration: dict, info: dict, seats: int) -> Environment:
    """A new episode. Its rules are imported afresh, since some keep their state in their module."""
    folder = f"{PACKAGE}.envs.{name}"
    for loaded in [each for each in sys.modules if each.startswith(f"{folder}.")]:
        del sys.modules[loaded]
    try:
        rules = importlib.import_module(f"{folder}.{name}")
    except ModuleNotFoundError as error:
        sys.exit(f"The environment {name} needs {error.name}, which is not in the runtime.")
    # Rules draw on `random`, on NumPy's generator or on info["seed"].
    random.seed(info["globalSeed"])
    if isinstance(getattr(rules, "random", None), random.SystemRandom):
        rules.random = random  # Otherwise its episodes could not be played again.
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(info["globalSeed"] % 2**32)
    environment = Environment(
        specification=rules.specification,
        interpreter=rules.interpreter,
        renderer=rules.renderer,
        html_renderer=rules.html_renderer,
        configuration=configuration,
        info=dict(info),
    )
    environment.reset(seats)
    return environment
