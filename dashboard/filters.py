"""The filters that pages about a stage keep in their address."""

from collections.abc import Collection

from dashboard.middleware import Request
from orchestrator.errors import Invalid
from orchestrator.reads.competitions import MapName, Player, Scope, scope_of

LARGEST = 1_000_000


def number(request: Request, name: str, least: int = 1) -> int | None:
    text = request.GET.get(name, "").strip()
    if not text:
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 10 and least <= int(text) <= LARGEST):
        raise Invalid(f"In the address, “{name}” must be a whole number from {least} to {LARGEST:,}.")
    return int(text)


def choice(request: Request, name: str, options: Collection[str]) -> str:
    text = request.GET.get(name, "")
    if text and text not in options:
        raise Invalid(f"In the address, “{name}” must be one of: {', '.join(options)}.")
    return text


def scope(request: Request, slug: str) -> Scope:
    return scope_of(request.viewer, slug, number(request, "stage"))


def player(request: Request, scope: Scope, name: str) -> Player | None:
    return scope.player(handle) if (handle := request.GET.get(name)) else None


def game_map(request: Request, scope: Scope) -> MapName | None:
    return scope.map(name) if (name := request.GET.get("map")) else None
