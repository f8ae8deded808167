"""One idempotent loop: expire, try, plan, seal, offer. It remembers nothing that matters, so it can be killed at
any moment, and two can run at once."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from celery import Celery
from django.conf import settings
from django.db import connection

from workers.contract import verified_broker

from .bots import builds, erased, replaced_runtimes, source_jobs, strength, trials, tries
from .competitions import enforcement, fitting, late_entries, stages
from .competitions.large_stages import LargeStages
from .infra import health, resting
from .infra.guard import UNGUARDED, Guard, SettingAside
from .matches import leases, lifecycle, pruning, streams, terms
from .matches.offers import PASSES_AHEAD, Offers, Send
from .models import Stage
from .notices import delivery
from .packages import runtimes

log = logging.getLogger(__name__)

PAUSE = 0.2
PASSES_PER_TIMED_STEP = 5
CHORE_SECONDS = PASSES_PER_TIMED_STEP * PAUSE
"""What goes by the clock is looked at this often, however slow a pass is; what keeps slots fed, on every pass."""
RESTING_PAUSE = 0.5
COMPLAINT_SECONDS = 30


def steps(
    offers: Offers, with_chores: bool, guard: Guard = UNGUARDED, large: LargeStages | None = None
) -> list[Callable[[], None]]:
    """Each is guarded as a whole, and so is its work on each row."""
    in_play = stages.stages_in_play()
    each_stage = partial(large.each, guard) if large else guard.each
    chores: dict[str, Callable[[], None]] = {
        "Checking matches' leases": partial(lifecycle.expire_leases, guard),
        "Checking builds' leases": partial(builds.expire_leases, guard),
        "Checking source jobs' leases": partial(source_jobs.expire_leases, guard),
        "Checking workers": leases.correct_last_seen,
        "Checking runtimes": partial(replaced_runtimes.rebuild_for_waiting_matches, guard),
        "Applying rulings": lambda: guard.each("Applying the ruling", enforcement.unapplied(), enforcement.apply),
        "Pinning older stages": lambda: guard.each("Pinning the stage", terms.unpinned_stages(), terms.of_stage),
        "Starting stages": lambda: each_stage("Starting the stage", stages.due_stages(), stages.start_if_ready),
        "Entering latecomers": lambda: each_stage("Entering late in", late_entries.open_stages(), late_entries.advance),
        "Forgetting live frames": streams.forget_ended,
        "Pruning old files": pruning.prune,
        "Pruning deleted accounts' files": erased.prune,
        "Pruning old tries": tries.prune,
    }
    always: dict[str, Callable[[], None]] = {
        "Trying uploads": lambda: guard.each("Trying", trials.awaiting_trial(), trials.advance_trial),
        "Running strength tests": partial(strength.advance_tests, guard),
        "Preparing matches": partial(lifecycle.unblock_casual, guard),
        "Running stages": lambda: each_stage("Running the stage", in_play, stages.advance),
        "Offering work": lambda: offers.top_up([one for one in in_play if one.state == Stage.State.RUNNING], guard),
    }
    return [partial(guard.run, doing, step) for doing, step in (chores | always if with_chores else always).items()]


def tick(offers: Offers, with_chores: bool = True, large: LargeStages | None = None) -> list[Exception]:
    """One pass. What fails is set aside, and the rest goes on. Returns the errors; raises if it cannot record one."""
    guard = SettingAside()
    for step in steps(offers, with_chores, guard, large):
        step()
    if with_chores:
        guard.forget_the_rest()
    return guard.errors


class Loop:
    """Makes a pass when the database has changed, does the chores while it is awake, and otherwise rests."""

    def __init__(self, offers: Offers) -> None:
        self.large = LargeStages()
        self._offers = offers
        self._vigil = resting.Vigil()
        self._chores_at = -float("inf")

    @property
    def pause(self) -> float:
        # A pass costs about the same however much it offers, and with very short matches that cost shows.
        if self._offers.well_stocked:
            return PAUSE * PASSES_AHEAD
        return PAUSE if self._vigil.is_awake else RESTING_PAUSE

    def turn(self) -> list[Exception]:
        """Returns the errors of its pass, if it made one."""
        changed = self._vigil.look()
        now = time.monotonic()
        with_chores = now - self._chores_at >= (CHORE_SECONDS if self._vigil.is_awake else resting.QUIET_SECONDS)
        if with_chores:
            self._chores_at = now
            self._vigil.look_ahead()
        return tick(self._offers, with_chores, self.large) if changed or with_chores else []


def run_forever(stop: threading.Event) -> None:
    offers = Offers(celery_sender())
    threading.Thread(target=runtimes.install_forever, args=[stop], name="runtimes", daemon=True).start()
    threading.Thread(target=fitting.fit_forever, args=[stop], name="ratings", daemon=True).start()
    delivery.start(stop)
    loop = Loop(offers)
    complained_at = -float("inf")
    while not stop.is_set():
        health.beat()
        problem = ""
        errors: list[Exception] = []
        try:
            # On a full disk no lease expires either: results wait on their workers.
            if not (problem := health.disk_problem()):
                errors = loop.turn()
                problem = "A step failed. It is set aside, and will be tried again." if errors else ""
        except Exception as error:
            problem = "The coordinator could not finish a pass, and will keep trying."
            errors = [error]
            connection.close()
        if problem and time.monotonic() - complained_at > COMPLAINT_SECONDS:
            log.error(problem, exc_info=ExceptionGroup(problem, errors) if errors else None)
            complained_at = time.monotonic()
        stop.wait(loop.pause)
    resting.awake.set()
    loop.large.close()
    connection.close()


def celery_sender() -> Send:
    app = Celery(broker=verified_broker(settings.BROKER_URL), fixups=[], set_as_current=False)
    app.conf.broker_transport_options = {
        "max_retries": 1,
        "interval_start": 0.2,
        # A Redis that accepts connections and never answers would otherwise stop every other step for good.
        "socket_timeout": health.REDIS_SECONDS,
        "socket_connect_timeout": health.REDIS_SECONDS,
    }

    def send(task: str, public_id: str, queue: str, priority: int) -> None:
        app.send_task(task, args=[public_id], queue=queue, priority=priority, ignore_result=True, retry=False)

    return send
