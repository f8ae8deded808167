"""Adding, changing and starting a competition's stages."""

from typing import Literal

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, ConfigDict, Field

from orchestrator import announce, stages, versions
from orchestrator.access import Viewer, competition_to_organise, one
from orchestrator.catalogue import game_named
from orchestrator.errors import Invalid
from orchestrator.models import Competition, Stage
from orchestrator.naming import clean_name
from orchestrator.tallies import lock_competition


class StageSettings(BaseModel):
    """One `[[stages]]` table of a competition file, and the same from a form or the API."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal["round-robin"] = "round-robin"
    name: str = ""
    rounds: int | None = Field(None, ge=1, le=100_000)
    """A round robin plays each map twice unless this is given."""
    learning: bool = False


def add_stage(actor: Viewer, slug: str, settings: StageSettings, seed: int | None = None) -> int:
    """Returns its number. Without a seed it gets a secret one."""
    competition = competition_to_organise(actor, slug)
    with transaction.atomic():
        lock_competition(competition.pk)
        stage = Stage(competition=competition, number=competition.stages.count() + 1)
        if seed is not None:
            stage.seed = seed
        _apply(stage, competition, settings)
    return stage.number


def change_stage(actor: Viewer, slug: str, number: int, settings: StageSettings) -> None:
    competition = competition_to_organise(actor, slug)
    with transaction.atomic():
        lock_competition(competition.pk)
        stage = one(competition.stages.all(), number=number)
        if stage.state != Stage.State.PENDING:
            raise Invalid(f"{stage.name} has started, so its settings are fixed.")
        _apply(stage, competition, settings)


def start_stage(actor: Viewer, slug: str, number: int = 1) -> None:
    """Play begins once every upload received so far has been built."""
    competition = competition_to_organise(actor, slug)
    with transaction.atomic():
        lock_competition(competition.pk)
        stage = one(competition.stages.all(), number=number)
        if stage.state != Stage.State.PENDING:
            raise Invalid(f"{stage.name} has already started.")
        if not competition.maps.exists():
            raise Invalid("Add at least one map first.")
        entrants = competition.entrants.filter(withdrawn_at=None, disqualified_by=None, bot__retired_at=None)
        working = sum(versions.chosen_at(entrant.bot, None) is not None for entrant in entrants.select_related("bot"))
        if working < stage.seats:
            raise Invalid(f"{stage.name} needs at least {stage.seats} working bots, and has {working}.")
        rounds = stage.rounds or 2 * competition.maps.count()
        stages.move(stage, Stage.State.PENDING, Stage.State.STARTING, started_at=timezone.now(), rounds=rounds)


def _apply(stage: Stage, competition: Competition, settings: StageSettings) -> None:
    vars(stage).update(settings.model_dump())
    stage.name = clean_name(settings.name or Stage.Format(settings.format).label, "stage")
    stage.seats = game_named(competition.game).min_seats
    stage.save()
    announce.competition_changed(competition.slug)
