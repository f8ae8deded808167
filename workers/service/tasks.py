"""What a slot does with the name of a batch of matches, a build or a source job: claim it, do it, report."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from urllib.parse import quote

from games.errors import HostFailure, Outage, is_disk_full
from workers.building.build_host import BuildHost
from workers.building.source_jobs import answer_order
from workers.cache import cached_only
from workers.contract import BuildOrder, BuildProgress, Failure, MatchOrder
from workers.contract.batches import HOLD_SECONDS, BatchClaim
from workers.contract.parcels import parcel_parts
from workers.contract.sources import SourceOrder
from workers.logs import CappedLog
from workers.playing.games import build_for, game_for
from workers.playing.runner import play_match
from workers.playing.watchdog import Oversight, time_limit
from workers.service import probe
from workers.service.batches import Batch
from workers.service.client import PATIENCE_SECONDS, Client, Stale, Unreachable, lease, leases
from workers.service.live import beside_the_slot, broadcasting
from workers.service.site_files import SiteSource

logger = logging.getLogger(__name__)
RENEWALS_A_LEASE = 4
LIVE_LOG_SECONDS = 1.0
LAST_RESORT_SECONDS = 600
"""After a match's time limit. It leaves room for fetching the match's files."""
MAX_ALARM_SECONDS = 2**30


def play(build_host: BuildHost, client: Client, match_ids: str) -> None:
    """One id, or those of a batch with commas between."""
    names = match_ids.split(",")
    if len(names) == 1:
        claimed = _claim(client, _claim_route("matches", match_ids))
    else:
        claimed = _claim(client, "claims", BatchClaim(matches=names))
    orders = [MatchOrder.model_validate_json(line) for line in (claimed or b"").splitlines()]
    for order in orders:
        if order.person:
            beside_the_slot(partial(_play_batch, build_host, client.another(), [order]))
    if in_the_slot := [order for order in orders if not order.person]:
        _play_batch(build_host, client, in_the_slot)


def _play_batch(build_host: BuildHost, client: Client, orders: Sequence[MatchOrder]) -> None:
    batch = Batch(orders)
    renew_seconds = orders[0].lease_seconds / RENEWALS_A_LEASE
    # A match is renewed from when it begins, so none may wait for as long as a renewal does.
    timer = threading.Timer(min(HOLD_SECONDS, renew_seconds), _cut_short, [build_host, client, batch])
    timer.daemon = True
    if not batch.is_single:
        timer.start()
    with leases(client, partial(_renewal_routes, batch), renew_seconds) as check_of:
        try:
            for order in batch:
                check = partial(check_of, f"{_route(order.attempt)}/renew")
                if not _play(build_host, client, batch, order, check):
                    batch.close()
            _report(build_host, client, batch)
        except BaseException:
            batch.close()
            _report(build_host, client, batch, patience=0)
            raise
        finally:
            timer.cancel()
        if timer.is_alive():
            timer.join()


def _play(build_host: BuildHost, client: Client, batch: Batch, order: MatchOrder, check: Callable[[], None]) -> bool:
    """Returns whether it gave a result."""
    route = _route(order.attempt)
    started = time.monotonic()
    with _attempt(build_host, client, route):
        for_order = _for_order(build_host, client, order, check, logger.info)
        game = game_for(for_order, order.game, client.fetch)
        oversight = Oversight(check, on_stuck=partial(_end_slot, client, route))
        with broadcasting(client, route, game, order) as broadcast:
            with _killed_after(time_limit(game, order) + LAST_RESORT_SECONDS):
                played = play_match(for_order, game, order, client.fetch, oversight=oversight, broadcast=broadcast)
            batch.add(order, played, time.monotonic() - started)
            if batch.should_report or broadcast.is_watched:
                _report(build_host, client, batch)
        # The next round reads these, quite likely on this worker.
        with suppress(OSError):
            for digest in played.files.keys() - {played.report.replay}:
                build_host.cache.add(played.files[digest])
        return True
    return False


def _cut_short(build_host: BuildHost, client: Client, batch: Batch) -> None:
    """From another thread, when a batch is slower than the site expected. Only the match in hand goes on."""
    batch.close()
    with closing(client.another()) as own:
        _report(build_host, own, batch)
        for route in _renewal_routes(batch)[-1:]:
            with suppress(Stale, HostFailure):
                own.post(route, patience=0)


def _report(build_host: BuildHost, client: Client, batch: Batch, patience: float = PATIENCE_SECONDS) -> None:
    report, files = batch.take()
    if not (report.results or report.unplayed):
        return
    routes = [_route(result.attempt) for result in report.results]
    with _attempt(build_host, client, *routes):
        if batch.is_single and report.results:
            client.post(f"{routes[0]}/report", parcel_parts(report.results[0].report, files), patience)
        else:
            client.post("reports", parcel_parts(report, files), patience)


def _renewal_routes(batch: Batch) -> list[str]:
    return [f"{_route(order.attempt)}/renew" for order in batch.begun]


def _route(attempt_id: str) -> str:
    return f"attempts/{attempt_id}"


def build(build_host: BuildHost, client: Client, build_id: str) -> None:
    if not (claimed := _claim(client, _claim_route("builds", build_id))):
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
    if not (claimed := _claim(client, _claim_route("source-jobs", job_id))):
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


def _claim_route(kind: str, name: str) -> str:
    return f"{kind}/{quote(name, safe='')}/claim"


def _claim(client: Client, route: str, body: BatchClaim | bytes = b"") -> bytes | None:
    try:
        return client.post(route, body)
    except Stale as refusal:
        time.sleep(refusal.rest_seconds)
        return None
    except HostFailure as failure:
        logger.warning("Could not claim work: %s", failure)
        return None


def _end_slot(client: Client, route: str, reason: Exception) -> None:
    """Its sandboxes end with it, and Celery starts another slot."""
    logger.warning("%s could not be interrupted, so its slot is being replaced. %s", route, reason)
    _give_back(client.another(), [route], Failure(reason=str(reason)))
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
def _attempt(build_host: BuildHost, client: Client, *routes: str) -> Iterator[None]:
    """Whatever goes wrong in here is ours. The server is told, so that it need not wait for the lease to run out."""
    try:
        yield
    except Stale:
        logger.info("Dropped %s, which the server has given up.", ", ".join(routes))
    except Exception as error:
        failure = _failure(build_host, error)
        is_a_bug = not (is_disk_full(error) or isinstance(error, HostFailure))
        logger.warning("%s failed: %s", ", ".join(routes) or "A report", failure.reason, exc_info=is_a_bug)
        _give_back(client, routes, failure)
    except BaseException:
        _give_back(client, routes, Failure(reason="The worker was stopped.", counts=False))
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


def _give_back(client: Client, routes: Sequence[str], failure: Failure) -> None:
    for route in routes:
        with suppress(Stale, HostFailure):
            client.post(f"{route}/fail", failure, patience=0)
