import io
import zipfile
from pathlib import Path

import openpyxl
import pytest

from games.errors import InputError
from orchestrator.courses.roster_file import read_roster

SAMPLES = Path(__file__).parent / "rosters"
SHEET = (SAMPLES / "sheet.csv").read_text()
ZOE = {"student_id": "0012345", "email": "zalder@example.edu"}
CANVAS = ZOE | {"name": "Alder, Zoë", "canvas_id": "5101", "login": "zalder@example.edu", "section": "Monday"}


def values(content, columns=None):
    rows = read_roster(content, columns).rows
    assert [row.problem for row in rows if row.problem] == []
    return [row.values for row in rows]


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("sample", "first"),
    [
        ("canvas-gradebook", CANVAS),
        ("canvas-groups", CANVAS | {"team": "Owls"}),
        ("moodle-participants", ZOE | {"name": "Zoë Alder", "section": "Monday, Lab 2"}),
        ("moodle-grades", ZOE | {"name": "Zoë Alder"}),
    ],
)
def test_each_export_gives_its_students_and_nobody_else(sample, first):
    read = values((SAMPLES / f"{sample}.csv").read_bytes())

    assert read[0] == first
    assert [row["student_id"] for row in read] == ["0012345", "0012346", "0012347"]


@pytest.mark.parametrize(
    "content",
    [
        SHEET.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        SHEET.replace(",", "\t").encode("utf-16"),
        f"Class list, autumn\n\n{SHEET},,,,\n".encode("utf-8-sig"),
        SHEET.replace("1012345", "1012345.0").replace("1012346", '"=""1012346"""').encode(),
    ],
    ids=["semicolons", "tabs", "title", "numbers"],
)
def test_a_spreadsheets_ways_of_saving_change_nothing(content):
    assert values(content) == values(SHEET.encode())


def test_a_workbook_is_read_from_the_sheet_that_has_the_roster_with_its_ids_as_shown():
    book = openpyxl.Workbook()
    book.active.append(["Notes for the tutors"])
    sheet = book.create_sheet()
    for row in (["Autumn"], [], ["Student ID", "Name"], [12345, "Zoë"], [20261234567890.0, "Bo"]):
        sheet.append(row)
    sheet["A4"].number_format = sheet["A1000000"].number_format = "0000000"

    rows = read_roster(saved(book)).rows

    assert [(row.number, row.values["student_id"]) for row in rows] == [(4, "0012345"), (5, "20261234567890")]


def test_headings_in_another_language_are_chosen_by_name():
    content = b"Vorname;Nachname;Matrikel\nBo;Birch;7\n"

    assert "No column is known" in read_roster(content).obstacle
    chosen = {"first_name": "Vorname", "last_name": "Nachname", "student_id": "Matrikel"}
    assert values(content, chosen) == [{"name": "Bo Birch", "student_id": "7"}]


def test_a_column_that_is_chosen_for_one_field_is_not_guessed_for_another():
    read = values((SAMPLES / "moodle-participants.csv").read_bytes(), {"team": "Groups"})

    assert (read[1]["team"], read[1].get("section")) == ("Monday", None)


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("1.01235E+11,Di,d@example.edu,,", "turned the id into the number"),
        ("4,Di,d at example.edu,,", "not an email address"),
        (",Di,,,", "no id, email or login"),
        ("4,Dogwood, Di,d@example.edu,Owls,Monday", "this row has 6"),
        (f"4,Di,d@example.edu,{'x' * 61},", "the limit is 60"),
    ],
)
def test_a_problem_is_named_by_its_row(row, problem):
    *good, bad = read_roster(f"{SHEET}\n{row}\n".encode()).rows

    assert [each.problem for each in good] == ["", "", ""]
    assert bad.number == 6
    assert problem in bad.problem


def packed(content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b" \n", "empty"),
        (lambda: b"\xd0\xcf\x11\xe0rest", "old XLS"),
        (lambda: packed(b"<"), "not an XLSX workbook"),
        (lambda: packed(bytes(21 * 2**20)), "unpacks to more"),
        (lambda: b"x" * (3 * 2**20 + 1), "limit of 3 MB"),
        (lambda: b"id\n" + b"1\n" * 5001, "more than 5,000"),
        (lambda: SHEET.replace("Bo ", '"Bo ').encode(), "quotation mark"),
        (lambda: b"id,email,email\n1,a@example.edu,b@example.edu", "Two columns"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        read_roster(make())
