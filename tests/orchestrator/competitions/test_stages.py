from collections import Counter
from dataclasses import replace

import pytest
from pydantic import ValidationError

from games.registry import find_game
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import bot_settings, rulings, stages
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.errors import Invalid
from orchestrator.matches import lifecycle
from orchestrator.models import Bot, Entrant, Match, Ruling, Seat, User
from tests.events import FOUR, add_stage, enter, fresh, pinned, table
from tests.factories import claim, make_competition, make_worker, play, play_all, tick

pytestmark = pytest.mark.django_db


def test_the_best_go_on_by_themselves_seeded_by_their_places():
    make_competition(["dave", "bob", "carol", "alice"], rounds=1)
    second = add_stage(take=3, rounds=1, follows_on=True)

    assert play_all() == 6 + 3
    assert list(pinned(second)) == ["alice", "bob", "carol"]
    assert fresh(second).state == "finished"


def test_a_stage_waits_for_the_one_before_and_then_for_its_organiser():
    make_competition(rounds=1)
    second = add_stage(name="Finals", rounds=1)

    with pytest.raises(Invalid, match="Finals cannot start until Round robin has finished"):
        stages.start_stage(SYSTEM, "cup", 2)
    play_all()
    assert fresh(second).state == "pending"


@pytest.mark.parametrize(
    ("settings", "going_on"),
    [
        ({}, ["alice", "anna", "bob"]),
        ({"one_per_owner": True}, ["alice", "bob", "carol"]),
        ({"eligible_only": True}, ["alice", "anna", "carol"]),
        ({"eligible_only": True, "one_per_owner": True}, ["alice", "carol", "dave"]),
    ],
)
def test_a_place_that_a_bot_may_not_have_goes_to_the_next(settings, going_on):
    make_competition(FOUR, rounds=1, start=False)
    enter("anna", User.objects.get(username="alice"))
    Entrant.objects.filter(handle="bob").update(eligible=False)
    second = add_stage(take=3, rounds=1, follows_on=True, **settings)
    stages.start_stage(SYSTEM, "cup")

    play_all()

    assert list(pinned(second)) == going_on


def test_a_finished_round_robin_can_be_extended_until_the_next_stage_starts():
    stage = make_competition(rounds=1, learning=True)
    add_stage(rounds=1)
    play_all()

    stages.set_rounds(SYSTEM, "cup", 1, 3)

    assert play_all() == 6
    assert fresh(stage).state == "finished"
    assert Ruling.objects.get().summary == "Extended Round robin from 1 to 3 rounds."
    stages.start_stage(SYSTEM, "cup", 2)
    with pytest.raises(Invalid, match="already started"):
        stages.set_rounds(SYSTEM, "cup", 1, 4)


@pytest.mark.parametrize("learning", [False, True])
def test_stopping_plays_the_current_round_to_its_end_and_can_be_taken_back(learning):
    stage = make_competition(rounds=10, learning=learning)
    play_all(limit=3)
    tick()
    running = Match.objects.filter(state="ready").earliest("pk")
    lifecycle.fail(make_worker(), claim(running).attempt, "The host hiccuped.")

    with pytest.raises(Invalid, match="has reached round 2"):
        stages.set_rounds(SYSTEM, "cup", 1, 1)
    assert stages.stop_stage(SYSTEM, "cup", 1) == 2
    play_all()

    assert fresh(stage).state == "finished"
    assert table() == [("alice", 1, 4), ("bob", 2, 4), ("carol", 3, 4)]
    stages.set_rounds(SYSTEM, "cup", 1, 3)
    assert play_all() == 3


def test_a_retired_bot_does_not_play_even_the_match_that_a_worker_gives_back():
    stage = make_competition(rounds=2)
    alice = Bot.objects.get(name="alice")
    order = claim(Match.objects.filter(seats__bot=alice).earliest("pk"))
    bot_settings.retire_bot(viewer_of(alice.owner), alice.public_id)
    lifecycle.fail(make_worker(), order.attempt, "The host hiccuped.")

    assert play_all() == 2
    assert fresh(stage).state == "finished"
    assert not Match.objects.filter(seats__bot=alice).exclude(state="void")


def test_a_bot_cannot_win_a_round_robin_by_retiring_while_it_leads_but_may_retire_once_it_has_won():
    make_competition(rounds=2)
    play_all(limit=3)
    alice, bob = Bot.objects.filter(name__in=["alice", "bob"]).order_by("name")

    bot_settings.retire_bot(viewer_of(alice.owner), alice.public_id)
    play_all()
    assert table() == [("bob", 1, 3), ("carol", 2, 3), ("alice", None, 2)]

    bot_settings.retire_bot(viewer_of(bob.owner), bob.public_id)
    rulings.rule_on_matches(SYSTEM, "cup", "void", MatchFilter(bot="alice"), "It left.")
    play_all()
    assert table() == [("bob", 1, 2), ("carol", 2, 2), ("alice", None, 0)]


@pytest.fixture
def melee_game(monkeypatch):
    game = replace(find_game("planet-wars"), max_seats=10)
    monkeypatch.setattr("games.planet_wars.game.GAME", game)


@pytest.mark.usefixtures("melee_game")
def test_more_bots_than_seats_are_drawn_into_groups_that_even_out():
    make_competition([*FOUR, "erin", "frank"], rounds=10, seats=3)

    assert play_all() == 20

    groups = [[seat.bot_id for seat in match.seats.all()] for match in Match.objects.prefetch_related("seats")]
    met = Counter((one, other) for group in groups for one in group for other in group if one < other)
    assert len(met) == 15
    assert max(met.values()) - min(met.values()) <= 2


@pytest.mark.usefixtures("melee_game")
@pytest.mark.parametrize("format_", ["round-robin", "ladder"])
def test_fewer_bots_than_seats_all_play_together(format_):
    make_competition(FOUR, format=format_, rounds=2, seats=10)

    play(Match.objects.earliest("pk"))

    assert set(Counter(Seat.objects.values_list("match", flat=True)).values()) == {4}
    assert [name for name, *_ in table()] == list(FOUR)


def test_removing_a_stage_closes_the_gap():
    make_competition(start=False)
    second = add_stage(name="Finals", take=2)

    stages.remove_stage(SYSTEM, "cup", 1)

    assert (fresh(second).number, fresh(second).take) == (1, None)
    with pytest.raises(Invalid, match="needs a stage"):
        stages.remove_stage(SYSTEM, "cup", 1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"format": "single-elimination", "rounds": 3}, "as many rounds as it needs"),
        ({"best_of": 3}, "`best_of` is for"),
        ({"seats": 3}, "played by 2 bots, not 3"),
        ({"take": 2}, "no stage before it"),
        ({"ends_at": "2999-01-01T00:00Z"}, "Only a ladder ends"),
        ({"deadline": "2999-01-02T00:00Z", "starts_at": "2999-01-01T00:00Z"}, "start before its deadline"),
        ({"deadline": "2999-01-01T00:00"}, "timezone"),
    ],
)
def test_settings_that_make_no_sense_are_refused_with_the_cause(settings, message):
    with pytest.raises((Invalid, ValidationError), match=message):
        make_competition([], start=False, **{"format": "round-robin"} | settings)
