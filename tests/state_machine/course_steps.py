"""What a course adds: its roster, extensions and late uploads, and marks."""

from copy import deepcopy

import pytest
from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from orchestrator.access import SYSTEM, VISITOR
from orchestrator.commands import extensions, grades, students
from orchestrator.errors import Invalid
from orchestrator.models import Entry, Stage, Student
from orchestrator.reads.grades import gradebook, own_marks
from orchestrator.reads.students import class_list
from tests import courses, events, factories
from tests.state_machine.observations import tables
from tests.state_machine.site_steps import SiteSteps
from tests.state_machine.steps import NAMES, is_active, names, owner, unless_refused

A_MARK_A_PERCENT = {"points": 100, "score": 100, "zero_at": 0}


def versions():
    entries = Entry.objects.filter(stage__number=1, active=True, is_reference=False)
    return dict(entries.values_list("entrant__bot__name", "version__number"))


def percentage(row):
    if row.mean_score is not None:
        return min(100, max(0, row.mean_score))
    return 100 * (row.totals.score or 0)


class CourseSteps(SiteSteps):
    def __init__(self):
        super().__init__()
        self.matched = set()

    @precondition(lambda self: not self.archived)
    @rule(listed=st.sets(names, min_size=1), name=names, regret=st.booleans())
    def load_the_roster(self, listed, name, regret):
        """An account stays with its row through any loads, until it is unmatched."""
        courses.load(
            "id,name\n" + "".join(f"id-{each},{each.upper()}\n" for each in sorted(listed)), drop_unlisted=True
        )
        if name in listed:
            courses.accept(name, f"id-{name}")
            self.matched.add(name)
            if regret:
                students.unmatch_student(SYSTEM, "cup", Student.objects.get(student_id=f"id-{name}").public_id)
                self.matched.remove(name)
        shown = {student.student_id: student.username for student in class_list(SYSTEM, "cup").students}
        assert shown == {f"id-{each}": each if each in self.matched else "" for each in listed}

    @precondition(lambda self: not self.archived and self.chosen_by_deadline is None and self.format != "ladder")
    @rule(name=names, for_all=st.booleans())
    def give_more_time(self, name, for_all):
        """Everyone uploads after the deadline. It is all taken back, since the plain record knows one deadline."""
        remembered = deepcopy((self.record, self.chosen, self.held))
        with transaction.atomic():
            courses.extend(5, username=name)
            extensions.set_late_policy(SYSTEM, "cup", 1, int(for_all), 10)
            events.two_hours_pass()
            self.play(self.chance.randrange(8))
            expected = dict(self.chosen)
            for bot in filter(is_active, NAMES):
                self.upload(bot)
                if for_all or name in self.owners.of(bot):
                    expected[bot] = self.chosen[bot]
            events.time_passes(48 * events.HOUR)
            self.play(10)
            factories.tick()
            played = {bot: number for bot, number in versions().items() if is_active(bot)}
            assert played == {bot: expected[bot] for bot in played}
            assert played or self.record.decisions
            transaction.set_rollback(True)
        self.record, self.chosen, self.held = remembered

    @precondition(lambda self: not self.archived)
    @rule(name=names, override=st.sampled_from([None, 7]))
    def mark(self, name, override):
        """An organiser's marks follow all results, and a student's only those that are released."""
        for stage in Stage.objects.all():
            courses.mark_by(A_MARK_A_PERCENT, number=stage.number)
            grades.override_mark(SYSTEM, "cup", stage.number, override, "Because.", username=name)
            if stage.round_set.awaiting_release().exists() and not stage.marks_released:
                with pytest.raises(Invalid):
                    grades.set_marks_released(SYSTEM, "cup", stage.number, True)
            with unless_refused():
                grades.set_marks_released(SYSTEM, "cup", stage.number, True)
        self._check_marks(gradebook(SYSTEM, "cup").person(username=name).marks, tables(), override)
        self._check_marks(own_marks(owner(name), "cup").marks, tables(VISITOR), override)

    def _check_marks(self, marks, shown, override):
        for each in marks:
            rows = shown[each.stage.number].rows if each.stage.number in shown else []
            scores = {row.player.name: percentage(row) for row in rows if row.rank}
            earned = scores.get(each.working.bot, 0) if each.working else None
            assert each.mark == pytest.approx(override or earned, abs=0.006)
