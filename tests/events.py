"""Steps of an event, on top of the factories. A competition made by them is called `cup`."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import bots, entering, stages
from orchestrator.models import Attempt, Bot, Entrant, Entry, Extension, Match, Selection, Stage, Version
from orchestrator.reads.competitions import scope_of
from orchestrator.reads.standings import standings
from tests.factories import by_name, make_bot, make_ready

FOUR = ("alice", "bob", "carol", "dave")
HOUR = timedelta(hours=1)


def add_stage(**settings):
    number = stages.add_stage(SYSTEM, "cup", stages.StageSettings(**settings), seed=1)
    return Stage.objects.get(competition__slug="cup", number=number)


def enter(name, owner=None):
    bot = make_bot(name, owner)
    entering.enter_bot(viewer_of(bot.owner), "cup", bot.public_id)
    return bot


def upload(name, ready=True):
    bot = Bot.objects.get(name=name)
    receipt = bots.upload_version(viewer_of(bot.owner), bot.public_id, "MyBot.py", b"# %d" % bot.versions.count())
    if ready:
        make_ready()
    return Version.objects.get(public_id=receipt.version)


def in_an_hour():
    return timezone.now() + HOUR


def two_hours_pass():
    time_passes(2 * HOUR)


def time_passes(span):
    """Moves into the past every stored time that deadlines are judged by."""
    times = {
        Stage: ["deadline", "starts_at", "ends_at", "started_at"],
        Entrant: ["entered_at"],
        Bot: ["starting_data_at"],
        Entry: ["starting_data_at"],
        Extension: ["until", "made_at"],
        Selection: ["at"],
        Version: ["received_at"],
        Match: ["finished_at"],
        Attempt: ["ended_at"],
    }
    for model, names in times.items():
        model.objects.update(**{name: F(name) - span for name in names})


def backwards(order):
    """The bot whose name comes last in the alphabet wins."""
    return [len(order.seats) + 1 - rank for rank in by_name(order)]


def fresh(stage):
    return Stage.objects.get(pk=stage.pk)


def pinned(stage):
    """Bot's name -> version number, in seeding order."""
    return dict(stage.entries.filter(active=True).values_list("entrant__bot__name", "version__number"))


def table(stage=1, viewer=SYSTEM):
    """(name, rank, games) for each row."""
    return [(row.player.name, row.rank, row.totals.games) for row in standings(scope_of(viewer, "cup", stage)).rows]
