from datetime import timedelta

import pytest
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.utils import timezone

from orchestrator.access import SYSTEM
from orchestrator.commands import archiving, embargo, entering, rulings, stages
from orchestrator.errors import Invalid
from orchestrator.infra import storage
from orchestrator.models import Attempt, Competition, Ruling
from orchestrator.reads import archiving as reads
from tests.events import add_stage, enter, in_an_hour, table
from tests.factories import make_competition, play_all, tick

pytestmark = pytest.mark.django_db

LONG_AGO = timezone.now() - timedelta(days=10)


def kept_after_a_while():
    """How many replays and logs there are; the record must agree with the files."""
    cache.clear()
    tick()
    counts = []
    for flag, name in (("has_replay", storage.replay_name), ("has_logs", storage.logs_name)):
        stored = [default_storage.exists(name(attempt.public_id)) for attempt in Attempt.objects.order_by("pk")]
        assert stored == list(Attempt.objects.order_by("pk").values_list(flag, flat=True))
        counts.append(sum(stored))
    return counts


def test_old_replays_and_logs_go_by_their_own_policies_and_results_stay():
    make_competition(rounds=2)
    play_all()
    before = table()
    Attempt.objects.filter(match__round__number=1).update(ended_at=LONG_AGO)
    assert kept_after_a_while() == [6, 6]
    assert reads.due_for_pruning(SYSTEM, "cup", 30, 7) == (0, 3)

    archiving.set_pruning(SYSTEM, "cup", 30, 7)
    assert kept_after_a_while() == [6, 3]
    archiving.set_pruning(SYSTEM, "cup", 7, None)
    assert kept_after_a_while() == [3, 3]

    assert table() == before
    assert [(kind.name, kind.count) for kind in reads.files(SYSTEM, "cup")] == [
        ("replays", 3),
        ("logs", 3),
        ("uploads", 3),
    ]


def test_nothing_is_pruned_before_the_public_has_had_time_to_see_it():
    make_competition(rounds=1, hidden=True)
    play_all()
    Attempt.objects.update(ended_at=LONG_AGO)
    archiving.set_pruning(SYSTEM, "cup", 1, 1)
    assert kept_after_a_while() == [3, 3]

    embargo.release_round(SYSTEM, "cup", 1)
    assert kept_after_a_while() == [3, 3]

    Ruling.objects.update(made_at=LONG_AGO)
    assert kept_after_a_while() == [0, 0]


def test_only_what_is_over_and_public_can_be_archived_and_it_then_stays_as_it_is():
    make_competition(rounds=1, hidden=True)
    with pytest.raises(Invalid, match="still being played"):
        archiving.set_archived(SYSTEM, "cup", True)
    play_all()
    with pytest.raises(Invalid, match="still hidden"):
        archiving.set_archived(SYSTEM, "cup", True)
    embargo.lift_embargo(SYSTEM, "cup", 1)

    archiving.set_archived(SYSTEM, "cup", True)

    for change in (add_stage, lambda: enter("dave"), lambda: rulings.disqualify(SYSTEM, "cup", "bob", "Why not.")):
        with pytest.raises(Invalid, match=r"archived|no more entries"):
            change()
    archiving.set_archived(SYSTEM, "cup", False)
    stages.set_rounds(SYSTEM, "cup", 1, 2)
    assert play_all() == 3


@pytest.mark.parametrize(("carry_over", "bots"), [(False, ["rush"]), (True, ["alice", "bob", "carol", "rush"])])
def test_a_clone_has_the_settings_but_no_dates_secrets_or_results(carry_over, bots):
    old = make_competition(rounds=3, learning=True).competition
    add_stage(format="double-elimination", take=2, best_of=5, hidden=True, deadline=in_an_hour())
    entering.add_house_bot(SYSTEM, "cup", "rush")
    Competition.objects.update(limits={"memory_mb": 99}, bots_per_owner=2, description="Be kind.")

    new = Competition.objects.get(slug=archiving.clone(SYSTEM, "cup", "Cup 2", carry_over=carry_over))

    assert (new.limits, new.bots_per_owner, new.description) == ({"memory_mb": 99}, 2, "Be kind.")
    assert list(new.maps.values_list("name", "text")) == list(old.maps.values_list("name", "text"))
    assert list(new.stages.values_list("rounds", "learning", "take", "best_of", "hidden", "deadline", "state")) == [
        (3, True, None, 1, False, None, "pending"),
        (None, False, 2, 5, True, None, "pending"),
    ]
    assert list(new.entrants.filter(eligible=False).values_list("handle", flat=True)) == bots
    assert new.join_code != old.join_code
    assert not new.stages.filter(seed=1)
    assert not new.matches.exists()


def test_the_clone_of_a_stage_that_was_released_all_at_once_is_hidden_again():
    make_competition(hidden=True)
    add_stage(rounds=1)
    embargo.lift_embargo(SYSTEM, "cup", 1)

    new = Competition.objects.get(slug=archiving.clone(SYSTEM, "cup", "Cup 2"))

    assert [stage.hidden for stage in new.stages.all()] == [True, False]


def test_a_clone_plays_the_maps_that_were_set_aside():
    make_competition().competition.maps.filter(name="map1").update(set_aside=True)

    new = Competition.objects.get(slug=archiving.clone(SYSTEM, "cup", "Cup 2"))

    assert list(new.maps.values_list("name", "set_aside")) == [("map1", False), ("map2", False)]


def test_the_clone_of_a_ladder_that_was_stopped_does_not_stop_at_that_round():
    make_competition(format="ladder")
    play_all(limit=3)
    stages.set_rounds(SYSTEM, "cup", 1, 50)
    stages.stop_stage(SYSTEM, "cup", 1)

    slug = archiving.clone(SYSTEM, "cup", "Next year")

    assert Competition.objects.get(slug=slug).stages.get().rounds is None
