"""Trying a game as a tournament would, so that its author hears of trouble before the contestants do."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any, Literal

import orjson

from games import bundles
from games.errors import HostFailure, InputError, MissingEngine
from games.interface import Fault, Game, GameMap
from games.machine import Job
from games.matches import viewer_pages
from games.matches.replays import fill_names, read_replay
from games.matches.sides import are_partners
from games.plurals import counted
from games.registry import is_packaged
from games.text import decode_text
from workers.building.build_host import BuildHost
from workers.building.languages import load_languages
from workers.building.toolchains import MissingToolchain
from workers.contract import Limits
from workers.local import LocalBot, play_bots
from workers.playing.games import build_for, engine_version
from workers.playing.machine import GameMachine
from workers.playing.runner import Played

MAX_MAPS = 12
ALL_LATE = (
    "Every bot timed out, so they may be waiting for input. Check that the referee sends before it receives, "
    "that what it sends ends with a newline, and that the bots flush their answers."
)
BROKEN_BOTS = {
    "crashes at once": "exit 1",
    "never answers": "exec sleep 100000",
    "writes nonsense": r"while :; do printf '\377 {0} -1 1e999 \302\262\n\n'; read -r _ || exit; done",
}
# The canvas accepts anything, so this finds what the viewer itself gets wrong.
TRY_VIEWER = b"""
import { readFileSync } from "node:fs";
const { setup, frames, seats } = JSON.parse(readFileSync("replay.json", "utf8"));
const anything = new Proxy(function () {}, {
  get: (_, key) => (key === Symbol.toPrimitive ? () => 1 : anything),
  set: () => true, apply: () => anything, construct: () => anything,
});
for (const name of ["Path2D", "DOMMatrix", "OffscreenCanvas", "Image", "document", "window", "matchMedia"]) {
  globalThis[name] ??= anything;
}
globalThis.devicePixelRatio = 1;
const viewer = await import("./viewer.mjs");
const grey = "rgb(128, 128, 128)";
const view = { setup, frames, width: 800, height: 500, seats: seats.map(({ name }) => ({ name, color: grey })) };
view.theme = { background: grey, text: grey, muted: grey, line: grey, font: "sans-serif", dark: false };
let turn = 0;
try {
  if (viewer.aspect && !(viewer.aspect(setup) > 0)) throw new Error("aspect(setup) is not a positive number");
  const last = frames.length - 1;
  for (let step = 0; step <= Math.min(last, 300); step++) {
    turn = last > 300 ? Math.round((step * last) / 300) : step;
    const progress = turn < last ? (step % 2) / 2 : 0;
    viewer.draw(anything, { ...view, turn, progress, paused: !progress });
  }
  console.log("ok");
} catch (error) {
  console.log(`On turn ${turn}: ${error.stack.split("\\n").slice(0, 2).join(" ").replace(/\\s+/g, " ")}`);
}
"""


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "problem"]
    text: str


def check_game(build_host: BuildHost, game: Game) -> Iterator[Finding]:
    """Raises MissingEngine."""
    if game.engine:
        yield Finding("ok", f"The engine is {engine_version(build_host, game.engine)}.")
    if game.folder and (mistakes := list(_check_manifest(game))):
        yield from mistakes
        return
    if game.rules == game.summary:
        yield Finding("note", "There is no rules.md, so the site cannot tell contestants how to play.")
    if not game.starters:
        yield Finding("note", "There are no starters. Contestants begin sooner with one in starters/LANGUAGE/.")
    bots = yield from _build_bots(build_host, game)
    maps = list(game.maps())
    if not bots or not maps:
        yield Finding("problem", "A match needs a map and a working bot. Add one in house/NAME/ or starters/LANGUAGE/.")
        return
    if len(maps) > MAX_MAPS:
        yield Finding("note", f"Only the first {MAX_MAPS} of the {len(maps)} maps are played.")

    # Every map, every bot, and the fewest seats, the most and any that the game lists get a match.
    maps = maps[:MAX_MAPS]
    counts = sorted({game.max_seats, game.min_seats, *game.seat_counts}, reverse=True)
    lineup = cycle(bots)
    unplayed = len(bots)
    replay = None
    for number, (game_map, count) in enumerate(zip(cycle(maps), cycle(counts))):
        if number >= max(len(maps), len(counts)) and unplayed <= 0:
            break
        seated = list(islice(lineup, count))
        unplayed = unplayed - count
        played = yield from _play(build_host, game, seated, game_map, f"With {count} seats on {game_map.name}")
        if played is None and replay is None:
            return
        if played:
            replay = read_replay(played.files[played.report.replay])
            yield from _judge_fair_match(played, seated, game_map)
            if not game.engine and all(seat.fault == Fault.TIMEOUT for seat in played.report.seats):
                yield Finding("note", ALL_LATE)
                return
    if not game.engine:
        yield from _try_broken_bots(build_host, game, bots[0], maps[0])
    if replay:
        yield from _try_viewer(build_host, game, replay)


def _check_manifest(game: Game) -> Iterator[Finding]:
    if is_packaged(game.slug):
        yield Finding("problem", f"There is already a game called {game.slug}. Give yours a `slug` in game.toml.")
    if game.referee_language not in (languages := load_languages()):
        known = ", ".join(languages)
        yield Finding(
            "problem", f"game.toml gives the referee's language as {game.referee_language}. Use one of: {known}."
        )


def _build_bots(build_host: BuildHost, game: Game) -> Generator[Finding, None, list[LocalBot]]:
    sources = {f"house:{name}": bot.all_files() for name, bot in game.house_bots.items()}
    sources |= {f"the {language} starter": bundles.files_in(each) for language, each in game.starters.items()}
    bots = []
    for name, files in sources.items():
        report = build_for(build_host, game, bundles.pack(files), name, Limits())
        if report.program:
            bots.append(LocalBot(name, report.program))
        elif report.status == "needs-language":
            yield Finding("note", f"Could not try {name}. {report.error}")
        else:
            yield Finding("problem", f"Could not build {name}. {report.error}\n{report.log[-1500:]}".strip())
    if bots:
        yield Finding("ok", f"Built {', '.join(bot.name for bot in bots)}.")
    return bots


def _play(
    build_host: BuildHost, game: Game, bots: Sequence[LocalBot], game_map: GameMap, when: str
) -> Generator[Finding, None, Played | None]:
    try:
        return play_bots(build_host, game, bots, game_map, seed=1)
    except (HostFailure, InputError) as failure:
        yield Finding("problem", f"{when}: {failure}")
    except Exception as error:  # A game in Python runs in this process.
        yield Finding("problem", f"{when}: the game raised {error!r}")
    return None


def _judge_fair_match(played: Played, bots: Sequence[LocalBot], game_map: GameMap) -> Iterator[Finding]:
    report = played.report
    replay = read_replay(played.files[played.report.replay])
    faults = {bot.name: seat for bot, seat in zip(bots, report.seats, strict=True) if seat.fault}
    for name, seat in faults.items():
        yield Finding("problem", f"On {game_map.name}, {name} {seat.detail}.\n{seat.log[-800:]}".strip())
    frames = len(replay["frames"])
    if not frames:
        yield Finding("note", f"On {game_map.name} the referee recorded no frames, so there is nothing to watch.")
    for label, curves in replay["graph"].items():
        if len(curves) != len(bots) or any(len(curve) != frames for curve in curves):
            yield Finding("problem", f"The graph {label} needs {len(bots)} curves of {frames} values, one a frame.")
    if not faults:
        turns = counted(report.turns, "turn")
        ending = fill_names(report.ending, [bot.name for bot in bots])
        yield Finding("ok", f"Played {game_map.name} with {counted(len(bots), 'seat')}, in {turns}: {ending}")


def _try_broken_bots(build_host: BuildHost, game: Game, sound: LocalBot, game_map: GameMap) -> Iterator[Finding]:
    for how, script in BROKEN_BOTS.items():
        program = build_for(build_host, None, f"#!/bin/sh\n{script}\n".encode(), "run.sh", Limits()).program
        if program is None:
            yield Finding("note", "Could not try broken bots, which need the language run.sh.")
            return
        seated = [LocalBot("broken", program), *[sound] * (game.fewest_seats - 1)]
        if played := (yield from _play(build_host, game, seated, game_map, f"With a bot that {how}")):
            broken, *others = played.report.seats
            has_partner = any(are_partners(broken.side, other.side) for other in others)
            beat_somebody = any(broken.rank < other.rank and not other.fault for other in others)
            if broken.fault and beat_somebody and not has_partner:
                yield Finding("problem", f"A bot that {how} was ranked above one that played properly.")
            elif not broken.fault:
                yield Finding("note", f"A bot that {how} was given no fault, so its author will not be told.")
            else:
                rank = f" and rank {broken.rank}" if others else ""
                yield Finding("ok", f"A bot that {how} gets the fault {broken.fault}{rank}.")


def _check_page(game: Game) -> Finding:
    try:
        page = viewer_pages.page_of(game)
    except MissingEngine as missing:
        return Finding("problem", str(missing))
    if b"postMessage" not in page:
        return Finding("problem", 'The viewer page must ask for its replay: parent.postMessage({ready: true}, "*").')
    return Finding("note", "The viewer is a whole page, which was not run. Try it with `ringside play --watch`.")


def _try_viewer(build_host: BuildHost, game: Game, replay: dict[str, Any]) -> Iterator[Finding]:
    if game.page_viewer:
        yield _check_page(game)
        return
    if not game.viewer:
        yield Finding("note", "There is no viewer.js, so frames play back as text.")
        return
    try:
        source = decode_text(game.viewer.read_bytes(), game.viewer.name)
    except InputError as error:
        yield Finding("problem", str(error))
        return
    if re.search(r"""(?m)^\s*import\b[^(]""", source) or not re.search(r"\bexport\b[^;]*?\bdraw\b", source):
        yield Finding("problem", "viewer.js must be one module, with no imports, that exports `draw(context, view)`.")
        return
    files = {"try.mjs": TRY_VIEWER, "viewer.mjs": source.encode(), "replay.json": orjson.dumps(replay)}
    try:
        build_host.toolchain("javascript")
        with ExitStack() as held:
            job = Job("javascript", ["node", "try.mjs"], files)
            process = GameMachine(build_host, Limits(), held, lambda: None).start(job)
            lines = [line.decode(errors="replace") for line in iter(lambda: process.read(60), None)]
            verdict = lines[-1] if lines else process.post_mortem()
    except MissingToolchain:
        yield Finding("note", "viewer.js was not run, since Node.js is not installed.")
        return
    except HostFailure as failure:
        verdict = str(failure)
    if verdict == "ok":
        yield Finding("ok", "viewer.js draws a replay without an error.")
    else:
        yield Finding("problem", "viewer.js failed. " + re.sub(r"(file://\S*/)?viewer\.mjs", "viewer.js", verdict))
