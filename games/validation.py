"""Pydantic's errors, in words for the person who wrote the input."""

import difflib
from collections.abc import Callable, Collection
from dataclasses import dataclass

from pydantic import ValidationError
from pydantic_core import ErrorDetails


@dataclass(frozen=True)
class Place:
    """Where in a TOML file a problem lies."""

    key: str  # Empty when the table as a whole is wrong.
    table: str  # Such as "[limits]" or "stage 2". Empty at the top of the file.
    known_keys: Collection[str]
    top_level_keys: Collection[str]
    message: str = ""  # Shown in place of the usual sentence.


def describe(
    error: ValidationError,
    *,
    template: str = "{key}: {reason}.",
    noun: str = "setting",
    skip: int = 0,
    locate: Callable[[ErrorDetails], Place] | None = None,
    prefix: str = "",
) -> str:
    """The first problem, worded by `template`. Its key is a dotted path, less the first `skip` parts.

    For a TOML file, pass `locate` instead: every problem then gets a line of its own, after `prefix`.
    """
    problems = error.errors()
    if locate:
        lines = [prefix + _with_advice(problem, locate(problem)) for problem in problems]
        return "\n".join(dict.fromkeys(lines))
    first = problems[0]
    key = ".".join(map(str, first["loc"][skip:]))
    reason = f"there is no such {noun}" if first["type"] == "extra_forbidden" else first["msg"]
    return template.format(key=key, reason=reason)


def _with_advice(problem: ErrorDetails, place: Place) -> str:
    if place.message:
        return place.message
    key = place.key
    kind = problem["type"]
    where = f" in {place.table}" if place.table else ""
    if kind == "missing":
        return f"`{key}` is missing{where}."
    if kind == "extra_forbidden":
        if place.table and key in place.top_level_keys:
            return f"`{key}` does not belong{where}. Move it above the first line in square brackets."
        close = difflib.get_close_matches(key, list(place.known_keys), n=1)
        advice = f"Did you mean `{close[0]}`?" if close else f"The keys are: {', '.join(place.known_keys)}."
        return f"`{key}` is not a known key{where}. {advice}"
    if kind == "too_short":
        return f"`{key}` is empty{where}."
    if "datetime" in kind or kind == "timezone_aware":
        return f"`{key}`{where} needs a date, a time and an offset from UTC, such as 2030-04-01T18:00:00+02:00."
    rule = problem["msg"].removeprefix("Value error, ").replace("Input should", "It should").rstrip(".")
    if not key:
        return f"{where.strip()}: {rule}."
    return f"`{key}`{where} cannot be {problem['input']!r:.80}. {rule}."
