"""What stands in the way of a competition that is run from a file."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Q

from orchestrator.access import Viewer, competition_to_organise, organised_competitions
from orchestrator.bots import versions
from orchestrator.bots.builds import whole_error
from orchestrator.competitions import pinning, workload
from orchestrator.competitions.cutoffs import expects_latecomers
from orchestrator.infra import health
from orchestrator.models import Attempt, Bot, Match, Stage, Version, Worker
from orchestrator.reads.operations import lack_in_stage


@dataclass(frozen=True)
class Broken:
    id: str
    name: str
    reason: str


@dataclass(frozen=True)
class Builds:
    total: int
    pending: int
    broken: list[Broken]


@dataclass(frozen=True)
class Trouble:
    waiting_for: list[str]
    """Why workers are taking no work just now."""
    failed: int
    """Matches given up on, through no fault of their bots."""
    last_error: str
    stuck: bool
    """Only failed matches, and those that wait for them, are left."""


@dataclass(frozen=True)
class Stored:
    fingerprint: str
    outline: str
    game_bundle: str
    limits: dict[str, Any]
    is_over: bool


def stored(viewer: Viewer, slug: str) -> Stored | None:
    row = organised_competitions(viewer).filter(slug=slug).first()
    if row is None:
        return None
    is_over = bool(row.archived_at) or not row.stages.exclude(state=Stage.State.FINISHED).exists()
    return Stored(row.file_fingerprint, row.file_outline, row.game_bundle, row.limits, is_over)


def slugs(viewer: Viewer) -> list[str]:
    return list(organised_competitions(viewer).order_by("slug").values_list("slug", flat=True))


def fingerprint_of(viewer: Viewer, slug: str) -> str | None:
    return organised_competitions(viewer).filter(slug=slug).values_list("file_fingerprint", flat=True).first()


def endless_ladder(viewer: Viewer, slug: str) -> int | None:
    """The number of a stage that only an organiser could end."""
    ladders = competition_to_organise(viewer, slug).stages.filter(
        Q(format=Stage.Format.LADDER, rounds=None) | Q(continuous=True)
    )
    return next((ladder.number for ladder in ladders if not pinning.closing_of(ladder)), None)


def builds(viewer: Viewer, slug: str) -> Builds:
    """Of the bots that the file lists. What people upload on the site is their own affair."""
    listed = competition_to_organise(viewer, slug).entrants.exclude(bot__kind=Bot.Kind.UPLOADED)
    entrants = listed.filter(withdrawn_at=None).select_related("bot")
    abilities = {name for worker in Worker.objects.alive() for name in worker.abilities}
    pending = 0
    broken = []
    for bot in (entrant.bot for entrant in entrants):
        version = versions.chosen_at(bot, None) or bot.versions.latest("number")
        if version.state == Version.State.FAILED:
            lines = [whole_error(version), *version.log.splitlines()[-10:]]
            broken.append(Broken(bot.public_id, bot.name, "\n".join(lines)))
        elif version.language and abilities and f"language:{version.language}" not in abilities:
            reason = f"No worker has {version.language}. `ringside doctor` says how to install it."
            broken.append(Broken(bot.public_id, bot.name, reason))
        elif version.state in Version.PENDING:
            pending += 1
    return Builds(len(entrants), pending, broken)


def size_warnings(viewer: Viewer, slug: str) -> list[str]:
    """Of the stages that have not started, and are too large to finish."""
    return list(filter(None, map(workload.warning, competition_to_organise(viewer, slug).stages.all())))


def open_to_latecomers(viewer: Viewer, slug: str) -> list[str]:
    """The names of the stages in which a late version may yet play."""
    return [stage.name for stage in competition_to_organise(viewer, slug).stages.all() if expects_latecomers(stage)]


def trouble(viewer: Viewer, slug: str) -> Trouble:
    stages = list(competition_to_organise(viewer, slug).stages.values_list("pk", flat=True))
    matches = Match.objects.filter(stage__in=stages)
    failed = matches.filter(state=Match.State.FAILED)
    count = failed.count()
    last = Attempt.objects.filter(match__in=failed).order_by("pk").last() if count else None
    pool = list(Worker.objects.alive())
    problems = {health.disk_problem(), *(worker.problem for worker in pool)}
    if pool and not any(problems):
        ready = matches.filter(state=Match.State.READY).order_by().values_list("needs", "stage")
        pinned = {stage.pk: stage.terms for stage in Stage.objects.filter(pk__in=stages).select_related("terms")}
        problems = {lack_in_stage(needs, pinned[stage], pool) for needs, stage in ready.distinct()}
    return Trouble(
        waiting_for=sorted(problems - {""}),
        failed=count,
        last_error=last.error if last else "",
        stuck=bool(count) and not matches.filter(state__in=[Match.State.READY, Match.State.RUNNING]).exists(),
    )
