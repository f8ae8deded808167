"""What a slot does with the name of a match, a build or a source job: claim it, do it, report."""

import logging
import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from urllib.parse import quote

from games.errors import HostFailure, Outage, is_disk_full
from workers.building.build_host import BuildHost
from workers.building.source_jobs import answer_order
from workers.cache import cached_only
from workers.contract import BuildOrder, BuildProgress, Failure, MatchOrder
from workers.contract.parcels import parcel_parts
from workers.contract.sources import SourceOrder
from workers.logs import CappedLog
from workers.playing.games import build_for, game_for
from workers.playing.runner import play_match
from workers.playing.watchdog import Oversight, time_limit
from workers.service import probe
from workers.service.client import Client, Stale, Unreachable, lease
from workers.service.live import beside_the_slot, broadcasting
from workers.service.site_files import SiteSource

logger = logging.getLogger(__name__)
RENEWALS_A_LEASE = 4
LIVE_LOG_SECONDS = 1.0
LAST_RESORT_SECONDS = 600
"""After a match's time limit. It leaves room for fetching the match's files."""
MAX_ALARM_SECONDS = 2**30


def play(build_host: BuildHost, client: Client, match_id: str) -> None:
    if not (claimed := _claim(client, "matches", match_id)):
        return
    order = MatchOrder.model_validate_json(claimed)
    if order.person:
        beside_the_slot(partial(_play, build_host, client.another(), order))
    else:
        _play(build_host, client, order)


def _play(build_host: BuildHost, client: Client, order: MatchOrder) -> None:
    route = f"attempts/{order.attempt}"
    renewing = lease(client, f"{route}/renew", order.lease_seconds / RENEWALS_A_LEASE)
    with _attempt(build_host, client, route), renewing as check:
        build_host = _for_order(build_host, client, order, check, logger.info)
        game = game_for(build_host, order.game, client.fetch)
        oversight = Oversight(check, on_stuck=partial(_end_slot, client, route))
        with broadcasting(client, route, game, order) as broadcast:
            with _killed_after(time_limit(game, order) + LAST_RESORT_SECONDS):
                played = play_match(build_host, game, order, client.fetch, oversight=oversight, broadcast=broadcast)
            client.post(f"{route}/report", parcel_parts(played.report, played.files))
        # The next round reads these, quite likely on this worker.
        with suppress(OSError):
            for digest in played.files.keys() - {played.report.replay}:
                build_host.cache.add(played.files[digest])


def build(build_host: BuildHost, client: Client, build_id: str) -> None:
    if not (claimed := _claim(client, "builds", build_id)):
        return
    order = BuildOrder.model_validate_json(claimed)
    route = f"build-attempts/{order.attempt}"
    log = CappedLog(order.limits.log_kb * 1024)
    every = min(LIVE_LOG_SECONDS, order.lease_seconds / RENEWALS_A_LEASE)
    renewing = lease(client, f"{route}/renew", every, lambda: BuildProgress(log=log.text))
    with _attempt(build_host, client, route), renewing as check:
        build_host = _for_order(build_host, client, order, check, log.say)
        content = build_host.cache.read(order.source, client.fetch)
        has_no_say = order.game.bundle and not order.game.extended
        game = None if has_no_say else game_for(build_host, order.game, client.fetch)
        report = build_for(build_host, game, content, order.filename, order.limits, log, check)
        artifacts = [report.program.artifact] if report.program else []
        files = {digest: build_host.cache.read(digest, cached_only) for digest in artifacts}
        client.post(f"{route}/report", parcel_parts(report, files))


def open_sources(build_host: BuildHost, client: Client, job_id: str) -> None:
    if not (claimed := _claim(client, "source-jobs", job_id)):
        return
    order = SourceOrder.model_validate_json(claimed)
    route = f"source-attempts/{order.attempt}"
    renewing = lease(client, f"{route}/renew", order.lease_seconds / RENEWALS_A_LEASE)
    with _attempt(build_host, client, route), renewing as check:

        def read(digest: str) -> bytes:
            check()
            return build_host.cache.read(digest, client.fetch)

        client.post(f"{route}/report", parcel_parts(*answer_order(order, read, build_host.languages)))


def _for_order(
    build_host: BuildHost,
    client: Client,
    order: MatchOrder | BuildOrder,
    check: Callable[[], None],
    say: Callable[[str], None],
) -> BuildHost:
    packages = SiteSource(client, order.attempt, build_host.cache, check, say)
    return replace(build_host, packages=packages, game_runtime=order.game.runtime)


def _claim(client: Client, kind: str, name: str) -> bytes | None:
    try:
        return client.post(f"{kind}/{quote(name, safe='')}/claim")
    except Stale as refusal:
        time.sleep(refusal.rest_seconds)
        return None
    except HostFailure as failure:
        logger.warning("Could not claim work: %s", failure)
        return None


def _end_slot(client: Client, route: str, reason: Exception) -> None:
    """Its sandboxes end with it, and Celery starts another slot."""
    logger.warning("%s could not be interrupted, so its slot is being replaced. %s", route, reason)
    _give_back(client.another(), route, Failure(reason=str(reason)))
    os._exit(1)


@contextmanager
def _killed_after(seconds: float) -> Iterator[None]:
    """By the kernel, for a game that is stuck in compiled code and lets no other thread run."""
    handler = signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(int(min(seconds, MAX_ALARM_SECONDS)))
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, handler)


@contextmanager
def _attempt(build_host: BuildHost, client: Client, route: str) -> Iterator[None]:
    """Whatever goes wrong in here is ours. The server is told, so that it need not wait for the lease to run out."""
    try:
        yield
    except Stale:
        logger.info("Dropped %s, which the server has given up.", route)
    except Exception as error:
        failure = _failure(build_host, error)
        is_a_bug = not (is_disk_full(error) or isinstance(error, HostFailure))
        logger.warning("%s failed: %s", route, failure.reason, exc_info=is_a_bug)
        _give_back(client, route, failure)
    except BaseException:
        _give_back(client, route, Failure(reason="The worker was stopped.", counts=False))
        raise


def _failure(build_host: BuildHost, error: Exception) -> Failure:
    """It counts against the work only if this worker is in order."""
    if is_disk_full(error):
        return Failure(reason="The worker's disk is full.", counts=False)
    reason = (str(error) if isinstance(error, HostFailure) else repr(error))[:2000]
    if isinstance(error, Unreachable | Outage):
        return Failure(reason=reason, counts=False)
    if problem := probe.find_problem(build_host):
        return Failure(reason=f"{problem} Before that: {reason}", counts=False, unfit=True)
    return Failure(reason=reason)


def _give_back(client: Client, route: str, failure: Failure) -> None:
    with suppress(Stale, HostFailure):
        client.post(f"{route}/fail", failure, patience=0)
