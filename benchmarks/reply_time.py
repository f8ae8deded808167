"""Times a house bot's reply to a person, from the click to the reply on the board, less the bot's own thinking.

.venv/bin/python benchmarks/reply_time.py

The whole stack runs on the loopback address, and Chromium plays chess against `random`. It needs chess's runtime:
`ringside games install chess`. Exits with 1 unless the p95 is under 300 ms.
"""

import argparse
import random
import shutil
import socket
import sys
import tempfile
import time
from contextlib import suppress
from statistics import median, quantiles

import local_stack
from playwright.sync_api import Error, Page, sync_playwright

PASSWORD = "correct horse battery"
MOVE = """(button) => new Promise((resolve) => {
    const player = document.querySelector("replay-player");
    const reply = Number(player.dataset.turn) + 2;
    const start = performance.now();
    player.addEventListener("turn", ({ detail }) => detail.turn === reply && resolve(performance.now() - start));
    player.addEventListener("progress", () => resolve(null));
    button.click();
})"""
MOVES_A_GAME = 10


def sign_up(page: Page, site: str) -> None:
    for _ in range(120):
        with suppress(Error):
            page.goto(f"{site}/accounts/signup/")
            break
        time.sleep(0.5)
    page.get_by_label("Username").fill("person")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password (again)").fill(PASSWORD)
    page.get_by_role("button", name="Sign up").click()


def play(page: Page, site: str, chance: random.Random) -> list[float]:
    page.goto(f"{site}/play/chess/")
    page.get_by_role("button", name="Start the game").click()
    waits = []
    for _ in range(MOVES_A_GAME):
        page.wait_for_selector(".player-seat[data-own-turn]")
        chance.choice(page.locator(".player-places .start").all()).click()
        if (wait := page.locator(".player-places .target").first.evaluate(MOVE)) is None:
            break
        waits.append(wait)
    else:
        page.get_by_role("button", name="Resign").click()
    page.get_by_role("link", name="Play again").wait_for()
    match = page.request.get(page.url.replace("/m/", "/api/v1/matches/").rstrip("/")).json()
    return [wait - match["seats"][1]["mean_ms"] for wait in waits]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=5)
    options = parser.parse_args()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    site = f"http://localhost:{port}"
    with (
        tempfile.TemporaryDirectory() as data,
        local_stack.ringside("up", "--data", data, "--port", port, "--slots", 1),
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        page.on("dialog", lambda dialog: dialog.accept())
        sign_up(page, site)
        waits = [wait for game in range(options.games) for wait in play(page, site, random.Random(game))]
    p95 = quantiles(waits, n=20)[-1]
    print(f"{len(waits)} replies: median {median(waits):.0f} ms, p95 {p95:.0f} ms, worst {max(waits):.0f} ms")
    return int(p95 >= 300)


if __name__ == "__main__":
    sys.exit(main())
