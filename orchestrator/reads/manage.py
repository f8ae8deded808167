"""What an organiser sees of a competition's settings, maps, bots and people."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Lower

from games.errors import InputError
from games.registry import ability_for
from orchestrator import access
from orchestrator.access import Viewer, competition_to_organise, one
from orchestrator.catalogue import address_in, game_ref, ref_needs
from orchestrator.competitions.roster import Roster as Everyone
from orchestrator.competitions.roster import archived_roster, team_members
from orchestrator.competitions.stage_maps import maps_due, shared_maps
from orchestrator.models import Bot, Competition, Entrant, Stage, User, Worker
from orchestrator.reads.accounts import resettable_people
from orchestrator.reads.bots import BotSummary, OwnBot, summarise, with_status
from orchestrator.reads.downloads import Download
from orchestrator.reads.games import MapPreview, known_game, map_preview
from orchestrator.reads.long_lists import LongList

MAPS_DRAWN = 48
EARLIER_BOTS_LISTED = 200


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
    students: int = 0
    students_joined: int = 0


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
    reference_only: bool = False
    """It plays only as a gauntlet's reference."""


@dataclass(frozen=True)
class Roster:
    entrants: Sequence[EntrantRow]
    house_bots: dict[str, str]
    """Those not yet entered: name -> how it plays."""
    earlier_bots: list[BotSummary]
    """From the viewer's other competitions, to be carried over."""
    has_more_earlier_bots: bool = False


@dataclass(frozen=True)
class Person:
    username: str
    organisation: str
    bots: list[str]
    has_working_entry: bool
    may_reset: bool
    name: str = ""
    """As the roster has it."""


@dataclass(frozen=True)
class People:
    organisers: list[str]
    members: Sequence[Person]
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
    entered = _entered(competition)
    in_play = set(entrants.values_list("pk", flat=True))
    students = competition.students.filter(dropped=False)
    return Readiness(
        maps=competition.maps.filter(set_aside=False).count(),
        bots=len(in_play),
        working=len(in_play & entered.working_entrants),
        slots=sum(worker.slots for worker in workers if needs <= worker.abilities.keys()),
        without_working_entry=len(entered.people - entered.working_people),
        students=students.count(),
        students_joined=students.exclude(user=None).count(),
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
    whole = searched_roster(viewer, slug, "", None)
    return replace(whole, entrants=list(whole.entrants))


def searched_roster(viewer: Viewer, slug: str, search: str, most_earlier: int | None = EARLIER_BOTS_LISTED) -> Roster:
    """Only the bots with `search` in their name or author. Rows are made when they are asked for."""
    competition = competition_to_organise(viewer, slug)
    entrants = competition.entrants.filter(withdrawn_at=None)
    found = Q(name__icontains=search) | Q(owner__username__icontains=search) | Q(team__name__icontains=search)
    bots = Bot.objects.filter(found if search else Q(), pk__in=entrants.values("bot"))
    in_order = bots.alias(is_retired=Q(retired_at__isnull=False)).order_by("is_retired", Lower("name"), "pk")

    def rows(keys: Sequence[int]) -> list[EntrantRow]:
        by_bot = {entrant.bot.public_id: entrant for entrant in entrants.filter(bot__in=keys).select_related("bot")}
        return [
            EntrantRow(
                own, entrant.alias, entrant.eligible, entrant.disqualified_by_id is not None, entrant.reference_only
            )
            for own in with_status(Bot.objects.filter(pk__in=keys))
            if (entrant := by_bot.get(own.bot.id))
        ]

    game = known_game(address_in(competition))
    house_bots = {name: bot.summary for name, bot in game.house_bots.items()} if game else {}
    namesakes = entrants.filter(bot__name__in=house_bots).exclude(bot__kind=Bot.Kind.UPLOADED)
    renamed = entrants.filter(bot__kind=Bot.Kind.HOUSE).exclude(bot__house_name="")
    entered = {*namesakes.values_list("bot__name", flat=True), *renamed.values_list("bot__house_name", flat=True)}
    earlier = (
        access.readable_bots(viewer)
        .filter(found if search else Q(), game=competition.game, retired_at=None, current__isnull=False)
        .filter(Exists(Entrant.objects.filter(bot=OuterRef("pk"))))
        .exclude(Q(kind=Bot.Kind.HOUSE) | Q(pk__in=entrants.values("bot")))
    )
    listed = list(earlier.select_related("owner", "team").order_by("name")[: most_earlier and most_earlier + 1])
    return Roster(
        entrants=LongList(list(in_order.values_list("pk", flat=True)), rows),
        house_bots={name: summary for name, summary in house_bots.items() if name not in entered},
        earlier_bots=[summarise(bot) for bot in listed[:most_earlier]],
        has_more_earlier_bots=len(listed) > len(listed[:most_earlier]),
    )


def people(viewer: Viewer, slug: str) -> People:
    whole = searched_people(viewer, slug, "")
    return replace(whole, members=list(whole.members))


def searched_people(viewer: Viewer, slug: str, search: str) -> People:
    """Only the members with `search` in their name, username or organisation. Rows are made when asked for."""
    competition = competition_to_organise(viewer, slug)
    organisers = competition.organisers.order_by("username").values_list("username", flat=True)
    founder = organisers.filter(pk=competition.founder_id or 0).first()
    entered = _entered(competition)
    profiles = _profiles(competition, entered)
    real_names = dict(competition.students.filter(dropped=False).values_list("user", "name"))

    def rows(keys: Sequence[int]) -> list[Person]:
        resettable = set(resettable_people(viewer).filter(pk__in=keys).values_list("pk", flat=True))
        own: dict[int, list[int]] = {key: [] for key in keys}
        for entrant, owner in entered.owners:
            if owner in own:
                own[owner].append(entrant)
        bots = Entrant.objects.filter(pk__in=[entrant for each in own.values() for entrant in each])
        names = dict(bots.values_list("pk", "bot__name"))
        return [
            Person(
                *profiles[key],
                bots=[names[each] for each in own[key]],
                has_working_entry=key in entered.working_people,
                may_reset=key in resettable,
                name=real_names.get(key, ""),
            )
            for key in keys
        ]

    search = search.casefold()
    keys = [
        key
        for key, profile in profiles.items()
        if key in entered.people and search in "\n".join([*profile, real_names.get(key, "")]).casefold()
    ]
    keys.sort(key=lambda key: (key in entered.working_people, profiles[key][0].casefold()))
    return People(list(organisers), LongList(keys, rows), founder or "")


@dataclass(frozen=True)
class _Entered:
    owners: list[tuple[int, int]]
    """An entrant that has neither withdrawn nor retired, and an owner of it."""
    working_entrants: set[int]
    working_people: set[int]
    members: set[int]
    people: set[int]
    """Everyone who has joined, and the teammates who share their bots, unless an organiser has removed them."""
    archived: Everyone | None


def _entered(competition: Competition) -> _Entered:
    archived = archived_roster(competition)
    teams = team_members(competition)
    entrants = competition.entrants.not_retired().filter(withdrawn_at=None).order_by("pk")
    owners = []
    working = set()
    for key, team, owner, current in entrants.values_list("pk", "bot__team", "bot__owner", "bot__current"):
        owned_by = teams[team] if team else [owner]
        has_version = current is not None
        if archived:
            credit = archived.credits.get(key)
            owned_by = credit.owners if credit else []
            has_version = bool(credit and credit.has_version)
        owners += [(key, person) for person in owned_by if person]
        if has_version:
            working.add(key)
    members = set(competition.memberships.values_list("user", flat=True))
    people = members.union(person for _, person in owners) - set(competition.removals.values_list("user", flat=True))
    if archived:
        people &= archived.people.keys()
    return _Entered(owners, working, {person for key, person in owners if key in working}, members, people, archived)


def _profiles(competition: Competition, entered: _Entered) -> dict[int, tuple[str, str]]:
    """Person -> their username and organisation."""
    if entered.archived:
        return {key: (person.username, person.organisation) for key, person in entered.archived.people.items()}
    listed = Q(pk__in=competition.memberships.values("user")) | Q(pk__in=entered.people - entered.members)
    rows = User.objects.filter(listed).values_list("pk", "username", "organisation")
    return {key: (username, organisation) for key, username, organisation in rows}
