"""What surrounds a match: the games before and after it, and how to play it again on one's own machine."""

import shlex
from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from games.matches.names import handle_for
from games.matches.options import as_text
from orchestrator import access
from orchestrator.access import CompetitionAccess, Viewer
from orchestrator.catalogue import game_address
from orchestrator.errors import NotFound
from orchestrator.matches.leases import without_host_details
from orchestrator.matches.orders import limits_of
from orchestrator.matches.runtimes import missing_runtime
from orchestrator.models import Bot, Entry, Match, Seat, Version, Worker
from orchestrator.reads.bots import build_obstacle
from orchestrator.reads.downloads import Download
from orchestrator.reads.games import known_game
from orchestrator.reads.match_details import find, find_to_watch
from workers.contract import Limits

LIMIT_OPTIONS = ("max_turns", "turn_seconds", "memory_mb")


@dataclass(frozen=True)
class Neighbours:
    """The same two bots' games before and after; in a melee, the stage's."""

    previous: str
    next: str


@dataclass(frozen=True)
class LocalPlay:
    command: str
    map_file: str
    """The name to save the map under. Empty for one of the game's own."""
    folders: list[str]
    """The bots that the command expects to find in the working folder."""
    learning: bool
    game_folder: str
    """Likewise the game, if it does not come with Ringside."""


@dataclass(frozen=True)
class Origin:
    """The bot that a trial, practice or test match was played for."""

    bot_id: str
    name: str
    test_id: str | None


def origin(viewer: Viewer, match_id: str) -> Origin | None:
    asked_for = access.visible_matches(viewer).filter(public_id=match_id, stage=None)
    return next((Origin(*row) for row in asked_for.values_list("bot__public_id", "bot__name", "test__public_id")), None)


def awaited_runtime(viewer: Viewer, match_id: str) -> str:
    """Why it waits, if that is for a runtime or a compiler that none of the connected workers has."""
    workers = list(Worker.objects.alive())
    match = find(viewer, match_id, "stage__terms")
    if match.state == Match.State.BLOCKED:
        unbuilt = Version.objects.filter(pk__in=match.seats.values("version"), state=Version.State.QUEUED)
        reasons = (f"{one.bot.name} must be built first. {why}" for one in unbuilt if (why := build_obstacle(one)))
        return next(reasons, "")
    pinned = match.stage.terms.needs if match.stage and match.stage.terms else ""
    return missing_runtime(f"{match.needs},{pinned}".split(","), workers) if workers else ""


def failure(viewer: Viewer, match_id: str) -> str:
    """Why the site gave a match up. Organisers get it whole, and a trial's author without paths and addresses."""
    match = find(viewer, match_id)
    organises = viewer.is_admin or (match.competition_id and access.organises(viewer, match.competition_id))
    if match.state != Match.State.FAILED or not (organises or match.kind == Match.Kind.TRIAL):
        return ""
    error = match.attempts.exclude(error="").values_list("error", flat=True).order_by("pk").last() or ""
    return error if organises else without_host_details(error)


def neighbours(viewer: Viewer, match_id: str) -> Neighbours:
    match = find(viewer, match_id, "competition", "stage")
    if not (match.competition and match.stage):
        return Neighbours("", "")
    competition_access = CompetitionAccess(viewer, match.competition, access.organises(viewer, match.competition.pk))
    done = competition_access.matches(match.stage).filter(state=Match.State.DONE)
    entrants = list(match.seats.values_list("entry__entrant", flat=True))
    pair = [_entries_of(entrant, match.stage_id) for entrant in entrants] if len(entrants) == 2 else []

    def nearest(side: str, sign: str) -> str:
        if pair:
            own, other = pair
            seats = Seat.objects.filter(
                Exists(Seat.objects.filter(match=OuterRef("match"), entry__in=other)),
                Exists(done.filter(pk=OuterRef("match"))),
                entry__in=own,
                **{f"match_id__{side}": match.pk},
            )
            found = Match.objects.filter(pk__in=seats.order_by(f"{sign}match_id").values("match")[:1])
        else:
            found = done.filter(**{f"pk__{side}": match.pk}).order_by(f"{sign}pk")
        return next(iter(found.values_list("public_id", flat=True)[:1]), "")

    return Neighbours(nearest("lt", "-"), nearest("gt", ""))


def _entries_of(entrant: int, stage: int | None) -> list[int]:
    """Asked for both at once, SQLite would read all of the stage's entries."""
    return [key for key, own in Entry.objects.filter(entrant=entrant).values_list("pk", "stage") if own == stage]


def local_play(viewer: Viewer, match_id: str) -> LocalPlay | None:
    """Only once it has been played here. Its seed is a hash of the stage's, and tells nothing of any other match."""
    match = find(viewer, match_id, "competition", "stage", "round", "map", "accepted__terms")
    played_by = match.accepted.terms if match.accepted else None
    game = known_game(game_address(match.game, played_by.bundle) if played_by else match.game)
    if game is None or match.accepted is None or (match.competition and match.competition.imported):
        return None
    if match.kind == Match.Kind.PERSON or not access.sees_play(viewer, match):
        return None
    seats = list(match.seats.select_related("bot", "version"))
    names = [_local_name(seat, seats) for seat in seats]
    shipped = any((each.name, each.text) == (match.map.name, match.map.text) for each in game.maps())
    map_file = "" if shipped else _file_name(match)
    words = ["ringside", "play", match.game, *names, "--map", map_file or match.map.name, "--seed", str(match.seed)]
    defaults = {option.name: option.default for option in game.options}
    for name, value in played_by.options.items() if played_by else ():
        if value is not None and value != defaults.get(name):
            words += ["--option", f"{name}={as_text(value)}"]
    limits = Limits.model_validate(played_by.limits) if played_by else limits_of(match)
    usual = Limits()
    for name in LIMIT_OPTIONS:
        if getattr(limits, name) != getattr(usual, name):
            words += [f"--{name.replace('_', '-')}", str(getattr(limits, name))]
    if match.round and match.round.number > 1:
        words += ["--round", str(match.round.number)]
    folders = [name for name in dict.fromkeys(names) if not name.startswith("house:")]
    learning = bool(match.stage and match.stage.learning)
    return LocalPlay(shlex.join(words), map_file, folders, learning, game.slug if game.folder else "")


def map_file(viewer: Viewer, match_id: str) -> Download:
    match = find_to_watch(viewer, match_id)
    if match.accepted is None:
        raise NotFound
    return Download(_file_name(match), match.map.text.encode())


def _local_name(seat: Seat, seats: list[Seat]) -> str:
    """Two versions of one bot are two folders."""
    if seat.bot.kind == Bot.Kind.HOUSE:
        return f"house:{seat.bot.shipped_name}"
    name = handle_for(seat.bot.name)
    if seat.version and any(other.bot_id == seat.bot_id and other.version_id != seat.version_id for other in seats):
        return f"{name}-v{seat.version.number}"
    return name


def _file_name(match: Match) -> str:
    return f"{handle_for(match.map.name)}.txt"
