"""Counts the overviews that one site process, held to one core, gives visitors in a second while results come in.

.venv/bin/python benchmarks/overviews.py --data DIR
DATABASE_URL=postgresql://… .venv/bin/python benchmarks/overviews.py

The competition has 28 bots and 41,580 matches. Each visitor has a time zone of their own, takes the whole gzipped page,
and asks again at once. Exits with 1 under 300 a second.
"""

import argparse
import asyncio
import os
import re
import sys
import time
from itertools import cycle
from statistics import quantiles
from zoneinfo import available_timezones

import lone_site
import season
from local_stack import cpu_seconds


async def visit(port: int, zone: str, until: float, waits: list[float]) -> None:
    request = (
        f"GET /c/{season.SLUG}/ HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: gzip\r\nCookie: zone={zone}\r\n\r\n"
    )
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    while (asked := time.monotonic()) < until:
        writer.write(request.encode())
        head = await reader.readuntil(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(head.decode())
        await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        waits.append(1000 * (time.monotonic() - asked))
    writer.close()


async def measure(port: int, options: argparse.Namespace) -> list[float]:
    waits: list[float] = []
    until = time.monotonic() + options.seconds
    zones = cycle(sorted(available_timezones()))
    visitors = [visit(port, next(zones), until, waits) for _ in range(options.visitors)]
    await asyncio.gather(asyncio.to_thread(lone_site.commit_results, options), *visitors)
    return waits


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--visitors", type=int, default=16, help="at once")
    lone_site.add_options(parser)
    options = parser.parse_args()

    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:1])
    with lone_site.sites(options) as sites:
        os.sched_setaffinity(0, cores[-1:])
        [(port, pid)] = sites.items()
        used = cpu_seconds(pid)[0]
        waits = asyncio.run(measure(port, options))
        used = cpu_seconds(pid)[0] - used

    rate = len(waits) / options.seconds
    cuts = quantiles(waits, n=100)
    print(f"{rate:,.0f} overviews a second, at {1000 * used / len(waits):.2f} ms of the site's CPU each.")
    print(f"Waits: median {cuts[49]:.1f} ms, p99 {cuts[98]:.0f} ms, worst {max(waits):.0f} ms")
    return 0 if rate >= 300 else 1


if __name__ == "__main__":
    sys.exit(main())
