"""The machinery as organisers see it: workers, the queue and why it waits, and what has gone wrong."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db.models import Count, Exists, F, OuterRef, Q
from django.utils import timezone

from orchestrator.access import Viewer, competition_to_organise, organised_competitions
from orchestrator.competitions.stranded import Stranded, stranded_on
from orchestrator.errors import Forbidden
from orchestrator.infra import health
from orchestrator.matches import claims
from orchestrator.matches.runtimes import is_system, missing_runtime, successors
from orchestrator.models import (
    Attempt,
    BuildAttempt,
    Competition,
    Lease,
    Match,
    Seat,
    SetAside,
    SourceAttempt,
    Stage,
    Terms,
    Version,
    Worker,
    WorkerToken,
)
from orchestrator.reads.matches import MatchLine, lines
from workers.contract import PROTOCOL

LISTED = 15
MAX_SET_ASIDE = 100
FORGET_AFTER = timedelta(days=1)
"""A worker that has been silent for this long is no longer listed."""


@dataclass(frozen=True)
class WorkerLine:
    name: str
    health: str
    """`working`, `trouble`, `stopped` or `silent`. A suspended worker is in `trouble`."""
    problem: str
    slots: int
    busy: int
    isolation: str
    games: list[str]
    languages: list[str]
    seen_at: datetime | None
    protocol: int = PROTOCOL
    is_old: bool = False
    """It runs an older Ringside than the site, and is given only the work that it understands."""
    is_suspended: bool = False
    runtimes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class TokenLine:
    id: str
    name: str
    created_at: datetime
    workers: int
    is_local: bool = False
    """The site's own worker needs it, so it cannot be revoked."""


@dataclass(frozen=True)
class SetAsideLine:
    """A step of the coordinator that keeps failing. Everything else goes on."""

    title: str
    competition: str
    error: str
    failures: int
    since: datetime
    retry_at: datetime


@dataclass(frozen=True)
class Wait:
    match: MatchLine
    reason: str


@dataclass(frozen=True)
class Queue:
    running: int
    ready: int
    blocked: int
    failed: int
    builds: int
    reasons: list[tuple[str, int]]
    """Why matches wait, and how many for each reason."""
    first: list[Wait]
    """The next few, after the first few of those that no worker can play."""
    failures: list[Wait]
    """The first few matches that were given up on, each with its last error."""


@dataclass(frozen=True)
class FailedAttempt:
    """An attempt that failed or was lost. Its match was, or will be, tried again."""

    match: str
    worker: str
    error: str
    at: datetime | None


def alarms(viewer: Viewer) -> list[str]:
    """What holds up every competition."""
    require_organiser(viewer)
    found = [problem] if (problem := health.disk_problem()) else []
    if not health.redis_is_up():
        return [*found, "Redis cannot be reached, so workers hear of no new matches. Nothing is lost."]
    if not health.coordinator_is_alive():
        return [*found, "The coordinator is not running, so nothing is being scheduled."]
    return found


def set_aside(viewer: Viewer, slug: str | None = None) -> list[SetAsideLine]:
    """What belongs to no competition, and what belongs to this one, or else to any that the viewer organises."""
    require_organiser(viewer)
    own = [competition_to_organise(viewer, slug)] if slug else organised_competitions(viewer)
    rows = SetAside.objects.filter(Q(competition=None) | Q(competition__in=own)).select_related("competition")
    return [
        SetAsideLine(row.title, str(row.competition or ""), row.error, row.failures, row.since, row.retry_at)
        for row in rows.order_by("pk")[:MAX_SET_ASIDE]
    ]


def stranded(viewer: Viewer, slug: str) -> list[Stranded]:
    """The bots that a running ladder leaves out, because no worker can play them."""
    stages = competition_to_organise(viewer, slug).stages
    ladders = stages.filter(format=Stage.Format.LADDER, state=Stage.State.RUNNING)
    return sorted((bot for ladder in ladders for bot in stranded_on(ladder)), key=lambda bot: bot.name)


def workers(viewer: Viewer) -> list[WorkerLine]:
    require_organiser(viewer)
    busy: Counter[int] = Counter()
    # A person's game runs beside the slots, and a whole batch has one.
    in_slots = Attempt.objects.filter(is_queued=False).exclude(match__kind=Match.Kind.PERSON)
    for attempts in (in_slots, BuildAttempt.objects.all(), SourceAttempt.objects.all()):
        busy.update(attempts.filter(state=Lease.State.RUNNING).values_list("worker", flat=True))
    alive = set(Worker.objects.alive().values_list("pk", flat=True))
    recent = Worker.objects.filter(token__revoked_at=None, seen_at__gte=timezone.now() - FORGET_AFTER)
    return [_worker(worker, worker.pk in alive, busy[worker.pk]) for worker in recent.order_by("name")]


def tokens(viewer: Viewer) -> list[TokenLine]:
    if not viewer.is_admin:
        return []
    rows = WorkerToken.objects.filter(revoked_at=None).annotate(count=Count("workers")).order_by("pk")
    return [
        TokenLine(token.public_id, token.name, token.created_at, token.count, token.name == WorkerToken.LOCAL)
        for token in rows
    ]


def queue(viewer: Viewer, slug: str) -> Queue:
    competition = competition_to_organise(viewer, slug)
    matches = Match.objects.filter(stage__in=list(competition.stages.values_list("pk", flat=True)))
    unplayed = matches.filter(state__in=[*Match.OPEN, Match.State.FAILED])
    pool = list(Worker.objects.alive())
    stoppage = _stoppage(viewer, competition)
    pinned = {stage.pk: stage.terms for stage in competition.stages.select_related("terms")}
    states: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    unplayable = set()
    for state, needs, stage, count in unplayed.values_list("state", "needs", "stage").annotate(Count("pk")).order_by():
        states[state] += count
        if state in (Match.State.READY, Match.State.BLOCKED):
            lack = lack_in_stage(needs, pinned[stage], pool)
            unplayable |= {needs} if lack else set()
            reasons[stoppage or lack or _turn(state)] += count

    waiting = matches.filter(state__in=[Match.State.READY, Match.State.BLOCKED])
    shown = waiting.alias(playable=~Q(needs__in=unplayable) if unplayable else Q(pk__gt=0)).order_by("playable", "pk")
    listed = shown.values_list("public_id", "needs", "stage")[:LISTED]
    lacks = {match: lack_in_stage(needs, pinned[stage], pool) for match, needs, stage in listed}
    learners = _learners(list(lacks))
    first = [
        Wait(line, stoppage or lacks[line.id] or learners.get(line.id) or _turn(line.state))
        for line in lines(Match.objects.filter(public_id__in=lacks).order_by("pk"))
    ]
    failed = lines(matches.filter(state=Match.State.FAILED).order_by("pk")[:LISTED])
    attempts = Attempt.objects.filter(match__public_id__in=[line.id for line in failed]).order_by("pk")
    errors = dict(attempts.values_list("match__public_id", "error"))
    entered = competition.entrants.filter(bot=OuterRef("bot"))
    return Queue(
        running=states[Match.State.RUNNING],
        ready=states[Match.State.READY],
        blocked=states[Match.State.BLOCKED],
        failed=states[Match.State.FAILED],
        builds=Version.objects.filter(Exists(entered), state__in=Version.PENDING).count(),
        reasons=reasons.most_common(),
        first=first,
        failures=[Wait(line, errors.get(line.id, "")) for line in failed],
    )


def failed_attempts(viewer: Viewer, slug: str) -> list[FailedAttempt]:
    competition = competition_to_organise(viewer, slug)
    ended_badly = Attempt.objects.filter(
        state__in=[Lease.State.FAILED, Lease.State.LOST], match__competition=competition
    )
    rows = ended_badly.order_by("-pk").values_list("match__public_id", "worker__name", "error", "ended_at")
    return [FailedAttempt(*row) for row in rows[:LISTED]]


def require_organiser(viewer: Viewer) -> None:
    if not (viewer.may_organise or organised_competitions(viewer).exists()):
        raise Forbidden("Only organisers can see the workers.")


def _worker_state(worker: Worker, alive: bool) -> str:
    if alive:
        return "trouble" if claims.takes_no_work(worker) else "working"
    return "stopped" if worker.draining else "silent"


def _worker(worker: Worker, alive: bool, busy: int) -> WorkerLine:
    def able(kind: str) -> list[str]:
        return sorted(name.removeprefix(kind) for name in worker.abilities if name.startswith(kind))

    return WorkerLine(
        name=worker.name,
        health=_worker_state(worker, alive),
        problem=_problem(worker),
        slots=worker.slots,
        busy=busy,
        isolation=worker.isolation,
        games=able("game:"),
        languages=able("language:"),
        seen_at=worker.seen_at,
        protocol=worker.protocol,
        is_old=worker.is_old,
        is_suspended=worker.suspended_until is not None,
        runtimes=[runtime for runtime in able("runtime:") if not is_system(runtime)],
    )


def _problem(worker: Worker) -> str:
    return worker.problem or worker.suspended_for


def lack_in_stage(needs: str, pinned: Terms | None, pool: Sequence[Worker]) -> str:
    """As `what_is_lacking`, for a match of a stage with these terms."""
    if pinned is None:
        return what_is_lacking(needs, pool)
    if pinned.runtime and pool and (newer := successors([pinned.runtime])):
        return (
            f"The stage pinned the runtime {pinned.runtime}, and workers now have {newer[pinned.runtime]}. "
            "To play with that, update the stage's terms under Rulings."
        )
    return what_is_lacking(claims.with_features(needs, pinned.needs.split(",")), pool)


def _stoppage(viewer: Viewer, competition: Competition) -> str:
    return "The competition is paused." if competition.paused else next(iter(alarms(viewer)), "")


def what_is_lacking(needs: str, pool: Sequence[Worker]) -> str:
    """Why no worker can take a match with these needs, if none can."""
    wanted = set(filter(None, needs.split(",")))
    able = [worker for worker in pool if wanted <= set(worker.abilities)]
    if not pool:
        return "No worker is connected."
    if able:
        return f"{able[0].name} takes no work: {_problem(able[0])}" if all(map(claims.takes_no_work, able)) else ""
    if lack := missing_runtime(wanted, pool):
        return lack
    tools = {need for need in wanted if not need.startswith("feature:")}
    if old := [worker for worker in pool if tools <= set(worker.abilities)]:
        return f"{old[0].name} is too old for this. Upgrade Ringside on that worker."
    missing = wanted - {name for worker in pool for name in worker.abilities}
    names = " and ".join(sorted(name.partition(":")[2] for name in missing or wanted))
    return f"No worker has {names}." if missing else f"No one worker has all of {names}."


def _turn(state: str) -> str:
    return "Waiting for a free slot." if state == Match.State.READY else "Waiting for its bots’ earlier rounds."


def _learners(match_ids: list[str]) -> dict[str, str]:
    behind = Seat.objects.filter(
        match__public_id__in=match_ids,
        match__state=Match.State.BLOCKED,
        match__stage__learning=True,
        entry__learned_through__lt=F("match__round__number") - 1,
    )
    names = defaultdict(list)
    for match, name, learned in behind.values_list("match__public_id", "bot__name", "entry__learned_through"):
        names[match].append(f"{name} to finish round {learned + 1}")
    return {match: f"Waiting for {' and '.join(parts)}, and learn from it." for match, parts in names.items()}
