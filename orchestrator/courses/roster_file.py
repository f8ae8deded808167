"""A roster as Canvas, Moodle or a spreadsheet saves it. The columns are in docs/running-a-course.md."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from orchestrator.errors import Invalid

from .sheets import MAX_ROWS, Sheet, sheets_in

TITLE_ROWS = 30
"""The header is looked for in this many rows."""
LABELS = {
    "student_id": "Id",
    "name": "Name",
    "first_name": "First name",
    "last_name": "Last name",
    "email": "Email",
    "team": "Team",
    "section": "Section",
    "canvas_id": "Canvas id",
    "login": "Login",
}
HEADINGS = {
    "student_id": "sisuserid idnumber studentid studentnumber studentno sisid sid userid id",
    "name": "name fullname studentname student",
    "first_name": "firstname givenname forename",
    "last_name": "lastname surname familyname",
    "email": "email emailaddress mail studentemail",
    "team": "team teamname groupname",
    # A Moodle group is as often a tutorial as a team, and a team shares its source.
    "section": "section sections sectionname groups group",
    "canvas_id": "canvasuserid canvasid",
    "login": "sisloginid loginid login username",
}
"""Without case, spaces or punctuation. Of two that a file has, the earlier counts."""
KEYS = ("student_id", "canvas_id", "email", "login")
"""What tells one student from another, the surest first."""
MAX_LENGTHS = {"student_id": 100, "canvas_id": 100, "login": 254, "name": 200, "email": 254, "team": 60, "section": 200}
NOTHING = {"-", "–", "—", "n/a", "#n/a"}
CANVAS_TEST_STUDENT = {"Student, Test", "Test Student"}


@dataclass(frozen=True)
class Row:
    number: int
    values: Mapping[str, str]
    """By field of `Student`: only those that the file has a column for."""
    problem: str = ""


@dataclass(frozen=True)
class RosterFile:
    headings: list[str]
    columns: dict[str, str]
    """A key of `LABELS` -> the heading that it is read from."""
    rows: list[Row]
    """Empty while no column tells the students apart."""

    @property
    def has_key(self) -> bool:
        return any(key in self.columns for key in KEYS)

    @property
    def obstacle(self) -> str:
        if not self.has_key:
            shown = ", ".join(self.headings)[:200]
            return f"No column is known to hold an id, an email or a login. Choose one. The header has: {shown}."
        return "" if self.rows else "The file has a header, but no students."


def read_roster(content: bytes, columns: Mapping[str, str] | None = None) -> RosterFile:
    """`columns` names headings in place of those that would be guessed; an empty one leaves the field out."""
    header, body = _find_header(content, columns or {})
    chosen = _chosen(header, columns or {})
    roster = RosterFile([heading for heading in dict.fromkeys(header) if heading], chosen, [])
    places = {field: header.index(heading) for field, heading in chosen.items()}
    for number, cells in body if roster.has_key else ():
        values = {field: cells[place] if place < len(cells) else "" for field, place in places.items()}
        if cells != header and not _is_no_student(cells, values):
            values = _stored_form(values)
            roster.rows.append(Row(number, values, _misfit(cells, header, max(places.values())) or _problem(values)))
        if len(roster.rows) > MAX_ROWS:
            raise Invalid(f"The file has more than {MAX_ROWS:,} students, which is the limit.")
    return roster


def key_of(field: str, value: str) -> str:
    """A spreadsheet drops an id's leading zeros, and people type addresses in any case."""
    return (value.lstrip("0") or "0") if value.isdecimal() and field == "student_id" else value.casefold()


def _find_header(content: bytes, columns: Mapping[str, str]) -> tuple[list[str], Sheet]:
    """The row with the most headings that are known. Failing any, the first of the widest."""
    candidates = []
    refusals = []
    for place, sheet in enumerate(sheets_in(content)):
        try:
            top = list(islice(sheet, TITLE_ROWS))
        except Invalid as error:
            refusals.append(error)
            continue
        for index, (_, cells) in enumerate(top):
            known = len(_guessed(cells)) + len(set(columns.values()) & set(filter(None, cells)))
            merit = (known, 0 if known else sum(map(bool, cells)), -place, -index)
            candidates.append((merit, cells, top[index + 1 :], sheet))
    best = max(candidates, key=lambda candidate: candidate[0], default=None)
    if refusals and not (best and best[0][0]):
        raise refusals[0]
    if best is None:
        raise Invalid("The file is empty.")
    _, header, read, rest = best
    return header, (row for rows in (read, rest) for row in rows)


def _guessed(header: Sequence[str]) -> dict[str, str]:
    plain = {re.sub(r"[\W_]", "", heading.casefold()): heading for heading in reversed(header)}
    guessed = {}
    if "id" in plain and plain.keys() & {"sisloginid", "sisuserid"}:
        guessed["canvas_id"] = plain.pop("id")
    for field, headings in HEADINGS.items():
        with suppress(StopIteration):
            guessed[field] = next(plain[heading] for heading in headings.split() if heading in plain)
    return guessed


def _chosen(header: Sequence[str], columns: Mapping[str, str]) -> dict[str, str]:
    for field, heading in columns.items():
        if field not in LABELS:
            raise Invalid(f"A roster has no field {field!r}. It has {', '.join(LABELS)}.")
        if heading and heading not in header:
            raise Invalid(f"The file has no column {heading!r}. It has {', '.join(filter(None, header))}.")
    guessed = {field: heading for field, heading in _guessed(header).items() if heading not in columns.values()}
    chosen = {field: heading for field, heading in (guessed | dict(columns)).items() if heading}
    for heading in chosen.values():
        if header.count(heading) > 1:
            raise Invalid(f"Two columns are called {heading}. Remove or rename one.")
    return chosen


def _is_no_student(cells: Sequence[str], values: Mapping[str, str]) -> bool:
    """Canvas's gradebook has rows about its assignments, and a student for teachers to try things out with."""
    name = values.get("name") or f"{values.get('first_name')} {values.get('last_name')}"
    if name in CANVAS_TEST_STUDENT and values.get("canvas_id") and not values.get("student_id"):
        return True
    return not any(values.values()) or "Points Possible" in cells or cells[0].startswith("# ")


def _stored_form(cells: Mapping[str, str]) -> dict[str, str]:
    values = {field: "" if cell.casefold() in NOTHING else cell for field, cell in cells.items()}
    parts = [values.pop(field) for field in ("first_name", "last_name") if field in values]
    if len(parts) == 2 or (parts and "name" not in values):
        values["name"] = " ".join(filter(None, parts))
    elif parts:
        # "Name" beside "Surname" is the first name, and beside "First name" the last.
        both = [*parts, values["name"]] if "first_name" in cells else [values["name"], *parts]
        values["name"] = values["name"] if parts[0] in values["name"].split() else " ".join(filter(None, both))
    for field in ("student_id", "canvas_id"):
        # As a spreadsheet or a data frame writes a number, or keeps it from being one.
        if found := re.fullmatch(r"""(\d+)[.,]0|'(\d+)|="(.*)\"""", values.get(field, "")):
            values[field] = "".join(filter(None, found.groups()))
    if "email" not in values and _is_address(values.get("login", "")):
        values["email"] = values["login"]
    return values


def _misfit(cells: Sequence[str], header: Sequence[str], last_needed: int) -> str:
    if len(cells) <= last_needed or any(cells[len(header) :]):
        return f"The header has {len(header)} columns, and this row has {len(cells)}."
    return ""


def _problem(values: Mapping[str, str]) -> str:
    for field, value in values.items():
        if len(value) > MAX_LENGTHS[field]:
            return f"The {LABELS[field].lower()} has {len(value):,} characters; the limit is {MAX_LENGTHS[field]}."
        if field.endswith("_id") and re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+|\d{1,3}([.,'’ ]\d{3})+([.,]0+)?", value):
            return f"A spreadsheet has turned the id into the number {value}. Format its column as text."
    if (email := values.get("email")) and not _is_address(email):
        return f"“{email}” is not an email address."
    if not any(values.get(key) for key in KEYS):
        return "It has no id, email or login to tell the student by."
    return ""


def _is_address(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    return True
