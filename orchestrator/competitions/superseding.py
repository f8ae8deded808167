"""Keeps a bracket's games counting only while the bracket has a place for them.

Voiding a semi-final leaves the old final without a place, and undoing that does the same to the games that were played
instead. A game without a place is superseded: void, but kept, and it counts again if its place comes back.
"""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from orchestrator.infra import notify
from orchestrator.infra.locks import lock_competition
from orchestrator.matches import corrections
from orchestrator.models import Match, Round, Stage

from . import bracket_results


def reconcile(stage: Stage, releasing: Round | None = None) -> None:
    """A released game goes by released games alone, or its coming and going would tell of hidden results.

    `releasing` is a round that is about to be released.
    """
    if not stage.is_bracket:
        return
    with transaction.atomic():
        lock_competition(stage.competition_id)
        matches = Match.objects.filter(stage=stage)
        public = Q(round__released=True) | Q(round=releasing)
        changed = _supersede(matches.filter(public), _placed(stage, matches.filter(public)))
        if matches.exclude(public).exists():
            changed |= _supersede(matches.exclude(public), _placed(stage, matches))
        if changed:
            in_place = Match.objects.filter(round=OuterRef("pk"), superseded=False)
            stage.round_set.update(superseded=~Exists(in_place))
            notify.competition_changed(stage.competition.slug, public=False)


def _placed(stage: Stage, matches: QuerySet[Match]) -> set[str]:
    games = bracket_results.games_of(matches)
    drawn = bracket_results.draw(stage, bracket_results.seeds_of(stage), games, bracket_results.absentees(stage))
    return {game.id for series in drawn for game in bracket_results.games_in(series, games)}


def _supersede(matches: QuerySet[Match], placed: Collection[str]) -> bool:
    """Returns whether anything changed."""
    going = []
    returning = []
    for key, public_id, superseded in bracket_results.candidates(matches).values_list("pk", "public_id", "superseded"):
        if superseded and public_id in placed:
            returning.append(key)
        elif not superseded and public_id not in placed:
            going.append(key)
    Match.objects.filter(pk__in=going).update(superseded=True)
    corrections.void(Match.objects.filter(pk__in=going), None)
    Match.objects.filter(pk__in=returning).update(superseded=False)
    corrections.restore(Match.objects.filter(pk__in=returning))
    return bool(going or returning)
