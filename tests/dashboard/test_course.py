"""docs/running-a-course.md, step by step in Chromium. COURSE_STUDENTS=120 gives it a whole class.

The teacher and the first student use the pages. The other students use the commands, and results are made up.
"""

import csv
import os
from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from orchestrator.commands import entering
from orchestrator.models import Stage, Student, User
from tests.courses import accept, hours_pass
from tests.events import upload
from tests.factories import make_competition, make_ready, make_user, play_all
from tests.support.browser import create_account

STUDENTS = int(os.environ.get("COURSE_STUDENTS", 8))
HEADER = ["name", "canvas_user_id", "user_id", "login_id", "sections", "group_name"]
NEVER_JOINS = STUDENTS - 1


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def typed_time(hours):
    return f"{timezone.now() + timedelta(hours=hours):%Y-%m-%dT%H:%M}"


def saved_rows(page, name, role="button"):
    with page.expect_download() as download:
        press(page, name, role)
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def choose_roster(page, folder):
    """Students 0 and 1 are team 0, and so on."""
    rows = [
        [f"Student, No. {n:03}", 5000 + n, f"{n:07}", f"s{n}@example.edu", f"Lab {n // 2 % 3}", f"Team {n // 2}"]
        for n in range(STUDENTS)
    ]
    with open(folder / "groups.csv", "w", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows, ["Twice, Listed", 4999, rows[0][2], "", "", ""]])
    press(page, "Course", "link")
    page.get_by_label("Roster file").set_input_files(folder / "groups.csv")
    press(page, "Preview")
    expect(page.get_by_text(f"Row {STUDENTS + 2}: Row 2 has the same id")).to_be_visible()


def set_scheme(page, index=0):
    page.get_by_role("navigation", name="Course").get_by_role("link", name="Marks").click()
    page.get_by_role("link", name="Add a scheme").nth(index).click()
    for number, (points, measure, target, zero_at) in enumerate(
        [("4", "against:house:rush", "75", ""), ("4", "against:house:greedy", "75", "25"), ("2", "place", "1", "")]
    ):
        rule = page.get_by_role("group", name=f"Rule {number + 1}")
        rule.get_by_label("Points").fill(points)
        rule.get_by_label("For").select_option(measure)
        rule.get_by_label("Reaching").fill(target)
        rule.get_by_label("Falling to none at").fill(zero_at)
    page.get_by_label("The stage is worth").fill("60")


def give_more_time(page):
    press(page, "Extensions", "link")
    page.get_by_label("For").select_option("team:Team 1")
    page.get_by_label("Their deadline").fill(typed_time(30))
    page.get_by_label("Reason").fill("Both were ill.")
    press(page, "Give the extension")
    page.get_by_label("Late window").fill("2")
    page.get_by_label("Penalty a day").fill("10")
    press(page, "Save the policy")
    expect(page.get_by_text("The late policy is saved.")).to_be_visible()


def the_rest_join():
    for n in range(1, NEVER_JOINS):
        User.objects.create(username=f"s{n}")
        student = accept(f"s{n}", f"{n:07}")
        if n % 2 == 0:
            team = Student.objects.get(student_id=f"{n:07}").site_team.public_id
            entering.upload_and_enter(student, "cup", f"bot{n // 2}", "MyBot.py", b"# %d" % n, team)
    make_ready()


def results(order):
    """Every bot beats rush. Against greedy the first team's wins, and the others win only from the first seat."""
    names = [seat.name for seat in order.seats]
    own = next(index for index, name in enumerate(names) if name.startswith("bot"))
    wins = "rush" in names or "bot0" in names or own == 0
    return [1 if (index == own) == wins else 2 for index in range(2)]


def test_a_teacher_goes_from_a_roster_to_marks_for_canvas(site, new_page, tmp_path, settings):
    settings.SITE_URL = site.url
    olga = make_user("olga", is_organiser=True)
    exam = {"format": "gauntlet", "against": ["house:rush", "house:greedy"], "hidden": True, "follows_on": True}
    make_competition([], organiser=olga, maps=1, start=False, deadline=timezone.now() + timedelta(hours=1), **exam)
    teacher = new_page(timezone_id="UTC")
    teacher.on("dialog", lambda dialog: dialog.accept())
    site.sign_in(teacher, olga)
    teacher.goto(f"{site.url}/c/cup/manage/")

    choose_roster(teacher, tmp_path)
    press(teacher, "Load the other rows")
    links = saved_rows(teacher, "Invitation links", "link")
    student = new_page()
    student.goto(links[0]["Link"])
    press(student, "Create an account", "link")
    create_account(student, "s0", "Sign up")
    press(student, "That is me")
    student.locator("input[type=file]").set_input_files({"name": "MyBot.py", "mimeType": "text/plain", "buffer": b"#"})
    student.get_by_label("Name").fill("bot0")
    press(student, "Upload and enter")
    expect(student.get_by_text("Your bot is entered")).to_be_visible()
    the_rest_join()

    set_scheme(teacher)
    press(teacher, "Save the scheme")
    give_more_time(teacher)
    hours_pass(2)
    upload("bot0")
    upload("bot1")
    hours_pass(100)
    play_all(results)
    assert Stage.objects.get().state == "finished"

    teacher.goto(f"{site.url}/c/cup/manage/course/marks/")
    press(teacher, f"No. {NEVER_JOINS:03}", "link")
    teacher.get_by_text("Override this mark").click()
    teacher.get_by_label("Mark", exact=True).fill("33.5")
    teacher.get_by_label("Reason").fill("Oral exam.")
    press(teacher, "Save the mark")
    press(teacher, "Release", "link")
    press(teacher, "Release everything")
    teacher.goto(f"{site.url}/c/cup/manage/course/marks/")
    press(teacher, "Release the marks")
    expect(teacher.get_by_text("Each student now sees")).to_be_visible()

    student.goto(f"{site.url}/c/cup/marks/")
    expect(student.get_by_text("6, for 1 day at 10%")).to_be_visible()
    marks = [row["Cup: Gauntlet"] for row in saved_rows(teacher, "For Canvas")]
    assert marks == ["60.0", "54.0", "54.0", *["36.0"] * (STUDENTS - 3), "33.5"]
