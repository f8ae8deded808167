"""JSON that is written a piece at a time, for the calls that answer a whole table."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse

from dashboard.api.shapes import Shape
from orchestrator.reads.competitions import Scope

JSON = "application/json; charset=utf-8"


def answer(scope: Scope, members: Iterator[bytes]) -> HttpResponseBase:
    """A small stage's goes in one piece, with its length."""
    kind = StreamingHttpResponse if scope.is_large else HttpResponse
    return kind(members, content_type=JSON)


def shaped(shape: type[Shape], row: object) -> dict[str, Any]:
    return shape.model_validate(row).model_dump(mode="json")


def array(items: Iterable[object]) -> Iterator[bytes]:
    yield b"["
    for place, item in enumerate(items):
        yield b"," + _json(item) if place else _json(item)
    yield b"]"


def mapping(members: Iterable[tuple[str, object]]) -> Iterator[bytes]:
    """A value may itself be an `array` or a `mapping`."""
    yield b"{"
    for place, (key, value) in enumerate(members):
        yield (b"," if place else b"") + _json(key) + b":"
        yield from value if isinstance(value, Iterator) else [_json(value)]
    yield b"}"


def _json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_UTC_Z)
