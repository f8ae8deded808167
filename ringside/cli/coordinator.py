"""`ringside coordinator`."""

import gc
import signal
import threading

from ringside.cli.options import Data, start_django


def collect_seldom() -> None:
    """Planning a large round makes objects by the hundred thousand, and each collection would look through them all."""
    gc.freeze()
    gc.set_threshold(20_000)


def command(data: Data = None) -> None:
    """Run the coordinator alone, as one part of a deployment.

    Examples:
    ringside coordinator --data /srv/ringside
    """
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    start_django(data, migrate=False)

    from orchestrator.coordinator import run_forever
    from ringside.config import database
    from ringside.stack import exporter

    database.check()
    collect_seldom()
    exporting = threading.Thread(target=exporter.watch_forever, args=[stop], name="exports", daemon=True)
    exporting.start()
    run_forever(stop)
    exporting.join(exporter.PAUSE_SECONDS)
