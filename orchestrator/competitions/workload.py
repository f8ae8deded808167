"""How much a stage would play. A round robin may be too large to finish, since it grows with the square of its bots."""

from datetime import timedelta
from math import ceil, comb
from statistics import fmean

from django.db.models import Sum
from django.utils import timezone
from django.utils.timesince import timeuntil

from games.plurals import counted
from orchestrator.models import Attempt, Entrant, Lease, Match, Stage, Worker

from .stage_maps import maps_due

FEW_MATCHES = 1_000
"""Up to this many, nobody is warned."""
MANY_MATCHES = 100_000
"""Past this many, everybody is."""
TOO_LONG = timedelta(days=7)
PACE_SAMPLE = 200
CENTURY = timedelta(days=36_500)


def rounds_due(stage: Stage) -> int | None:
    """For a stage that has not started. None if only its play will tell."""
    if stage.rounds or not (stage.has_set_matches or stage.format == Stage.Format.ROUND_ROBIN):
        return stage.rounds
    return (stage.seats if stage.has_set_matches else 2) * maps_due(stage).count()


def matches_due(stage: Stage) -> int | None:
    """Of a round robin that has not started, if it were to start with today's entrants."""
    if stage.format != Stage.Format.ROUND_ROBIN or stage.state != Stage.State.PENDING:
        return None
    bots = _bots_due(stage)
    return (rounds_due(stage) or 0) * (comb(bots, 2) if stage.seats == 2 else ceil(bots / stage.seats))


def warning(stage: Stage) -> str:
    """For a stage that has not started, if it were to start with today's entrants and workers."""
    matches = matches_due(stage) or 0
    if matches <= FEW_MATCHES:
        return ""
    slots = Worker.objects.available().aggregate(slots=Sum("slots", default=0))["slots"]
    seconds = matches * _seconds_a_match(stage.competition.game) / slots if slots else 0
    if matches <= MANY_MATCHES and seconds <= TOO_LONG.total_seconds():
        return ""
    rounds = counted(rounds_due(stage) or 0, "round")
    size = f"{stage.name} would play {matches:,} matches: {rounds} of {_bots_due(stage):,} bots."
    length = f" At the latest matches’ pace, {counted(slots, 'slot')} would need {_spoken(seconds)}." if seconds else ""
    return f"{size}{length} A ladder or a Swiss ranks as many bots with far fewer matches."


def _bots_due(stage: Stage) -> int:
    entrants = Entrant.objects.not_retired().filter(competition=stage.competition_id, reference_only=False)
    if stage.eligible_only:
        entrants = entrants.filter(eligible=True)
    entered = entrants.filter(withdrawn_at=None, disqualified_by=None).count()
    return min(entered, stage.take or entered)


def _seconds_a_match(game: str) -> float:
    """0 if none of the site's latest matches was of this game."""
    latest = Attempt.objects.filter(state=Lease.State.REPORTED).order_by("-pk")[:PACE_SAMPLE]
    rows = latest.values_list("match__game", "match__kind", "worker", "seconds", "started_at", "ended_at")
    lengths = [
        (ended - started).total_seconds() if seconds is None else seconds
        for played, kind, worker, seconds, started, ended in rows
        if played == game and kind != Match.Kind.PERSON and worker and ended
    ]
    return max(fmean(lengths), 0) if lengths else 0


def _spoken(seconds: float) -> str:
    if seconds > CENTURY.total_seconds():
        return "over a century"
    now = timezone.now()
    return f"about {timeuntil(now + timedelta(seconds=seconds), now, depth=1)}"
