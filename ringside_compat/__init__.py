"""Keeps released names importable, with a DeprecationWarning. old_names.toml says what each is called today.

Each top package calls `install`. An old module name then gives the very module that replaced it, and a module that
has lost a name gets a `__getattr__` that finds it.
"""

import sys
import tomllib
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

_TABLE = tomllib.loads(Path(__file__).with_name("old_names.toml").read_text())
MODULES: Mapping[str, str] = _TABLE["modules"]
NAMES: Mapping[str, str] = _TABLE["names"]


def install() -> None:
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())


def _names_by_module() -> dict[str, dict[str, str]]:
    """Today's module -> a name that it has lost -> where that is now."""
    lost: dict[str, dict[str, str]] = defaultdict(dict)
    for old, new in NAMES.items():
        module, _, name = old.rpartition(".")
        lost[MODULES.get(module, module)][name] = new
    return dict(lost)


_LOST_NAMES = _names_by_module()


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in MODULES:
            return ModuleSpec(name, _MovedModuleLoader(name, ""))
        if name in _LOST_NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _LostNamesLoader(name, spec.origin)
            return spec
        return None


class _MovedModuleLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        # `warn` skips the frames of the import system, so this points at the importer.
        warnings.warn(f"{self.name} is now {MODULES[self.name]}.", DeprecationWarning, stacklevel=2)
        sys.modules[self.name] = import_module(MODULES[self.name])


class _LostNamesLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = partial(_find_lost_name, self.name)


def _find_lost_name(module: str, name: str) -> Any:
    new = _LOST_NAMES[module].get(name)
    if new is None:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    warnings.warn(f"{name} is now {new}.", DeprecationWarning, stacklevel=2)
    home, _, attribute = new.rpartition(".")
    return resolve_name(f"{home}:{attribute}")
