"""Turns a running stage's format into stored rounds, a few ahead of play."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import F

from games.seeds import derive_seed

from . import announce
from .catalogue import match_needs
from .formats.fixtures import Fixture
from .formats.round_robin import round_robin
from .models import Entry, Match, Round, Seat, Stage
from .tallies import lock_competition

ROUNDS_AHEAD = 3
MATCHES_AHEAD = 200
"""Small rounds are planned further ahead, so that many workers stay fed."""


def plan(stage: Stage) -> bool:
    """Plan what is due. Returns whether the stage has rounds still to be planned."""
    while stage.planned_rounds < (stage.rounds or 0):
        unfinished = Round.objects.filter(stage=stage, matches__gt=F("done") + F("void"))
        left = [matches - done - void for matches, done, void in unfinished.values_list("matches", "done", "void")]
        if len(left) >= ROUNDS_AHEAD and sum(left) >= MATCHES_AHEAD:
            return True
        entries = stage.entries.filter(entrant__bot__retired_at=None).values_list("pk", flat=True)
        if not store_round(stage, round_robin(list(entries), stage.map_ids, stage.planned_rounds + 1)):
            return True
    return False


def store_round(stage: Stage, fixtures: Iterable[Fixture], label: str = "") -> bool:
    """Store the stage's next round. False if another coordinator, or an organiser, changed the stage first."""
    number, competition, fixtures = stage.planned_rounds + 1, stage.competition, list(fixtures)
    entries = Entry.objects.filter(stage=stage).select_related("version", "entrant").defer("version__log").in_bulk()
    languages = {pk: entry.version.language for pk, entry in entries.items() if entry.version}
    with transaction.atomic():
        lock_competition(competition.pk)
        same = {"planned_rounds": stage.planned_rounds, "rounds": stage.rounds, "hidden": stage.hidden}
        if not Stage.objects.filter(pk=stage.pk, state=Stage.State.RUNNING, **same).update(planned_rounds=number):
            return False
        round_ = Round.objects.create(
            stage=stage, number=number, label=label, released=not stage.hidden, matches=len(fixtures)
        )
        matches = Match.objects.bulk_create(
            Match(
                game=competition.game,
                competition=competition,
                stage=stage,
                round=round_,
                ordinal=fixture.ordinal,
                series=fixture.series,
                map_id=fixture.map,
                seed=derive_seed(stage.seed, number, fixture.ordinal),
                needs=match_needs(competition.game, (languages[entry] for entry in fixture.seats)),
                state=Match.State.BLOCKED,
            )
            for fixture in fixtures
        )
        Seat.objects.bulk_create(
            Seat(
                match=match,
                position=position,
                entry_id=entry,
                bot_id=entries[entry].entrant.bot_id,
                version_id=entries[entry].version_id,
            )
            for match, fixture in zip(matches, fixtures, strict=True)
            for position, entry in enumerate(fixture.seats)
        )
        announce.competition_changed(competition.slug, public=round_.released)
    stage.planned_rounds = number
    return True
