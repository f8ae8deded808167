import pytest
from django.utils import timezone

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import bot_settings, deadlines, entering, stages
from orchestrator.competitions import fits, ladders, planning, scope
from orchestrator.errors import Invalid
from orchestrator.formats.ladder import PLACEMENT_GAMES
from orchestrator.matches import lifecycle
from orchestrator.models import Bot, Match, RatingPoint
from tests.events import FOUR, add_stage, backwards, enter, fresh, in_an_hour, pinned, table, two_hours_pass, upload
from tests.factories import claim, make_competition, make_worker, play, play_all, tick

pytestmark = pytest.mark.django_db


def play_round(**how):
    tick()
    for match in Match.objects.filter(state="ready").order_by("pk"):
        play(match, **how)


def test_a_ladder_opens_empty_and_plays_once_two_bots_have_joined():
    stage = make_competition([], format="ladder")
    enter("alice")
    assert play_all() == 0

    enter("bob")

    assert play_all(limit=6) == 6
    assert fresh(stage).state == "running"
    assert table() == [("alice", 1, 6), ("bob", 2, 6)]


def test_ratings_go_on_record_after_every_round():
    stage = make_competition(FOUR, format="ladder", rounds=5)

    play_all()

    assert fresh(stage).state == "finished"
    history = RatingPoint.objects.filter(entry__entrant__handle="alice").order_by("round__number")
    assert [point.round.number for point in history] == [1, 2, 3, 4, 5]
    assert 1500 < history[0].rating < history[4].rating


def test_a_new_version_replaces_the_old_plays_first_and_keeps_what_was_learnt():
    stage = make_competition(FOUR, format="ladder", learning=True)
    play_round(writes=[{"notes": b"old"}] * 2)
    newer = upload("carol")

    tick()

    assert pinned(stage)["carol"] == 2
    first = Match.objects.filter(state="ready").order_by("pk")[:4]
    assert all(match.seats.filter(version=newer).exists() for match in first)
    assert all(list(seat.read) == ["notes"] for seat in claim(first[0]).seats)


def test_a_large_ladder_whose_fit_is_behind_places_new_versions_and_no_others(monkeypatch):
    monkeypatch.setattr(scope, "LARGE", 3)
    stage = make_competition(FOUR, format="ladder")
    for _ in range(3):
        play_round()
    newer = upload("carol")
    play_round()
    assert Match.objects.filter(round__number=4, seats__version=newer).count() >= PLACEMENT_GAMES
    assert Match.objects.filter(round__number=4).exclude(seats__version=newer).count() <= 1

    # The stored fit has not heard of the new version.
    with monkeypatch.context() as patch:
        patch.setattr(fits, "refresh", lambda _: None)
        tick()
        games = {player.entry: player.games for player in ladders.available_entries(fresh(stage))}

    assert (
        games[stage.entries.get(version=newer).pk] == Match.objects.filter(seats__version=newer, state="done").count()
    )
    assert min(games.values()) >= PLACEMENT_GAMES


def test_a_rollback_returns_to_that_versions_record_and_keeps_what_was_learnt_since():
    stage = make_competition(FOUR, format="ladder", learning=True)
    carol = Bot.objects.get(name="carol")
    first_record = stage.entries.get(entrant__bot=carol)
    play_round(writes=[{"first": b"1"}] * 2)
    upload("carol")
    play_round(writes=[{"second": b"2"}] * 2)

    bot_settings.select_version(viewer_of(carol.owner), carol.public_id, 1)
    tick()

    assert stage.entries.get(entrant__bot=carol, active=True) == first_record
    assert stage.entries.filter(entrant__bot=carol).count() == 2
    order = claim(Match.objects.filter(state="ready", seats__entry=first_record).earliest("pk"))
    assert next(sorted(seat.read) for seat in order.seats if seat.name == "carol") == ["first", "second"]
    assert next(games for name, _, games in table() if name == "carol") == first_record.seats.exclude(rank=None).count()


def test_a_bot_that_leaves_plays_no_more_and_comes_back_with_its_record():
    stage = make_competition(FOUR, format="ladder")
    play_round()
    dave = Bot.objects.get(name="dave")
    entry = stage.entries.get(entrant__bot=dave)

    entering.withdraw_bot(viewer_of(dave.owner), "cup", dave.public_id)
    play_round()
    assert not Match.objects.filter(round__number=2, seats__bot=dave)

    entering.enter_bot(viewer_of(dave.owner), "cup", dave.public_id)
    play_round()
    assert Match.objects.filter(round__number=3, seats__entry=entry)


@pytest.mark.parametrize("whose", ["ladder", "final"])
def test_games_that_end_after_the_deadline_do_not_decide_who_goes_on(whose):
    deadline = {whose: in_an_hour()}
    ladder = make_competition(FOUR, format="ladder", deadline=deadline.get("ladder"))
    final = add_stage(rounds=1, take=2, follows_on=True, deadline=deadline.get("final"))
    for _ in range(3):
        play_round()
    at_the_deadline = table()
    tick()
    two_hours_pass()
    # The coordinator is away, and the workers finish what they hold.
    for match in Match.objects.filter(state="ready"):
        play(match, backwards)
    upload("alice")

    play_all()

    assert fresh(ladder).state == "finished"
    assert table() == at_the_deadline
    assert pinned(final) == {"alice": 1, "bob": 1}


def test_a_last_minute_version_goes_on_in_the_place_that_the_one_before_earned():
    ladder = make_competition(FOUR, format="ladder", deadline=in_an_hour())
    final = add_stage(rounds=1, take=2, follows_on=True)
    play_round()
    play_round()
    upload("alice")
    tick()
    play(Match.objects.filter(state="ready").earliest("pk"), backwards)
    two_hours_pass()

    play_all()

    assert pinned(ladder)["alice"] == 1
    assert pinned(final) == {"alice": 2, "bob": 1}


def test_extending_the_deadline_opens_a_closed_ladder_again():
    stage = make_competition(format="ladder", deadline=in_an_hour())
    play_round()
    two_hours_pass()
    play_all()
    assert fresh(stage).state == "finished"
    with pytest.raises(Invalid, match="move its deadline"):
        stages.set_rounds(SYSTEM, "cup", 1, 50)

    deadlines.reschedule(SYSTEM, "cup", 1, deadline=in_an_hour(), starts_at=None, ends_at=None)

    assert play_all(limit=3) == 3


@pytest.mark.parametrize("learning", [False, True])
def test_a_failed_match_does_not_hold_up_the_ladder(learning):
    make_competition(FOUR, format="ladder", learning=learning)
    play_round()
    tick()
    for _ in range(3):
        lifecycle.fail(make_worker(), claim(Match.objects.filter(state="ready").earliest("pk")).attempt, "No luck.")

    assert play_all(limit=8) == 8
    assert Match.objects.filter(state="failed").count() == 1


def test_a_ladder_that_has_settled_rests_until_a_new_version_comes(monkeypatch):
    monkeypatch.setattr(planning, "SETTLED_GAMES", 6)
    stage = make_competition(["alice", "bob"], format="ladder")

    assert play_all() == 6
    RatingPoint.objects.update(at=timezone.now() - planning.REST)
    assert play_all() == 1
    upload("bob")
    assert play_all() == 6

    stages.stop_stage(SYSTEM, "cup", 1)
    tick()
    assert fresh(stage).state == "finished"
