"""A game's own records, such as PGN, for whoever may see their matches."""

import gzip
import io
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from games.matches.replays import MAX_BYTES
from orchestrator import access
from orchestrator.access import CompetitionAccess, Viewer
from orchestrator.catalogue import address_in, known_game
from orchestrator.errors import Invalid, NotFound
from orchestrator.infra import storage
from orchestrator.models import Match, Stage
from orchestrator.reads.competitions import Scope
from orchestrator.reads.downloads import Download, LostFile
from orchestrator.reads.games import RecordKind, game_title, record_kind
from orchestrator.reads.match_details import find, match_detail
from orchestrator.reads.matches import MAX_AT_ONCE

log = logging.getLogger(__name__)

Namer = Callable[[bytes], bytes]


@dataclass(frozen=True)
class Joined:
    filename: str
    records: Iterator[bytes]
    """In schedule order. Each is read from the store as it is asked for."""


def record(viewer: Viewer, match_id: str) -> Download:
    match = find(viewer, match_id, "stage__competition")
    kind = match_detail(viewer, match_id).record
    if not (match.accepted and kind):
        raise NotFound
    try:
        content = _load(match.accepted.public_id)
    except storage.UNREADABLE:
        raise LostFile("This match’s record") from None
    return Download(f"{match.public_id}.{kind.extension}", _namer(match.stage)(content) if match.stage else content)


def joined_kind(scope: Scope) -> RecordKind | None:
    """Set if the stage has records that make one file."""
    kind = record_kind(address_in(scope.sight.competition))
    return kind if kind.joins and _recorded(scope.sight, scope.row).exists() else None


def joined_kind_of(viewer: Viewer, slug: str) -> RecordKind | None:
    """Set if any of the competition's stages has records that make one file."""
    sight = access.access_to(viewer, slug)
    kind = record_kind(address_in(sight.competition))
    stages = sight.competition.stages.all()
    return kind if kind.joins and any(_recorded(sight, stage).exists() for stage in stages) else None


def joined(viewer: Viewer, slug: str, stage: int | None = None) -> Joined:
    """Those of the matches that count, in one stage or in all."""
    sight = access.access_to(viewer, slug)
    competition = sight.competition
    stages = competition.stages.all()
    chosen = [access.one(stages, number=stage)] if stage else list(stages)
    kind = record_kind(address_in(competition))
    if not kind.joins:
        raise Invalid(f"{game_title(competition.game)} has no records that can be joined into one file.")
    attempts: list[tuple[str, Namer]] = []
    for row in chosen:
        ids = _recorded(sight, row).order_by("pk").values_list("accepted__public_id", flat=True)[: MAX_AT_ONCE + 1]
        named = _namer(row)
        attempts += [(attempt, named) for attempt in ids]
        if len(attempts) > MAX_AT_ONCE:
            raise Invalid(
                f"One file holds at most {MAX_AT_ONCE:,} records. "
                f"Choose a stage, or save a file for each match with `ringside download records {slug}`."
            )
    name = f"{slug}-stage-{stage}" if stage else slug
    return Joined(f"{name}.{kind.extension}", _each(attempts))


def _recorded(sight: CompetitionAccess, stage: Stage) -> QuerySet[Match]:
    recorded = sight.matches(stage).filter(state=Match.State.DONE, accepted__has_record=True)
    return recorded if sight.sees_hidden else recorded.filter(map__secret_of=None)


def _namer(stage: Stage) -> Namer:
    """What puts the stage's title into its records, if their format has a place for one."""
    competition = stage.competition
    game = known_game(address_in(competition))
    name_event = game.record.name_event if game and game.record else None
    title = f"{competition.name}: {stage.name}"
    return lambda content: name_event(content, title) if name_event else content


def _each(attempts: list[tuple[str, Namer]]) -> Iterator[bytes]:
    for attempt, named in attempts:
        try:
            yield named(_load(attempt))
        except storage.UNREADABLE:
            log.warning("The record of attempt %s is missing or damaged, and was left out of a download.", attempt)


def _load(attempt_id: str) -> bytes:
    pieces = io.BytesIO()
    with gzip.open(io.BytesIO(storage.load(storage.record_name(attempt_id)))) as unpacked:
        while piece := unpacked.read(2**20):
            pieces.write(piece)
            if pieces.tell() > MAX_BYTES:
                raise ValueError("It unpacks to more than any match can record.")
    return pieces.getvalue()
