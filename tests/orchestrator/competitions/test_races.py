"""A command that runs at the very moment when the coordinator is at work on its stage."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from orchestrator.access import SYSTEM
from orchestrator.commands import competitions, rulings, stages
from orchestrator.competitions import stages as stage_life
from orchestrator.errors import Invalid
from orchestrator.models import Entrant, Map, Match
from tests.events import fresh
from tests.factories import make_competition, tick


@pytest.mark.django_db(transaction=True)
def test_removing_a_map_waits_for_a_stage_that_is_being_pinned(monkeypatch):
    stage = make_competition(start=False)
    stages.start_stage(SYSTEM, "cup")
    game_map = Map.objects.first()
    move = stage_life.move
    removing = threading.Event()
    removals = []

    def note_statement(execute, sql, *rest):
        if sql.startswith("BEGIN") or "FOR NO KEY UPDATE" in sql:
            removing.set()
        return execute(sql, *rest)

    def remove():
        try:
            with connection.execute_wrapper(note_statement):
                competitions.remove_map(SYSTEM, "cup", game_map.public_id)
        finally:
            removing.set()
            connection.close()

    def move_during_a_removal(*arguments, **fields):
        removals.append(elsewhere.submit(remove))
        assert removing.wait(60)
        return move(*arguments, **fields)

    monkeypatch.setattr(stage_life, "move", move_during_a_removal)
    with ThreadPoolExecutor() as elsewhere:
        stage_life.pin(fresh(stage))

    with pytest.raises(Invalid, match="belongs to a stage that has started"):
        removals[0].result()
    assert Map.objects.filter(pk__in=fresh(stage).map_ids).count() == 2


@pytest.mark.django_db
def test_a_coordinator_that_still_sees_a_disqualification_voids_nothing_that_its_undo_restored():
    stage = make_competition()
    rulings.disqualify(SYSTEM, "cup", "bob", "A mistake.")
    ruling = stage.competition.rulings.get()
    rulings.undo_ruling(SYSTEM, "cup", ruling.public_id)
    bob = Entrant.objects.filter(handle="bob")

    bob.update(disqualified_by=ruling)  # As read just before the undo.
    stage_life.advance(fresh(stage))
    bob.update(disqualified_by=None)
    tick()

    assert not Match.objects.filter(state="void")
