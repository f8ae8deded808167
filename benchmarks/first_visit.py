"""Adds up what Chromium receives on a first visit to an overview, and on a second.

ringside up --demo
.venv/bin/python benchmarks/first_visit.py http://localhost:8000/c/demo/

It counts headers and bodies as they were sent, and sockets' messages, until the curves are drawn and for some seconds
more. Exits with 1 unless the first visit is under 300 kB.
"""

import argparse
import shutil
import sys
from collections import Counter

from playwright.sync_api import BrowserContext, sync_playwright

BINARY = 2


def visit(context: BrowserContext, address: str, seconds: float) -> Counter[str]:
    page = context.new_page()
    network = context.new_cdp_session(page)
    kinds: dict[str, str] = {}
    received: Counter[str] = Counter()

    def loaded(event: dict) -> None:
        received[kinds.get(event["requestId"], "Other")] += event["encodedDataLength"]

    def heard(event: dict) -> None:
        size = len(event["response"]["payloadData"].encode())
        # Chromium reports a binary message in base 64.
        received[kinds[event["requestId"]]] += size * 3 // 4 if event["response"]["opcode"] == BINARY else size

    def opened(event: dict) -> None:
        kinds[event["requestId"]] = "Live board" if "/ws/m/" in event["url"] else "Page's socket"

    network.on("Network.responseReceived", lambda event: kinds.update({event["requestId"]: event["type"]}))
    network.on("Network.loadingFinished", loaded)
    network.on("Network.webSocketCreated", opened)
    network.on("Network.webSocketFrameReceived", heard)
    network.send("Network.enable")
    page.goto(address)
    page.locator("line-chart").scroll_into_view_if_needed()
    page.wait_for_selector("line-chart .chart-plot svg path", state="attached")
    page.wait_for_timeout(1000 * seconds)
    page.close()
    return received


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("address")
    parser.add_argument("--seconds", type=float, default=5, help="to stay after the curves are drawn")
    options = parser.parse_args()
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context()
        first, second = (visit(context, options.address, options.seconds) for _ in range(2))
    for name, received in (("First", first), ("Second", second)):
        parts = ", ".join(f"{kind} {size / 1000:.0f}" for kind, size in received.most_common())
        print(f"{name} visit: {received.total() / 1000:,.0f} kB ({parts})")
    return 0 if first.total() < 300_000 else 1


if __name__ == "__main__":
    sys.exit(main())
