"""The rules and the viewer of an environment. Both are Kaggle's, and are read from the installed runtime."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from games.errors import MissingEngine
from games.kaggle.catalogue import HERE, Entry, runtime
from games.kaggle.specifications import PACKAGE
from games.runtimes import store

NOT_INSTALLED = "Kaggle's full rules appear here once its runtime is installed: `ringside games install kaggle`."


def rules_of(entry: Entry, folder: Path | None, specification: Mapping[str, Any]) -> str:
    """`folder` is the runtime's, if it is installed."""
    if folder is None:
        own = f"{entry.summary}\n\n{NOT_INSTALLED}"
    elif (readme := folder / PACKAGE / "envs" / entry.name / "README.md").is_file():
        own = f"{_without_title(readme.read_text('utf-8', 'replace'))}\n\n{_fields(specification)}"
    else:
        own = f"{entry.summary}\n\n{specification.get('description', '')}\n\n{_fields(specification)}"
    return f"{own}\n\n{(HERE / 'agents.md').read_text('utf-8')}"


def viewer_of(entry: Entry) -> bytes:
    """Raises MissingEngine."""
    pin = runtime()
    if pin is None or not store.find(pin):
        raise MissingEngine("Kaggle's viewer is in its runtime, which `ringside games install kaggle` installs.")
    page = store.read_file(pin, f"{PACKAGE}/envs/{entry.name}/visualizer/default/dist/index.html")
    if b"https://unpkg.com/" in page:
        raise MissingEngine(f"Kaggle's viewer for {entry.title} loads its code from another site, so it is not used.")
    return (HERE / "viewer_bridge.html").read_bytes() + re.sub(rb'<link rel="icon"[^>]*>', b"", page, count=1)


def _without_title(text: str) -> str:
    return re.sub(r"\A\s*# .*\n", "", text).strip()


def _fields(specification: Mapping[str, Any]) -> str:
    shown = {key: field for key, field in specification["observation"].items() if not field.get("hidden")}
    lines = ["## Observation, action and reward", ""]
    lines += [f"- `{key}`: {field.get('description', '')}" for key, field in shown.items()]
    for part in ("action", "reward"):
        if description := specification.get(part, {}).get("description"):
            lines += ["", f"**{part.title()}.** {description}"]
    return "\n".join(lines)
