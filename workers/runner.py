"""Playing one match: an order in, a report and its files out."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

from games.interface import Game, GameMap, HostFailure, Match, SeatOutcome
from games.replays import write_replay
from workers.archives import listed
from workers.builds import LAUNCH_FORMAT, command_of
from workers.cache import Fetch
from workers.contract import MB, Limits, MatchOrder, MatchReport, SeatOrder, SeatReport, digest_of
from workers.sandbox.cores import own_core
from workers.sandbox.folders import PAGE
from workers.sandbox.spec import Box, Mount, Spec
from workers.seats import BotSeat
from workers.toolchains import MissingToolchain
from workers.workshop import Workshop

SAVING_SECONDS = 1.0
"""How long a learning bot may take, after its input ends, to write its files."""
LEAVING_SECONDS = 0.02
"""Any other bot gets just long enough for some last words."""


@dataclass(frozen=True)
class Played:
    report: MatchReport
    files: dict[str, bytes]
    """The replay and what the bots wrote, by digest."""


def play_match(
    workshop: Workshop, game: Game, order: MatchOrder, fetch: Fetch, on_tick: Callable[[], None] = lambda: None
) -> Played:
    """Raises HostFailure. A bot's misbehaviour is in the report."""
    limits = order.limits
    files: dict[str, bytes] = {}
    with ExitStack() as held:
        specs = [seat_spec(workshop, seat, limits, fetch, held) for seat in order.seats]
        held.enter_context(own_core())
        seats = [
            BotSeat(seat.name, held.enter_context(closing(workshop.host.start(spec))), limits, on_tick)
            for seat, spec in zip(order.seats, specs, strict=True)
        ]
        outcome = game.play(
            Match(
                seed=order.seed,
                map=GameMap(order.map_name, order.map_text),
                seats=seats,
                turn_seconds=limits.turn_seconds or game.turn_seconds,
                max_turns=limits.max_turns or game.max_turns,
            )
        )
        reports = []
        for seat, wanted, result in zip(seats, order.seats, outcome.seats, strict=True):
            seat.finish(SAVING_SECONDS if wanted.keep_writes else LEAVING_SECONDS)
            writes = collect_writes(seat.box, limits, files) if wanted.keep_writes else {}
            reports.append(_seat_report(seat, result, writes))
    replay = write_replay(game.slug, order.map_name, order.seed, [seat.name for seat in seats], outcome)
    files[digest := digest_of(replay)] = replay
    isolation = workshop.host.isolation
    report = MatchReport(seats=reports, turns=outcome.turns, ending=outcome.ending, isolation=isolation, replay=digest)
    return Played(report, files)


def seat_spec(workshop: Workshop, seat: SeatOrder, limits: Limits, fetch: Fetch, held: ExitStack) -> Spec:
    """The snapshot's folder lasts as long as `held`."""
    program = seat.program
    if program.launch.get("format") != LAUNCH_FORMAT:
        raise HostFailure(f"{seat.name} was built by a newer Ringside than this worker's. Upgrade the worker.")
    try:
        equipment = workshop.toolchain(program.language).equipment
    except MissingToolchain as missing:
        raise HostFailure(f"This worker cannot run {program.language}: {missing}.") from None
    read = held.enter_context(workshop.cache.snapshot(seat.read, fetch))
    return Spec(
        command_of(program.launch, limits),
        {**equipment.environment, **seat.environment},
        folder=workshop.cache.tree(program.artifact, fetch),
        mounts=[*equipment.mounts, Mount(read, "read")],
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


def _seat_report(seat: BotSeat, result: SeatOutcome, writes: dict[str, Any]) -> SeatReport:
    log, marks = seat.log.with_marks()
    return SeatReport(
        rank=result.rank,
        score=result.score,
        fault=result.fault,
        detail=result.detail,
        exit_status=seat.exit_status,
        log=log,
        log_marks=marks,
        turn_ms=seat.turn_ms,
        **writes,
    )
