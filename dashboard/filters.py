"""The filters that pages about a stage keep in their address, and the controls that set them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from django.core.paginator import Page, Paginator
from django.utils.html import format_html_join

from dashboard.middleware import Request
from orchestrator.errors import Invalid, NotFound
from orchestrator.reads.competitions import MapName, Player, Scope, latest_scope_with, scope_of
from orchestrator.reads.groups import handle_named

MAX_NUMBER = 1_000_000
ROWS_A_PAGE = 50

Row = TypeVar("Row")


@dataclass(frozen=True)
class Control:
    """A list to choose from, or without options a box to type in. See templates/analysis/filters.html."""

    name: str
    label: str
    value: str
    options: Sequence[tuple[str, str]] = ()
    placeholder: str = ""
    takes_text: bool = False
    is_unknown_bot: bool = False

    @property
    def is_offered(self) -> bool:
        """Choosing a stage's only map, beside "All maps", would change nothing."""
        return self.name != "map" or bool(self.value) or len(self.options) > 2

    @property
    def options_html(self) -> str:
        rows = ((value, " selected" if value == self.value else "", label) for value, label in self.options)
        return format_html_join("", '<option value="{}"{}>{}</option>', rows)


def number(request: Request, name: str, least: int = 1, most: int = MAX_NUMBER) -> int | None:
    text = request.GET.get(name, "").strip()
    if not text:
        return None
    is_number = text.isascii() and text.isdigit() and len(text) < 10
    if not (is_number and least <= int(text) <= most):
        raise Invalid(f"In the address, “{name}” must be a whole number from {least} to {most:,}.")
    return int(text)


def choice(request: Request, name: str, options: Collection[str]) -> str:
    text = request.GET.get(name, "")
    if text and text not in options:
        raise Invalid(f"In the address, “{name}” must be one of: {', '.join(options)}.")
    return text


def search(request: Request) -> str:
    """PostgreSQL refuses to compare with a NUL."""
    return request.GET.get("q", "").replace("\0", " ").strip()[:200]


def page(request: Request, rows: Sequence[Row]) -> "Page[Row]":
    """See templates/parts/numbered_pager.html and search.html."""
    return Paginator(rows, ROWS_A_PAGE, orphans=ROWS_A_PAGE // 2).get_page(number(request, "page"))


def scope(request: Request, slug: str) -> Scope:
    return scope_of(request.viewer, slug, number(request, "stage"))


def scope_with(request: Request, slug: str, handle: str) -> Scope:
    """The stage that was asked for, or else the last that this bot plays in."""
    return scope(request, slug) if request.GET.get("stage") else latest_scope_with(request.viewer, slug, handle)


def entries(request: Request, scope: Scope, name: str) -> list[Player]:
    """In a large stage the bot is typed, so its name will do as well as its handle.

    A page leaves out a mistyped name, and `bot_picker` says so. A download has nowhere to say it, so it is refused.
    """
    text = request.GET.get(name, "").strip()
    found = _entries_called(scope, text) if text else []
    if text and not found and "csv" in request.GET:
        raise Invalid(f"No bot called “{text}” plays in this stage. The standings can search for part of a name.")
    return found


def _entries_called(scope: Scope, text: str) -> list[Player]:
    try:
        return scope.entries(text)
    except NotFound:
        if not scope.is_large:
            raise
    handle = handle_named(scope, text)
    return [] if handle is None else scope.entries(handle)


def game_map(request: Request, scope: Scope) -> MapName | None:
    return scope.map(name) if (name := request.GET.get("map")) else None


def picker(request: Request, name: str, label: str, blank: str, options: Iterable[tuple[str, str]]) -> Control:
    value = request.GET.get(name, "")
    listed = {"": blank, **dict(options)}
    # A filter that came by a link, such as one version of a bot, must survive a change to another filter.
    return Control(name, label, value, [*listed.items(), *([] if value in listed else [(value, value)])])


def map_picker(request: Request, scope: Scope) -> Control:
    return picker(request, "map", "Map", "All maps", ((each.name, each.name) for each in scope.maps))


def bot_picker(request: Request, scope: Scope, name: str, label: str, blank: str) -> Control:
    if scope.is_large:
        typed = text_box(request, name, label, blank)
        return replace(typed, is_unknown_bot=bool(typed.value) and not _entries_called(scope, typed.value))
    players = sorted(scope.players.values(), key=lambda player: player.name.casefold())
    return picker(request, name, label, blank, ((player.handle, player.name) for player in players))


def box(request: Request, name: str, label: str, placeholder: object = "") -> Control:
    return Control(name, label, request.GET.get(name, "").strip(), placeholder=str(placeholder))


def text_box(request: Request, name: str, label: str, placeholder: str) -> Control:
    return Control(name, label, request.GET.get(name, "").strip(), placeholder=placeholder, takes_text=True)
