"""Times every page and API call on a round robin of 28 bots, at 110 rounds (41,580 matches) and at ten times that.

.venv/bin/python benchmarks/pages.py                 about seven minutes
.venv/bin/python benchmarks/pages.py --keep DIR      keeps the two databases for the next run

The routes come from the URL configuration, with the costliest filters added. Each is asked for over HTTP, one request
at a time, as a visitor, or as the organiser where a visitor is turned away. Exits with 1 unless every p95 is under
100 ms, no median more than doubles, and no count of queries grows.
"""

import argparse
import http.client
import logging
import multiprocessing
import os
import re
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import season

from ringside.cli.options import start_django

LIMIT_MS = 100
FILTERED = [
    "standings/?map=lyra",
    "standings/?sort=crashes&country=Japan",
    "standings/?csv=standings",
    "crosstable/?map=lyra",
    "curves/?form=rolling",
    "curves/?opponent=bot-1",
    "curves/?map=lyra",
    "curves/?opponent=bot-1&map=lyra",
    "curves/?form=round&from=1&to=100",
    "matches/?bot=bot-1&result=loss",
    "matches/?bot=bot-1&result=draw",
    "matches/?bot=bot-1&fault=crash",
    "matches/?bot=bot-1&opponent=bot-2&map=lyra",
    "matches/?bot=bot-1&from=1&to=10",
    "matches/?fault=any&map=lyra",
    "matches/?result=draw",
    "matches/?map=lyra&seat=2&result=win",
    "bots/bot-1/v/bot-2/?map=lyra",
]


@dataclass(frozen=True)
class Timing:
    p95: float
    median: float
    cpu: float
    queries: int


def routes(patterns: Any, prefix: str = "/") -> Iterator[str]:
    for pattern in patterns:
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", prefix + str(pattern.pattern))


def addresses() -> dict[str, str]:
    """Route -> address, for each route whose arguments are known here."""
    from django.urls import get_resolver

    from orchestrator.models import Bot, Map, Match

    known = {
        "slug": season.SLUG,
        "game": "planet-wars",
        "handle": "bot-1",
        "other": "bot-2",
        "number": 1,
        "stage": 1,
        "bot_id": Bot.objects.get(name="bot-1").public_id,
        "map_id": Map.objects.get(name="lyra").public_id,
        "match_id": Match.objects.get(round__number=5, ordinal=0).public_id,
    }
    found = [*routes(get_resolver().url_patterns), *(f"/c/{{slug}}/{rest}" for rest in FILTERED)]
    return {
        route: route.format(**known)
        for route in found
        if set(re.findall(r"{(\w+)}", route)) <= known.keys() and "^" not in route
    }


def measure(data: Path, rounds: int, requests: int, only: str) -> dict[str, Timing]:
    os.environ["RINGSIDE_API_CALLS_PER_MINUTE"] = "1000000"
    start_django(data)
    import uvicorn
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from orchestrator.models import User

    season.build(rounds)
    logging.getLogger("dashboard.api.errors").disabled = logging.getLogger("django.request").disabled = True
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(uvicorn.Config("ringside.asgi:application", lifespan="off", log_config=None))
    threading.Thread(target=server.run, args=([listener],), daemon=True).start()
    site = http.client.HTTPConnection(*listener.getsockname())
    visitor, organiser = (Client(SERVER_NAME="localhost", raise_request_exception=False) for _ in range(2))
    organiser.force_login(User.objects.get(username=season.ORGANISER))

    timings = {}
    for route, address in addresses().items():
        if not re.search(only, route):
            continue
        # What neither may get takes a form's data, or needs files that made-up results do not have.
        client = next((client for client in (visitor, organiser) if client.get(address).status_code == 200), None)
        if client is None:
            continue
        with CaptureQueriesContext(connection) as queries:
            client.get(address).getvalue()
        cookie = f"sessionid={organiser.cookies['sessionid'].value}" if client is organiser else ""
        count = len(queries)
        times = []
        cpu = []
        site.close()
        for _ in range(requests):
            started = time.perf_counter()
            used = time.process_time()
            site.request("GET", address, headers={"Cookie": cookie})
            response = site.getresponse()
            response.read()
            times.append(1000 * (time.perf_counter() - started))
            cpu.append(1000 * (time.process_time() - used))
            if response.status != 200:
                raise RuntimeError(f"{address} answered {response.status}")
        timings[route] = Timing(quantiles(times, n=20, method="inclusive")[-1], median(times), median(cpu), count)
    return timings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=110)
    parser.add_argument("--requests", type=int, default=40, help="of each address, at each size")
    parser.add_argument("--only", default="", metavar="PATTERN", help="only the routes that match")
    parser.add_argument("--keep", type=Path, metavar="DIR")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        small, large = (
            pool.apply(measure, ((options.keep or Path(scratch)) / str(rounds), rounds, options.requests, options.only))
            for rounds in (options.rounds, 10 * options.rounds)
        )

    print(f"{'In ms, at one and at ten times the size':66} {'p95':>11} {'median':>11} {'CPU':>11} {'queries':>7}")
    misses = 0
    for route, one in small.items():
        ten = large[route]
        missed = max(one.p95, ten.p95) >= LIMIT_MS or ten.median > 2 * one.median or ten.queries > one.queries
        misses += missed
        pairs = " ".join(f"{getattr(one, name):5.0f} {getattr(ten, name):5.0f}" for name in ("p95", "median", "cpu"))
        print(f"{route:66} {pairs} {one.queries:3} {ten.queries:3}{'  MISSED' if missed else ''}")
    slowest = [max(timing.p95 for timing in timings.values()) for timings in (small, large)]
    growth = max(large[route].median / small[route].median for route in small)
    print(f"{len(small)} addresses, {misses} missed.")
    print(f"Worst p95: {slowest[0]:.0f} and {slowest[1]:.0f} ms. Worst growth of a median: {growth:.2f}×.")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
