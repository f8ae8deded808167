"""Lists that programs page through, newest first. A page is found by the public id of the last row before it."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from games.interface import STAND_IN_MAP, Game, GameMap
from orchestrator import access
from orchestrator.access import Row, Viewer, one
from orchestrator.bots.opponents import OPEN_TO_PRACTICE
from orchestrator.competitions.stage_maps import shared_maps
from orchestrator.errors import Invalid, NotFound
from orchestrator.models import Map
from orchestrator.reads.bots import BotSummary, summarise

GENERATED = "generated"


@dataclass(frozen=True)
class CompetitionLine:
    slug: str
    name: str
    game: str
    is_public: bool
    imported: bool
    created_at: datetime
    archived_at: datetime | None


@dataclass(frozen=True)
class OpenMap:
    id: str
    name: str
    text: str


def competitions(viewer: Viewer, cursor: str, most: int) -> list[CompetitionLine]:
    rows = after(access.visible_competitions(viewer), cursor, "slug")[:most]
    return [CompetitionLine(*row) for row in rows.values_list(*CompetitionLine.__annotations__)]


def bots(viewer: Viewer, own: bool, game: str, cursor: str, most: int) -> list[BotSummary]:
    """The viewer's own, or else all that anyone may practise against."""
    if own:
        access.signed_in(viewer)
    rows = access.own_bots(viewer) if own else access.visible_bots(viewer)
    rows = after(rows.filter(game=game) if game else rows, cursor)
    if not own:
        rows = rows.filter(OPEN_TO_PRACTICE)
    return [summarise(bot) for bot in rows.select_related("owner", "team")[:most]]


def open_maps(viewer: Viewer, slug: str) -> QuerySet[Map]:
    """For other reads. A map is no secret once a stage that plays it has begun, unless it is that stage's own.

    Not even an organiser practises on a secret map, since the bot's owners could watch the match.
    """
    competition_access = access.access_to(viewer, slug)
    if competition_access.sees_hidden:
        return shared_maps(competition_access.competition)
    begun = [
        stage
        for stage in competition_access.competition.stages.all()
        if competition_access.state(stage) in ("running", "finished")
    ]
    return shared_maps(competition_access.competition).filter(pk__in={key for stage in begun for key in stage.map_ids})


def open_map(viewer: Viewer, slug: str, map_id: str) -> OpenMap:
    found = one(open_maps(viewer, slug), public_id=map_id)
    return OpenMap(found.public_id, found.name, found.text)


def practice_map(viewer: Viewer, game: Game, wanted: str, seed: int) -> GameMap:
    """For commands. One of the game's own, a generated one, or COMPETITION/NAME."""
    own = game.maps()
    slug, slash, name = wanted.partition("/")
    if slash:
        found = open_maps(viewer, slug).filter(competition__game=game.slug, name=name).first()
        if found is None:
            raise Invalid(f"{slug} has no {game.title} map called {name!r} in a stage that has begun.")
        return GameMap(found.name, found.text)
    if named := [each for each in own if each.name.lower() == wanted.lower()]:
        return named[0]
    if game.generate_map and (wanted.lower() == GENERATED or not (wanted or own)):
        return game.generate_map(seed)
    if not wanted:
        return own[seed % len(own)] if own else STAND_IN_MAP
    names = [each.name for each in own]
    if game.generate_map:
        names.append(GENERATED)
    raise Invalid(f"There is no map called {wanted!r}. The choices are: {', '.join([*names, 'COMPETITION/NAME'])}.")


def after(rows: QuerySet[Row], cursor: str, key: str = "public_id") -> QuerySet[Row]:
    """For other reads. Database ids stay out of cursors, since their gaps would tell of hidden rows."""
    try:
        return (rows.filter(pk__lt=one(rows, **{key: cursor}).pk) if cursor else rows).order_by("-pk")
    except NotFound:
        raise Invalid("That cursor does not belong to this list. Start again without one.") from None
