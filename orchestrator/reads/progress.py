"""How far a stage is, and when it should end."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from math import comb

from django.db.models import Count, F, Q, Sum
from django.utils import timezone

from orchestrator import access
from orchestrator.access import Viewer
from orchestrator.formats.gauntlet import matches_a_round
from orchestrator.models import PartialRound, Stage
from orchestrator.reads.competitions import Scope

PACE_SAMPLE = 100
"""The expected finish goes by the pace of this many of the latest matches."""


@dataclass(frozen=True)
class Progress:
    done: int
    total: int | None
    """None when it cannot be known yet: on a ladder, or in a bracket."""
    round: int
    """The first that is still being played, or else the last."""
    rounds: int | None
    per_minute: float | None
    time_left: timedelta | None

    @property
    def share(self) -> float | None:
        return self.done / self.total if self.total else None


def progress(scope: Scope) -> Progress:
    stage = scope.stage
    rounds = scope.sight.rounds(scope.row)
    counts = rounds.aggregate(
        planned=Count("pk"),
        ended=Count("pk", filter=Q(matches=F("done") + F("void"))),
        scheduled=Sum("matches", default=0),
        played=Sum("done", default=0),
        voided=Sum("void", default=0),
    )
    total = None
    if stage.state == Stage.State.FINISHED or scope.competition.imported:
        total = counts["scheduled"] - counts["voided"]
    elif scope.row.has_set_length and stage.rounds and stage.begun:
        each = _matches_a_round(scope, counts["scheduled"] // max(counts["planned"], 1))
        total = counts["scheduled"] - counts["voided"] + each * max(stage.rounds - counts["planned"], 0)
        total += sum(PartialRound.objects.filter(round__in=rounds).values_list("left", flat=True))

    # Under an embargo, what the public sees moves at the pace of the releases.
    moving = stage.state == Stage.State.RUNNING and not (scope.competition.paused or scope.competition.imported)
    seconds = _seconds_a_match(scope) if moving and (scope.sight.sees_hidden or not stage.hidden) else None
    return Progress(
        done=counts["played"],
        total=total,
        round=min(counts["ended"] + 1, counts["planned"]),
        rounds=stage.rounds,
        per_minute=60 / seconds if seconds else None,
        time_left=timedelta(seconds=seconds * (total - counts["played"])) if seconds and total else None,
    )


def _matches_a_round(scope: Scope, so_far: int) -> int:
    playing = sum(one.active and not (one.disqualified or one.is_reference) for one in scope.players.values())
    if scope.row.has_set_matches:
        return playing * matches_a_round(len(scope.row.against), scope.stage.seats)
    if scope.stage.is_swiss:
        return playing // 2
    return so_far if scope.stage.seats > 2 else comb(playing, 2)


def finished_matches(viewer: Viewer, slug: str) -> int:
    """Of all stages."""
    competition_access = access.access_to(viewer, slug)
    stages = competition_access.competition.stages.all()
    return sum(competition_access.rounds(stage).aggregate(played=Sum("done", default=0))["played"] for stage in stages)


def _seconds_a_match(scope: Scope) -> float | None:
    latest = scope.sight.matches(scope.row).filter(finished_at__isnull=False).order_by("-finished_at")
    times = [time for time in latest.values_list("finished_at", flat=True)[:PACE_SAMPLE] if time]
    gaps = sorted((later - earlier).total_seconds() for later, earlier in pairwise(times))
    if len(gaps) < 3:
        return None
    # The longest gap may be a pause or a restart. One as long again since the last result is a standstill.
    stalled = (timezone.now() - times[0]).total_seconds() > max(3 * gaps[-2], 120)
    return None if stalled else sum(gaps[:-1]) / len(gaps[:-1])
