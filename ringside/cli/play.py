"""`ringside play`."""

import gzip
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from games.errors import InputError
from games.interface import Game, GameMap, Scoring
from games.matches.names import handle_for
from games.matches.options import read_pairs
from games.matches.replays import fill_names
from games.matches.sides import declared_layout
from games.registry import find_game
from ringside.cli.local_bots import build_bots, told_apart
from ringside.cli.options import Json, print_json
from ringside.cli.output import remark, say
from ringside.cli.playing import GameName, GameOptions, MaxTurns, MemoryMb, NoSandbox, TurnSeconds, bot_argument

if TYPE_CHECKING:
    from workers.contract import MatchReport
    from workers.playing.runner import Played

LOG_LINES = 15


def command(
    game: GameName,
    bots: Annotated[list[str], bot_argument("Folders, archives, source files or house:NAME, in seat order.")],
    map_: Annotated[
        str | None,
        typer.Option(
            "--map",
            metavar="FILE",
            help="A map file, one of the game's own, or `generated` from the seed.",
            show_default="one of the game's own, by the seed",
        ),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Repeats a match.", show_default="a random one")] = None,
    option: GameOptions = None,
    max_turns: MaxTurns = None,
    turn_seconds: TurnSeconds = None,
    memory_mb: MemoryMb = None,
    watch: Annotated[bool, typer.Option("--watch", help="Open the replay in the browser.")] = False,
    replay: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the replay here: gzipped JSON, or a web page if FILE.html."),
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the game's own record here, such as PGN.")
    ] = None,
    learning: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep each bot's learning data in DIR/NAME between matches.")
    ] = None,
    round_: Annotated[int, typer.Option("--round", min=1, help="What bots see as RINGSIDE_ROUND.")] = 1,
    no_sandbox: NoSandbox = False,
    json: Json = False,
) -> None:
    """Play one match on this machine, with no server.

    Examples:
    ringside play {game} my-bot house:random --watch
    ringside play {game} my-bot old.zip --map generated --seed 7 --replay game.json.gz
    """
    from ringside.local.build_host import local_build_host
    from ringside.local.maps import choose_map
    from workers import local

    rules = find_game(game)
    bots = _seated(rules, bots)
    local.check_seats(rules, len(bots))
    options = rules.checked_options(read_pairs(option or []))
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    limits = local.limits_for(rules, max_turns=max_turns, turn_seconds=turn_seconds, memory_mb=memory_mb)
    game_map = choose_map(rules, map_, seed)
    uploads = [local.read_bot(bot, rules, limits=limits) for bot in bots]
    if replay and (replay.is_dir() or not replay.absolute().parent.is_dir()):
        raise InputError(f"The replay cannot be saved as {replay}. Name a file in a folder that exists.")
    if record and not rules.record:
        raise InputError(f"{rules.title} keeps no record of its own. Use --replay instead.")
    if record and (record.is_dir() or not record.absolute().parent.is_dir()):
        raise InputError(f"The record cannot be saved as {record}. Name a file in a folder that exists.")
    folders = local.learning_folders(learning, [upload.name for upload in uploads]) if learning else []
    build_host = local_build_host(sandbox=not no_sandbox)
    labels = told_apart([upload.name for upload in uploads], bots)
    built = build_bots(build_host, rules, uploads, labels)
    played = local.play_bots(build_host, rules, built, game_map, seed, limits, folders, round_, options=options)
    names = [bot.name for bot in built]
    for label, seat in zip(labels, played.report.seats, strict=True):
        if seat.write_problem:
            remark(f"{label}: {seat.write_problem}")
    if json:
        print_json(_document(played.report, names, game_map, seed))
    else:
        _tell(played.report, labels, [f"{bot.program.command} ({bot.program.runtime})" for bot in built])
        say(f"Map {game_map.name}, seed {seed}." if game_map.text else f"Seed {seed}.")
    own = gzip.decompress(played.files[played.report.record]) if played.report.record else None
    if replay or watch:
        _keep_replay(played, own, rules, names, seed, replay, watch)
    if record:
        _keep_record(own, rules, record)


def _seated(game: Game, bots: list[str]) -> list[str]:
    """A game of teams that is given one bot for each side fills each side with copies of it."""
    if len(bots) not in game.allowed_seats and game.scoring is Scoring.TEAMS:
        for seats in game.allowed_seats:
            layout = declared_layout(game, seats)
            if layout and len(set(layout)) == len(bots):
                return [bots[side] for side in layout]
    return bots


def _keep_record(record: bytes | None, game: Game, file: Path) -> None:
    if record is None:
        raise InputError(f"The referee of {game.title} wrote no record of this match, so {file} was not saved.")
    try:
        file.write_bytes(record)
    except OSError as error:
        raise InputError(f"The record cannot be saved as {file}: {error.strerror}.") from None


def _keep_replay(
    played: "Played", record: bytes | None, game: Game, names: Sequence[str], seed: int, file: Path | None, watch: bool
) -> None:
    from ringside.local import replay_page

    replay = played.files[played.report.replay]
    drawings = [seat.drawings for seat in played.report.seats]
    as_page = file is not None and file.suffix.lower() in (".html", ".htm")
    title = " v ".join(names) if len(names) <= 2 else f"A match of {len(names)} bots"
    page = replay_page.page(replay, game, title, record, drawings) if as_page or watch else b""
    if file:
        replay_page.save(file, page if as_page else replay)
    if watch:
        shown = file if file and as_page else replay_page.keep(page, f"{handle_for(title)}-{seed}")
        remark(replay_page.show(shown))


def _document(report: "MatchReport", names: Sequence[str], game_map: GameMap, seed: int) -> dict[str, object]:
    from games.matches.drawings import unpack_drawings

    seats = [
        {
            "bot": name,
            "rank": seat.rank,
            "score": int(seat.score) if seat.score.is_integer() else seat.score,
            **seat.model_dump(mode="json", include={"fault", "detail", "log", "exit_status", "write_problem"}),
            "slowest_turn_ms": max(seat.turn_ms, default=0),
            **({} if seat.side is None else {"side": seat.side}),
            **({"drawings": unpack_drawings(seat.drawings)} if seat.drawings else {}),
        }
        for name, seat in zip(names, report.seats, strict=True)
    ]
    facts = {"ending": fill_names(report.ending, names), "map": game_map.name, "seed": seed}
    return {"turns": report.turns, "seats": seats, **facts, "isolation": report.isolation}


def _tell(report: "MatchReport", names: Sequence[str], commands: Sequence[str]) -> None:
    for name, seat, ran in zip(names, report.seats, commands, strict=True):
        if seat.fault:
            remark(f"{name} ran as: {ran}")
        if lines := seat.log.splitlines():
            cut = f", last {LOG_LINES} lines (--json has more)" if len(lines) > LOG_LINES else ""
            remark("\n  ".join([f"{name}'s log{cut}:", *lines[-LOG_LINES:]]) + "\n")
    say("\n".join(_table(report, names)))
    ending = fill_names(report.ending, names)
    say(f"\n{ending}")
    for name, seat in zip(names, report.seats, strict=True):
        told = f"{name} {seat.detail.rstrip('.')}"
        if seat.detail and told not in ending:
            say(f"{told}.")


def _table(report: "MatchReport", names: Sequence[str]) -> list[str]:
    from ringside.local.tables import table_lines

    has_sides = any(seat.side is not None for seat in report.seats)
    headings = ["Rank", *(["Side"] if has_sides else []), "Bot", "Score", "Slowest turn", "Fault"]
    rows = []
    for name, seat in sorted(zip(names, report.seats, strict=True), key=lambda row: (row[1].rank, row[1].side or 0)):
        side = [str((seat.side or 0) + 1)] if has_sides else []
        slowest = f"{max(seat.turn_ms):.0f} ms" if seat.turn_ms else ""
        rows.append([str(seat.rank), *side, name, f"{seat.score:,.10g}", slowest, seat.fault or ""])
    return table_lines(headings, rows, words=("Bot", "Fault"))
