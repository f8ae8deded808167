"""What a competition that is run from a file needs, with no organiser at a browser."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from orchestrator import audit
from orchestrator.access import Viewer
from orchestrator.competitions import rulings, stages, updates
from orchestrator.competitions.archiving import competition_to_change
from orchestrator.competitions.cutoffs import awaited_until
from orchestrator.errors import Invalid
from orchestrator.infra import storage
from orchestrator.matches import corrections
from orchestrator.models import Competition, Match, Stage


def store_ahead(contents: Iterable[bytes]) -> None:
    """Write files before the transaction that names them, which then finds them stored."""
    for content in contents:
        storage.save_blob(content)


@transaction.atomic
def discard_unplayed(actor: Viewer, slug: str) -> bool:
    """Make way for a corrected file. False, and nothing changes, once a stage has begun or a person has joined."""
    competition = competition_to_change(actor, slug)
    if competition.stages.exclude(state=Stage.State.PENDING).exists() or competition.memberships.exists():
        return False
    audit.record(actor, competition, f"Discarded {competition.name}, to make way for a corrected file.")
    competition.delete()
    return True


@transaction.atomic
def follow_file(
    actor: Viewer, slug: str, fields: Mapping[str, Any], stage_options: Mapping[int, Mapping[str, Any]], reason: str
) -> str:
    """Move what is being played, and what is to come, to the file's game, and to its options and limits if given.

    `fields` are the competition's. Returns the ruling's summary; empty if the game is the same and no more was given.
    """
    competition = competition_to_change(actor, slug)
    update = updates.planned(competition, None, fields, stage_options)
    if not (update.fields or any(move.before.game != move.after.game for move in update.moves)):
        return ""
    return updates.make(actor, update, rulings.clean_reason(reason)).summary


@transaction.atomic
def set_outline(actor: Viewer, slug: str, outline: str) -> None:
    Competition.objects.filter(pk=competition_to_change(actor, slug).pk).update(file_outline=outline)


def retry_failed(actor: Viewer, slug: str) -> None:
    """Give matches that failed through a fault of ours a fresh start."""
    competition = rulings.open_competition(actor, slug)
    failed = Match.objects.filter(stage__in=list(competition.stages.all()), state=Match.State.FAILED)
    if count := failed.count():
        corrections.rerun(failed)
        audit.record(actor, competition, f"Retried {rulings.counted(count)} that had failed.")


@transaction.atomic
def limit_bots_per_owner(actor: Viewer, slug: str, most: int | None) -> None:
    competition = competition_to_change(actor, slug)
    Competition.objects.filter(pk=competition.pk).update(bots_per_owner=most)
    if most != competition.bots_per_owner:
        audit.record(actor, competition, "Changed the settings: bots for each owner.")


@transaction.atomic
def start_next(actor: Viewer, slug: str) -> datetime | None:
    """Start the next stage, unless one is being played. Returns the time that it waits for, if it does."""
    competition = competition_to_change(actor, slug)
    stage = competition.stages.exclude(state=Stage.State.FINISHED).first()
    if stage is None or stage.state != Stage.State.PENDING:
        return None
    deadline = None if stage.takes_new_versions else awaited_until(stage)
    if (due := max(filter(None, (stage.starts_at, deadline)), default=None)) and due > timezone.now():
        return due
    if obstacle := stages.obstacle(stage):
        raise Invalid(obstacle)
    stages.start(stage)
    audit.record(actor, competition, f"Started {stage.name}.")
    return None
