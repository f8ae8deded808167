"""What an organiser sees of a competition's settings, maps, bots and people."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q

from games.errors import InputError
from games.registry import ability_for
from orchestrator import access
from orchestrator.access import Viewer, competition_to_organise, one
from orchestrator.catalogue import address_in, game_ref, ref_needs
from orchestrator.competitions.roster import Roster as Everyone
from orchestrator.competitions.roster import roster_of
from orchestrator.competitions.stage_maps import maps_due, shared_maps
from orchestrator.models import Bot, Competition, Entrant, Stage, Worker
from orchestrator.reads.accounts import resettable_people
from orchestrator.reads.bots import BotSummary, OwnBot, summarise, with_status
from orchestrator.reads.downloads import Download
from orchestrator.reads.games import MapPreview, known_game, map_preview

MAPS_DRAWN = 48


@dataclass(frozen=True)
class Settings:
    name: str
    description: str
    is_public: bool
    registration: str
    join_code: str
    bots_per_owner: int | None
    use_aliases: bool
    limits: dict[str, Any]
    """Those that differ from the defaults."""
    turn_seconds: float | None
    """The game's own."""
    max_turns: int | None
    options: dict[str, Any] = field(default_factory=dict)
    """Those that are set."""


@dataclass(frozen=True)
class Readiness:
    maps: int
    bots: int
    working: int
    slots: int
    without_working_entry: int
    """People."""


@dataclass(frozen=True)
class MapRow:
    id: str
    name: str
    in_use: bool
    set_aside: bool
    preview: MapPreview | None
    source_name: str = ""
    """What a secret map was called when it was added."""


@dataclass(frozen=True)
class UnplayedMaps:
    stage: int
    stage_name: str
    rounds: int
    maps: list[str]


@dataclass(frozen=True)
class EntrantRow:
    own: OwnBot
    alias: str
    eligible: bool
    disqualified: bool


@dataclass(frozen=True)
class Roster:
    entrants: list[EntrantRow]
    house_bots: dict[str, str]
    """Those not yet entered: name -> how it plays."""
    earlier_bots: list[BotSummary]
    """From the viewer's other competitions, to be carried over."""


@dataclass(frozen=True)
class Person:
    username: str
    organisation: str
    bots: list[str]
    has_working_entry: bool
    may_reset: bool


@dataclass(frozen=True)
class People:
    organisers: list[str]
    members: list[Person]
    """Those with no working entry first."""
    founder: str = ""

    @property
    def all_may_be_reset(self) -> bool:
        return all(person.may_reset for person in self.members)


def settings(viewer: Viewer, slug: str) -> Settings:
    row = competition_to_organise(viewer, slug)
    game = known_game(address_in(row))
    return Settings(
        name=row.name,
        description=row.description,
        is_public=row.is_public,
        registration=row.registration,
        join_code=row.join_code,
        bots_per_owner=row.bots_per_owner,
        use_aliases=row.use_aliases,
        limits=row.limits,
        turn_seconds=game.turn_seconds if game else None,
        max_turns=game.max_turns if game else None,
        options=row.options,
    )


def readiness(viewer: Viewer, slug: str) -> Readiness:
    competition = competition_to_organise(viewer, slug)
    entrants = competition.entrants.not_retired().filter(withdrawn_at=None, disqualified_by=None, reference_only=False)
    workers = Worker.objects.available()
    needs = {ability_for(competition.game)}
    with suppress(InputError, FileNotFoundError):  # The page must open even if the game's copy is lost.
        ref = game_ref(competition.game, competition.game_bundle)
        needs = ref_needs(ref) if ref.bundle else needs | ref_needs(ref)
    everyone = roster_of(competition)
    working = [key for key, credit in everyone.credits.items() if credit.has_version]
    return Readiness(
        maps=competition.maps.filter(set_aside=False).count(),
        bots=entrants.count(),
        working=entrants.filter(pk__in=working).count(),
        slots=sum(worker.slots for worker in workers if needs <= worker.abilities.keys()),
        without_working_entry=sum(not person.has_working_entry for person in _members(viewer, competition, everyone)),
    )


def maps(viewer: Viewer, slug: str, drawn_page: int = 1, secret_of: int | None = None) -> list[MapRow]:
    """Those that its stages share, or the secret ones of one stage. Only those of one page have previews."""
    competition = competition_to_organise(viewer, slug)
    used = {key for stage in competition.stages.all() for key in stage.map_ids}
    listed = (
        one(competition.stages.all(), number=secret_of).secret_maps.all() if secret_of else shared_maps(competition)
    )
    rows = list(listed.defer("text"))
    first = min(drawn_page - 1, max(len(rows) - 1, 0) // MAPS_DRAWN) * MAPS_DRAWN
    game = address_in(competition)
    previews = {row.pk: map_preview(game, row.text) for row in listed[first : first + MAPS_DRAWN]}
    return [
        MapRow(row.public_id, row.name, row.pk in used, row.set_aside, previews.get(row.pk), row.source_name)
        for row in rows
    ]


def unplayed_maps(viewer: Viewer, slug: str) -> list[UnplayedMaps]:
    """A round robin plays one map a round, so one that has yet to start may be too short to reach them all."""
    competition = competition_to_organise(viewer, slug)
    to_cover_all = [Stage.Format.ROUND_ROBIN, Stage.Format.GAUNTLET, Stage.Format.SOLO]
    pending = competition.stages.filter(state=Stage.State.PENDING, format__in=to_cover_all)
    return [
        UnplayedMaps(stage.number, stage.name, stage.rounds, names[stage.rounds :])
        for stage in pending
        if stage.rounds and stage.rounds < len(names := list(maps_due(stage).values_list("name", flat=True)))
    ]


def map_file(viewer: Viewer, slug: str, map_id: str) -> Download:
    game_map = one(competition_to_organise(viewer, slug).maps.all(), public_id=map_id)
    return Download(f"{game_map.source_name or game_map.name}.txt", game_map.text.encode())


def roster(viewer: Viewer, slug: str) -> Roster:
    competition = competition_to_organise(viewer, slug)
    entrants = competition.entrants.filter(withdrawn_at=None)
    by_bot = {entrant.bot.public_id: entrant for entrant in entrants.select_related("bot")}
    rows = [
        EntrantRow(own, entrant.alias, entrant.eligible, entrant.disqualified_by_id is not None)
        for own in with_status(Bot.objects.filter(pk__in=entrants.values("bot")))
        if (entrant := by_bot.get(own.bot.id))
    ]
    game = known_game(address_in(competition))
    entered = {row.own.bot.name for row in rows}
    earlier = (
        access.readable_bots(viewer)
        .filter(game=competition.game, retired_at=None, current__isnull=False, entrants__isnull=False)
        .exclude(Q(kind=Bot.Kind.HOUSE) | Q(pk__in=entrants.values("bot")))
    )
    return Roster(
        entrants=rows,
        house_bots={name: bot.summary for name, bot in game.house_bots.items() if name not in entered} if game else {},
        earlier_bots=[summarise(bot) for bot in earlier.distinct().select_related("owner", "team").order_by("name")],
    )


def people(viewer: Viewer, slug: str) -> People:
    competition = competition_to_organise(viewer, slug)
    organisers = competition.organisers.order_by("username").values_list("username", flat=True)
    founder = organisers.filter(pk=competition.founder_id or 0).first()
    return People(list(organisers), _members(viewer, competition, roster_of(competition)), founder or "")


def _members(viewer: Viewer, competition: Competition, everyone: Everyone) -> list[Person]:
    """Everyone who has joined, and the teammates who share their bots, unless an organiser has removed them."""
    entered: dict[int, list[Entrant]] = defaultdict(list)
    entrants = competition.entrants.not_retired().filter(withdrawn_at=None, pk__in=everyone.credits)
    for entrant in entrants.select_related("bot").order_by("pk"):
        for owner in everyone.credits[entrant.pk].owners:
            entered[owner].append(entrant)
    listed = {*entered, *competition.memberships.values_list("user", flat=True)}
    listed.difference_update(competition.removals.values_list("user", flat=True))
    resettable = set(resettable_people(viewer).filter(pk__in=listed).values_list("pk", flat=True))
    members = [
        Person(
            person.username,
            person.organisation,
            bots=[entrant.bot.name for entrant in entered[key]],
            has_working_entry=any(everyone.credits[entrant.pk].has_version for entrant in entered[key]),
            may_reset=key in resettable,
        )
        for key, person in everyone.people.items()
        if key in listed
    ]
    return sorted(members, key=lambda person: (person.has_working_entry, person.username.casefold()))
