"""Reads the facts about each environment out of an installed runtime, without running any of its code."""

import ast
import json
from pathlib import Path
from typing import Any

PACKAGE = "site-packages/kaggle_environments"
SCHEMA_FACTS = ("type", "default", "minimum", "maximum", "enum")


def facts_in(runtime: Path) -> dict[str, dict[str, Any]]:
    """By the name of each environment that has rules and a specification."""
    found = {}
    for folder in sorted((runtime / PACKAGE / "envs").iterdir()):
        if (folder / f"{folder.name}.json").is_file() and (folder / f"{folder.name}.py").is_file():
            specification = specification_in(runtime, folder.name)
            found[folder.name] = {
                "seats": specification["agents"],
                "overage": specification["observation"]["remainingOverageTime"]["default"],
                "agents": _agent_names(folder),
                "configuration": {
                    key: {fact: schema[fact] for fact in SCHEMA_FACTS if schema.get(fact) is not None}
                    for key, schema in specification["configuration"].items()
                },
            }
    return found


def specification_in(runtime: Path, name: str) -> dict[str, Any]:
    """With the fields that all environments share. An environment may give one of those only a new default."""
    common = json.loads((runtime / PACKAGE / "schemas.json").read_bytes())
    specification = json.loads((runtime / PACKAGE / "envs" / name / f"{name}.json").read_bytes())
    shared = {"configuration": common["configuration"], "observation": common["state"]["properties"]["observation"]}
    for part, schema in shared.items():
        fields = dict(schema["properties"])
        for key, own in specification.get(part, {}).items():
            fields[key] = own if isinstance(own, dict) else fields.get(key, {}) | {"default": own}
        specification[part] = fields
    return specification


def _agent_names(folder: Path) -> list[str]:
    """The keys of the table `agents`."""
    for path in (folder / f"{folder.name}.py", folder / "agents.py"):
        for node in ast.parse(path.read_bytes()).body if path.is_file() else ():
            match node:
                case ast.Assign(targets=[ast.Name(id="agents")], value=ast.Dict(keys=keys)):
                    return [str(key.value) for key in keys if isinstance(key, ast.Constant)]
    return []
