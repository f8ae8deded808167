"""What a slot does with the name of a match or a build: claim it, do it, report."""

import errno
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import quote

from games.errors import HostFailure
from workers.building.build_host import BuildHost
from workers.cache import cached_only
from workers.contract import BuildOrder, BuildProgress, Failure, MatchOrder, pack_parcel
from workers.logs import CappedLog
from workers.playing.games import build_for, game_for
from workers.playing.runner import play_match
from workers.service.client import Client, Stale, Unreachable, lease

logger = logging.getLogger(__name__)
RENEWALS_A_LEASE = 4
LIVE_LOG_SECONDS = 1.0


def play(build_host: BuildHost, client: Client, match_id: str) -> None:
    if not (claimed := _claim(client, "matches", match_id)):
        return
    order = MatchOrder.model_validate_json(claimed)
    route = f"attempts/{order.attempt}"
    with _attempt(client, route), lease(client, f"{route}/renew", order.lease_seconds / RENEWALS_A_LEASE) as check:
        played = play_match(build_host, game_for(build_host, order.game, client.fetch), order, client.fetch, check)
        client.post(f"{route}/report", pack_parcel(played.report, played.files))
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
    with _attempt(client, route), lease(client, f"{route}/renew", every, lambda: BuildProgress(log=log.text)) as check:
        content = build_host.cache.read(order.source, client.fetch)
        engine = None if order.game.bundle else game_for(build_host, order.game, client.fetch).engine
        report = build_for(build_host, engine, content, order.filename, order.limits, log, check)
        artifacts = [report.program.artifact] if report.program else []
        files = {digest: build_host.cache.read(digest, cached_only) for digest in artifacts}
        client.post(f"{route}/report", pack_parcel(report, files))


def _claim(client: Client, kind: str, name: str) -> bytes | None:
    try:
        return client.post(f"{kind}/{quote(name, safe='')}/claim")
    except Stale:
        return None
    except HostFailure as failure:
        logger.warning("Could not claim work: %s", failure)
        return None


@contextmanager
def _attempt(client: Client, route: str) -> Iterator[None]:
    """Whatever goes wrong in here is ours. The server is told, so that it need not wait for the lease to run out."""
    try:
        yield
    except Stale:
        logger.info("Dropped %s, which the server has given up.", route)
    except Exception as error:
        disk_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        expected = disk_full or isinstance(error, HostFailure)
        if disk_full:
            reason = "The worker's disk is full."
        elif expected:
            reason = str(error)
        else:
            reason = repr(error)
        logger.warning("%s failed: %s", route, reason, exc_info=not expected)
        _give_back(
            client, route, Failure(reason=reason[:2000], counts=not (disk_full or isinstance(error, Unreachable)))
        )
    except BaseException:
        _give_back(client, route, Failure(reason="The worker was stopped.", counts=False))
        raise


def _give_back(client: Client, route: str, failure: Failure) -> None:
    with suppress(Stale, HostFailure):
        client.post(f"{route}/fail", failure, patience=0)
