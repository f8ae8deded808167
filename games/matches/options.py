"""A game's options: declared once, and checked in the same way for forms, files, flags and the API."""

import difflib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import orjson

from games.errors import InputError

MAX_VALUE_LENGTH = 10_000
MAX_INTEGER = 2**53
"""The largest that every reader of JSON keeps exact."""
YES = ("true", "yes", "on", "1")
NO = ("false", "no", "off", "0")


class OptionType(StrEnum):
    BOOLEAN = "boolean"
    INTEGER = "integer"
    NUMBER = "number"
    TEXT = "text"
    JSON = "json"
    """A list or a table, which only the game can check."""


@dataclass(frozen=True)
class Option:
    name: str
    type: OptionType
    default: Any = None
    """None means that it is not set unless somebody sets it."""
    description: str = ""
    minimum: float | None = None
    maximum: float | None = None
    choices: Sequence[Any] = ()
    check: Callable[[Any], object] | None = None
    """Given a value of the right type, raises InputError with a sentence that says what is wrong with it."""


def checked_options(declared: Sequence[Option], given: Mapping[str, Any], title: str) -> dict[str, Any]:
    """The given values, each of its declared type and under its declared name. Raises InputError.

    A value may be text, as from a flag or a form. None or empty text leaves an option at its default.
    """
    checked = {}
    named = set()
    for name, value in given.items():
        option = _option_called(declared, name, title)
        if option.name in named:
            raise InputError(f"The option `{option.name}` is given twice.")
        named.add(option.name)
        if value is not None and str(value).strip():
            checked[option.name] = checked_value(option, value)
    return checked


def with_defaults(declared: Sequence[Option], given: Mapping[str, Any]) -> dict[str, Any]:
    return {option.name: given.get(option.name, option.default) for option in declared}


def checked_value(option: Option, value: Any) -> Any:
    """Raises InputError, which names the option."""
    try:
        typed = _chosen(option, _READERS[option.type](value))
        _check_range(option, typed)
        if option.check:
            option.check(typed)
    except InputError as error:
        raise InputError(f"The option `{option.name}` cannot be {value!r:.80}. {error}") from None
    return typed


def as_text(value: Any) -> str:
    """As it would be typed in a flag or a form."""
    if value is None:
        return ""
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def read_pairs(pairs: Sequence[str], flag: str = "--option") -> dict[str, str]:
    """From KEY=VALUE flags. Of two with one key, the later counts."""
    values = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals or not key.strip():
            raise InputError(f"{flag} takes KEY=VALUE, not {pair!r:.80}.")
        values[key.strip()] = value
    return values


def _option_called(declared: Sequence[Option], name: str, title: str) -> Option:
    exact = [option for option in declared if option.name == name]
    alike = [option for option in declared if _plain(option.name) == _plain(name)]
    if exact or len(alike) == 1:
        return (exact or alike)[0]
    names = [option.name for option in declared]
    if close := difflib.get_close_matches(name, names, n=1):
        advice = f"Did you mean `{close[0]}`?"
    else:
        advice = f"Its options are: {', '.join(names)}." if names else "It has no options."
    raise InputError(f"{title} has no option `{name:.80}`. {advice}")


def _plain(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def _chosen(option: Option, value: Any) -> Any:
    if not option.choices or value in option.choices:
        return value
    alike = [choice for choice in option.choices if as_text(choice).lower() == as_text(value).lower()]
    if len(alike) != 1:
        raise InputError(f"It must be one of: {', '.join(map(as_text, option.choices))}.")
    return alike[0]


def _check_range(option: Option, value: Any) -> None:
    if option.minimum is not None and value < option.minimum:
        raise InputError(f"It must be at least {option.minimum:.15g}.")
    if option.maximum is not None and value > option.maximum:
        raise InputError(f"It must be at most {option.maximum:.15g}.")


def _boolean(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in YES + NO:
        raise InputError("It must be true or false.")
    return word in YES


def _number(value: Any, kind: str = "a number") -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"It must be {kind}.")
    return number


def _integer(value: Any) -> int:
    number = _number(value, "a whole number")
    if not number.is_integer():
        raise InputError("It must be a whole number.")
    if abs(number) >= MAX_INTEGER:
        raise InputError("It is too large.")
    return int(number)


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError("It must be text.")
    text = str(value).strip()
    if len(text) > MAX_VALUE_LENGTH or not text.replace("\n", "").isprintable():
        raise InputError(f"It must be plain text of at most {MAX_VALUE_LENGTH:,} characters.")
    return text


def _json(value: Any) -> Any:
    try:
        written = orjson.dumps(orjson.loads(value) if isinstance(value, str) else value)
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        raise InputError('It must be JSON, such as [1, 2] or {"size": 3}.') from None
    if len(written) > MAX_VALUE_LENGTH or b"\\u0000" in written:
        raise InputError(f"It must be plain JSON of at most {MAX_VALUE_LENGTH:,} characters.")
    if not written.startswith((b"[", b"{")):
        raise InputError('It must be a list or a table, such as [1, 2] or {"size": 3}.')
    return orjson.loads(written)


_READERS: dict[OptionType, Callable[[Any], Any]] = {
    OptionType.BOOLEAN: _boolean,
    OptionType.INTEGER: _integer,
    OptionType.NUMBER: _number,
    OptionType.TEXT: _text,
    OptionType.JSON: _json,
}
