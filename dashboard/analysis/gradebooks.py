"""Marks as CSV: in the columns that Canvas's and Moodle's gradebooks import, or in full."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter

from dashboard.analysis.tables import Column, Table, Value
from orchestrator.errors import Invalid
from orchestrator.reads.grades import Gradebook, PersonMarks, StageMark

FORMATS = ("canvas", "moodle", "full")
IDENTITIES = {
    # Canvas finds these by their positions, and takes whatever follows Section for an assignment.
    "canvas": {
        "Student": "label",
        "ID": "canvas_id",
        "SIS User ID": "student_id",
        "SIS Login ID": "login",
        "Section": "section",
    },
    "moodle": {"ID number": "student_id", "Email address": "email", "Full name": "label"},
    "full": {
        "Id": "student_id",
        "Name": "name",
        "Email": "email",
        "Team": "team",
        "Section": "section",
        "Username": "username",
    },
}
CANVAS_TOTALS = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")
"""Canvas skips a column with these words, in this case, as one of its own totals."""
DETAILS: dict[str, Callable[[StageMark], Value]] = {
    "bot": lambda each: each.working.bot if each.working else "",
    "version": lambda each: each.working.version if each.working else None,
    "earned": lambda each: each.working.earned if each.working else None,
    "days late": lambda each: each.working.days_late if each.working else None,
    "penalty": lambda each: each.working.penalty if each.working else None,
    "override’s reason": lambda each: each.override.reason if each.override else "",
    "note": lambda each: each.working.note if each.working else "",
}


@dataclass(frozen=True)
class Item:
    """A column of marks."""

    title: str
    out_of: float
    mark: Callable[[PersonMarks], Value]


def gradebook_csv(book: Gradebook, name: str, form: str, total_only: bool = False) -> Iterator[str]:
    """A gradebook gets the stages or their total, since with both it would count each mark twice."""
    if not book.stages:
        raise Invalid("No stage counts for marks yet. Give one a scheme first.")
    if form != "full" and not book.has_roster:
        raise Invalid("A gradebook knows its students by their ids or addresses. Load a roster first.")
    columns: list[Column[PersonMarks]] = [Column(title, attrgetter(key)) for title, key in IDENTITIES[form].items()]
    stages = [_item(book, name, index) for index in range(len(book.stages))]
    total = Item(name, book.out_of, attrgetter("total"))
    if form == "full":
        columns.append(Column(f"Total (out of {book.out_of:g})", total.mark))
        for index in range(len(book.stages)):
            columns += _in_full(book, index)
        return Table("marks", "Marks", columns, book.people).csv()
    items = [total] if total_only else stages
    # Moodle refuses a whole file that has someone whom it does not know.
    people = [person for person in book.people if person.student]
    if form == "moodle":
        return Table("marks", "Marks", columns + [Column(item.title, item.mark) for item in items], people).csv()
    possible = PersonMarks("", "", [], name="Points Possible")
    columns += [_assignment(item, possible) for item in items]
    return Table("marks", "Marks", columns, [possible, *people]).csv()


def _item(book: Gradebook, name: str, index: int) -> Item:
    stage = book.stages[index]
    is_unique = [other.name for other in book.stages].count(stage.name) == 1
    title = f"{name}: {stage.name}" if is_unique else f"{name}: {stage.name} {stage.number}"
    return Item(title, stage.out_of, lambda person: person.marks[index].mark)


def _assignment(item: Item, possible: PersonMarks) -> Column[PersonMarks]:
    title = CANVAS_TOTALS.sub(lambda found: found[0].capitalize(), item.title)
    return Column(title, lambda person: item.out_of if person is possible else item.mark(person))


def _in_full(book: Gradebook, index: int) -> list[Column[PersonMarks]]:
    stage = book.stages[index]

    def column(what: str, find: Callable[[StageMark], Value]) -> Column[PersonMarks]:
        return Column(f"{stage.number}. {stage.name}: {what}", lambda person: find(person.marks[index]))

    return [column(f"mark (out of {stage.out_of:g})", attrgetter("mark")), *map(column, DETAILS, DETAILS.values())]
