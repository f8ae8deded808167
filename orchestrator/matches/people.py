"""Matches in which a person has a seat. A worker plays one beside its slots, so the site sets how many there may be."""

from django.conf import settings
from django.db.models import QuerySet, Sum

from orchestrator.models import Match, Worker
from workers.contract import PersonOrder

GAME_SECONDS = 3 * 3600


def games() -> QuerySet[Match]:
    return Match.objects.filter(stage=None, kind=Match.Kind.PERSON)


def most_at_once() -> int:
    slots = Worker.objects.available().aggregate(slots=Sum("slots"))["slots"] or 0
    return max(int(slots * settings.PEOPLE_PERCENT) // 100, 1)


def has_room() -> bool:
    return games().filter(state=Match.State.RUNNING).count() < most_at_once()


def name_of(match: Match) -> str:
    return match.requested_by.username if match.requested_by else "Person"


def person_order(match: Match, position: int) -> PersonOrder:
    name = name_of(match)
    return PersonOrder(position=position, name=name, idle_seconds=settings.IDLE_SECONDS, game_seconds=GAME_SECONDS)
