"""One match: its result and replay for whoever may see it, and each seat's log for that bot's keepers alone."""

import gzip
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from statistics import fmean, pstdev
from typing import Any

from games.interface import STAND_IN_MAP, GameMap
from games.matches.drawings import unpack_drawings
from games.matches.replays import fill_names
from orchestrator import access
from orchestrator.access import Viewer
from orchestrator.bots.erased import with_neutral_names
from orchestrator.catalogue import address_in, game_address
from orchestrator.errors import NotFound
from orchestrator.infra import storage
from orchestrator.matches import people
from orchestrator.models import Attempt, Bot, Match, Seat
from orchestrator.reads.downloads import LostFile
from orchestrator.reads.games import RecordKind, Viewing, game_title, has_viewer, record_kind, viewing
from orchestrator.reads.terms import TermsShown, seat_names, shown
from orchestrator.stats import verdicts

CHUNK_BYTES = 1024 * 1024


@dataclass(frozen=True)
class SeatDetail:
    position: int
    name: str
    hue: int
    bot_id: str
    handle: str
    """Empty outside a competition."""
    version: int | None
    rank: int | None
    score: float | None
    fault: str
    detail: str
    mean_ms: float
    max_ms: float
    places: list[int]
    """In a game made of several rounds, where it finished in each."""
    side: int | None = None
    seat_name: str = ""
    """Such as White, in a game that names its seats."""


@dataclass(frozen=True)
class MatchDetail(verdicts.Sided):
    id: str
    kind: str
    state: str
    game: str
    game_title: str
    has_viewer: bool
    competition: str
    """Its slug; empty for a trial, practice or test match."""
    competition_name: str
    stage: int | None
    stage_name: str
    round: int | None
    round_label: str
    released: bool
    map: str
    map_id: str
    seats: list[SeatDetail]
    turns: int | None
    ending: str
    finished_at: datetime | None
    has_replay: bool
    imported: bool
    isolation: str
    void_reason: str
    organises: bool
    superseded: bool = False
    record: RecordKind | None = None
    """Set if it has one to download."""
    game_address: str = ""
    """Names the copy of the game that it was played by, or is to be."""
    terms: TermsShown | None = None
    """What its result was played by. None if it has none, or if release 0.1.0 played it."""
    secret_map: bool = False
    """Then anyone but an organiser is given only the result."""
    own_seat: int | None = None
    """The viewer's, if they play it by hand."""
    has_map: bool = True
    """False on the stand-in that a game with no maps is played on."""
    archived: bool = False

    @property
    def waiting(self) -> bool:
        return self.state in Match.OPEN

    @property
    def placed(self) -> list[SeatDetail]:
        return sorted(self.seats, key=lambda seat: (seat.rank or 0, seat.side or 0))

    @property
    def has_record(self) -> bool:
        return self.record is not None

    @property
    def viewing(self) -> Viewing:
        return viewing(self.game_address)

    @property
    def verdict(self) -> str:
        """For a match that has a result."""
        if len(self.seats) == 1:
            return f"{self.seats[0].name} scored {self.seats[0].score or 0:,.10g}"
        side = verdicts.winning_side(self.seats)
        return f"{verdicts.side_in_words(side)} won" if side else "A draw"

    @property
    def winners(self) -> list[SeatDetail]:
        return [seat for seat in self.seats if seat.rank == 1]

    @property
    def is_mirror(self) -> bool:
        """One version plays copies of itself, so whatever separates the seats is luck."""
        return len({(seat.bot_id, seat.version) for seat in self.seats}) == 1

    def labelled(self) -> "MatchDetail":
        """For a page: with the version in the name of each seat whose bot also plays another."""
        seats = [replace(seat, name=label) for seat, label in zip(self.seats, _labels(self.seats), strict=True)]
        return replace(self, seats=seats)

    @property
    def spread(self) -> float | None:
        """The standard deviation of the scores, as a share of their mean, if they can be read as points."""
        scores = [seat.score for seat in self.seats if seat.score is not None]
        return pstdev(scores) / fmean(scores) if scores and min(scores) >= 0 and any(scores) else None


@dataclass(frozen=True)
class AttemptLine:
    state: str
    started_at: datetime
    is_result: bool
    terms: TermsShown | None


@dataclass(frozen=True)
class Passage:
    turn: int
    text: str


@dataclass(frozen=True)
class PrivateLog:
    position: int
    name: str
    hue: int
    passages: list[Passage]
    """Standard error, cut where each turn's part starts."""
    turn_ms: list[float]
    exit_status: int | None
    write_problem: str
    lost: bool = False
    """The stored log is missing or damaged, so the rest is empty."""
    packed_drawings: str = ""

    @property
    def text(self) -> str:
        return "".join(passage.text for passage in self.passages)

    @property
    def times(self) -> str:
        return " ".join(f"{taken:.1f}" for taken in self.turn_ms)


@dataclass(frozen=True)
class SeatDrawings:
    position: int
    name: str
    drawings: list[dict[str, Any]]
    """Its `@draw` lines in order, each with the `turn` that it was deciding."""


def match_detail(viewer: Viewer, match_id: str) -> MatchDetail:
    match = find(viewer, match_id, "competition", "stage", "round", "map", "voided_by", "accepted__terms")
    played_by = _played_by(match.accepted)
    address = played_by.address if played_by else address_of(match)
    rows = match.seats.select_related("bot", "version", "entry__entrant")
    # Some results files do not say who sat where.
    names = {} if match.competition and match.competition.imported else seat_names(address)
    seats = [replace(_seat(seat), seat_name=names.get(seat.position, "")) for seat in rows]
    is_by_hand = match.kind == Match.Kind.PERSON
    if is_by_hand:
        seats[match.ordinal] = replace(seats[match.ordinal], name=people.name_of(match), bot_id="")
    sees_play = access.sees_play(viewer, match)
    if not sees_play:
        # A bot chooses what is quoted of it, and how long it takes.
        seats = [replace(seat, detail="", mean_ms=0, max_ms=0) for seat in seats]
    competition = match.competition if match.stage else None
    attempt = match.accepted
    organises = bool(competition and access.organises(viewer, competition.pk))
    # Why a bot was disqualified concerns its author, and is for the organisers to tell.
    ruling = match.voided_by if match.voided_by and (organises or match.voided_by.kind == "void") else None
    return MatchDetail(
        id=match.public_id,
        kind=match.kind,
        state=match.state,
        game=match.game,
        game_title=game_title(match.game),
        has_viewer=has_viewer(address),
        competition=competition.slug if competition else "",
        competition_name=competition.name if competition else "",
        stage=match.stage.number if match.stage else None,
        stage_name=match.stage.name if match.stage else "",
        round=match.round.number if match.round else None,
        round_label=match.round.label if match.round else "",
        released=match.round.released if match.round else True,
        map=match.map.name,
        map_id=match.map.public_id,
        seats=seats,
        turns=match.turns,
        ending=fill_names(match.ending, _labels(seats)) if sees_play else "",
        finished_at=match.finished_at,
        has_replay=bool(sees_play and attempt and attempt.has_replay),
        imported=bool(competition and competition.imported),
        isolation=attempt.isolation if attempt else "",
        void_reason=ruling.reason if ruling else "",
        organises=organises,
        superseded=match.superseded,
        record=record_kind(address) if sees_play and attempt and attempt.has_record else None,
        game_address=address,
        terms=played_by,
        secret_map=match.map.secret_of_id is not None,
        own_seat=match.ordinal if is_by_hand and match.requested_by_id == viewer.user_id else None,
        has_map=GameMap(match.map.name, match.map.text) != STAND_IN_MAP,
        archived=bool(competition and competition.archived_at),
    )


def _played_by(attempt: Attempt | None) -> TermsShown | None:
    return shown(attempt.terms, attempt.game_version) if attempt and attempt.terms else None


def address_of(match: Match) -> str:
    pinned = match.stage.terms if match.stage else match.terms
    if pinned:
        return game_address(match.game, pinned.bundle)
    return address_in(match.competition) if match.competition else match.game


def attempts(viewer: Viewer, match_id: str) -> list[AttemptLine]:
    """Oldest first. Only the competition's organisers are told of those whose results do not count."""
    match = find(viewer, match_id)
    rows = match.attempts.select_related("terms").defer("result").order_by("pk")
    if not access.organises(viewer, match.competition_id):
        rows = rows.filter(pk=match.accepted_id or 0)
    return [AttemptLine(row.state, row.started_at, row.pk == match.accepted_id, _played_by(row)) for row in rows]


def replay(viewer: Viewer, match_id: str) -> bytes:
    """Gzipped."""
    match = find_to_watch(viewer, match_id)
    attempt = match.accepted
    if not (attempt and attempt.has_replay):
        raise NotFound
    try:
        return with_neutral_names(match, storage.load_replay(attempt.public_id))
    except FileNotFoundError:
        raise NotFound from None


def whole_replay(viewer: Viewer, match_id: str) -> bytes:
    """Like `replay`, but one that is missing or damaged raises LostFile."""
    match = find_to_watch(viewer, match_id)
    attempt = match.accepted
    if not (attempt and attempt.has_replay):
        raise NotFound
    try:
        content = storage.load_replay(attempt.public_id)
        with gzip.open(io.BytesIO(content)) as unpacked:
            while unpacked.read(CHUNK_BYTES):
                pass
            if unpacked.tell():
                return with_neutral_names(match, content)
    except storage.UNREADABLE:
        pass
    raise LostFile("This match’s replay")


def private_logs(viewer: Viewer, match_id: str) -> list[PrivateLog]:
    match = find(viewer, match_id)
    seats = match.seats.select_related("bot").exclude(bot__kind=Bot.Kind.PERSON)
    # Organising one competition gives no right to what a bot logged in another.
    if not access.organises(viewer, match.competition_id):
        seats = seats.filter(bot__in=access.own_bots(viewer) | access.own_stand_ins(viewer))
    if not (seats and match.accepted and match.accepted.has_logs and access.sees_play(viewer, match)):
        return []
    try:
        logs = storage.load_logs(match.accepted.public_id)
    except storage.UNREADABLE:
        return [replace(_private_log(seat, storage.SeatLog("", [], [], None)), lost=True) for seat in seats]
    return [_private_log(seat, logs[seat.position]) for seat in seats]


def private_drawings(viewer: Viewer, match_id: str) -> list[SeatDrawings]:
    """Of the seats that drew, and whose logs the viewer may read."""
    logs = [log for log in private_logs(viewer, match_id) if log.packed_drawings]
    try:
        return [SeatDrawings(log.position, log.name, unpack_drawings(log.packed_drawings)) for log in logs]
    except ValueError:
        raise LostFile("This match’s file of drawings") from None


def find(viewer: Viewer, match_id: str, *related: str) -> Match:
    """For other reads; it never leaves this package."""
    return access.one(access.visible_matches(viewer).select_related("accepted", *related), public_id=match_id)


def find_to_watch(viewer: Viewer, match_id: str) -> Match:
    """Like `find`, for a read that tells what happened in the match."""
    match = find(viewer, match_id, "map")
    if not access.sees_play(viewer, match):
        raise NotFound
    return match


def _labels(seats: Sequence[SeatDetail]) -> list[str]:
    return [
        f"{seat.name} v{seat.version}"
        if any(other.bot_id == seat.bot_id and other.version != seat.version for other in seats)
        else seat.name
        for seat in seats
    ]


def _private_log(seat: Seat, stored: storage.SeatLog) -> PrivateLog:
    marks = [(0, 0), *stored.log_marks, (0, len(stored.log))]
    passages = [Passage(turn, stored.log[start:end]) for (turn, start), (_, end) in pairwise(marks) if end > start]
    return PrivateLog(
        seat.position,
        seat.bot.name,
        seat.bot.hue,
        passages,
        list(stored.turn_ms),
        stored.exit_status,
        seat.write_problem,
        packed_drawings=stored.drawings,
    )


def _seat(seat: Seat) -> SeatDetail:
    return SeatDetail(
        position=seat.position,
        name=seat.bot.name,
        hue=seat.bot.hue,
        bot_id=seat.bot.public_id,
        handle=seat.entry.entrant.handle if seat.entry else "",
        version=seat.version.number if seat.version else None,
        rank=seat.rank,
        score=seat.score,
        fault=seat.fault,
        detail=seat.detail,
        mean_ms=seat.mean_ms,
        max_ms=seat.max_ms,
        places=seat.places,
        side=seat.side,
    )
