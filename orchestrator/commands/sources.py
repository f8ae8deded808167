"""Has a worker compare the source of a stage's bots."""

from django.db import transaction

from games.bundles import files_in
from games.interface import Game
from orchestrator import audit
from orchestrator.access import Viewer, competition_to_organise, one
from orchestrator.bots import source_jobs
from orchestrator.catalogue import game_in
from orchestrator.errors import Invalid
from orchestrator.infra import notify
from orchestrator.infra.locks import lock_competition
from orchestrator.models import Bot, SourceJob
from orchestrator.reads.sources import versions_in
from workers.contract.similarity import SIMILARITY, SimilaritySettings
from workers.contract.sources import text_of


def compare_sources(actor: Viewer, slug: str, number: int) -> None:
    """Replaces the stage's similarity report, unless one is being made. It works in an archived competition too."""
    competition = competition_to_organise(actor, slug)
    stage = one(competition.stages.all(), number=number)
    with transaction.atomic():
        lock_competition(competition.pk)
        earlier = stage.source_jobs.filter(purpose=SIMILARITY)
        if earlier.filter(state__in=[SourceJob.State.QUEUED, SourceJob.State.RUNNING]).exists():
            return
        versions = versions_in(actor, stage)
        if len(versions) < 2:
            raise Invalid(f"{stage.name} has fewer than two bots with source, so there is nothing to compare.")
        house = [version.public_id for version in versions if version.bot.kind == Bot.Kind.HOUSE]
        settings = SimilaritySettings(starters=_starter_texts(game_in(competition)), house=house)
        earlier.delete()
        source_jobs.request(SIMILARITY, versions, actor.user_id, settings.model_dump(mode="json"), stage)
        audit.record(actor, competition, f"Asked for a similarity report on {stage.name}.")
        notify.competition_changed(slug)


def _starter_texts(game: Game) -> list[tuple[str, str]]:
    files = {file for folders in game.starters.values() for file in files_in(folders).items()}
    return [(path, text) for path, content in sorted(files) if (text := text_of(content))]
