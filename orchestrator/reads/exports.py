"""Whose view an export shows, and how far the one in the background is."""

from dataclasses import dataclass
from datetime import datetime
from typing import IO

from django.core.files.storage import default_storage

from orchestrator import access
from orchestrator.access import Viewer
from orchestrator.competitions import exports
from orchestrator.competitions.scope import scope_of
from orchestrator.competitions.standings import bring_up_to_date
from orchestrator.errors import NotFound
from orchestrator.models import Export
from orchestrator.reads.matches import MAX_AT_ONCE
from orchestrator.reads.progress import finished_matches

MANY_BOTS = 150
MANY_MATCHES = MAX_AT_ONCE


@dataclass(frozen=True)
class ExportStatus:
    state: str
    """`none`, `queued`, `running`, `done` or `failed`."""
    asked_at: datetime | None = None
    matches: int = 0
    matches_done: int = 0
    files: int = 0
    size: int = 0
    error: str = ""

    @property
    def is_unfinished(self) -> bool:
        return self.state in exports.UNFINISHED


@dataclass(frozen=True)
class Size:
    has_many_bots: bool
    has_many_matches: bool


def prepare(spectator: Viewer, slug: str) -> Size:
    """Brings its stored ratings up to date, since an export is never told of the next fit."""
    competition = access.access_to(spectator, slug).competition
    for stage in competition.stages.all():
        bring_up_to_date(scope_of(spectator, slug, stage.number))
    return Size(competition.entrants.count() > MANY_BOTS, finished_matches(spectator, slug) > MANY_MATCHES)


def spectator_of(actor: Viewer, slug: str) -> Viewer:
    """An export is made to be handed on, so it holds what any spectator may see, although only an organiser may ask."""
    return Viewer(guest_of=access.competition_to_organise(actor, slug).pk)


def export_status(viewer: Viewer, slug: str) -> ExportStatus:
    row = _latest(viewer, slug)
    if row is None:
        return ExportStatus("none")
    return ExportStatus(row.state, row.asked_at, row.matches, row.matches_done, row.files, row.size, row.error)


def exported_zip(viewer: Viewer, slug: str) -> IO[bytes]:
    """The caller closes it."""
    row = _latest(viewer, slug)
    if row is None or row.state != Export.State.DONE:
        raise NotFound
    return default_storage.open(exports.file_name(row))


def _latest(viewer: Viewer, slug: str) -> Export | None:
    row = Export.objects.filter(competition=access.competition_to_organise(viewer, slug)).first()
    # A backup leaves the file out.
    is_gone = row and row.state == Export.State.DONE and not default_storage.exists(exports.file_name(row))
    return None if is_gone else row
