"""A person's own game against bots: unrated, private to them, and counted with their practice."""

import secrets
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import orjson
from django.db import transaction
from django.utils import timezone

from games.interface import STAND_IN_MAP, Game, GameMap
from orchestrator.access import Viewer, one, signed_in
from orchestrator.bots import opponents as sparring
from orchestrator.catalogue import check_seats, game_named
from orchestrator.errors import Invalid
from orchestrator.infra import notify
from orchestrator.matches import corrections, people, terms, unrated
from orchestrator.models import Bot, Match, Stream, Version
from workers.contract.live import Question

PERSON_HUE = 35


class AlreadyPlaying(Invalid):
    def __init__(self, match_id: str) -> None:
        super().__init__("You have a game under way. Finish it or resign, and then start another.")
        self.match_id = match_id


def start_game(
    actor: Viewer,
    game: str,
    opponents: Sequence[str] = (),
    *,
    seat: int | None = 0,
    seats: int | None = None,
    game_map: str = "",
    options: Mapping[str, Any] | None = None,
) -> str:
    """Returns the match's id. Opponents are named as for practice, and repeat to fill the other seats.

    Without any, a house bot plays. `seat` is from 0, and None draws one.
    """
    user = signed_in(actor)
    rules = game_named(game)
    if not rules.playable:
        raise Invalid(f"{rules.title} cannot be played by hand, since it does not list the legal actions.")
    count = seats or rules.usual_seats
    check_seats(rules, count)
    position = secrets.randbelow(count) if seat is None else seat
    if not 0 <= position < count:
        raise Invalid(f"A match of {count} seats has no seat {position + 1}.")
    if len(opponents) >= count:
        raise Invalid(f"{count} seats leave room for {count - 1} of these {len(opponents)} opponents.")
    chosen_map = _map(rules, game_map or rules.map_for_people)
    usual = terms.for_casual(game, None, rules.limits, rules.options_for_people)
    pinned = terms.for_casual(game, None, rules.limits, {**rules.options_for_people, **(options or {})})
    sparring.check_thinking_time(usual, pinned)
    names = opponents or _house_opponent(rules, count)
    others = cycle([sparring.opponent_in(actor, game, name) for name in names])
    seated: list[Version | None] = [None if place == position else next(others) for place in range(count)]

    with transaction.atomic():
        sparring.check_practice_quota(actor, 1)
        if under_way := people.games().filter(requested_by=user, state__in=Match.OPEN).first():
            raise AlreadyPlaying(under_way.public_id)
        # Its seed decides the dice and the deals, so it is too long to be searched for.
        seed = secrets.randbits(52)
        match = unrated.create_match(
            Match.Kind.PERSON, _stand_in(game), seated, chosen_map, seed, pinned, ordinal=position, requested_by_id=user
        )
        Stream.objects.create(match=match, watched_until=timezone.now())
    return match.public_id


def make_move(actor: Viewer, match_id: str, question: int, move: str) -> None:
    """`move` is a choice's answer or its name. One that is refused costs nothing."""
    match = _own_game(actor, match_id)
    asking = Stream.objects.filter(match=match, asked=question, resigned=False).exclude(question="")
    stream = asking.filter(match__state=Match.State.RUNNING).first()
    if stream is None:
        raise Invalid("It is not your turn." if match.state in Match.OPEN else "The game is over.")
    answer = _answer_for(Question.model_validate_json(stream.question), move.strip())
    if not asking.filter(attempt=stream.attempt).update(question="", answer=orjson.dumps(answer).decode()):
        raise Invalid("It is not your turn.")
    notify.at_once(notify.reply_group(stream.attempt))
    notify.at_once(notify.stream_group(match_id))


def resign(actor: Viewer, match_id: str) -> None:
    """It counts from the person's next turn. A game that has not begun is called off."""
    match = _own_game(actor, match_id)
    streams = Stream.objects.filter(match=match)
    streams.update(resigned=True)
    waiting = Match.objects.filter(pk=match.pk, state__in=[Match.State.BLOCKED, Match.State.READY])
    corrections.void(waiting, ruling=None)
    for attempt in streams.exclude(attempt="").values_list("attempt", flat=True):
        notify.at_once(notify.reply_group(attempt))
    notify.at_once(notify.stream_group(match_id))


def _own_game(actor: Viewer, match_id: str) -> Match:
    return one(people.games().filter(requested_by=signed_in(actor)), public_id=match_id)


def _answer_for(question: Question, move: str) -> str:
    choices = question.choices
    # Checks and captures need not be marked, and a command need not be repeated: "e2e4" is "bestmove e2e4".
    readings = (
        [choice for choice in choices if choice.answer == move],
        [choice for choice in choices if choice.name == move],
        [choice for choice in choices if choice.name.rstrip("+#") == move],
        [choice for choice in choices if move.lower() in (choice.name.lower().rstrip("+#"), choice.name.lower())],
        [choice for choice in choices if choice.answer.lower().endswith(f" {move.lower()}")],
    )
    fitting = next(filter(None, readings), [])
    if len({choice.answer for choice in fitting}) > 1:
        raise Invalid(f"“{move:.60}” could mean {' or '.join(choice.name for choice in fitting[:4])}.")
    if not fitting:
        raise Invalid(f"“{move:.60}” is not a legal move here. Try another.")
    return fitting[0].answer


def _house_opponent(game: Game, seats: int) -> list[str]:
    name = game.trial_opponent or next(iter(game.house_bots), None)
    if name is None and seats > 1:
        raise Invalid("Choose an opponent.")
    return [f"{sparring.HOUSE}{name}"] if seats > 1 else []


def _map(game: Game, wanted: str) -> GameMap:
    own = game.maps() or [STAND_IN_MAP]
    for each in own:
        if not wanted or each.name.lower() == wanted.lower():
            return each
    raise Invalid(f"{game.title} has no map called {wanted!r}.")


def _stand_in(game: str) -> Bot:
    """Every seat names a bot."""
    named = {"game": game, "kind": Bot.Kind.PERSON}
    return Bot.objects.filter(**named).first() or Bot.objects.create(
        name="Person", hue=PERSON_HUE, is_public=False, **named
    )
