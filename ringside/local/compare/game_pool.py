"""Plays a candidate's games in a process for each core, and hands them back in the order that they were scheduled."""

import gzip
import multiprocessing
import os
import shutil
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterable, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing.synchronize import Event
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from games.errors import HostFailure, InputError
from games.interface import Game, GameMap
from games.matches.names import handle_for
from games.matches.sides import Layout, declared_layout, layout_of, usual_layouts
from games.registry import find_game
from orchestrator.formats import pairs
from ringside.local.build_host import local_build_host
from workers.contract import Limits, SeatReport
from workers.local import LocalBot, play_bots
from workers.playing.runner import Played, calm_the_collector

ATTEMPTS = 3
AHEAD = 4
"""Games queued for each core, so that one long game leaves none idle."""


@dataclass(frozen=True)
class CompareSettings:
    """What all the games share."""

    game: str
    """As it was typed: each process finds it for itself."""
    candidate: LocalBot
    seats: int
    seed: int
    limits: Limits
    sandbox: bool
    learning: Path | None
    """Every game reads each bot's folder in here, and none changes it."""
    options: Mapping[str, Any]
    record: Path | None
    """The game's own record of each match is added to this file."""
    openings: bool = False
    """A game that always starts alike is to start each pair from a generated opening."""


@dataclass(frozen=True)
class GameResult:
    """One game, from the candidate's side."""

    ordinal: int
    opponent: LocalBot
    map: str
    seed: int
    points: float
    ours: SeatReport
    theirs: SeatReport
    replay: bytes
    """Kept only for a loss."""
    seat: int = 0
    """The candidate's first."""
    record: bytes = b""
    """Gzipped. Kept only for a loss, or if it is to be saved."""
    moves: str = ""
    """For the first games: a digest that is the same only if the game was."""


class _Abandoned(Exception):
    """The verdict is in, or the user has interrupted."""


_stop: Event
_build_host = cache(local_build_host)
_game = cache(find_game)
_last_layout: Layout | None = None
"""For a game of teams that does not declare its sides: those of this process's latest match."""


def play(
    settings: CompareSettings, schedule: Iterable[tuple[LocalBot, int]], slots: int, book: Sequence[GameMap] = ()
) -> Generator[GameResult, None, None]:
    """`schedule` holds opponents and ordinals, and each pair takes the next map of the `book`, if there is one.

    Closing the generator abandons the games in progress.
    """
    # Forking a process that has threads, as the progress bar makes this one, can deadlock.
    context = multiprocessing.get_context("spawn")
    stop = context.Event()
    waiting = deque[Future[GameResult]]()
    pool = ProcessPoolExecutor(slots, context, initializer=_enlist, initargs=(stop,))
    try:
        for opponent, ordinal in schedule:
            from_book = book[ordinal // 2 % len(book)] if book else None
            waiting.append(pool.submit(_play_with_retries, settings, opponent, ordinal, from_book))
            if len(waiting) >= AHEAD * slots:
                yield _recorded(settings, waiting.popleft().result())
        while waiting:
            yield _recorded(settings, waiting.popleft().result())
    except BrokenProcessPool:
        raise HostFailure("A process that was playing was killed. If memory ran out, use fewer --slots.") from None
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _recorded(settings: CompareSettings, result: GameResult) -> GameResult:
    if settings.record and result.record:
        with settings.record.open("ab") as file:
            file.write(gzip.decompress(result.record))
    return result


def _enlist(stop: Event) -> None:
    global _stop
    _stop = stop
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    calm_the_collector()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _unless_stopped() -> None:
    if _stop.is_set():
        raise _Abandoned


def _play_with_retries(
    settings: CompareSettings, opponent: LocalBot, ordinal: int, from_book: GameMap | None
) -> GameResult:
    for _ in range(ATTEMPTS - 1):
        with suppress(HostFailure):
            return _attempt(settings, opponent, ordinal, from_book)
    return _attempt(settings, opponent, ordinal, from_book)


def _attempt(settings: CompareSettings, opponent: LocalBot, ordinal: int, from_book: GameMap | None) -> GameResult:
    """A match that shows the guess at its sides to be wrong is played again, with the same seed and the right ones."""
    declared = declared_layout(_game(settings.game), settings.seats)
    for _ in range(2):
        layout = declared or _last_layout or usual_layouts(settings.seats)[0]
        if result := _play(settings, opponent, ordinal, from_book, layout):
            return result
    raise InputError(pairs.MIXED_SIDES)


def _play(
    settings: CompareSettings, opponent: LocalBot, ordinal: int, from_book: GameMap | None, layout: Layout
) -> GameResult | None:
    global _last_layout
    _unless_stopped()
    game = _game(settings.game)
    game_map, seed = pairs.setting(game, settings.seed, ordinal)
    if settings.openings and game.generate_opening:
        game_map = game.generate_opening(seed)
    game_map = from_book or game_map
    sides = pairs.lineup(ordinal, layout)
    bots = [settings.candidate if ours else opponent for ours in sides]
    with TemporaryDirectory(prefix="ringside-compare-") if settings.learning else nullcontext("") as scratch:
        folders = [_copy_learning(settings, bot, Path(scratch, str(seat))) for seat, bot in enumerate(bots)]
        played: Played = play_bots(
            _build_host(settings.sandbox),
            game,
            bots,
            game_map,
            seed,
            settings.limits,
            folders,
            on_tick=_unless_stopped,
            options=settings.options,
        )
    seats = played.report.seats
    _last_layout = layout_of([seat.side for seat in seats])
    if _last_layout != layout:
        return None
    points = pairs.points(ordinal, [seat.rank for seat in seats], sides)
    ours = seats[sides.index(True)]
    theirs = seats[sides.index(False)]
    replay = b"" if points else played.files[played.report.replay]
    is_wanted = settings.record or not points
    record = played.files[played.report.record] if is_wanted and played.report.record else b""
    moves = _digest_of_moves(game, game_map, played) if ordinal < 2 * pairs.PAIRS_COMPARED else ""
    seat = sides.index(True)
    return GameResult(ordinal, opponent, game_map.name, seed, points, ours, theirs, replay, seat, record, moves)


def _digest_of_moves(game: Game, game_map: GameMap, played: Played) -> str:
    report = played.report
    record = played.files[report.record] if report.record else b""
    scores = [seat.score for seat in report.seats]
    return pairs.digest_of_moves(game, game_map.text, scores, played.files[report.replay], record)


def _copy_learning(settings: CompareSettings, bot: LocalBot, copy: Path) -> Path | None:
    if settings.learning and (own := settings.learning / handle_for(bot.name)).is_dir():
        return Path(shutil.copytree(own, copy))
    return None
