"""Running a program to its end, as for a build."""

import select
import time
from collections.abc import Callable
from dataclasses import dataclass

from games.errors import HostFailure
from games.interface import Fault
from workers.sandbox.spec import WATCH_SECONDS, Box, Usage, read_ready

BUSY_HOST_FACTOR = 10
"""However much of its time a program spent waiting for a core, it gets no more than this many times its limit."""


@dataclass(frozen=True)
class Finished:
    status: int
    fault: Fault | None
    """TIMEOUT or MEMORY, if it was ended for that."""
    seconds: float
    """Its time, less what it spent waiting for a core."""


def run_to_end(
    box: Box, seconds: float, on_output: Callable[[bytes], None], on_tick: Callable[[], None] = lambda: None
) -> Finished:
    """Both of its streams go to `on_output`. `on_tick` is called often, and may raise to abandon the run."""
    box.close_stdin()
    poller = select.poll()
    streams = {box.stdout, box.stderr}
    for stream in streams:
        poller.register(stream, select.POLLIN)
    started = looked = time.monotonic()
    charged = 0.0
    fault = None
    box.resume()
    while streams and not fault:
        for stream, _ in poller.poll(WATCH_SECONDS * 1000):
            if chunk := read_ready(stream):
                on_output(chunk)
            elif chunk is not None:
                poller.unregister(stream)
                streams.remove(stream)
        if (now := time.monotonic()) - looked >= WATCH_SECONDS:
            looked = now
            usage = box.usage()
            charged = max(usage.cpu, now - started - usage.waited)
            on_tick()
            if box.out_of_memory():
                fault = Fault.MEMORY
            elif charged > seconds:
                fault = Fault.TIMEOUT
            elif now - started > seconds * BUSY_HOST_FACTOR:
                if not usage.only_crowded_itself(Usage(0.0, 0.0), now - started):
                    raise HostFailure("The host is too busy to give a build its time.")
                fault = Fault.TIMEOUT
    if (status := box.stop()) < 0:
        raise HostFailure("The sandbox was killed from outside.")
    return Finished(status, Fault.MEMORY if status and box.out_of_memory() else fault, charged)
