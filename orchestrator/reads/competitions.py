"""A competition as one viewer sees it: its heading, the stage being looked at, and who plays in it."""

from contextlib import suppress
from dataclasses import dataclass

from orchestrator import access
from orchestrator.access import VISITOR, Viewer
from orchestrator.competitions.scope import Header, MapName, Player, Scope, StageSummary, header_of, scope_of
from orchestrator.errors import NotFound

__all__ = [
    "Audience",
    "Header",
    "MapName",
    "Player",
    "Scope",
    "StageSummary",
    "audience_of",
    "header",
    "header_of",
    "latest_scope_with",
    "public_scope",
    "scope_of",
]


@dataclass(frozen=True)
class Audience:
    """Viewers who are shown the same live view of a competition."""

    viewer: Viewer
    sees_hidden: bool


def audience_of(viewer: Viewer, slug: str) -> Audience:
    competition_access = access.access_to(viewer, slug)
    if competition_access.sees_hidden:
        return Audience(viewer, sees_hidden=True)
    return Audience(
        VISITOR if competition_access.competition.is_public else Viewer(guest_of=competition_access.competition.pk),
        False,
    )


def header(viewer: Viewer, slug: str) -> Header:
    competition_access = access.access_to(viewer, slug)
    return header_of(competition_access, list(competition_access.competition.stages.all()))


def public_scope(viewer: Viewer, slug: str, stage: int | None = None) -> Scope:
    """Without the hidden rounds, even for an organiser."""
    return scope_of(Viewer(guest_of=access.access_to(viewer, slug).competition.pk), slug, stage)


def latest_scope_with(viewer: Viewer, slug: str, handle: str) -> Scope:
    """The last stage that this bot plays in."""
    competition_access = access.access_to(viewer, slug)
    rows = list(competition_access.competition.stages.all())
    competition = header_of(competition_access, rows)
    for row, summary in reversed(list(zip(rows, competition.stages, strict=True))):
        scope = Scope(competition, summary, competition_access, row)
        with suppress(NotFound):
            scope.entries(handle)
            return scope
    raise NotFound
