"""Practice matches: unrated, private to the bot's keepers, and never writing learning data."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from games.interface import Game, GameMap
from games.matches.sides import Layout
from orchestrator.access import Viewer
from orchestrator.bots import seating
from orchestrator.bots.opponents import HOUR, SELF, challenger, check_practice_quota, opponent, rehearsed, terms_for
from orchestrator.catalogue import check_seats
from orchestrator.errors import Invalid, TooMany
from orchestrator.matches import terms, unrated
from orchestrator.models import Match
from orchestrator.reads.listings import open_maps

GENERATED = "generated"
MAX_WAITING = 10
"""For one person. Practice jumps the queue, so a pile of it would hold up everyone else's."""


def start_practice(
    actor: Viewer,
    bot_id: str,
    opponents: Sequence[str],
    *,
    version: int | None = None,
    game_map: str = "",
    seats: int | None = None,
    seed: int | None = None,
    matches: int = 1,
    competition: str = "",
    options: Mapping[str, Any] | None = None,
) -> list[str]:
    """Returns the matches' ids. Opponents repeat to fill the seats. Each further match takes the next seed and seat.

    In a game of teams the bot fills one side. A match of one seat needs no opponent.

    `game_map` is the name of one of the game's own, `generated`, COMPETITION/NAME, or empty for any of the game's own.
    They are played by the terms of `competition`, or else of the one that the bot entered last, under any `options`.
    """
    ours = challenger(actor, bot_id, version)
    pinned = terms_for(actor, ours.bot, competition, options)
    game = terms.game_of(pinned)
    layout = _layout(game, opponents, seats)
    if not 1 <= matches <= MAX_WAITING:
        raise Invalid(f"Ask for 1 to {MAX_WAITING} matches at a time.")
    like = rehearsed(actor, ours.bot, competition)
    others = [opponent(actor, ours, name, like) for name in opponents]
    first = secrets.randbelow(1_000_000) if seed is None else seed
    maps = [_map(actor, game, game_map, first + number) for number in range(matches)]
    practice = Match.objects.filter(kind=Match.Kind.PRACTICE)

    with transaction.atomic():
        check_practice_quota(actor, matches)
        # One that no worker can play must not shut its author out for ever.
        waiting = practice.filter(
            requested_by=actor.user_id, state__in=Match.OPEN, created_at__gt=timezone.now() - HOUR
        )
        if waiting.count() + matches > MAX_WAITING:
            raise TooMany(f"At most {MAX_WAITING} of your practice matches may wait at once. Let some finish.", 10)
        made = []
        for number, chosen in enumerate(maps):
            seated = seating.seated(ours, others, layout, number)
            match = unrated.create_match(
                Match.Kind.PRACTICE,
                ours.bot,
                seated,
                chosen,
                first + number,
                pinned,
                ordinal=seating.own_seat(layout, number),
                requested_by_id=actor.user_id,
            )
            made.append(match.public_id)
    return made


def _layout(game: Game, opponents: Sequence[str], seats: int | None) -> Layout:
    """Without `seats`, that of the smallest match with room for the opponents."""
    only_itself = list(opponents) == [SELF]
    if not opponents and (seats or game.min_seats) > 1:
        raise Invalid("Choose an opponent.")
    if seats:
        check_seats(game, seats)
        counts = [seats]
    else:
        fewest = max(game.usual_seats, game.fewest_seats) if only_itself else game.min_seats
        counts = [count for count in game.allowed_seats if count >= fewest]
    for count in counts:
        layout = seating.layout_for(game, count)
        room = seating.room_for_opponents(layout)
        if room >= len(opponents) or only_itself:
            return layout
    if count == 1:
        raise Invalid("A match of one seat has no room for an opponent.")
    if not seats and len(opponents) >= game.max_seats:
        check_seats(game, len(opponents) + 1)
    raise Invalid(f"{count} seats leave room for {room} of these {len(opponents)} opponents.")


def _map(actor: Viewer, game: Game, wanted: str, seed: int) -> GameMap:
    own = game.maps()
    slug, slash, name = wanted.partition("/")
    if slash:
        found = open_maps(actor, slug).filter(competition__game=game.slug, name=name).first()
        if found is None:
            raise Invalid(f"{slug} has no {game.title} map called {name!r} in a stage that has begun.")
        return GameMap(found.name, found.text)
    if named := [each for each in own if each.name.lower() == wanted.lower()]:
        return named[0]
    if game.generate_map and (wanted.lower() == GENERATED or not (wanted or own)):
        return game.generate_map(seed)
    if not wanted:
        return own[seed % len(own)] if own else GameMap("default", "")
    names = [each.name for each in own]
    if game.generate_map:
        names.append(GENERATED)
    raise Invalid(f"There is no map called {wanted!r}. The choices are: {', '.join([*names, 'COMPETITION/NAME'])}.")
