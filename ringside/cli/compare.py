"""`ringside compare`."""

import math
import secrets
from pathlib import Path
from typing import Annotated

import typer

from games.errors import HostFailure, InputError
from games.interface import Game
from games.matches.options import read_pairs
from games.registry import find_game
from ringside.cli.local_bots import build_bots, told_apart
from ringside.cli.options import Json, Slots, print_json
from ringside.cli.output import remark, say
from ringside.cli.playing import GameName, GameOptions, MaxTurns, MemoryMb, NoSandbox, TurnSeconds, bot_argument

MAX_GAMES = 1000
TEST_BED_GAMES = 20
GAMES_FOR_ONE_ELO = 2_500_000
"""A test needs games in inverse proportion to the square of the gap between its bounds."""
GAMES_LIMIT = 1_000_000


def command(
    game: GameName,
    new: Annotated[str, bot_argument("The bot to measure: a folder, an archive, a source file or house:NAME.", "NEW")],
    old: Annotated[list[str], bot_argument("The bot to beat. With --test-bed, any number of opponents.", "OLD")],
    max_games: Annotated[
        int | None,
        typer.Option(
            min=2,
            max=GAMES_LIMIT,
            help="Stop, undecided, after this many. With --test-bed, the games against each opponent.",
            show_default=f"{MAX_GAMES}, and more for closer bounds; {TEST_BED_GAMES} with --test-bed",
        ),
    ] = None,
    max_minutes: Annotated[
        float | None,
        typer.Option(min=0, max=1_000_000, help="Stop after playing for this long, and report what is known."),
    ] = None,
    test_bed: Annotated[
        bool, typer.Option("--test-bed", help="Play NEW against each opponent, and list those that trouble it.")
    ] = False,
    elo0: Annotated[float, typer.Option(help="A gain of this many Elo is called stronger about 5% of the time.")] = 0,
    elo1: Annotated[float, typer.Option(help="A gain of this many Elo is missed about 5% of the time.")] = 50,
    seed: Annotated[int | None, typer.Option(help="Repeats the maps.", show_default="a random one")] = None,
    map_: Annotated[
        str | None,
        typer.Option(
            "--map",
            metavar="FILE",
            help="A map file, one of the game's own, or `generated`. An opening book is played in order.",
            show_default="fresh ones, if the game makes its own",
        ),
    ] = None,
    option: GameOptions = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add the game's own record of every match, such as PGN, here.")
    ] = None,
    seats: Annotated[
        int | None, typer.Option(min=2, help="Fill this many with copies of the two.", show_default="the game's fewest")
    ] = None,
    slots: Slots = None,
    losses: Annotated[Path | None, typer.Option(metavar="DIR", help="Save the replay of every loss here.")] = None,
    learning: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", exists=True, file_okay=False, help="Each bot reads DIR/NAME, and never changes it."
        ),
    ] = None,
    max_turns: MaxTurns = None,
    turn_seconds: TurnSeconds = None,
    memory_mb: MemoryMb = None,
    no_sandbox: NoSandbox = False,
    json: Json = False,
) -> None:
    """Play until it is known whether NEW is stronger than OLD.

    Each fresh map is played twice, with seats swapped, on all cores. Ctrl-C reports what is known so far.

    Examples:
    ringside compare {game} new-bot old-bot --max-minutes 4
    ringside compare {game} new-bot --test-bed old-bot rival.zip house:random
    """
    from orchestrator.formats import pairs
    from orchestrator.stats import sprt
    from ringside.local.build_host import local_build_host
    from ringside.local.compare import comparisons, game_pool
    from ringside.local.compare.scorecard import LossFiles, Scorecard
    from ringside.local.maps import GENERATED, maps_named
    from workers import local
    from workers.sandbox.cores import core_count

    rules = find_game(game)
    bounds = sprt.Bounds(elo0, elo1)
    options = rules.checked_options(read_pairs(option or []))
    wants_generated = (map_ or "").lower() == GENERATED
    book = maps_named(rules, map_) if map_ and not wants_generated else ()
    if record:
        _check_record(rules, record)
    if len(old) > 1 and not test_bed:
        raise InputError(f"Name one bot to compare with, or add --test-bed to play against all {len(old)}.")
    pairs.check_has_opponents(rules)
    seats = seats or rules.fewest_seats
    local.check_seats(rules, seats)
    limits = local.limits_for(rules, max_turns=max_turns, turn_seconds=turn_seconds, memory_mb=memory_mb)
    typed = [new, *dict.fromkeys(old)]
    uploads = [local.read_bot(bot, rules, limits=limits) for bot in typed]
    if losses:
        _make_folder(losses)
    build_host = local_build_host(sandbox=not no_sandbox)
    ours, *theirs = told_apart([upload.name for upload in uploads], typed)
    candidate, *opponents = build_bots(build_host, rules, uploads, [ours, *theirs])

    seed = secrets.randbelow(1_000_000) if seed is None else seed
    settings = game_pool.CompareSettings(
        game, candidate, seats, seed, limits, not no_sandbox, learning, options, record, wants_generated
    )
    games = (max_games or (TEST_BED_GAMES if test_bed else _enough_games(elo1 - elo0))) // 2 * 2
    if book and games > 2 * len(book):
        warning = f"After {2 * len(book):,} games the maps repeat, and bots that use no chance then repeat their games."
        remark(warning)
    theirs = [f"{label} (copy)" if label == ours else label for label in theirs]
    loss_files = LossFiles(rules, pages=2 if test_bed else 5, folder=losses)
    cards = [Scorecard(ours, name, loss_files, sprt.Evidence(bounds)) for name in theirs]
    slots = min(slots or core_count(), games * len(cards))
    status = 0
    failure = None
    remark(f"Playing {ours} against {', '.join(theirs)}: {slots} at a time, seed {seed}.")
    if seats == rules.fewest_seats < rules.usual_seats:
        remark(
            f"These games have {seats} seats. A contest usually has {rules.usual_seats}: --seats {rules.usual_seats}."
        )
    seconds = math.inf if max_minutes is None else 60 * max_minutes
    try:
        if test_bed:
            comparisons.run_test_bed(settings, opponents, cards, games, slots, book, seconds)
        else:
            comparisons.run_strength_test(settings, opponents[0], cards[0], games, slots, book, seconds)
    except KeyboardInterrupt:
        status = 1
    except (HostFailure, InputError) as error:
        # Hours of games are still worth reporting.
        if not cards[0].record.games:
            raise
        failure = error
    if json:
        print_json(
            (comparisons.bed_document(cards) if test_bed else comparisons.strength_document(cards[0])) | {"seed": seed}
        )
    else:
        say("\n".join(comparisons.bed_lines(cards) if test_bed else comparisons.strength_lines(cards[0])))
    raise failure or typer.Exit(status)


def _enough_games(gap: float) -> int:
    return round(min(max(MAX_GAMES, GAMES_FOR_ONE_ELO / max(gap, 1) ** 2), GAMES_LIMIT))


def _check_record(game: Game, file: Path) -> None:
    if not (game.record and game.record.joins):
        raise InputError(f"{game.title} has no record of its own that many matches can share, so --record is no use.")
    try:
        file.open("ab").close()
    except OSError as error:
        raise InputError(f"Records cannot be saved in {file}: {error.strerror}.") from None


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Losses cannot be saved in {folder}: {error.strerror}.") from None
