"""Steps of a course, on top of the factories, in the competition `cup`."""

from django.db.models import F

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import bot_settings, extensions, grades, students, teams
from orchestrator.models import Bot, Ruling, Stage, Student, Team, User
from orchestrator.reads.grades import Scheme, gradebook
from tests.events import HOUR, in_an_hour, time_passes
from tests.factories import make_competition, make_ready, make_user


def load(text, **options):
    return students.load_roster(SYSTEM, "cup", text.encode(), **options)


def accept(username, student_id):
    """That person, who is made if need be, opens that student's link. Returns the actor."""
    person = viewer_of(User.objects.filter(username=username).first() or make_user(username))
    students.accept_invitation(person, Student.objects.get(student_id=student_id).join_code)
    return person


def actor(username):
    return viewer_of(User.objects.get(username=username))


def hours_pass(hours):
    """Changes of owner are dated by their rulings."""
    time_passes(hours * HOUR)
    Ruling.objects.update(made_at=F("made_at") - hours * HOUR)


def extend(hours, number=1, **holder):
    """To so many hours after the stage's deadline."""
    until = Stage.objects.get(number=number).deadline + hours * HOUR
    return extensions.grant_extension(SYSTEM, "cup", number, until, **holder)


def share(bot, team, *others):
    """Its author founds the team, and gives it the bot."""
    row = Bot.objects.get(name=bot)
    team_id = teams.create_team(viewer_of(row.owner), team)
    for name in others:
        join(name, team)
    bot_settings.change_bot(viewer_of(row.owner), row.public_id, name=bot, description="", is_public=True, team=team_id)


def join(username, team):
    user = User.objects.filter(username=username).first() or make_user(username)
    teams.join_team(viewer_of(user), Team.objects.get(name=team).join_code)


def gauntlet(names=("alice", "bob", "zoe"), **settings):
    """It is due in an hour, and starts by itself. Bots win in the order of the alphabet, so zoe loses to rush."""
    usual = {"format": "gauntlet", "against": ["house:rush"], "rounds": 2, "deadline": in_an_hour(), "follows_on": True}
    stage = make_competition(names, start=False, **usual | settings)
    make_ready()
    return stage


def mark_by(*rules, number=1, weight=None):
    grades.set_scheme(SYSTEM, "cup", number, Scheme(rules=rules, weight=weight))


def totals():
    return {person.label: person.total for person in gradebook(SYSTEM, "cup").people}
