"""The coordinator's thread that keeps large stages' stored fits current."""

import logging
import threading
import time

from django.db import connection
from django.db.models import Count

from orchestrator.access import SYSTEM, Viewer
from orchestrator.infra import health, resting
from orchestrator.infra.changes import Changes
from orchestrator.models import Stage

from . import fits
from .scope import LARGE, scope_of

log = logging.getLogger(__name__)

LOOK_SECONDS = 1
REST = 3
"""While results keep coming, a stage rests so many times as long as its last fit took."""
AFTER_FAILURE_SECONDS = 60


class Fitter:
    def __init__(self) -> None:
        self._changes = Changes()
        self._has_put_off = False
        self._resting: dict[int, tuple[float, object]] = {}
        """Stage -> until when, and its circumstances. When those change, as with a ruling, it rests no longer."""

    def turn(self) -> None:
        """With nothing written since the last turn, it costs one trivial query."""
        if not (self._changes.happened() or self._has_put_off):
            return
        self._has_put_off = True
        if health.disk_problem():
            return
        waiting = [stage for stage in _large_stages() if not self._tend(stage)]
        self._has_put_off = bool(waiting)

    def _tend(self, stage: Stage) -> bool:
        """False if it must be looked at again."""
        audiences = (Viewer(guest_of=stage.competition_id), SYSTEM)
        scopes = [scope_of(viewer, stage.competition.slug, stage.number) for viewer in audiences]
        if all(map(fits.is_current, scopes)):
            return True
        circumstances = (stage.state, stage.public_state, fits.position_of(scopes[0]).rulings)
        until, before = self._resting.get(stage.pk, (0, None))
        began = time.monotonic()
        if began < until and circumstances == before:
            return False
        try:
            for scope in scopes:
                if not fits.is_current(scope):
                    fits.refresh(scope)
            rest = REST * (time.monotonic() - began)
        except Exception:
            log.exception("The ratings of %s could not be fitted, and will be tried again.", stage.competition.slug)
            connection.close()
            rest = AFTER_FAILURE_SECONDS
        self._resting[stage.pk] = (time.monotonic() + rest, circumstances)
        return False


def fit_forever(stop: threading.Event) -> None:
    fitter = Fitter()
    while not resting.pause(stop, LOOK_SECONDS):
        try:
            fitter.turn()
        except Exception:
            log.exception("Ratings could not be looked after, and will be tried again.")
            connection.close()
            stop.wait(AFTER_FAILURE_SECONDS / 10)
    connection.close()


def _large_stages() -> list[Stage]:
    stages = Stage.objects.filter(competition__drafted_at=None).alias(size=Count("entries")).filter(size__gt=LARGE)
    return [stage for stage in stages.select_related("competition") if not stage.has_set_matches]
