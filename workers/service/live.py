"""Carries a running match's frames to the site, and a person's moves back. Workers still accept no connections."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

from games.interface import Game
from workers.contract import MatchOrder
from workers.contract.live import ASK_SECONDS, Awaited, Reply, Watching
from workers.playing.live import Broadcast, PersonSeat
from workers.playing.threads import start_unless
from workers.sandbox import cleanup
from workers.service.client import Client, Stale, Unreachable
from workers.service.processes import adopt_orphans, die_with_parent

logger = logging.getLogger(__name__)
GAP_SECONDS = 0.1
"""Frames that come within this long of a batch share the next."""
PERSON_GAP_SECONDS = 0.01


@contextmanager
def broadcasting(client: Client, route: str, game: Game, order: MatchOrder) -> Iterator[Broadcast]:
    """In a thread that the match never waits for, so no trouble here can delay or change it."""
    done = threading.Event()
    broadcast = Broadcast(shows_frames=game.live)
    send = partial(_send, client, route, broadcast, done)
    if order.person:
        broadcast.person = PersonSeat(order.person, broadcast, partial(_reply_to, client, route))
        broadcast.is_watched = True
        threading.Thread(target=send, name="frames", daemon=True).start()
    elif game.live:
        start_unless(done, send, "frames")
    try:
        yield broadcast
    finally:
        done.set()
        broadcast.news.set()


def _send(client: Client, route: str, broadcast: Broadcast, done: threading.Event) -> None:
    broadcast.news.wait(ASK_SECONDS)
    if done.is_set() and not broadcast.is_watched:
        return
    with closing(client.another()) as own:
        # A watched match makes one more call after its report, at which the site tells the viewers.
        while not (is_over := done.is_set()) or broadcast.is_watched:
            broadcast.news.clear()
            try:
                _exchange(own, route, broadcast)
            except Unreachable as failure:
                logger.info("Frames were not sent: %s", failure)
                broadcast.unreached_at = time.monotonic()
                done.wait(ASK_SECONDS)
            except Stale:
                return
            except Exception as failure:
                logger.warning("No more frames will be sent: %s", failure)
                broadcast.failure = f"{type(failure).__name__}: {failure}"
                return
            if is_over:
                return
            done.wait(PERSON_GAP_SECONDS if broadcast.person else GAP_SECONDS)
            if not (done.is_set() or (broadcast.is_watched and broadcast.has_unsent)):
                broadcast.news.wait(ASK_SECONDS)


def _exchange(client: Client, route: str, broadcast: Broadcast) -> None:
    batch = broadcast.batch() if broadcast.is_watched else None
    answer = Watching.model_validate_json(client.post(f"{route}/frames", batch or b"", patience=0))
    if batch:
        broadcast.was_sent(batch)
    broadcast.is_watched = answer.is_watched or broadcast.person is not None


def _reply_to(client: Client, route: str, question: int) -> Reply | None:
    answer = client.post(f"{route}/reply", Awaited(question=question))
    return Reply.model_validate_json(answer) if answer else None


def beside_the_slot(play: Callable[[], None]) -> None:
    """Run it in a process of its own, and return at once. A person may think for minutes, with every bot frozen."""
    if child := os.fork():
        threading.Thread(target=os.waitpid, args=(child, 0), name="reaper", daemon=True).start()
        return
    try:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        die_with_parent(signal.SIGTERM)
        adopt_orphans()
        play()
        cleanup.dismiss()
    finally:
        os._exit(0)
