"""Practice matches: unrated, private to the bot's keepers, and never writing learning data."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from orchestrator.access import Viewer
from orchestrator.bots import seating
from orchestrator.bots.opponents import (
    MAX_WAITING,
    challenger,
    check_room_for_practice,
    opponent,
    rehearsed,
    terms_for,
)
from orchestrator.errors import Invalid
from orchestrator.matches import terms, unrated
from orchestrator.models import Match
from orchestrator.reads.listings import GENERATED as GENERATED
from orchestrator.reads.listings import practice_map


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
    layout = seating.layout_against(game, opponents, seats)
    if not 1 <= matches <= MAX_WAITING:
        raise Invalid(f"Ask for 1 to {MAX_WAITING} matches at a time.")
    like = rehearsed(actor, ours.bot, competition)
    others = [opponent(actor, ours, name, like) for name in opponents]
    first = secrets.randbelow(1_000_000) if seed is None else seed
    maps = [practice_map(actor, game, game_map, first + number) for number in range(matches)]

    with transaction.atomic():
        check_room_for_practice(actor, matches)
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
