"""One stage as one viewer may see it, and who plays in it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from games.interface import Scoring
from orchestrator import access
from orchestrator.access import CompetitionAccess, Viewer
from orchestrator.catalogue import address_in, game_address, game_title, known_game
from orchestrator.errors import NotFound
from orchestrator.formats.traits import FormatTraits
from orchestrator.models import ArchivedRoster, Entry, Map, Stage
from orchestrator.models.competitions import retirement_in

from .roster import Credit
from .stage_maps import has_maps

LARGE = 150
"""A stage with more entries has its ratings fitted in the background, and its players read a few at a time."""


@dataclass(frozen=True)
class StageSummary(FormatTraits):
    number: int
    name: str
    format: str
    format_name: str
    state: str
    """`pending`, `starting`, `running` or `finished`, as far as the viewer may know."""
    seats: int
    rounds: int | None
    learning: bool
    hidden: bool
    deadline: datetime | None
    starts_at: datetime | None
    has_sides: bool = False
    continuous: bool = False

    @property
    def begun(self) -> bool:
        return self.state in (Stage.State.RUNNING, Stage.State.FINISHED)

    @property
    def scoring(self) -> Scoring:
        if self.seats <= 2:
            return Scoring.SOLO if self.is_solo else Scoring.DUEL
        return Scoring.TEAMS if self.has_sides else Scoring.FREE_FOR_ALL

    @property
    def is_free_for_all(self) -> bool:
        return self.scoring is Scoring.FREE_FOR_ALL

    is_melee = is_free_for_all
    """Its name in release 0.1.0."""


@dataclass(frozen=True)
class Header:
    slug: str
    name: str
    game: str
    game_title: str
    is_public: bool
    imported: bool
    paused: bool
    organises: bool
    stages: tuple[StageSummary, ...]
    archived: bool = False
    has_marks: bool = False
    has_maps: bool = True
    """False if all it has is the stand-in that a game without maps is played on."""

    @property
    def state(self) -> str:
        """`upcoming`, `running`, `paused`, `between` stages, or `finished`."""
        states = {stage.state for stage in self.stages}
        if states <= {Stage.State.PENDING}:
            return "upcoming"
        if states == {Stage.State.FINISHED}:
            return "finished"
        if states == {Stage.State.FINISHED, Stage.State.PENDING}:
            return "between"
        return "paused" if self.paused else "running"

    @property
    def has_bracket(self) -> bool:
        return any(stage.is_bracket for stage in self.stages)

    @property
    def has_opponents(self) -> bool:
        return not all(stage.is_solo for stage in self.stages)

    @property
    def next_deadline(self) -> datetime | None:
        if self.archived:
            return None
        now = timezone.now()
        return min((stage.deadline for stage in self.stages if stage.deadline and stage.deadline > now), default=None)

    @property
    def current(self) -> StageSummary | None:
        """The latest stage that has begun, or else the first."""
        return next((stage for stage in reversed(self.stages) if stage.begun), next(iter(self.stages), None))


@dataclass(frozen=True)
class Player:
    """An entry, with what is public about its bot."""

    entry_id: int
    handle: str
    bot_id: str
    name: str
    hue: int
    version: int | None
    language: str
    author: str
    organisation: str
    country: str
    active: bool
    eligible: bool
    disqualified: bool
    dropped_out: bool
    """It was retired before its round robin ended. It has no rank, or a lucky start could be kept as a win."""
    is_reference: bool = False

    @property
    def status(self) -> str:
        """Why it cannot win, if it cannot."""
        reasons = {"disqualified": self.disqualified, "retired": self.dropped_out, "not eligible": not self.eligible}
        return next((reason for reason, holds in reasons.items() if holds), "")

    @property
    def key(self) -> str:
        """Names this version of the bot, for a ladder, where its handle stands for all of them."""
        return f"{self.handle}@{self.version}" if self.version else self.handle


@dataclass(frozen=True)
class MapName:
    key: int
    id: str
    name: str


@dataclass(frozen=True)
class Scope:
    """One stage as one viewer may see it. The reads about a stage take this, so that the gate is passed once."""

    competition: Header
    stage: StageSummary
    sight: CompetitionAccess
    row: Stage

    @cached_property
    def is_large(self) -> bool:
        return bool(self.sight.entries(self.row).order_by().values("pk")[LARGE : LARGE + 1])

    @cached_property
    def players(self) -> dict[int, Player]:
        """By entry, in seeding order. On a ladder it includes versions that have been replaced."""
        return self._players(self.sight.entries(self.row))

    def players_of(self, entries: Collection[int]) -> dict[int, Player]:
        """Part of `players`, without the cost of the rest. The keys must come from this viewer's own reads."""
        if self.is_large:
            return self._players(Entry.objects.filter(pk__in=entries))
        return {entry: player for entry, player in self.players.items() if entry in entries}

    def versions_of(self, handles: Collection[str]) -> list[Player]:
        """Every entry of these bots."""
        if not self.is_large:
            return [player for player in self.players.values() if player.handle in handles]
        return list(self.players_of(self.entry_handles(handles)).values())

    def entry_handles(self, handles: Collection[str]) -> dict[int, str]:
        """Entry -> handle, for every entry of these bots."""
        if not self.stage.begun:
            return {}
        # PostgreSQL refuses to compare with a NUL, which no handle holds.
        entrants = self.sight.competition.entrants.filter(handle__in=[one for one in handles if "\0" not in one])
        # Not narrowed to the stage here, or SQLite would read all of its entries.
        rows = Entry.objects.filter(entrant__in=entrants).values_list("pk", "entrant__handle", "stage")
        return {entry: handle for entry, handle, stage in rows if stage == self.row.pk}

    @cached_property
    def archived_credits(self) -> dict[str, dict[str, Any]]:
        """Entrant's id -> the fields of its `Credit`, once the competition is archived."""
        if self.sight.competition.archived_at is None:
            return {}
        rosters = ArchivedRoster.objects.filter(competition=self.sight.competition)
        return rosters.values_list("credits", flat=True).first() or {}

    def _players(self, entries: QuerySet[Entry]) -> dict[int, Player]:
        bot = "entrant__bot__"
        rows = entries.values_list(
            *("pk", "entrant__handle", f"{bot}public_id", f"{bot}name", f"{bot}hue", "version__number"),
            *("version__language", f"{bot}team__name", f"{bot}owner__username"),
            *(f"{bot}owner__organisation", f"{bot}owner__country"),
            *("active", "entrant__eligible", "entrant__disqualified_by", f"{bot}retired_at", "entrant", "is_reference"),
        )
        players = {}
        in_rounds = self.row.has_set_length
        # When a hidden stage ended is a secret until all of it is released.
        secret = self.stage.hidden and not self.sight.sees_hidden and self.stage.state != Stage.State.FINISHED
        ended = None if secret else self.row.finished_at
        for pk, handle, bot_id, name, hue, version, language, team, owner, organisation, country, *status in rows:
            active, eligible, ruling, retired, entrant, is_reference = status
            retired = retirement_in(self.sight.competition, retired)
            dropped_out = in_rounds and retired is not None and (ended is None or retired < ended)
            players[pk] = Player(
                *(pk, handle, bot_id, name, hue, version, language or "", team or owner or ""),
                *(organisation or "", country or "", active, eligible, ruling is not None, dropped_out, is_reference),
            )
            if fields := self.archived_credits.get(str(entrant)):
                credit = Credit(**fields)
                players[pk] = replace(
                    players[pk], author=credit.author, organisation=credit.organisation, country=credit.country
                )
        return players

    @cached_property
    def maps(self) -> list[MapName]:
        """Empty until the stage has begun, since an organiser may want its maps to be a surprise."""
        if not self.stage.begun:
            return []
        rows = Map.objects.filter(competition=self.sight.competition).values_list("pk", "public_id", "name")
        played = set(self.row.map_ids)
        return [MapName(*row) for row in rows if row[0] in played]

    @cached_property
    def has_secret_maps(self) -> bool:
        return self.row.secret_maps.exists()

    @cached_property
    def game_address(self) -> str:
        """Names the copy of the game that it plays by."""
        pinned = self.row.terms if self.stage.begun else None
        return game_address(self.competition.game, pinned.bundle) if pinned else address_in(self.sight.competition)

    @cached_property
    def seat_names(self) -> list[str]:
        """Such as White and Black. Empty if the game does not name them all."""
        game = known_game(self.game_address)
        names = list(game.seat_names[: self.stage.seats]) if game else []
        return names if len(names) == self.stage.seats else []

    @property
    def awaits_bots(self) -> bool:
        """A ladder may open before it has two bots to pair, and a continuous stage before it has any to score."""
        is_open = self.stage.takes_new_versions and self.stage.state == Stage.State.RUNNING
        needed = 2 if self.stage.is_ladder else 1
        bots = self.sight.entries(self.row).filter(is_reference=False).order_by().values("entrant").distinct()
        return is_open and len(bots[:needed]) < needed

    def entries(self, name: str) -> list[Player]:
        """Those that a handle or a key names, newest first."""
        named = [one for one in self.versions_of({name, name.rpartition("@")[0]}) if name in (one.handle, one.key)]
        if not named:
            raise NotFound
        return sorted(named, key=lambda player: (player.active, player.entry_id), reverse=True)

    def player(self, name: str) -> Player:
        return self.entries(name)[0]

    def map(self, name: str) -> MapName:
        for game_map in self.maps:
            if game_map.name == name:
                return game_map
        raise NotFound


def scope_of(viewer: Viewer, slug: str, stage: int | None = None) -> Scope:
    """The stage with this number, or else the current one."""
    competition_access = access.access_to(viewer, slug)
    rows = list(competition_access.competition.stages.all())
    competition = header_of(competition_access, rows)
    for row, summary in zip(rows, competition.stages, strict=True):
        if summary.number == stage or (stage is None and summary is competition.current):
            return Scope(competition, summary, competition_access, row)
    raise NotFound


def header_of(sight: CompetitionAccess, stages: list[Stage]) -> Header:
    competition = sight.competition
    return Header(
        slug=competition.slug,
        name=competition.name,
        game=competition.game,
        game_title=game_title(competition.game),
        is_public=competition.is_public,
        imported=competition.imported,
        paused=competition.paused,
        organises=sight.sees_hidden,
        archived=competition.archived_at is not None,
        has_marks=any(stage.marking for stage in stages),
        has_maps=has_maps(competition),
        stages=tuple(
            StageSummary(
                number=stage.number,
                name=stage.name,
                format=stage.format,
                format_name=Stage.Format(stage.format).label,
                state=sight.state(stage),
                seats=stage.seats,
                rounds=stage.rounds,
                learning=stage.learning,
                hidden=stage.hidden,
                deadline=stage.deadline,
                starts_at=stage.starts_at,
                has_sides=stage.has_sides,
                continuous=stage.continuous,
            )
            for stage in stages
        ),
    )
