"""Gauntlets, solo stages and Swiss stages, through the real commands."""

import pytest

from orchestrator.access import SYSTEM, VISITOR, viewer_of
from orchestrator.commands import archiving, bot_settings, embargo, entering, rulings, stages
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.errors import Invalid
from orchestrator.models import Bot, Match, Stage
from orchestrator.reads.competitions import scope_of
from orchestrator.reads.progress import progress
from orchestrator.reads.standings import mean_scores, standings
from tests import events
from tests.events import fresh, pinned, table
from tests.factories import claim, make_bot, make_competition, make_ready, make_user, play_all, report, tick
from tests.support.toys import play_toys, toy_cup

pytestmark = pytest.mark.django_db


def gauntlet(names=("alice", "zoe"), **settings):
    """Bots win in the order of the alphabet, so alice beats rush and zoe does not."""
    stage = make_competition(names, start=False, **{"format": "gauntlet", "against": ["house:rush"]} | settings)
    make_ready()
    stages.start_stage(SYSTEM, "cup")
    tick()
    return fresh(stage)


def schedule(name, version=1):
    matches = Match.objects.filter(kind="stage", seats__bot__name=name, seats__version__number=version)
    return sorted(matches.values_list("round__number", "map__name", "seed", "seats__position"))


def test_entrants_meet_only_the_references_on_the_same_maps_and_seeds():
    olga = make_user("olga", is_organiser=True)
    make_bot("Model", olga)
    stage = gauntlet(organiser=olga, against=["House: Rush", "model"])
    assert progress(scope_of(VISITOR, "cup")).total == 16

    assert play_all(lambda order: [1 + (seat.name == "rush") for seat in order.seats]) == 16

    assert schedule("alice") == schedule("zoe")
    assert len({seed for _, _, seed, _ in schedule("alice")}) == 8
    assert (fresh(stage).state, table()) == ("finished", [("alice", 1, 8), ("zoe", 1, 8)])
    against = standings(scope_of(VISITOR, "cup")).rows[0].against
    assert {handle: record.score for handle, record in against.items()} == {"rush": 1, "Model": 0.5}


def test_a_reference_plays_in_no_later_stage_unless_it_is_entered_as_well():
    gauntlet(rounds=1)
    second = events.add_stage(rounds=1, follows_on=True)
    play_all()
    third = events.add_stage(rounds=1, follows_on=True)
    entering.add_house_bot(SYSTEM, "cup", "rush")
    play_all()

    assert (list(pinned(second)), list(pinned(third))) == (["alice", "zoe"], ["alice", "zoe", "rush"])


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"against": ["alice"]}, "is a contestant’s bot"),
        ({"against": ["nobody"]}, "no bot called 'nobody'"),
        ({"against": ["house:nobody"]}, "no house bot called nobody"),
        ({"against": ["house:rush", "rush"]}, "named twice"),
        ({"format": "solo"}, "cannot be played alone"),
    ],
)
def test_a_stage_that_cannot_be_played_is_refused_and_enters_nobody(settings, problem):
    stage = make_competition(["alice"], start=False)
    with pytest.raises(Invalid, match=problem):
        events.add_stage(**{"format": "gauntlet"} | settings)
    assert stage.competition.entrants.count() == 1


def test_entrants_learn_and_references_do_not():
    gauntlet(["alice"], learning=True, rounds=2)
    read = []
    for number in (1, 2):
        tick()
        order = claim(Match.objects.get(round__number=number, state="ready"))
        read.append({seat.name: (list(seat.read), seat.keep_writes) for seat in order.seats})
        report(order, [1, 2], writes=[{"notes": b"x"}] * 2)

    assert read == [{"alice": ([], True), "rush": ([], False)}, {"alice": (["notes"], True), "rush": ([], False)}]


@pytest.mark.parametrize("learning", [False, True])
def test_a_continuous_stage_scores_each_version_and_shows_the_current_one(learning):
    stage = gauntlet([], continuous=True, learning=learning, deadline=events.in_an_hour())
    assert scope_of(VISITOR, "cup").awaits_bots
    alice = events.enter("alice")
    assert play_all() == 4
    events.upload("alice")
    assert play_all(events.backwards) == 4

    assert schedule("alice", 2) == schedule("alice", 1)
    assert [(row.player.version, row.totals.score) for row in standings(scope_of(VISITOR, "cup")).rows] == [(2, 0)]

    bot_settings.select_version(viewer_of(alice.owner), alice.public_id, 1)
    assert play_all() == 0
    assert [(row.player.version, row.totals.score) for row in standings(scope_of(VISITOR, "cup")).rows] == [(1, 1)]

    events.upload("alice", ready=False)
    events.two_hours_pass()
    play_all()
    assert fresh(stage).state == "running"
    events.upload("alice")
    assert play_all() == 4
    assert (fresh(stage).state, pinned(stage)) == ("finished", {"alice": 3, "rush": 1})


def test_a_replaced_version_stops_playing_and_is_scored_whole_if_it_returns():
    stage = gauntlet(["alice"], continuous=True)
    play_all(limit=1)
    events.upload("alice")
    assert play_all() == 4

    alice = Bot.objects.get(name="alice")
    bot_settings.select_version(viewer_of(alice.owner), alice.public_id, 1)
    assert (play_all(), table()) == (4, [("alice", 1, 4)])

    stages.stop_stage(SYSTEM, "cup", 1)
    events.two_hours_pass()
    play_all()
    assert fresh(stage).state == "finished"


def test_a_voided_map_and_the_embargo_hold_for_a_bot_that_comes_later():
    gauntlet(["alice"], continuous=True, hidden=True)
    play_all()
    embargo.release_round(SYSTEM, "cup", 1, through=2)
    ruling = rulings.rule_on_matches(SYSTEM, "cup", "void", MatchFilter(map="map2"), "Lopsided.")
    events.enter("zoe")
    play_all()
    assert table() == [("alice", 1, 2), ("zoe", 2, 2)]
    assert table(viewer=VISITOR) == [("alice", 1, 1), ("zoe", 2, 1)]

    rulings.undo_ruling(SYSTEM, "cup", ruling)
    play_all()
    assert table() == [("alice", 1, 4), ("zoe", 2, 4)]


def test_a_clone_has_the_same_references():
    olga = make_user("olga", is_organiser=True)
    make_bot("model", olga)
    gauntlet(organiser=olga, against=["house:rush", "model"])

    slug = archiving.clone(viewer_of(olga), "cup", "Next")

    clone = Stage.objects.get(competition__slug=slug)
    assert clone.against == ["house:rush", "model"]
    assert list(clone.competition.entrants.values_list("reference_only", flat=True)) == [True, True]


@pytest.mark.usefixtures("toys")
def test_a_solo_stage_ranks_by_mean_score_and_the_best_go_on():
    stage = toy_cup("alone", format="solo", rounds=2)
    final = events.add_stage(format="solo", take=2, follows_on=True)
    play_toys({"alice": -3, "bob": 4, "carol": 4, "dave": -1})

    scope = scope_of(VISITOR, "cup", 1)
    rows = [(row.player.name, row.rank, row.mean_score) for row in standings(scope).rows]
    assert rows == [("bob", 1, 4), ("carol", 1, 4), ("dave", 3, -1), ("alice", 4, -3)]
    assert sorted(mean_scores(scope).by_map.values()) == [-3, -1, 4, 4]
    assert stage.matches.values("seed").distinct().count() == 2
    assert list(pinned(final)) == ["bob", "carol"]


def points(viewer=SYSTEM):
    return {row.player.name: (row.swiss.points, row.swiss.byes) for row in standings(scope_of(viewer, "cup")).rows}


def test_a_swiss_gives_each_bye_to_another_bot_and_hides_it_with_its_round():
    stage = make_competition(["a", "b", "c", "d", "e"], format="swiss", hidden=True, learning=True)

    assert (play_all(), fresh(stage).state, fresh(stage).rounds) == (6, "finished", 3)

    assert len({frozenset(match.seats.values_list("entry")) for match in stage.matches.all()}) == 6
    assert sorted(byes for _, byes in points().values()) == [0, 0, 1, 1, 1]
    assert (table()[0], points()["a"]) == (("a", 1, 3), (3, 0))
    assert set(points(VISITOR).values()) == {(0, 0)}
    embargo.release_round(SYSTEM, "cup", 1)
    assert points(VISITOR) == {"a": (1, 0), "b": (1, 0), "e": (1, 1), "c": (0, 0), "d": (0, 0)}


def test_a_swiss_game_against_a_disqualified_bot_counts_as_a_bye_until_that_is_undone():
    make_competition(["a", "b", "c", "d"], format="swiss", rounds=1)
    play_all()
    before = points()

    ruling = rulings.disqualify(SYSTEM, "cup", "a", "Copied.")
    assert points() == before | {"a": (0, 0), "c": (1, 1)}
    rulings.undo_ruling(SYSTEM, "cup", ruling)
    assert points() == before
