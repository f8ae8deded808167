"""One idempotent loop: expire, try, plan, seal, offer. It remembers nothing that matters, so it can be killed at
any moment, and two can run at once."""

import itertools
import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from celery import Celery
from django.conf import settings
from django.db import connection

from orchestrator.bots import builds

from .bots import strength, trials
from .competitions import stages
from .infra import health
from .matches import lifecycle, pruning
from .matches.offers import PASSES_AHEAD, Offers, Send
from .models import Stage

log = logging.getLogger(__name__)

PAUSE = 0.2
PASSES_PER_TIMED_STEP = 5
"""What goes by the clock is looked at on every fifth pass; what keeps slots fed, on every pass."""
COMPLAINT_SECONDS = 30


def steps(offers: Offers, with_chores: bool) -> list[Callable[[], None]]:
    in_play = stages.stages_in_play()
    chores = [lifecycle.expire_leases, builds.expire_leases, stages.start_due, pruning.prune]
    return [
        *(chores if with_chores else []),
        trials.advance_trials,
        strength.advance_tests,
        lifecycle.unblock_casual,
        *(partial(stages.advance, stage) for stage in in_play),
        lambda: offers.top_up([stage for stage in in_play if stage.state == Stage.State.RUNNING]),
    ]


def tick(offers: Offers, with_chores: bool = True) -> None:
    """One pass. A step that fails does not stop the others; the first error is raised at the end."""
    errors = []
    for step in steps(offers, with_chores):
        try:
            step()
        except Exception as error:
            errors.append(error)
    if errors:
        raise errors[0]


def run_forever(stop: threading.Event) -> None:
    offers = Offers(celery_sender())
    complained_at = -float("inf")
    passes = itertools.count()
    while not stop.is_set():
        health.beat()
        problem = ""
        cause = None
        try:
            # On a full disk no lease expires either: results wait on their workers.
            if not (problem := health.disk_problem()):
                tick(offers, with_chores=next(passes) % PASSES_PER_TIMED_STEP == 0)
        except Exception as error:
            problem = "The coordinator could not finish a pass, and will keep trying."
            cause = error
            connection.close()
        if problem and time.monotonic() - complained_at > COMPLAINT_SECONDS:
            log.error(problem, exc_info=cause)
            complained_at = time.monotonic()
        # A pass costs about the same however much it offers, and with very short matches that cost shows.
        stop.wait(PAUSE * PASSES_AHEAD if offers.well_stocked else PAUSE)
    connection.close()


def celery_sender() -> Send:
    app = Celery(broker=settings.BROKER_URL, fixups=[], set_as_current=False)
    app.conf.broker_transport_options = {"max_retries": 1, "interval_start": 0.2}

    def send(task: str, public_id: str, queue: str, priority: int) -> None:
        app.send_task(task, args=[public_id], queue=queue, priority=priority, ignore_result=True, retry=False)

    return send
