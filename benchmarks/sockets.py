"""Times a result from its commit to its arrival at each of 10,000 sockets on the overview, five of them stalled.

.venv/bin/python benchmarks/sockets.py --data DIR
DATABASE_URL=postgresql://… .venv/bin/python benchmarks/sockets.py

The site and Redis are real processes on the loopback address. The competition has 28 bots and 41,580 matches, and gains
ten results a second. The sockets all connect at once, a thousand handshakes at a time. Exits with 1 unless the p99 is
under a second.
"""

import argparse
import multiprocessing
import resource
import sys
import time

import crowd
import lone_site
import numpy as np
import season
from local_stack import cpu_seconds, memory_mb


def session_cookies(count: int) -> list[str]:
    from django.db import transaction
    from django.test import Client

    from orchestrator.models import User

    cookies = []
    with transaction.atomic():
        for number in range(count):
            client = Client()
            client.force_login(User.objects.get_or_create(username=f"spectator-{number}")[0])
            cookies.append(f"sessionid={client.cookies['sessionid'].value}")
    return cookies


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sockets", type=int, default=10_000)
    parser.add_argument("--stalled", type=int, default=5)
    parser.add_argument("--sites", type=int, default=1, help="site processes, which share the sockets evenly")
    parser.add_argument("--signed-in", action="store_true", help="each socket is another person's")
    parser.add_argument("--whole", action="store_true", help="ask for whole regions, and not for patches")
    lone_site.add_options(parser)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

    with lone_site.sites(options, options.sites) as sites:

        def cpu() -> float:
            return sum(cpu_seconds(pid)[0] for pid in sites.values())

        def memory() -> float:
            return sum(memory_mb(pid, "Rss") for pid in sites.values())

        cookies = session_cookies(options.sockets) if options.signed_in else []
        path = f"/ws/c/{season.SLUG}/"
        plan = crowd.Plan(list(sites), path, options.sockets, options.stalled, not options.whole, cookies)
        pipe, far_end = multiprocessing.Pipe()
        listeners = multiprocessing.get_context("fork").Process(target=crowd.run, args=(plan, far_end), daemon=True)
        empty_mb = memory()
        started = time.monotonic()
        listeners.start()
        far_end.close()
        pipe.recv()
        print(f"{options.sockets:,} sockets had the page {time.monotonic() - started:.1f} s after the first set out.")

        used = cpu()
        listening = cpu_seconds(listeners.pid)[0]
        commits = lone_site.commit_results(options)
        share = (cpu() - used) / options.seconds
        listeners_share = (cpu_seconds(listeners.pid)[0] - listening) / options.seconds
        full_mb = memory()
        pipe.send(commits[-1][0])
        heard, received = pipe.recv()

    counts, times = np.array(commits).T
    # A result that never arrived counts as a minute late.
    arrivals = (np.append(came, times[-1] + 60)[np.searchsorted(shown, counts)] for shown, came in heard)
    delays = 1000 * np.concatenate([arrived - times for arrived in arrivals])
    median, p99 = np.percentile(delays, [50, 99])
    print(f"{len(delays):,} deliveries: median {median:.0f} ms, p99 {p99:.0f} ms, worst {delays.max():.0f} ms")
    print(f"The site used {share:.0%} of a core, and the listeners {listeners_share:.0%}.")
    print(f"The site held {full_mb:.0f} MB, {1024 * (full_mb - empty_mb) / options.sockets:.0f} kB a socket.")
    print(f"Each socket received {received / options.sockets / options.seconds / 1000:.1f} kB a second.")
    return 0 if p99 < 1000 else 1


if __name__ == "__main__":
    sys.exit(main())
