"""Importing kaggle_environments loads every environment, which takes about a second. Most programs need one or none."""

import importlib
import importlib.util
import os
import sys
from types import ModuleType
from typing import Any

PACKAGE = "kaggle_environments"


def defer_kaggle() -> None:
    """From now on its modules can be imported one by one. Asking the package itself for a name loads it whole."""
    _defer("jsonschema")
    if package := _defer(PACKAGE):
        beside = os.listdir(os.path.dirname(package.__path__[0]))
        for name in beside:
            if name.startswith(f"{PACKAGE}-") and name.endswith(".dist-info"):
                vars(package)["__version__"] = name.removeprefix(f"{PACKAGE}-").removesuffix(".dist-info")


def _defer(name: str) -> ModuleType | None:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.loader is None:
        return None
    loader = spec.loader
    package = importlib.util.module_from_spec(spec)

    def missing(attribute: str) -> Any:
        if name == PACKAGE and os.path.isfile(os.path.join(package.__path__[0], f"{attribute}.py")):
            return importlib.import_module(f"{name}.{attribute}")
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = missing
    sys.modules[name] = package
    return package
