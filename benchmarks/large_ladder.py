"""Times every page and API call on a ladder of 10,000 bots, 50,000 versions and a million results.

.venv/bin/python benchmarks/large_ladder.py DIR            builds the ladder in DIR, unless it is there already
DATABASE_URL=postgresql://… .venv/bin/python benchmarks/large_ladder.py DIR
.venv/bin/python benchmarks/large_ladder.py DIR --whole    the CSV files and calls that answer a whole table
.venv/bin/python benchmarks/large_ladder.py DIR --fit      the background fit, afresh and after a few more results

The site is a process of its own, asked one request at a time. Requests are signed in, so that no page cache answers:
as the owner of a bot in mid-table, or as the organiser where that owner is turned away. Each figure is the median of
three passes over all addresses. Exits with 1 unless every p95 is under 200 ms, every answer under 500 kB before
compression, and the site's peak memory under 300 MB.
"""

import argparse
import http.client
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

import ladder_season
from ladder_season import SLUG
from pages import routes

from ringside.cli.options import start_django

LIMIT_MS = 200
LIMIT_KB = 500
LIMIT_MB = 300
API = "/api/v1/competitions/{slug}/"
PAGES = [
    "standings/?page=1",
    "standings/?page=150",
    "standings/?map=lyra",
    "standings/?q=bot-77",
    "standings/?q=University 12",
    "standings/?sort=crashes&country=Japan",
    "standings/?sort=bot",
    "crosstable/?map=lyra",
    "crosstable/?q=bot-1, bot-2, bot-3",
    "curves/?form=rolling",
    "curves/?form=cumulative&map=lyra",
    "curves/?form=cumulative&opponent={handle}",
    "curves/?form=round&from=1&to=100",
    "matches/?bot={handle}&result=loss",
    "matches/?bot={handle}&opponent={other}",
    "matches/?opponent={handle}",
    "matches/?fault=any&map=lyra",
    "matches/?fault=timeout",
    "matches/?result=draw",
    "matches/?map=lyra",
    "matches/?map=lyra&seat=2&result=win",
    "matches/?from=10&to=20",
    "manage/bots/?q=bot-77",
    "manage/people/?q=user-77",
]
TABLES = ["standings", "snapshot", "crosstable", "curves", "ratings", "bots-by-map"]
"""The calls that answer a whole table unless they are given a limit."""
DOWNLOADS = [
    "standings/?csv=standings",
    "crosstable/?csv=crosstable",
    "crosstable/?csv=pairings",
    "curves/?csv=curves",
    "curves/?form=cumulative&csv=curves",
    "maps/?csv=by-map",
    "manage/marks.csv",
]
FILES = r"\.csv$|\.zip$|/marks$|/sources/?$|/gradebook$|^/api/.*/people$"
"""Downloads, and whole tables that have no pages."""


@dataclass(frozen=True)
class Answer:
    status: int
    first_byte_ms: float
    ms: float
    kb: float


def addresses(whole: bool) -> list[str]:
    from django.urls import get_resolver

    from orchestrator.models import Bot, Map, Match, PairTally

    middle = Bot.objects.get(name=f"bot-{Bot.objects.filter(kind='uploaded').count() // 2}")
    met = PairTally.objects.filter(entry=middle.current_id).values_list("opponent__entrant__handle", flat=True)
    known = {
        "slug": SLUG,
        "game": "planet-wars",
        "handle": middle.name,
        "other": met[0],
        "number": 1,
        "stage": 1,
        "bot_id": middle.public_id,
        "map_id": Map.objects.get(name="lyra").public_id,
        "match_id": Match.objects.get(round__number=5, ordinal=0).public_id,
    }
    tables = [API + name for name in TABLES]
    if whole:
        found = [*tables, API + "people", *(f"/c/{{slug}}/{rest}" for rest in DOWNLOADS)]
    else:
        found = [route for route in routes(get_resolver().url_patterns) if not re.search(FILES, route)]
        found = [f"{route}?limit=50" if route in tables else route for route in found]
        found += [f"/c/{{slug}}/{rest}".replace(" ", "+") for rest in PAGES]
    usable = [route for route in found if set(re.findall(r"{(\w+)}", route)) <= known.keys() and "^" not in route]
    return [route.format(**known) for route in dict.fromkeys(usable)]


def callers() -> list[dict[str, str]]:
    """The headers of a bot's owner, and of the organiser."""
    from django.test import Client

    from orchestrator.access import viewer_of
    from orchestrator.commands.tokens import create_token
    from orchestrator.models import ApiToken, Bot, User

    ApiToken.objects.all().delete()
    headers = []
    for name in (f"user-{Bot.objects.filter(kind='uploaded').count() // 2}", ladder_season.ORGANISER):
        user = User.objects.get(username=name)
        client = Client()
        client.force_login(user)
        token = create_token(viewer_of(user), "benchmark")
        headers.append({"Cookie": f"sessionid={client.cookies['sessionid'].value}", "Authorization": f"Bearer {token}"})
    return headers


@contextmanager
def site() -> Iterator[tuple[int, int]]:
    """Its port and its process's id."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        command = [sys.executable, "-m", "uvicorn", "ringside.asgi:application", "--fd", str(listener.fileno())]
        variables = os.environ | {"RINGSIDE_API_CALLS_PER_MINUTE": "1000000"}
        options = ["--lifespan", "off", "--log-level", "error"]
        with subprocess.Popen([*command, *options], pass_fds=[listener.fileno()], env=variables) as process:
            try:
                yield listener.getsockname()[1], process.pid
            finally:
                process.terminate()


def ask(port: int, address: str, headers: dict[str, str]) -> Answer:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
    started = time.perf_counter()
    connection.request("GET", address, headers=headers)
    response = connection.getresponse()
    first_byte = time.perf_counter()
    size = sum(map(len, iter(lambda: response.read(1 << 20), b"")))
    connection.close()
    return Answer(response.status, 1000 * (first_byte - started), 1000 * (time.perf_counter() - started), size / 1000)


def peak_mb(pid: int) -> float:
    found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert found
    return int(found[1]) / 1024


def time_pages(wanted: list[str], passes: int, requests: int) -> int:
    people = callers()
    with site() as (port, pid):
        usable = {}
        for address in wanted:
            for headers in people:
                if (status := ask(port, address, headers).status) == 200:
                    usable[address] = headers
                    break
                if status == 500:
                    raise RuntimeError(f"{address} answered 500")
        runs = [
            {address: [ask(port, address, headers) for _ in range(requests)] for address, headers in usable.items()}
            for _ in range(passes)
        ]
        memory = peak_mb(pid)
    print(f"{'':90} {'p95 ms':>7} {'median':>7} {'kB':>6}")
    misses = 0
    slowest = 0.0
    for address in usable:
        times = [[answer.ms for answer in run[address]] for run in runs]
        p95 = median(quantiles(each, n=20, method="inclusive")[-1] for each in times)
        kb = runs[-1][address][-1].kb
        missed = p95 >= LIMIT_MS or kb >= LIMIT_KB
        misses += missed
        slowest = max(slowest, p95)
        print(f"{address:90} {p95:7.0f} {median(map(median, times)):7.0f} {kb:6.0f}{'  MISSED' if missed else ''}")
    print(f"{len(usable)} addresses, {misses} missed. Worst p95: {slowest:.0f} ms. The site's peak: {memory:.0f} MB.")
    return 1 if misses or memory >= LIMIT_MB else 0


def time_downloads(wanted: list[str], passes: int) -> int:
    _, organiser = callers()
    print(f"{'':60} {'first byte, s':>14} {'whole, s':>9} {'MB':>6} {'peak MB':>8}")
    with site() as (port, pid):
        ask(port, "/", organiser)
        for address in wanted:
            answers = [ask(port, address, organiser) for _ in range(passes)]
            if answers[0].status != 200:
                raise RuntimeError(f"{address} answered {answers[0].status}")
            first = median(answer.first_byte_ms for answer in answers) / 1000
            whole = median(answer.ms for answer in answers) / 1000
            size = answers[0].kb / 1000
            print(f"{address:60} {first:14.2f} {whole:9.2f} {size:6.1f} {peak_mb(pid):8.0f}", flush=True)
        return 1 if peak_mb(pid) >= LIMIT_MB else 0


def time_fit(passes: int) -> int:
    """The ladder is left as it was. The later results are a hundred more wins on one map."""
    from django.db import transaction
    from django.db.models import F

    from orchestrator.access import SYSTEM
    from orchestrator.competitions import fits
    from orchestrator.competitions.scope import scope_of
    from orchestrator.models import PairTally, StoredFit

    def seconds() -> float:
        started = time.perf_counter()
        fits.refresh(scope)
        return time.perf_counter() - started

    scope = scope_of(SYSTEM, SLUG)
    later = list(PairTally.objects.filter(map=scope.maps[0].key).values_list("pk", flat=True)[:200])
    afresh = []
    again = []
    for _ in range(passes):
        with transaction.atomic():
            StoredFit.objects.all().delete()
            afresh.append(seconds())
            PairTally.objects.filter(pk__in=later, entry__lt=F("opponent")).update(wins=F("wins") + 1)
            again.append(seconds())
            transaction.set_rollback(True)
    print(f"Afresh: {median(afresh):.1f} s. Again: {median(again):.1f} s. Peak: {peak_mb(os.getpid()):.0f} MB.")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DIR")
    parser.add_argument("--bots", type=int, default=10_000, help="if the ladder has yet to be built")
    parser.add_argument("--passes", type=int, default=3)
    parser.add_argument("--requests", type=int, default=10, help="of each address, in each pass")
    parser.add_argument("--only", default="", metavar="PATTERN", help="only the addresses that match")
    parser.add_argument("--whole", action="store_true")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    start_django(options.data)
    ladder_season.build(options.bots)
    if options.fit:
        return time_fit(options.passes)

    from orchestrator.competitions.fitting import Fitter

    Fitter().turn()
    wanted = [address for address in addresses(options.whole) if re.search(options.only, address)]
    if options.whole:
        return time_downloads(wanted, options.passes)
    return time_pages(wanted, options.passes, options.requests)


if __name__ == "__main__":
    sys.exit(main())
