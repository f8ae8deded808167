import pytest

from orchestrator.access import SYSTEM, VISITOR, viewer_of
from orchestrator.commands import embargo, practice, rulings
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.errors import Invalid
from orchestrator.infra import notify
from orchestrator.models import Bot
from orchestrator.reads.competitions import header
from orchestrator.reads.embargo import next_release
from orchestrator.reads.live import has_open_play
from orchestrator.reads.progress import finished_matches
from tests.events import add_stage, table
from tests.factories import make_competition, play_all

pytestmark = pytest.mark.django_db


def public():
    return [stage.state for stage in header(VISITOR, "cup").stages], finished_matches(VISITOR, "cup")


def test_a_hidden_stage_ends_in_public_when_its_last_round_is_released():
    make_competition(rounds=2, hidden=True)
    play_all()
    assert public() == (["running"], 0)
    assert (next_release(SYSTEM, "cup").round, next_release(VISITOR, "cup")) == (1, None)

    for _ in range(2):
        embargo.release_round(SYSTEM, "cup", 1, through=1)
    assert public() == (["running"], 3)

    assert embargo.release_round(SYSTEM, "cup", 1) == 2
    assert public() == (["finished"], 6)
    with pytest.raises(Invalid, match="no hidden round"):
        embargo.release_round(SYSTEM, "cup", 1)


def test_a_public_stage_behind_a_hidden_one_stays_out_of_sight_until_that_is_out():
    make_competition(rounds=1, hidden=True)
    add_stage(take=2, follows_on=True)
    play_all()

    assert (public(), table(2, VISITOR)) == ((["running", "pending"], 0), [])
    assert header(VISITOR, "cup").stages[1].rounds is None
    with pytest.raises(Invalid, match="Release all of Round robin first"):
        embargo.release_round(SYSTEM, "cup", 2)

    embargo.release_round(SYSTEM, "cup", 1)
    assert public() == (["finished", "finished"], 3 + 4)


def test_the_front_page_offers_no_live_match_of_a_stage_behind_a_hidden_one():
    make_competition(rounds=1, hidden=True)
    add_stage(rounds=5, follows_on=True)
    play_all(limit=4)
    assert [stage.state for stage in header(SYSTEM, "cup").stages] == ["finished", "running"]
    assert not has_open_play(VISITOR)

    embargo.release_round(SYSTEM, "cup", 1)

    assert has_open_play(VISITOR)


def test_lifting_the_embargo_shows_the_rest_as_it_is_played():
    make_competition(["alice", "bob"], format="single-elimination", best_of=5, hidden=True)
    play_all(limit=1)

    embargo.lift_embargo(SYSTEM, "cup", 1)

    assert public() == (["running"], 1)
    play_all()
    assert public() == (["finished"], 3)


def test_a_rerun_in_an_earlier_stage_does_not_hide_a_later_one_again():
    make_competition(rounds=1)
    add_stage(rounds=1, follows_on=True)
    play_all()

    rulings.rule_on_matches(SYSTEM, "cup", "rerun", MatchFilter(stage=1), "Wrong limits.")

    assert public() == (["running", "finished"], 3)


def test_a_rival_cannot_be_met_in_practice_until_the_hidden_matches_with_it_are_out():
    make_competition(rounds=1, hidden=True)
    play_all()
    alice, bob = Bot.objects.filter(name__in=["alice", "bob"]).order_by("name")

    def practise(opponent):
        return practice.start_practice(viewer_of(alice.owner), alice.public_id, [opponent.public_id])

    assert practise(alice)
    with pytest.raises(Invalid, match="bob cannot be played until Round robin has been released"):
        practise(bob)
    embargo.release_round(SYSTEM, "cup", 1)
    assert practise(bob)


def test_public_sockets_are_not_even_woken_by_hidden_play(monkeypatch):
    make_competition(rounds=2, hidden=True)
    add_stage(format="single-elimination", take=2, follows_on=True)
    announced = []
    monkeypatch.setattr(notify, "competition_changed", lambda slug, public=True: announced.append(public))

    assert play_all() == 7

    assert set(announced) == {False}
