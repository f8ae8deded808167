"""Work that waits to be offered, and the order in which people's builds, trial games and practice take turns."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial

from django.db.models import Max, Q
from django.utils import timezone

from orchestrator.infra import prepared
from orchestrator.infra.guard import Guard, is_waiting
from orchestrator.models import BuildAttempt, Match, Rebuild, SourceJob, Version
from workers.contract import SOURCE_PURPOSES

from . import claims, people
from .leases import MAX_BACK_OFF, Leased
from .runtimes import needs_to_build

URGENT_KINDS = (Match.Kind.TRIAL, Match.Kind.PRACTICE)


@dataclass(frozen=True)
class Work:
    model: type[Leased]
    pk: int
    public_id: str
    needs: str
    avoid: frozenset[int] = frozenset()
    """The workers that have failed at it."""
    stage: int | None = None
    owner: int | None = None
    is_practice: bool = False
    was_tried: bool = False
    """An attempt at it gave no result. It joins no batch, so that it alone is to blame if that happens again."""


@dataclass
class Urgent:
    waiting: list[Work] = field(default_factory=list)
    under_way: Counter[int | None] = field(default_factory=Counter)
    """Offered or running, by the bot's owner."""


def waiting_state(model: type[Leased]) -> str:
    return Match.State.READY if model is Match else Version.State.QUEUED


def due() -> Q:
    """Not backing off. It is `is_waiting`, turned round, for the database."""
    now = timezone.now()
    return Q(retry_at=None) | Q(retry_at__lte=now) | Q(retry_at__gt=now + MAX_BACK_OFF)


def only_stages_wait() -> bool:
    """The usual case in a tournament. One query then saves a pass a dozen."""
    others = [(model, {"state": waiting_state(model)}) for model in (Version, Rebuild, SourceJob)]
    return not prepared.any_exist((Match, {"state": Match.State.READY, "stage": None}), *others)


def urgent_work(guard: Guard) -> Urgent:
    """Oldest first within each kind: rebuilds, source jobs, trial games and practice, then builds."""
    building = [Version.State.QUEUED, Version.State.BUILDING]
    rebuilds = Rebuild.objects.filter(state__in=building).select_related("version__bot")
    casual = Match.objects.filter(stage=None, kind__in=URGENT_KINDS, state__in=[Match.State.READY, Match.State.RUNNING])
    uploads = Version.objects.filter(state__in=building).defer("log")
    jobs = SourceJob.objects.filter(state__in=[SourceJob.State.QUEUED, SourceJob.State.RUNNING])
    rows: list[Leased] = [
        *rebuilds.order_by("pk"),
        *jobs.defer("sources", "settings").order_by("pk"),
        *casual.select_related("bot").order_by("pk"),
        *uploads.select_related("bot").order_by("pk"),
    ]
    urgent = Urgent()
    for row in rows:
        if row.state != waiting_state(type(row)) or row.offered_at:
            urgent.under_way[_owner(row)] += 1
        elif not is_waiting(row.retry_at, MAX_BACK_OFF) and (work := guard.run("Offering", partial(_work, row), row)):
            urgent.waiting.append(work)
    return urgent


def people_waiting() -> tuple[list[Work], int]:
    """People's games, oldest first, and how many more there is room for."""
    games = list(people.games().filter(state__in=[Match.State.READY, Match.State.RUNNING]).order_by("pk"))
    waiting = [game for game in games if game.state == Match.State.READY and not game.offered_at]
    room = people.most_at_once() - (len(games) - len(waiting)) if waiting else 0
    return [_work(game) for game in waiting if not is_waiting(game.retry_at, MAX_BACK_OFF)], max(room, 0)


def in_turns(works: list[Work], under_way: Counter[int | None]) -> list[Work]:
    """Everyone's first before anyone's second, and among those, whoever has gone longest without a build.

    An upload may have a deadline to meet, so all of them go before anyone's practice.
    """
    builds = BuildAttempt.objects.filter(version__bot__owner__in={work.owner for work in works} - {None})
    last_build = dict(builds.values_list("version__bot__owner").annotate(Max("pk")).order_by())
    ahead = Counter(under_way)
    places = {}
    for work in sorted(works, key=lambda work: work.is_practice):
        places[work] = (work.is_practice, ahead[work.owner], last_build.get(work.owner, 0))
        ahead[work.owner] += 1
    return sorted(works, key=places.__getitem__)


def needs_of_job(job: SourceJob) -> str:
    return SOURCE_PURPOSES[job.purpose]


def _owner(row: Leased) -> int | None:
    if isinstance(row, SourceJob):
        return row.requested_by_id
    bot = row.version.bot if isinstance(row, Rebuild) else row.bot
    return bot.owner_id if bot else None


def _work(row: Leased) -> Work:
    if isinstance(row, Match):
        needs = row.needs
    elif isinstance(row, SourceJob):
        needs = needs_of_job(row)
    else:
        version = row.version if isinstance(row, Rebuild) else row
        needs = claims.with_features(needs_to_build(row), claims.features_of(version.limits))
    is_practice = isinstance(row, Match) and row.kind == Match.Kind.PRACTICE
    avoid = claims.avoided(row.failed_on)
    return Work(type(row), row.pk, row.public_id, needs, avoid, owner=_owner(row), is_practice=is_practice)
