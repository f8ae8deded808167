"""How a message reaches a worker that may be older than the site.

To add a field to an order, give it a default that means "as before" and mark it with a Feature:

    match_seconds: Annotated[int | None, Feature("match-time-limit")] = None

Workers announce every feature that their copy of the contract has. An order in which the field has its default is sent
without it, to any worker. Any other goes only to a worker that has announced the feature.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict


@dataclass(frozen=True)
class Feature:
    """Marks a field of an order that older workers do not know."""

    name: str


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


@cache
def features_of(kind: type[Message]) -> dict[str, str]:
    """Field -> the ability that a worker needs in order to be sent it."""
    return {
        name: f"feature:{mark.name}"
        for name, field in kind.model_fields.items()
        for mark in field.metadata
        if isinstance(mark, Feature)
    }


def features_needed(message: Message) -> set[str]:
    """What a worker must have announced to understand all of this."""
    needed = {feature for name, feature in features_of(type(message)).items() if not _has_default(message, name)}
    for name in _fields_with_messages(type(message)):
        value = getattr(message, name)
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, Message):
                needed |= features_needed(part)
    return needed


def pack_order(order: Message) -> bytes:
    """Without the features that it does not use, since an older worker would refuse their very names."""
    return order.model_dump_json(exclude=_unused_features(order)).encode()


def _unused_features(message: Message) -> dict[Any, Any]:
    """In the form of pydantic's `exclude`."""
    unused: dict[Any, Any] = {}
    for name in _fields_with_messages(type(message)):
        if isinstance(value := getattr(message, name), Message):
            unused[name] = _unused_features(value)
        elif isinstance(value, list):
            unused[name] = {at: _unused_features(part) for at, part in enumerate(value) if isinstance(part, Message)}
    return unused | {name: True for name in features_of(type(message)) if _has_default(message, name)}


def _has_default(message: Message, name: str) -> bool:
    return bool(getattr(message, name) == _default_of(type(message), name))


@cache
def _default_of(kind: type[Message], name: str) -> Any:
    return kind.model_fields[name].get_default(call_default_factory=True)


@cache
def _fields_with_messages(kind: type[Message]) -> list[str]:
    return [name for name, field in kind.model_fields.items() if _names_a_message(field.annotation)]


def _names_a_message(annotation: Any) -> bool:
    is_message = isinstance(annotation, type) and issubclass(annotation, Message)
    return is_message or any(map(_names_a_message, get_args(annotation)))
