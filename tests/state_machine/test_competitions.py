"""Random histories of a competition. After every step, all that people can see must be true.

For a long run with fresh histories: `STATE_MACHINE_EXAMPLES=200 pytest --timeout 0 tests/state_machine`.
"""

import os
from collections import namedtuple
from contextlib import nullcontext

import pytest
from django.db import connection
from django.db.models import Q
from hypothesis import Phase, settings
from hypothesis.stateful import invariant, run_state_machine_as_test

from orchestrator.access import SYSTEM, VISITOR, own_bots
from orchestrator.errors import NotFound
from orchestrator.models import Entry, Match, Round, Stage
from orchestrator.reads.competitions import scope_of
from orchestrator.reads.marks import mark_sheet
from orchestrator.reads.match_details import replay
from orchestrator.reads.standings import totals_by
from tests.state_machine.course_steps import CourseSteps
from tests.state_machine.observations import archived_record, follow_feed, tables
from tests.state_machine.recount import counts_in, recount
from tests.state_machine.steps import FORMATS, NAMES, owner

LONG_RUN = int(os.environ.get("STATE_MACHINE_EXAMPLES", 0))
BRIEF = ("swiss", "gauntlet", "continuous")
"""They share most of their code with the round robin, so CI gives them fewer histories."""
Row = namedtuple("Row", "player totals")


class Competition(CourseSteps):
    def __init__(self):
        super().__init__()
        self.mirror = {}
        self.position = 0

    @invariant()
    def all_that_is_shown_is_true(self):
        matches = list(Match.objects.filter(kind="stage").select_related("stage", "round"))
        counted = [match for match in matches if match.state == "done"]
        public = [match for match in counted if match.round.released]
        shown = tables()

        self.check_which_count(matches)
        self.check_standings(SYSTEM, shown, counted)
        self.check_standings(VISITOR, tables(VISITOR), public)
        self.check_brackets(shown, counted)
        self.check_mirror(public)
        self.check_marks(shown)
        self.check_embargo()
        self.check_secret_maps(public)
        self.check_pinned_versions()
        self.check_owners()
        if self.archived:
            assert archived_record() == self.archived

    def check_which_count(self, matches):
        for match in matches:
            has_result = self.record.result_of(match.public_id) is not None
            if match.state == "done":
                assert has_result
            elif match.public_id not in self.late and not match.stage.format.endswith("elimination"):
                assert not has_result

    def check_standings(self, viewer, shown, counted):
        assert {match.stage.number for match in counted} <= shown.keys()
        for number, table in shown.items():
            results = [self.record.result_of(match.public_id) for match in counted if match.stage.number == number]
            scope = scope_of(viewer, "cup", number)
            rows = [*table.rows, *table.references]
            if scope.stage.is_ladder or scope.stage.continuous:
                # Its table leaves out versions that have been replaced.
                totals = totals_by(scope.sight.entry_tallies(scope.row), "entry")
                assert all(row.totals == totals[row.player.entry_id,] for row in rows if row.totals.games)
                rows = [Row(scope.players[entry], summed) for (entry,), summed in totals.items()]
            assert counts_in(rows) == recount(results)

    def check_brackets(self, shown, counted):
        """Exactly the games that a bracket shows count. Released games follow hidden ones only at their release."""
        for number, table in shown.items():
            rounds = Round.objects.filter(stage__number=number, superseded=False)
            if table.bracket is None or rounds.values("released").order_by().distinct().count() == 2:
                continue
            ties = [tie for section in table.bracket.sections for column in section.columns for tie in column.ties]
            drawn = {game.id for tie in ties for game in tie.games if game.state == "done"}
            in_stage = {match.public_id for match in counted if match.stage.number == number}
            assert in_stage <= drawn
            if Stage.objects.get(number=number).state == "finished":
                assert in_stage == drawn

    def check_mirror(self, public):
        self.position = follow_feed(self.mirror, self.position)
        copied = {key: {seat.name: seat.rank for seat in result.seats} for key, result in self.mirror.items()}
        assert copied == {match.public_id: self.record.result_of(match.public_id) for match in public}

    def check_marks(self, shown):
        marks = {(mark.username, mark.bot): mark.results for mark in mark_sheet(SYSTEM, "cup").marks}
        owners = self.owners_when_archived or self.owners
        for column, table in enumerate(shown.values()):
            for row in table.rows:
                for person in owners.of(row.player.name):
                    result = marks[person, row.player.name][column]
                    assert (result.standing, result.place) == (row, result.place and row.rank)

    def check_owners(self):
        held = {(name, bot.name) for name in NAMES for bot in own_bots(owner(name))}
        assert held == {(name, bot) for bot in NAMES for name in self.owners.of(bot)}

    def check_embargo(self):
        for stage in Stage.objects.filter(hidden=True):
            assert not stage.round_set.filter(released=True, number__gt=self.released_through[stage.number]).exists()

    def check_secret_maps(self, public):
        for match in public[:1]:
            with pytest.raises(NotFound) if match.stage.secret_maps.exists() else nullcontext():
                replay(owner("alice"), match.public_id)

    def check_pinned_versions(self):
        fixed = Q(stage__continuous=False) | Q(stage__state="finished", active=True)
        entries = Entry.objects.filter(fixed, is_reference=False).exclude(stage__format="ladder")
        for name, version in entries.values_list("entrant__bot__name", "version__number"):
            assert version == self.chosen_by_deadline[name]


@pytest.mark.django_db
@pytest.mark.usefixtures("toys")
@pytest.mark.parametrize("form", FORMATS)
def test_whatever_happens_to_a_competition_all_that_is_shown_is_true(form):
    machine = type("Machine", (Competition,), {"format": form})
    limits = settings(
        max_examples=LONG_RUN or (3 if connection.vendor == "sqlite" and form not in BRIEF else 2),
        derandomize=not LONG_RUN,
        stateful_step_count=25,
        # Shrinking a history would take many minutes.
        phases=[Phase.generate],
    )
    run_state_machine_as_test(machine, settings=limits)
