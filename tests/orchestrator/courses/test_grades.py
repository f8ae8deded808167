import csv
import io
import json
from pathlib import Path

import pytest
from django.apps import apps

from games.errors import InputError
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import archiving, bot_settings, embargo, entering, extensions, grades, own_account, rulings
from orchestrator.commands import stages as stage_commands
from orchestrator.errors import Invalid
from orchestrator.models import Bot, Stage, Student, User
from orchestrator.reads.grades import gradebook, own_marks, stages
from orchestrator.reads.own_account import personal_files
from ringside.competition_files.plan import read_plan
from ringside.competition_files.storing import store
from tests import events
from tests.courses import accept, actor, extend, gauntlet, hours_pass, join, load, mark_by, share, totals
from tests.events import upload
from tests.factories import make_bot, make_ready, make_user, play_all
from tests.support.api import Api
from tests.support.toys import play_toys, toy_cup
from tests.support.visits import signed_in, words

pytestmark = pytest.mark.django_db

CANVAS = (Path(__file__).parent / "rosters/canvas-gradebook.csv").read_text()
BEATS_RUSH = {"points": 10, "against": "house:rush", "score": 100}


def finished(**settings):
    stage = gauntlet(**settings)
    mark_by(BEATS_RUSH)
    hours_pass(2)
    play_all()
    return stage


def release(number=1):
    grades.set_marks_released(SYSTEM, "cup", number, True)


def exported(**query):
    content = Api(make_user(is_superuser=True)).get("/competitions/cup/gradebook.csv", **query)
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def test_points_for_each_reference_and_for_places_are_weighted_by_stage():
    gauntlet(["alice", "sam", "zoe"], against=["house:rush", "house:tree"])
    events.add_stage(rounds=1, follows_on=True)
    entering.add_house_bot(SYSTEM, "cup", "random")
    make_ready()
    mark_by({"points": 3, "against": "Rush", "score": 50}, {"points": 1, "against": "tree", "score": 50}, weight=60)
    mark_by({"points": 40, "place": 1, "zero_at": 3}, number=2)
    hours_pass(2)
    play_all()

    # The house bot random comes second, but takes no place.
    assert totals() == {"alice": 60 + 40, "sam": 15 + 20, "zoe": 0}
    assert gradebook(SYSTEM, "cup").out_of == 100


@pytest.mark.usefixtures("toys")
def test_a_solo_stage_is_marked_by_the_games_own_mean_score():
    toy_cup("alone", bots=3, format="solo", rounds=2)
    mark_by({"points": 10, "score": 400, "zero_at": -400})

    play_toys({"alice": -200, "bob": 500, "carol": -900})

    marks = {person.marks[0].working.bot: person.total for person in gradebook(SYSTEM, "cup").people}
    assert marks == {"alice": 2.5, "bob": 10, "carol": 0}


def test_each_day_after_ones_own_deadline_costs_until_one_goes_back_to_what_was_in_time():
    gauntlet(["alice", "bob", "carol", "dave"], continuous=True)
    mark_by(BEATS_RUSH)
    extensions.set_late_policy(SYSTEM, "cup", 1, 3, 10)
    extend(24, username="bob")
    extend(48, username="carol")
    play_all()
    hours_pass(27)
    for name in ("alice", "bob", "carol"):
        upload(name)
    play_all()
    assert totals() == {"alice": 8, "bob": 9, "carol": 10, "dave": 10}

    bot_settings.select_version(actor("alice"), Bot.objects.get(name="alice").public_id, 1)
    hours_pass(100)
    upload("dave")
    play_all()

    assert totals() == {"alice": 10, "bob": 9, "carol": 10, "dave": 10}


def test_an_old_bot_that_is_entered_late_is_late():
    gauntlet(["zoe"])
    mark_by(BEATS_RUSH)
    extensions.set_late_policy(SYSTEM, "cup", 1, 1, 25)
    bot = make_bot("alice", make_user("alice"))
    hours_pass(2)
    play_all()

    entering.enter_bot(actor("alice"), "cup", bot.public_id)
    assert gradebook(SYSTEM, "cup").person(username="alice").marks[0].working.note == "A late version has yet to play."
    hours_pass(24)
    play_all()

    assert totals()["alice"] == 7.5


def test_a_teams_mark_goes_to_those_who_were_in_it_at_its_deadline():
    gauntlet(["alice", "zoe"])
    share("alice", "Owls", "olga")
    mark_by(BEATS_RUSH)
    hours_pass(2)
    play_all()
    join("zoe", "Owls")
    join("nina", "Owls")

    assert totals() == {"alice": 10, "nina": 0, "olga": 10, "zoe": 0}
    assert "after its entry was fixed" in gradebook(SYSTEM, "cup").person(username="nina").marks[0].working.note


def test_marks_follow_a_ruling_and_its_undoing():
    finished()
    ruling = rulings.disqualify(SYSTEM, "cup", "bob", "Copied.")
    assert totals() == {"alice": 10, "bob": 0, "zoe": 0}

    rulings.undo_ruling(SYSTEM, "cup", ruling)

    assert totals()["bob"] == 10


def test_a_student_sees_how_their_own_mark_was_made_only_while_it_is_released():
    finished()
    grades.override_mark(SYSTEM, "cup", 1, 4, "A good report.", username="zoe")
    zoe = signed_in(User.objects.get(username="zoe"))
    before = words(zoe.get("/c/cup/marks/"))
    assert "10 points A score of 100% against rush" in before
    assert "good report" not in before

    release()

    assert "against rush 0% 0 of 10" in (after := words(zoe.get("/c/cup/marks/")))
    assert "4, in place of 0. A good report." in after
    assert "good report" not in words(signed_in(User.objects.get(username="bob")).get("/c/cup/marks/"))
    assert "is out" in User.objects.get(username="zoe").notices.get().title
    assert own_marks(viewer_of(make_user()), "cup").marks == []
    grades.set_marks_released(SYSTEM, "cup", 1, False)
    assert "good report" not in words(zoe.get("/c/cup/marks/"))


def test_no_mark_tells_of_a_hidden_round_even_one_that_is_played_after_the_release():
    finished(hidden=True)
    with pytest.raises(Invalid, match="give hidden results away"):
        release()
    embargo.release_round(SYSTEM, "cup", 1, through=2)
    release()
    stage_commands.set_rounds(SYSTEM, "cup", 1, 4)
    before = own_marks(actor("alice"), "cup")

    play_all(events.backwards)

    assert totals()["alice"] == 0
    assert own_marks(actor("alice"), "cup") == before
    assert before.total == 10


def test_an_override_needs_a_reason_and_stays_with_the_student_when_they_join():
    finished()
    load("id,name\n1,Zoe Zelkova\n")
    row = Student.objects.get().public_id
    with pytest.raises(Invalid, match="Give a reason"):
        grades.override_mark(SYSTEM, "cup", 1, 7, " ", student=row)

    grades.override_mark(SYSTEM, "cup", 1, 7, "Oral exam.", student=row)
    accept("zoe", "1")
    assert totals()["Zoe Zelkova"] == 7

    grades.override_mark(SYSTEM, "cup", 1, None, username="zoe")
    assert totals()["Zoe Zelkova"] == 0


def test_the_exports_have_the_columns_that_canvas_and_moodle_import():
    finished()
    Stage.objects.update(name="Final Score")
    load(CANVAS + "=cmd(),5104,,dd,Monday,,\n")
    accept("alice", "0012345")
    accept("zoe", "0012346")

    assert exported(**{"for": "canvas"}) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Cup: Final score"],
        ["Points Possible", "", "", "", "", "10.0"],
        ["'=cmd()", "5104", "", "dd", "Monday", ""],
        ["Alder, Zoë", "5101", "0012345", "zalder@example.edu", "Monday", "10.0"],
        ["Birch, Bo", "5102", "0012346", "bbirch@example.edu", "Monday", "0.0"],
        ["O'Cedar, Cy", "5103", "0012347", "ccedar@example.edu", "Tuesday", ""],
    ]
    moodle = exported(**{"for": "moodle"}, total=True)
    assert moodle[0] == ["ID number", "Email address", "Full name", "Cup"]
    assert (len(moodle), moodle[2]) == (5, ["0012345", "zalder@example.edu", "Alder, Zoë", "10.0"])
    assert exported()[-1][5:9] == ["bob", "10.0", "10.0", "bob"]


def test_a_scheme_must_go_on_fitting_its_stage():
    stage = gauntlet(["alice"])
    with pytest.raises(Invalid, match="Its references are house:rush"):
        mark_by({"points": 1, "against": "turtle", "score": 50})
    with pytest.raises(Invalid, match="outside 0 to 100"):
        mark_by({"points": 1, "score": 500})
    mark_by(BEATS_RUSH)

    with pytest.raises(Invalid, match=r"Rule 1 of the marks .* names house:rush"):
        stage_commands.change_stage(SYSTEM, "cup", 1, stage_commands.StageSettings())

    assert events.fresh(stage).format == "gauntlet"


def test_archived_marks_stay_and_a_clone_has_the_scheme_but_none_of_the_people():
    gauntlet(["alice"])
    share("alice", "Owls", "olga")
    load("id\n1\n")
    extensions.set_late_policy(SYSTEM, "cup", 1, 1, 10)
    mark_by(BEATS_RUSH)
    hours_pass(30)
    play_all()
    release()
    archiving.set_archived(SYSTEM, "cup", True)
    before = gradebook(SYSTEM, "cup")

    join("nina", "Owls")
    archiving.clone(SYSTEM, "cup", "Mug")

    assert gradebook(SYSTEM, "cup") == before
    (copy,) = stages(SYSTEM, "mug")
    assert (copy.scheme, copy.released) == (before.stages[0].scheme, False)
    assert Stage.objects.values_list("late_days", "late_penalty").get(competition__slug="mug") == (1, 10)
    assert gradebook(SYSTEM, "mug").people == []


def test_a_persons_row_extension_and_mark_are_in_their_download_and_go_with_their_account():
    finished()
    load("id,name,email\n8675309,Zoe Zelkova,zelkova@example.edu\n")
    zoe = accept("zoe", "8675309")
    extend(0.5, username="zoe", reason="Measles.")
    grades.override_mark(SYSTEM, "cup", 1, 4, "Bereavement.", username="zoe")
    assert json.loads(dict(personal_files(zoe))["marks.json"]) == []
    release()
    private = ["8675309", "Zelkova", "Measles", "Bereavement"]

    download = b"".join(content for _, content in personal_files(zoe)).decode()
    assert [text for text in private if text not in download] == []
    own_account.delete_account(zoe, "correct horse")

    stored = repr([list(model._base_manager.values_list()) for model in apps.get_models()])
    assert [text for text in private if text in stored] == []
    assert totals()[User.objects.get(pk=zoe.user_id).username] == 4


COURSE = """\
name = "Cup"
game = "planet-wars"
bots = ["house:random"]
roster = "class.csv"

[[stages]]
format = "gauntlet"
against = ["house:rush"]
deadline = 2999-01-01T12:00:00Z
late_days = 3
late_penalty = 10
marks = { weight = 40, rules = [{ points = 2, against = "house:rush", score = 60 }] }
"""


def test_a_competition_file_sets_it_all_up_and_takes_a_changed_roster_when_run_again(tmp_path):
    (tmp_path / "cup.toml").write_text(COURSE)
    (tmp_path / "class.csv").write_text(CANVAS)
    store(read_plan(tmp_path / "cup.toml"))
    accept("zoe", "0012345")
    (tmp_path / "class.csv").write_text(CANVAS.replace("Birch", "Beech"))

    assert store(read_plan(tmp_path / "cup.toml")) is False

    assert list(totals()) == ["Alder, Zoë", "Beech, Bo", "O'Cedar, Cy"]
    (stage,) = stages(SYSTEM, "cup")
    assert (stage.out_of, stage.late_penalty, stage.rules) == (40, 10, [("A score of 60% against rush", 2)])
    (tmp_path / "cup.toml").write_text(COURSE.replace("points", "pionts"))
    with pytest.raises(InputError, match="rule 1 of the marks of stage 1"):
        read_plan(tmp_path / "cup.toml")


def test_the_schemes_form_removes_a_rule_without_points_and_keeps_what_was_typed_when_it_refuses():
    gauntlet(["alice"])
    mark_by(BEATS_RUSH, {"points": 1, "place": 3})
    teacher = signed_in(make_user(is_superuser=True))
    kept = {"form-1-points": "2.5", "form-1-measure": "place", "form-1-target": "3"}
    emptied = {"form-0-points": "", "form-0-measure": "against:house:rush", "form-0-target": "100"}
    sent = {"form-TOTAL_FORMS": 3, "form-INITIAL_FORMS": 2, "form-2-measure": "score"} | kept | emptied

    refused = teacher.post("/c/cup/manage/course/marks/stages/1/", sent | {"form-1-zero_at": "2"})
    assert "must be worse than" in words(refused)
    assert 'value="2.5"' in refused.text

    teacher.post("/c/cup/manage/course/marks/stages/1/", sent)
    assert stages(SYSTEM, "cup")[0].rules == [("Place 3 or better", 2.5)]
