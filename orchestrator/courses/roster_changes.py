"""What loading a roster file would change. Nothing here writes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from orchestrator.models import Student

from .roster_file import KEYS, LABELS, RosterFile, Row, key_of

Key = tuple[str, str]


@dataclass(frozen=True)
class Change:
    row: Row
    student: Student | None = None
    """The one on the roster whom the row is about."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """Those that differ."""
    problem: str = ""

    @property
    def kind(self) -> str:
        if self.problem:
            return "problem"
        if self.student is None or self.student.dropped:
            return "new"
        return "changed" if self.fields else "same"


def changes(roster: RosterFile, students: Iterable[Student]) -> list[Change]:
    """One for each row. A student is known again by any of their ids, their address or their login."""
    known = {key: student for student in students for key in _keys(vars(student))}
    first_rows: dict[Key | int, int] = {}
    found = []
    for row in roster.rows:
        keys = _keys(row.values)
        fitting = list(dict.fromkeys(known[key] for key in keys if key in known))
        problem = row.problem or _clash(row, fitting, first_rows)
        if problem:
            found.append(Change(row, problem=problem))
            continue
        student = fitting[0] if fitting else None
        first_rows.update(dict.fromkeys(keys, row.number))
        if student:
            first_rows[student.pk] = row.number
        found.append(Change(row, student, _differing(row.values, student) if student else row.values))
    return found


def unlisted(found: Iterable[Change], students: Iterable[Student]) -> list[Student]:
    listed = {change.student for change in found}
    return [student for student in students if not student.dropped and student not in listed]


def _keys(values: Mapping[str, str]) -> list[Key]:
    return [(name, key_of(name, values[name])) for name in KEYS if values.get(name)]


def _clash(row: Row, fitting: list[Student], first_rows: Mapping[Key | int, int]) -> str:
    for key in _keys(row.values):
        if key in first_rows:
            return f"Row {first_rows[key]} has the same {LABELS[key[0]].lower()}, {row.values[key[0]]}."
    if len(fitting) > 1:
        return f"It has the details of two students on the roster, {fitting[0]} and {fitting[1]}."
    if fitting and fitting[0].pk in first_rows:
        return f"Row {first_rows[fitting[0].pk]} is about {fitting[0]} too."
    return ""


def _differing(values: Mapping[str, str], student: Student) -> dict[str, str]:
    differing = {name: value for name, value in values.items() if value != getattr(student, name)}
    for name in KEYS:
        new = differing.get(name)
        old = getattr(student, name)
        # An empty cell, or lost leading zeros, must not cut a student off from their gradebook.
        if new == "" or (new and key_of(name, new) == key_of(name, old) and len(new) < len(old)):
            del differing[name]
    return differing
