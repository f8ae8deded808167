from pathlib import Path

import pytest
from allauth.account.models import EmailAddress, EmailConfirmationHMAC

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import entering, membership, students, teams
from orchestrator.errors import Invalid, NotFound
from orchestrator.models import Bot, Competition, Student, Team, User
from orchestrator.notices import delivery
from orchestrator.reads.accounts import resettable_people
from orchestrator.reads.students import class_list, preview
from tests.courses import accept, load
from tests.factories import change_settings, make_bot, make_competition, make_ready, make_user, play_all
from tests.support.api import Api

pytestmark = pytest.mark.django_db

SAMPLES = Path(__file__).parent / "rosters"
CLASS = """id,name,email,team,section
01,Ann Alder,ann@example.edu,Owls,Monday
02,Bo Birch,bo@example.edu,Owls,Monday
03,Cy Cedar,cy@example.edu,Crows,Tuesday
"""


@pytest.fixture(autouse=True)
def cup():
    make_competition([], start=False)


def accounts():
    return {student.name: student.username for student in class_list(SYSTEM, "cup").students}


def members():
    return {team.name: sorted(team.members.values_list("username", flat=True)) for team in Team.objects.all()}


def test_loading_again_updates_what_the_file_has_and_keeps_the_rest():
    load((SAMPLES / "canvas-groups.csv").read_text())
    accept("zoe", "0012345")
    again = "id,name,email\n12345,Zoë Ash,\n9,Di Dogwood,di@example.edu\n"

    shown = preview(SYSTEM, "cup", again.encode())
    assert [(row.kind, row.note) for row in shown.rows] == [("changed", "Name was Alder, Zoë."), ("new", "")]
    assert shown.unlisted == ["Birch, Bo", "O'Cedar, Cy"]
    assert Student.objects.count() == 3

    assert load(again) == students.Loaded(added=1, changed=1, dropped=0, skipped=0)
    zoe = Student.objects.get(user__username="zoe")
    assert (zoe.name, zoe.student_id, zoe.email, zoe.team) == ("Zoë Ash", "0012345", "zalder@example.edu", "Owls")
    assert load(again) == students.Loaded(0, 0, 0, 0)


def test_a_dropped_student_comes_back_with_their_account_and_one_who_never_joined_leaves_no_trace():
    load(CLASS)
    accept("ann", "01")

    load("id\n03\n", drop_unlisted=True)
    assert accounts() == {"Cy Cedar": ""}
    assert not Student.objects.filter(name="Bo Birch").exists()

    load(CLASS)
    assert accounts()["Ann Alder"] == "ann"


def test_rows_with_problems_stop_the_load_unless_skipped_and_never_drop_anyone():
    load(CLASS)
    faulty = "id,email\n04,di@example.edu\n4,ed@example.edu\n01,bo@example.edu\n"

    with pytest.raises(Invalid, match=r"Row 3: Row 2 has the same id, 4\. Row 4: .* Ann Alder and Bo Birch"):
        load(faulty)
    with pytest.raises(Invalid, match="Nothing was loaded"):
        load(faulty, skip_problems=True, drop_unlisted=True)
    assert len(accounts()) == 3

    assert load(faulty, skip_problems=True) == students.Loaded(added=1, changed=0, dropped=0, skipped=2)


def test_a_typed_address_matches_nobody_until_it_is_verified(client):
    load(CLASS)
    password = "a long passphrase"
    typed = {"username": "ann", "email": "Ann@example.edu", "password1": password, "password2": password}
    client.post("/accounts/signup/", typed)
    load(CLASS)
    assert accounts()["Ann Alder"] == ""

    client.post(f"/accounts/confirm-email/{EmailConfirmationHMAC(EmailAddress.objects.get()).key}/")

    assert accounts()["Ann Alder"] == "ann"
    assert Competition.objects.get().memberships.get().user.username == "ann"


def test_a_verified_address_matches_at_a_load_or_at_signing_in_but_not_for_someone_removed(client):
    for name in ("ann", "cy"):
        EmailAddress.objects.create(user=make_user(name), email=f"{name}@example.edu", verified=True)
    membership.remove_member(SYSTEM, "cup", "cy")
    load(CLASS)
    assert accounts() == {"Ann Alder": "ann", "Bo Birch": "", "Cy Cedar": ""}

    EmailAddress.objects.create(user=make_user("bo"), email="bo@example.edu", verified=True)
    client.post("/accounts/login/", {"login": "bo", "password": "correct horse"})
    assert accounts()["Bo Birch"] == "bo"


def test_a_link_admits_one_account_once_and_unmatching_replaces_it(client):
    change_settings(is_public=False, registration="closed")
    load(CLASS)
    ann, bo, _ = class_list(SYSTEM, "cup").students
    client.force_login(make_user("mallory"))
    assert b"Ann Alder" in client.get(ann.invitation).content
    assert accounts()["Ann Alder"] == ""

    assert client.post(ann.invitation, follow=True).status_code == 200
    assert b"for somebody else" in client.post(bo.invitation).content
    client.force_login(make_user("ann"))
    used = client.post(ann.invitation).content
    assert b"has been used" in used
    assert b"Ann Alder" not in used

    students.unmatch_student(SYSTEM, "cup", ann.id)
    assert members() == {}
    with pytest.raises(NotFound):
        students.accept_invitation(viewer_of(User.objects.get(username="ann")), ann.invitation.split("/")[2])
    accept("ann", "01")
    assert accounts()["Ann Alder"] == "ann"


def test_links_are_mailed_once_to_those_yet_to_join_and_a_corrected_address_gets_a_new_one(settings, mailoutbox):
    settings.MAIL_CONFIGURED = True
    load(CLASS)
    accept("ann", "01")

    assert students.mail_invitations(SYSTEM, "cup") == 2
    delivery.send_mails()

    _, bo, cy = class_list(SYSTEM, "cup").students
    bodies = {mail.to[0]: mail.body for mail in mailoutbox}
    assert bodies.keys() == {bo.email, cy.email}
    assert bo.invitation in bodies[bo.email]
    with pytest.raises(Invalid, match="within the last day"):
        students.mail_invitations(SYSTEM, "cup")

    load(CLASS.replace("bo@", "bob@"))
    assert class_list(SYSTEM, "cup").students[1].invitation != bo.invitation
    assert students.mail_invitations(SYSTEM, "cup") == 1


def test_teams_follow_the_roster_and_never_take_over_one_of_the_same_name():
    teams.create_team(viewer_of(make_user("stranger")), "owls")
    load(CLASS)
    ann = accept("ann", "01")
    accept("bo", "02")
    accept("cy", "03")
    entering.upload_and_enter(ann, "cup", "hoot", "MyBot.py", b"#", Team.objects.get(name="Owls (cup)").public_id)
    assert members() == {"owls": ["stranger"], "Owls (cup)": ["ann", "bo"], "Crows": ["cy"]}

    load(CLASS.replace("Owls", "Hawks"))
    assert Bot.objects.get().team.name == "Hawks"

    load(CLASS.replace("Owls", "Hawks", 1).replace("Owls", "Crows"))
    assert members() == {"owls": ["stranger"], "Hawks": ["ann"], "Crows": ["bo", "cy"]}
    assert Bot.objects.get().team.name == "Hawks"


def test_a_student_cannot_put_a_teammate_out_of_the_rosters_team_but_can_a_guest():
    load(CLASS)
    ann = accept("ann", "01")
    accept("bo", "02")
    owls = Team.objects.get()
    teams.join_team(viewer_of(make_user("guest")), owls.join_code)

    teams.remove_from_team(ann, owls.public_id, "guest")
    with pytest.raises(Invalid, match="roster has put bo in Owls"):
        teams.remove_from_team(ann, owls.public_id, "bo")

    assert members() == {"Owls": ["ann", "bo"]}


def test_a_student_may_leave_the_rosters_team_after_a_warning_or_join_another_by_its_code(client):
    load(CLASS)
    accept("ann", "01")
    bo = accept("bo", "02")
    accept("cy", "03")
    client.force_login(User.objects.get(username="bo"))
    page = client.get("/accounts/teams/").text
    assert ("you lose this team’s mark" in page, "Remove ann" in page) == (True, False)

    teams.remove_from_team(bo, Team.objects.get(name="Owls").public_id, "bo")
    teams.join_team(bo, Team.objects.get(name="Crows").join_code)

    assert members() == {"Owls": ["ann"], "Crows": ["bo", "cy"]}


def test_a_roster_that_puts_someone_in_a_team_unasked_does_not_let_its_organiser_reset_their_password():
    olga = viewer_of(make_user("olga", is_organiser=True))
    membership.add_organiser(SYSTEM, "cup", "olga")
    bo = make_bot("private", make_user("bo")).owner
    EmailAddress.objects.create(user=bo, email="bo@example.edu", verified=True)
    load(CLASS)
    entering.upload_and_enter(accept("ann", "01"), "cup", "hoot", "MyBot.py", b"#", Team.objects.get().public_id)

    assert [person.username for person in resettable_people(olga).distinct()] == ["ann"]
    assert bo.notices.get().title == "You are on the roster of Cup"


def test_the_next_assignment_takes_the_roster_with_its_accounts_and_teams(client):
    load(CLASS)
    accept("ann", "01")
    make_competition([], name="Next", start=False)
    client.force_login(make_user(is_superuser=True))
    assert b"Copy the roster" in client.get("/c/next/manage/course/roster/").content

    client.post("/c/next/manage/course/roster/copy/", {"source": "cup"})

    ann, bo, _ = class_list(SYSTEM, "next").students
    assert (ann.username, ann.outside_team) == ("ann", False)
    assert Competition.objects.get(slug="next").memberships.get().user.username == "ann"
    students.accept_invitation(viewer_of(make_user("bo")), bo.invitation.split("/")[2])
    assert members() == {"Owls": ["ann", "bo"]}
    assert accounts()["Bo Birch"] == ""


def test_a_student_with_no_place_left_joins_but_stays_outside_the_team():
    change_settings(bots_per_owner=1)
    load(CLASS)
    ann = accept("ann", "01")
    entering.upload_and_enter(ann, "cup", "hoot", "MyBot.py", b"#", Team.objects.get().public_id)
    entering.upload_and_enter(viewer_of(make_user("bo")), "cup", "own", "MyBot.py", b"#")

    accept("bo", "02")

    assert [(one.username, one.outside_team) for one in class_list(SYSTEM, "cup").students[:2]] == [
        ("ann", False),
        ("bo", True),
    ]


def test_organisers_filter_the_standings_by_section_and_nobody_else_learns_of_it(client):
    load('id,name,section\n1,Ann Alder,"Monday, Lab"\n2,Bo Birch,Tuesday\n')
    for name, key in (("ann", "1"), ("bo", "2")):
        entering.upload_and_enter(accept(name, key), "cup", f"{name}-bot", "MyBot.py", b"#")
    make_ready()
    teacher = make_user(is_superuser=True)
    Api(teacher).do("post", "/competitions/cup/stages/1/start")
    play_all()

    rows = Api(teacher).get("/competitions/cup/standings", section="Tuesday")["rows"]
    assert [(row["rank"], row["bot"]["name"]) for row in rows] == [(2, "bo-bot")]
    client.force_login(teacher)
    table = client.get("/c/cup/standings/?section=Lab&csv=standings").getvalue()
    assert (b"ann-bot" in table, b"bo-bot" in table) == (True, False)

    client.force_login(User.objects.get(username="bo"))
    assert b"Monday" not in client.get("/c/cup/standings/").content
    assert client.get("/c/cup/standings/?section=Lab").status_code == 403


def test_the_api_previews_and_loads_with_chosen_columns():
    api = Api(make_user(is_superuser=True))
    content = (SAMPLES / "moodle-participants.csv").read_bytes()

    shown = api.upload("/competitions/cup/roster/preview", content, column=["team=Groups"]).json()
    assert (shown["columns"]["team"], len(shown["rows"])) == ("Groups", 3)
    assert api.upload("/competitions/cup/roster", content).json()["added"] == 3

    first = api.get("/competitions/cup/roster")["students"][0]
    assert (first["name"], first["section"]) == ("Bo Birch", "Monday")
    assert first["invitation"].startswith("http")
    api.do("delete", f"/competitions/cup/roster/students/{first['id']}")
    assert "Bo Birch" not in accounts()
