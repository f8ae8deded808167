"""Installs `toy_family` as a package would, and plays its competitions with no worker."""

import gzip
import os
from pathlib import Path

import pytest

from games import registry
from games.matches.replays import write_replay
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import competitions, entering, stages
from orchestrator.matches import lifecycle
from orchestrator.models import Match, Stage
from tests import factories
from tests.support import toy_family
from workers.contract import MatchReport, SeatReport, digest_of

BIDS = {"alice": 8, "bob": 4, "carol": 2, "dave": -1, "erin": -5}
ENTRY_POINTS = "[ringside.games]\ntoys = tests.support.toy_family:FAMILY\nlots = tests.support.toy_family:GAME\n"


@pytest.fixture
def toys(tmp_path_factory, monkeypatch, settings):
    """For this process and any that it starts. Gives the list of the members that have been built here."""
    folder = tmp_path_factory.mktemp("toys")
    (package := folder / "toys-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: toys\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(folder), str(Path(__file__).parents[2])]))
    monkeypatch.setitem(factories.ABILITIES, "game:toys", "1")
    settings.MEDIA_ROOT = folder / "files"
    registry._plug_ins.cache_clear()
    registry._member.cache_clear()
    toy_family.BUILT.clear()
    yield toy_family.BUILT
    registry._plug_ins.cache_clear()


def toy_cup(name, bots=4, **stage):
    """A running competition called `cup`. Returns its stage."""
    game = registry.installed_game(f"toys/{name}")
    slug = competitions.create_competition(SYSTEM, "Cup", game.slug)
    competitions.add_maps(SYSTEM, slug, game.maps())
    for bot_name in list(BIDS)[:bots]:
        bot = factories.make_bot(bot_name, game=game.slug)
        entering.enter_bot(viewer_of(bot.owner), slug, bot.public_id)
    stages.add_stage(SYSTEM, slug, stages.StageSettings(**stage), seed=1)
    stages.start_stage(SYSTEM, slug)
    factories.tick()
    return Stage.objects.get(competition__slug=slug)


def play_toy(match, bids=BIDS, sides=None):
    """Any bot that `bids` does not name bids 0. Without `sides`, they are the game's own."""
    order = factories.claim(match)
    names = [seat.name for seat in order.seats]
    usual = {"toys/side_by_side": (0, 0, 1, 1), "toys/across": (0, 1, 0, 1), "toys/declared": (0, 1, 0, 1)}
    outcome = toy_family.outcome_of(names, [bids.get(name, 0) for name in names], sides or usual.get(match.game))
    replay = write_replay(match.game, order.map_name, order.seed, names, outcome)
    record = gzip.compress(outcome.record)
    seats = [SeatReport(rank=seat.rank, score=seat.score, side=seat.side) for seat in outcome.seats]
    named = {"replay": digest_of(replay), "record": digest_of(record)}
    report = MatchReport(seats=seats, turns=1, ending=outcome.ending, isolation="test", **named)
    files = {digest_of(replay): replay, digest_of(record): record}
    lifecycle.report(factories.make_worker(), order.attempt, report, files)


def play_toys(bids=BIDS, sides=None):
    """Whatever is or becomes ready."""
    idle = 0
    while idle < 3:
        factories.tick()
        ready = list(Match.objects.filter(state="ready").order_by("pk"))
        for match in ready:
            play_toy(match, bids, sides)
        idle = 0 if ready else idle + 1
