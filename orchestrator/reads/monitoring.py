"""The whole site's work in figures, for its administrators' monitoring."""

from dataclasses import dataclass

from django.db.models import Count, Sum

from orchestrator.access import Viewer
from orchestrator.errors import Forbidden
from orchestrator.models import Attempt, Lease, Match, Round, SetAside, Version, Worker


@dataclass(frozen=True)
class Workload:
    matches: dict[str, int]
    """By state, for those that are not yet done."""
    played: int
    builds: dict[str, int]
    setbacks: dict[str, int]
    """Attempts that failed or were lost."""
    workers: int
    slots: int
    set_aside: int = 0
    suspended: int = 0


def workload(viewer: Viewer) -> Workload:
    """It counts hidden rounds too. No query grows with the number of matches played."""
    if not viewer.is_admin:
        raise Forbidden("Only an administrator of the site can see its workload.")
    workers = Worker.objects.available().aggregate(count=Count("pk"), slots=Sum("slots", default=0))
    rounds = Round.objects.filter(stage__competition__drafted_at=None)
    return Workload(
        matches=_by_state(Match, (*Match.OPEN, Match.State.FAILED)),
        played=rounds.aggregate(played=Sum("done", default=0))["played"],
        builds=_by_state(Version, Version.PENDING),
        setbacks=_by_state(Attempt, (Lease.State.FAILED, Lease.State.LOST)),
        workers=workers["count"],
        slots=workers["slots"],
        set_aside=SetAside.objects.count(),
        suspended=Worker.objects.alive().exclude(suspended_until=None).count(),
    )


def _by_state(model: type[Match | Version | Attempt], states: tuple[str, ...]) -> dict[str, int]:
    counted = dict(model.objects.filter(state__in=states).values_list("state").annotate(Count("pk")).order_by())
    return {str(state): counted.get(state, 0) for state in states}
