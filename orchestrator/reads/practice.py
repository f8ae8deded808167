"""A bot's practice matches, and what it can be set against."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from games.interface import Scoring
from games.matches.seat_counts import counts_in_words
from orchestrator import access
from orchestrator.access import Viewer, one
from orchestrator.bots import opponents
from orchestrator.bots.opponents import HOUR, rehearsed
from orchestrator.catalogue import game_in, game_named, known_game
from orchestrator.models import Bot, Match, Seat
from orchestrator.reads.listings import OPEN_TO_PRACTICE, after, open_maps
from orchestrator.stats import verdicts
from orchestrator.stats.luck import Luck, luck_of

LUCK_SAMPLE = 100
MAX_CHOICES = 500
MAX_BOTS_LISTED = 100


@dataclass(frozen=True)
class CasualSeat:
    name: str
    hue: int
    bot_id: str
    version: int
    rank: int | None
    score: float | None
    fault: str
    side: int | None = None


@dataclass(frozen=True)
class PracticeLine(verdicts.Sided):
    id: str
    state: str
    map: str
    seed: int
    turns: int | None
    created_at: datetime
    ordinal: int
    seats: list[CasualSeat]

    @property
    def own(self) -> CasualSeat:
        """The version that asked moves on to another seat with each match of a request."""
        return self.seats[self.ordinal % len(self.seats)]

    @property
    def winner(self) -> CasualSeat | None:
        """In a game of teams, the first seat of the side that won."""
        return next(iter(verdicts.winning_side(self.seats)), None)

    @property
    def is_self_play(self) -> bool:
        return len({(seat.bot_id, seat.version) for seat in self.seats}) == 1


@dataclass(frozen=True)
class SelfPlay:
    version: int
    luck: Luck


@dataclass(frozen=True)
class Choices:
    """Each as (what a command takes, what a person reads)."""

    house_bots: list[tuple[str, str]]
    bots: list[tuple[str, str]]
    versions: list[int]
    """Of this bot, those that can play; newest first."""
    maps: dict[str, list[tuple[str, str]]]
    """By where they come from."""
    generates_maps: bool
    min_seats: int
    max_seats: int
    matches_left: int
    """Of this hour's quota."""
    seat_counts: str = ""
    """In words."""
    has_sides: bool = False
    has_more_bots: bool = False
    """Any that `bots` leaves out can be found by `opponent_named`."""


def practice_matches(viewer: Viewer, bot_id: str, most: int, cursor: str = "") -> list[PracticeLine]:
    """Newest first."""
    bot = one(access.readable_bots(viewer), public_id=bot_id)
    matches = after(Match.objects.filter(bot=bot, kind=Match.Kind.PRACTICE), cursor)[:most]
    rows = list(matches.values_list("pk", "public_id", "state", "map__name", "seed", "turns", "created_at", "ordinal"))
    seats = defaultdict(list)
    columns = ("bot__name", "bot__hue", "bot__public_id", "version__number", "rank", "score", "fault", "side")
    for match, *seat in Seat.objects.filter(match__in=[row[0] for row in rows]).values_list("match", *columns):
        seats[match].append(CasualSeat(*seat))
    return [PracticeLine(*row[1:], seats[row[0]]) for row in rows]


def self_play(viewer: Viewer, bot_id: str) -> SelfPlay | None:
    """From its latest match against copies of itself, and the recent ones of the same version and size."""
    lines = practice_matches(viewer, bot_id, LUCK_SAMPLE)
    lines = [line for line in lines if line.is_self_play and line.state == "done" and len(line.seats) > 1]
    game = known_game(one(access.readable_bots(viewer), public_id=bot_id).game)
    # Luck is measured in shares of the score, which mean nothing where scores only put seats in order.
    if not lines or (game and game.scoring and not game.ranked_by_share):
        return None
    kinds = [(line.seats[0].version, len(line.seats)) for line in lines]
    alike = [line for line, kind in zip(lines, kinds, strict=True) if kind == kinds[0]]
    scores = []
    for line in alike:
        scores.append([seat.score or 0 for seat in line.seats])
    return SelfPlay(kinds[0][0], luck_of(scores))


def choices(viewer: Viewer, bot_id: str) -> Choices:
    bot = one(access.readable_bots(viewer), public_id=bot_id)
    like = rehearsed(viewer, bot)
    game = game_in(like) if like else game_named(bot.game)
    newest = _others(viewer, bot).order_by("-pk").values_list("public_id", "name")
    own = newest.filter(pk__in=access.own_bots(viewer))
    others = list(dict.fromkeys([*own[: MAX_BOTS_LISTED + 1], *newest[: MAX_BOTS_LISTED + 1]]))
    maps = {game.title: [(each.name, each.name) for each in game.maps()[:MAX_CHOICES]]}
    entered = access.visible_competitions(viewer).filter(entrants__bot=bot, archived_at=None).order_by("-pk")
    for slug, title in entered.values_list("slug", "name")[:5]:
        names = open_maps(viewer, slug).values_list("name", flat=True)[:MAX_CHOICES]
        maps[title] = [(f"{slug}/{name}", name) for name in names]
    used = opponents.practice_matches().filter(requested_by=viewer.user_id or 0, created_at__gt=timezone.now() - HOUR)
    return Choices(
        house_bots=[(f"house:{name}", name) for name in game.house_bots],
        bots=sorted(others[:MAX_BOTS_LISTED], key=lambda row: row[1].casefold()),
        versions=list(bot.versions.filter(state="ready").order_by("-number").values_list("number", flat=True)),
        maps={title: named for title, named in maps.items() if named},
        generates_maps=game.generate_map is not None,
        min_seats=game.min_seats,
        max_seats=game.max_seats,
        seat_counts=counts_in_words(game.allowed_seats),
        has_sides=game.scoring is Scoring.TEAMS,
        matches_left=max(settings.PRACTICE_PER_HOUR - used.count(), 0),
        has_more_bots=len(others) > MAX_BOTS_LISTED,
    )


def opponent_named(viewer: Viewer, bot_id: str, name: str) -> str | None:
    """The id of a bot that this one could be set against."""
    others = _others(viewer, one(access.readable_bots(viewer), public_id=bot_id))
    return others.filter(name__iexact=name).values_list("public_id", flat=True).first()


def _others(viewer: Viewer, bot: Bot) -> QuerySet[Bot]:
    working = Bot.objects.filter(game=bot.game, kind=Bot.Kind.UPLOADED, retired_at=None, current__isnull=False)
    return working.filter(OPEN_TO_PRACTICE | Q(pk__in=access.own_bots(viewer))).exclude(pk=bot.pk)
