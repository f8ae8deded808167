"""Following an upload through its build and its trial game."""

import time
from collections.abc import Callable, Iterator
from itertools import takewhile
from operator import eq
from typing import Any

from games.errors import HostFailure, InputError
from ringside.remote.client import Site

POLL_SECONDS = 0.5
LOG_LINES = 30
STEPS = {"queued": "Waiting for a worker.", "building": "Building.", "trying": "Playing the trial game."}


def entry_refusal(site: Site, slug: str, receipt: dict[str, Any]) -> str:
    """Why an upload that asked to be entered was not. A site of release 0.1.0 needs a second call to enter it."""
    if "entry_refusal" in receipt:
        return str(receipt["entry_refusal"])
    try:
        site.call("PUT", "competitions", slug, "entries", receipt["bot_id"])
    except InputError as error:
        return str(error)
    return ""


def pinned_otherwise(site: Site, bot_id: str, number: int) -> list[str]:
    """A sentence for each stage still to be played in which this version comes too late."""
    sentences = []
    for pinned in site.get("bots", bot_id).get("pinned", []):
        if not pinned["finished"] and pinned["version"] != number:
            what = f"Version {pinned['version']} is pinned" if pinned["version"] else "No version was in time"
            sentences.append(f"{what} for {pinned['stage_name']} in {pinned['competition_name']}.")
    return sentences


def late_penalties(site: Site, bot_id: str) -> list[str]:
    return [
        f"It is late for {late['stage']}, which costs {late['late_penalty']:g}% of the marks for each day begun. "
        "Rolling back to a version that was in time lifts that."
        for late in site.get("bots", bot_id).get("late_windows", [])
        if late["late_penalty"]
    ]


def follow(site: Site, bot_id: str, number: int, seconds: float, say: Callable[[str], None]) -> dict[str, Any]:
    """Tell each step and each line of the build's log as it comes. Returns the version once it has settled."""
    deadline = time.monotonic() + seconds
    told = set[str]()
    lines = list[str]()
    while True:
        version = site.get("bots", bot_id, "versions", number)
        state = version["state"]
        # The last line may be unfinished while the build runs; and a long log loses its middle.
        now = version["log"].split("\n")[:-1] if state == "building" else version["log"].splitlines()
        same = sum(takewhile(bool, map(eq, lines, now)))
        news = [f"  {line}" for line in now[same:]]
        remarks = [*version["repairs"], STEPS.get(state, ""), version["obstacle"]]
        fresh = [remark for remark in remarks if remark and remark not in told]
        for line in [*fresh, *news] if state == "building" else [*news, *fresh]:
            say(line)
        told = told | set(fresh)
        lines = now
        if state not in STEPS:
            return version
        if time.monotonic() > deadline:
            raise HostFailure(f"Version {number} is not ready after {seconds:g} s. It carries on at {version['url']}")
        time.sleep(POLL_SECONDS)


def trial_of(site: Site, version: dict[str, Any]) -> dict[str, Any] | None:
    """The upload's side of its trial game, if one was played."""
    match = site.get("matches", version["trial"]) if version["trial"] else None
    if not match or match["state"] != "done":
        return None
    logs = site.get("matches", match["id"], "logs")
    seat = {name: match["seats"][0][name] for name in ("rank", "fault", "detail", "mean_ms", "max_ms")}
    log = next((log["text"] for log in logs if log["position"] == 0), "")
    return {"match": match["id"], "url": match["url"], "ending": match["ending"], **seat, "log": log}


def trial_lines(trial: dict[str, Any]) -> Iterator[str]:
    if lines := trial["log"].splitlines():
        yield f"Its log, last {LOG_LINES} lines:" if len(lines) > LOG_LINES else "Its log:"
        yield from (f"  {line}" for line in lines[-LOG_LINES:])
    yield trial["ending"]
    yield f"It took {trial['mean_ms']:.1f} ms a turn, and {trial['max_ms']:.0f} ms at most. Replay: {trial['url']}"
