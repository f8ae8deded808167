"""Latecomers to a gauntlet or a solo stage play after the others, whose versions and results stay as they are.

A continuous stage scores each late version as it arrives. Any other plays a bot once more, when its cutoff has passed,
so that a late window is no way to try version after version on secret maps.
"""

from datetime import datetime
from functools import cache

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from orchestrator.infra import notify, waiting_requests
from orchestrator.infra.locks import lock_competition
from orchestrator.models import Bot, Stage

from . import gauntlets, pinning, qualifying, stages
from .cutoffs import cutoffs_of
from .embargo import BEGUN


def open_stages() -> list[Stage]:
    lenient = Stage.objects.filter(
        Q(late_days__gt=0) | Q(extensions__isnull=False), competition=OuterRef("competition")
    )
    found = Stage.objects.filter(
        Exists(lenient),
        format__in=[Stage.Format.GAUNTLET, Stage.Format.SOLO],
        state__in=BEGUN,
        late_entries_closed=False,
        competition__archived_at=None,
    )
    return list(found.select_related("competition", "terms"))


def awaited(stage: Stage, built_only: bool = False) -> list[pinning.Pick]:
    """The late versions that a stage which has begun has yet to enter."""
    cutoffs = cutoffs_of(stage) if stage.has_set_matches and stage.state in BEGUN else None
    if cutoffs is None or cutoffs.last == cutoffs.deadline or timezone.now() < cutoffs.deadline:
        return []
    playing = dict(stage.entries.filter(active=True).values_list("entrant", "version"))
    picks = sorted(pinning.picks(stage, built_only=built_only), key=lambda pick: pick.entrant.pk not in playing)
    return [
        pick
        for pick in qualifying.admitted(stage, picks)
        if pick.entrant.bot.kind == Bot.Kind.UPLOADED
        and cutoffs.of_entrant(pick.entrant.pk) > cutoffs.deadline
        and playing.get(pick.entrant.pk) != pick.version_id
        and (stage.take is None or pick.entrant.pk in playing)
    ]


def advance(stage: Stage) -> None:
    if not (_is_over(stage) or _due(stage)):
        return
    with transaction.atomic():
        lock_competition(stage.competition_id)
        stage.refresh_from_db()
        if stage.competition.archived_at:
            return
        # Asked first, so that a build that ends meanwhile is either waited for or admitted.
        is_over = _is_over(stage)
        for pick in _due(stage):
            gauntlets.admit(stage, pick)
            stages.reopen(stage)
        if is_over:
            Stage.objects.filter(pk=stage.pk).update(late_entries_closed=True)
            notify.competition_changed(stage.competition.slug, public=False)


def _due(stage: Stage) -> list[pinning.Pick]:
    cutoffs = cutoffs_of(stage)
    if stage.continuous or cutoffs is None:
        return awaited(stage, built_only=True)
    if timezone.now() < cutoffs.deadline + cutoffs.window:
        return []
    has_passed = cache(_has_passed)
    return [pick for pick in awaited(stage) if not pick.is_building and has_passed(cutoffs.of_entrant(pick.entrant.pk))]


def _is_over(stage: Stage) -> bool:
    cutoffs = cutoffs_of(stage)
    return cutoffs is None or (_has_passed(cutoffs.last) and not any(pick.is_building for pick in awaited(stage)))


def _has_passed(cutoff: datetime) -> bool:
    return timezone.now() >= cutoff + pinning.GRACE and waiting_requests.settled_until(cutoff)
