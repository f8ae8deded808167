"""What a person can play by hand, against whom, and the games that they have played."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from orchestrator import access
from orchestrator.access import Viewer
from orchestrator.bots.opponents import HOUSE, OPEN_TO_PRACTICE
from orchestrator.catalogue import all_games, game_named, game_title
from orchestrator.errors import NotFound
from orchestrator.matches import people
from orchestrator.models import Bot, Match
from orchestrator.reads.installs import awaits_install
from orchestrator.reads.practice import MAX_CHOICES
from orchestrator.reads.terms import Settable


@dataclass(frozen=True)
class Invitation:
    slug: str
    title: str


@dataclass(frozen=True)
class Table:
    """Opponents are each (what a command takes, what a person reads)."""

    house_bots: list[tuple[str, str]]
    own_bots: list[tuple[str, str]]
    other_bots: list[tuple[str, str]]
    usual_opponent: str
    usual_seats: int
    options: Settable
    usual_map: str


@dataclass(frozen=True)
class OwnGame:
    id: str
    game_title: str
    opponents: list[str]
    created_at: datetime
    result: str
    """`open`, `won`, `drawn`, `lost`, `played` for one seat alone, or `void`."""


def first_playable() -> Invitation | None:
    """One that is ready to be played here."""
    for game in all_games():
        if game.playable and game.house_bots and not awaits_install(game.slug):
            return Invitation(game.slug, game.title)
    return None


def table(viewer: Viewer, slug: str) -> Table:
    game = game_named(slug)
    if not game.playable:
        raise NotFound
    working = Bot.objects.filter(game=slug, kind=Bot.Kind.UPLOADED, retired_at=None, current__isnull=False)
    own = Q(pk__in=access.own_bots(viewer))

    def listed(which: Q) -> list[tuple[str, str]]:
        rows = working.filter(which).order_by("-pk").values_list("public_id", "name")[:MAX_CHOICES]
        return sorted(rows, key=lambda row: row[1].casefold())

    return Table(
        house_bots=[(f"{HOUSE}{name}", name) for name in game.house_bots],
        own_bots=listed(own),
        other_bots=listed(OPEN_TO_PRACTICE & ~own),
        usual_opponent=f"{HOUSE}{game.trial_opponent}",
        usual_seats=game.usual_seats,
        options=Settable(game.options, inherited=game.options_for_people),
        usual_map=game.map_for_people,
    )


def own_games(viewer: Viewer, most: int) -> list[OwnGame]:
    """Newest first."""
    matches = people.games().filter(requested_by=access.signed_in(viewer)).order_by("-pk")
    return [_own_game(match) for match in matches.prefetch_related("seats__bot")[:most]]


def _own_game(match: Match) -> OwnGame:
    others = list(match.seats.all())
    own = others.pop(match.ordinal)
    rivals = [seat for seat in others if own.side is None or seat.side != own.side]
    if match.state != Match.State.DONE:
        result = "open" if match.state in Match.OPEN else "void"
    elif not rivals:
        result = "played"
    elif own.rank == 1:
        result = "drawn" if any(seat.rank == 1 for seat in rivals) else "won"
    else:
        result = "lost"
    names = list(dict.fromkeys(seat.bot.name for seat in others))
    return OwnGame(match.public_id, game_title(match.game), names, match.created_at, result)
