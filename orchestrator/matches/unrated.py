"""Matches outside any stage: trials, practice, strength tests, people's games. Unrated, they write no learning data."""

from collections.abc import Sequence

from django.db import transaction

from games.interface import GameMap
from orchestrator.infra import notify
from orchestrator.models import Bot, Map, Match, Seat, Terms, Version


def create_match(
    kind: Match.Kind,
    bot: Bot,
    seats: Sequence[Version | None],
    game_map: GameMap,
    seed: int,
    terms: Terms,
    **fields: object,
) -> Match:
    """A match on behalf of `bot`. It is played once all of its versions are built.

    A seat with no version is a person's, and `bot` stands in it.
    """
    with transaction.atomic():
        named = {"competition": None, "name": game_map.name, "text": game_map.text}
        stored = Map.objects.filter(**named).first() or Map.objects.create(**named)
        match = Match.objects.create(
            kind=kind,
            game=bot.game,
            bot=bot,
            map=stored,
            seed=seed,
            terms=terms,
            limits=terms.limits,
            state=Match.State.BLOCKED,
            **fields,
        )
        Seat.objects.bulk_create(
            Seat(match=match, position=position, bot_id=version.bot_id if version else bot.pk, version=version)
            for position, version in enumerate(seats)
        )
        notify.bot_changed(bot.public_id)
    return match
