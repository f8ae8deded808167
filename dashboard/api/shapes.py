"""The parts of requests and answers that several routers share."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, Literal, TypeVar

from django.conf import settings
from django.urls import reverse
from ninja import Path, Query
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

Item = TypeVar("Item")
MAX_NUMBER = 1_000_000
# PostgreSQL cannot store or compare a NUL.
NO_NUL = r"^[^\x00]*$"

Name = Annotated[str, Field(max_length=200, pattern=NO_NUL)]
Prose = Annotated[str, Field(max_length=100_000, pattern=NO_NUL)]
Positive = Annotated[int, Field(ge=1, le=MAX_NUMBER)]
Number = Annotated[int, Path(ge=1, le=MAX_NUMBER)]
Fault = Annotated[Literal["timeout", "crash", "illegal", "memory"] | None, BeforeValidator(lambda fault: fault or None)]


def query(description: str, **rules: Any) -> Any:
    return Query(description=description, **rules)


Cursor = Annotated[str, query("The `cursor` of the page before.", max_length=100, pattern=r"^[A-Za-z0-9_-]*$")]
Limit = Annotated[int, query("The most items on a page.", ge=1, le=500)]
StageNumber = Annotated[int | None, query("By default, the latest that has begun.", ge=1, le=MAX_NUMBER)]
Round = Annotated[int | None, query("A round's number, from 1.", ge=1, le=MAX_NUMBER)]
Handle = Annotated[str, query("A bot's handle; HANDLE@3 is its version 3 alone.", max_length=200)]
MapName = Annotated[str, query("Only this map, by name.", max_length=200)]


class Shape(BaseModel):
    """Part of an answer, filled from the attributes of a read's dataclass."""

    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class Form(BaseModel):
    """A request's body. A misspelt key is refused rather than ignored."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


class Page(Shape, Generic[Item]):
    items: list[Item]
    cursor: str
    """Send it back for what comes next."""
    more: bool


def page_of(rows: Sequence[Item], limit: int, cursor: str, key: Callable[[Item], object]) -> dict[str, Any]:
    """`rows` should hold one more than `limit`, if there is one."""
    shown = rows[:limit]
    return {"items": shown, "cursor": str(key(shown[-1])) if shown else cursor, "more": len(rows) > limit}


def link(route: str, *arguments: object) -> str:
    return settings.SITE_URL + reverse(route, args=arguments)


def replay_link(match_id: str, has_replay: bool) -> str | None:
    # Not `reverse`, which would cost more than all the rest of a page of results.
    return f"{settings.SITE_URL}/api/v1/matches/{match_id}/replay" if has_replay else None


def record_link(match_id: str, has_record: bool) -> str | None:
    return f"{settings.SITE_URL}/api/v1/matches/{match_id}/record" if has_record else None


def file_answer(media_type: str, description: str) -> dict[str, Any]:
    """For `openapi_extra`."""
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"responses": {200: {"description": description, "content": content}}}
