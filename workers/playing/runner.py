"""Playing one match: an order in, a report and its files out."""

import gc
import gzip
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from games.bundles import files_in
from games.errors import HostFailure
from games.interface import Game, GameMap, Guest, Live, Match, Outcome, SeatOutcome
from games.matches.options import with_defaults
from games.matches.replays import write_replay
from games.matches.sides import check_sides
from games.plurals import listed
from games.runtimes.pins import Pin
from workers.building.build_host import BuildHost
from workers.building.builds import check_runtime
from workers.building.launching import LAUNCH_FORMAT, command_of
from workers.building.packages.environments import with_packages
from workers.building.packages.game_runtimes import with_game_runtime
from workers.building.runtimes import lost_runtime
from workers.building.toolchains import MissingToolchain
from workers.cache import Fetch, fingerprint, has_digest
from workers.contract import MB, Limits, MatchOrder, MatchReport, SeatOrder, SeatReport, digest_of
from workers.playing.drawings import DrawingLog
from workers.playing.live import Broadcast
from workers.playing.machine import GameMachine
from workers.playing.seats import BotSeat
from workers.playing.watchdog import Oversight, Watchdog, time_limit
from workers.sandbox.cores import own_core
from workers.sandbox.folders import PAGE
from workers.sandbox.spec import Box, Mount, Spec

SAVING_SECONDS = 1.0
"""How long a learning bot may take, after its input ends, to write its files."""
LEAVING_SECONDS = 0.02
"""Any other bot gets just long enough for some last words."""
OBJECTS_BETWEEN_COLLECTIONS = 10_000
CACHE_DAMAGED = "A bot's files in the worker's cache were changed or deleted during the match."


@dataclass(frozen=True)
class Played:
    report: MatchReport
    files: dict[str, bytes]
    """The replay and what the bots wrote, by digest."""


def calm_the_collector() -> None:
    """For a process that will play many matches, once it has started up.

    Python's collector would otherwise go through the whole program, copying every page that is shared with other
    slots, and through each match's frames several times. Bots would wait for both.
    """
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


def play_match(
    build_host: BuildHost,
    game: Game,
    order: MatchOrder,
    fetch: Fetch,
    on_tick: Callable[[], None] = lambda: None,
    oversight: Oversight | None = None,
    broadcast: Broadcast | None = None,
) -> Played:
    """Raises HostFailure. A bot's misbehaviour is in the report."""
    files: dict[str, bytes] = {}
    for seat in order.seats:
        if seat.program.launch.get("format") != LAUNCH_FORMAT:
            raise HostFailure(f"{seat.name} was built by a newer Ringside than this worker's. Upgrade the worker.")
    watchdog = Watchdog(time_limit(game, order), oversight or Oversight())

    def tick() -> None:
        on_tick()
        watchdog.check()

    with ExitStack() as held:
        machine = GameMachine(build_host, order.limits, held, tick)
        play = _play_guests if game.engine else _play_seats
        live = broadcast or Broadcast(shows_frames=False)
        outcome, reports = play(machine, game, order, fetch, files, watchdog, live)
    if any(report.fault for report in reports) and (problem := lost_runtime(build_host.runtimes)):
        raise HostFailure(problem)
    check_sides(game, outcome)
    names = [seat.name for seat in order.seats]
    if order.person:
        names.insert(order.person.position, order.person.name)
    replay = write_replay(game.slug, order.map_name, order.seed, names, outcome)
    files[digest := digest_of(replay)] = replay
    record = None
    if outcome.record is not None:
        packed = gzip.compress(outcome.record, compresslevel=1, mtime=0)
        files[record := digest_of(packed)] = packed
    report = MatchReport(
        seats=reports,
        turns=outcome.turns,
        ending=outcome.ending,
        isolation=build_host.host.isolation,
        replay=digest,
        record=record,
    )
    return Played(report, files)


def _match(machine: GameMachine, game: Game, order: MatchOrder, live: Live, guests: Sequence[Guest] = ()) -> Match:
    limits = order.limits
    environment = order.seats[0].environment if order.seats else {}
    return Match(
        seed=order.seed,
        map=GameMap(order.map_name, order.map_text),
        seats=machine.seats,
        turn_seconds=limits.turn_seconds or game.turn_seconds,
        max_turns=limits.max_turns or game.max_turns,
        machine=machine,
        guests=guests,
        memory_mb=limits.memory_mb,
        learning_mb=limits.learning_mb,
        options=with_defaults(game.options, order.options),
        round=int(environment.get("RINGSIDE_ROUND", 1)),
        live=live,
        person=order.person.position if order.person else None,
    )


def _play_seats(
    machine: GameMachine,
    game: Game,
    order: MatchOrder,
    fetch: Fetch,
    files: dict[str, bytes],
    watchdog: Watchdog,
    live: Broadcast,
) -> tuple[Outcome, list[SeatReport]]:
    build_host = machine.build_host
    limits = order.limits
    held = machine.held
    specs = []
    mounted = []
    time_limit_told = {"RINGSIDE_TURN_SECONDS": f"{limits.turn_seconds or game.turn_seconds:g}"}
    for wanted in order.seats:
        spec = seat_spec(build_host, wanted, limits, fetch, held, game.runtime)
        assert spec.folder
        specs.append(replace(spec, environment={**spec.environment, **time_limit_told}))
        mounted.append((spec.folder, fingerprint(spec.folder)))
        if packages := wanted.program.packages:
            tree = build_host.cache.tree(packages.digest, fetch)
            mounted.append((tree, fingerprint(tree)))
    # Bots that mostly wait for a person must not keep a slot away from a core.
    if not live.person:
        held.enter_context(own_core())
    seats = []
    boxes = [held.enter_context(closing(box)) for box in build_host.host.start_together(specs)]
    for wanted, spec, box in zip(order.seats, specs, boxes, strict=True):
        new_box = partial(_start, machine, spec)
        options = wanted.parameters.over(wanted.program.parameters).options.copy()
        seats.append(BotSeat(wanted.name, box, limits, machine.on_tick, options, new_box))
    table = live.seat(seats)
    match = replace(_match(replace(machine, seats=seats), game, order, live), seats=table)
    outcome = watchdog.run(partial(game.play, match))
    results = list(outcome.seats)
    own_result = live.person.without_fault(results.pop(live.person.position)) if live.person else None
    if any(fingerprint(tree) != before for tree, before in mounted):
        raise HostFailure(CACHE_DAMAGED)
    for spec, wanted, result in zip(specs, order.seats, results, strict=True):
        if result.fault and not _snapshot_is_intact(spec, wanted):
            raise HostFailure(CACHE_DAMAGED)
    reports = []
    for seat, wanted, result in zip(seats, order.seats, results, strict=True):
        seat.explain(result.fault)
        seat.finish(SAVING_SECONDS if wanted.keep_writes else LEAVING_SECONDS)
        if seat.fault and len(seat.turn_ms) == 1:
            check_runtime(build_host, seat.name, wanted.program, seat.log.text)
        writes = collect_writes(seat.box, limits, files) if wanted.keep_writes else {}
        reports.append(_seat_report(result, seat.log, exit_status=seat.exit_status, turn_ms=seat.turn_ms, **writes))
    if live.person and own_result:
        results.insert(live.person.position, own_result)
        reports.insert(live.person.position, _seat_report(own_result, DrawingLog(1)))
        outcome = replace(outcome, seats=results)
    return outcome, reports


def _start(machine: GameMachine, spec: Spec) -> Box:
    return machine.held.enter_context(closing(machine.build_host.host.start(spec)))


def _snapshot_is_intact(spec: Spec, seat: SeatOrder) -> bool:
    folder = spec.mounts[-1].source
    return folder is None or all(has_digest(folder / path, digest) for path, digest in seat.read.items())


def _play_guests(
    machine: GameMachine,
    game: Game,
    order: MatchOrder,
    fetch: Fetch,
    files: dict[str, bytes],
    watchdog: Watchdog,
    live: Broadcast,
) -> tuple[Outcome, list[SeatReport]]:
    cache = machine.build_host.cache
    logs = [DrawingLog(order.limits.log_kb * 1024) for _ in order.seats]
    # Each seat is told what to call all the others, so the second knows the first's name and the first the rest.
    told = [seat.environment["RINGSIDE_OPPONENTS"].split(",") for seat in order.seats[:2]]
    names = [told[1][0], *told[0]] if len(told) > 1 else [order.seats[0].environment["RINGSIDE_NAME"]]
    guests = [
        Guest(
            handle=seat.environment["RINGSIDE_NAME"],
            known_as=known_as,
            entry=seat.program.launch["entry"],
            files=files_in([cache.tree(seat.program.artifact, fetch)]),
            read={path: cache.read(digest, fetch) for path, digest in seat.read.items()},
            log=partial(_add_text, log),
        )
        for seat, known_as, log in zip(order.seats, names, logs, strict=True)
    ]
    machine.held.enter_context(own_core())
    outcome = watchdog.run(partial(game.play, _match(machine, game, order, live, guests)))
    reports = []
    for guest, wanted, result, log in zip(guests, order.seats, outcome.seats, logs, strict=True):
        if result.fault:
            check_runtime(machine.build_host, wanted.name, wanted.program, log.text)
        kept, problem = (guest.writes, guest.write_problem) if wanted.keep_writes else ({}, "")
        writes = {path: digest_of(content) for path, content in kept.items()}
        files.update(zip(writes.values(), kept.values(), strict=True))
        reports.append(_seat_report(result, log, turn_ms=guest.turn_ms, writes=writes, write_problem=problem))
    return outcome, reports


def _add_text(log: DrawingLog, text: str, turn: int) -> None:
    log.add(text.encode(errors="replace"), turn)


def seat_spec(
    build_host: BuildHost, seat: SeatOrder, limits: Limits, fetch: Fetch, held: ExitStack, runtime: Pin | None = None
) -> Spec:
    """The snapshot's folder lasts as long as `held`. `runtime` is the game's."""
    program = seat.program
    try:
        tool_mounts = build_host.toolchain_for(program).tool_mounts
    except MissingToolchain as missing:
        raise HostFailure(f"This worker cannot run {program.language}: {missing}.") from None
    if program.launch.get("uses_runtime"):
        tool_mounts = with_game_runtime(build_host, tool_mounts, runtime)
    tool_mounts = with_packages(build_host, tool_mounts, program.packages, fetch)
    read = held.enter_context(build_host.cache.snapshot(seat.read, fetch)) if seat.read else None
    parameters = seat.parameters.over(program.parameters)
    return Spec(
        command_of(program.launch, limits, parameters.args),
        {**tool_mounts.environment, **parameters.environment, **seat.environment},
        aliases=program.launch.get("paths", ()),
        folder=build_host.cache.tree(program.artifact, fetch),
        mounts=[*tool_mounts.mounts, Mount(read, "read")],
        outputs={"write": room_for_writes(limits)},
        memory_mb=limits.memory_mb,
        processes=limits.processes,
        scratch_mb=limits.scratch_mb,
    )


def room_for_writes(limits: Limits) -> int:
    """More than the quota, so that a file cut short by a full folder is always over it and is never kept."""
    return 2 * limits.learning_mb * MB + (limits.learning_files + 1) * PAGE


def collect_writes(box: Box, limits: Limits, files: dict[str, bytes], folder: str = "write") -> dict[str, Any]:
    """SeatReport's `writes` and `write_problem`. The contents are added to `files`."""
    left = box.collect(folder, limits.learning_mb * MB, limits.learning_files)
    writes = {path: digest_of(content) for path, content in left.files.items()}
    files.update(zip(writes.values(), left.files.values(), strict=True))
    problem = ""
    if left.excess:
        problem = f"write/ held {left.excess}, which is over the limit, so nothing from this match was kept."
    elif left.skipped:
        problem = f"Only plain files with plain names are kept from write/. Left out: {listed(left.skipped)}."
    return {"writes": writes, "write_problem": problem}


def _seat_report(result: SeatOutcome, log: DrawingLog, **more: Any) -> SeatReport:
    text, marks = log.with_marks()
    return SeatReport(
        rank=result.rank,
        score=result.score,
        fault=result.fault,
        detail=result.detail,
        places=list(result.places),
        side=result.side,
        rounds_first=list(result.places).count(1),
        rounds_played=len(result.places),
        log=text,
        log_marks=marks,
        drawings=log.drawings,
        **more,
    )
