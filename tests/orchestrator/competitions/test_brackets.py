import pytest

from orchestrator.access import SYSTEM, VISITOR, viewer_of
from orchestrator.commands import bot_settings, embargo, rulings
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.models import Bot, Entrant, Match, Round
from orchestrator.reads.bracket import bracket
from orchestrator.reads.competitions import scope_of
from tests.events import FOUR, add_stage, backwards, fresh, pinned
from tests.factories import make_competition, play_all

pytestmark = pytest.mark.django_db


def drawn(viewer=SYSTEM):
    return bracket(scope_of(viewer, "cup", 1))


def final(viewer=SYSTEM):
    corners = drawn(viewer).sections[-1].columns[-1].ties[0].corners
    return [corner.player.name if corner.player else corner.awaited for corner in corners]


def test_a_bracket_with_a_bye_is_played_game_by_game_to_one_winner():
    stage = make_competition(format="single-elimination", best_of=3, learning=True)
    assert final() == ["alice", "Winner of #1"]

    assert play_all() == 4

    labels = ["Semi-finals, game 1", "Semi-finals, game 2", "Final, game 1", "Final, game 2"]
    assert [round_.label for round_ in Round.objects.all()] == labels
    assert [match.map.name for match in Match.objects.order_by("pk")] == ["map1", "map2"] * 2
    assert (fresh(stage).state, drawn().winner.name) == ("finished", "alice")


def test_double_elimination_sends_its_best_on_to_the_next_stage():
    make_competition([*FOUR, "erin"], format="double-elimination")
    after = add_stage(rounds=1, take=3, follows_on=True)

    assert play_all(backwards) == 8 + 3

    assert list(pinned(after)) == ["erin", "dave", "carol"]


def test_a_bot_that_cannot_win_may_take_the_final_but_not_the_title():
    make_competition(FOUR, format="single-elimination")
    Entrant.objects.filter(handle="alice").update(eligible=False)

    play_all()

    assert (final(), drawn().winner.name) == (["alice", "bob"], "bob")


def test_a_rerun_that_changes_a_semi_final_has_the_final_played_afresh_and_its_undo_brings_the_first_back():
    stage = make_competition(FOUR, format="single-elimination")
    play_all()

    ruling = rulings.rule_on_matches(SYSTEM, "cup", "rerun", MatchFilter(bot="dave"), "The host was overloaded.")
    assert play_all(backwards) == 2
    assert (final(), drawn().winner.name) == (["dave", "bob"], "dave")

    rulings.undo_ruling(SYSTEM, "cup", ruling)
    assert play_all() == 0
    assert (final(), drawn().winner.name, fresh(stage).state) == (["alice", "bob"], "alice", "finished")


def test_disqualifying_the_winner_brings_back_the_bot_that_it_beat_first():
    make_competition(FOUR, format="single-elimination")
    play_all()

    ruling = rulings.disqualify(SYSTEM, "cup", "alice", "Copied code.")
    assert play_all() == 1
    assert (final(), drawn().winner.name, len(drawn().places)) == (["dave", "bob"], "bob", 3)

    rulings.undo_ruling(SYSTEM, "cup", ruling)
    assert play_all() == 0
    assert drawn().winner.name == "alice"


def test_a_bot_that_retires_keeps_its_wins_and_forfeits_the_rest():
    make_competition(FOUR, format="single-elimination")
    play_all(limit=2)
    alice = Bot.objects.get(name="alice")

    bot_settings.retire_bot(viewer_of(alice.owner), alice.public_id)

    assert play_all() == 0
    assert (final(), drawn().winner.name) == (["alice", "bob"], "bob")


def test_a_hidden_bracket_is_drawn_only_as_far_as_it_is_released():
    make_competition(FOUR, format="single-elimination", hidden=True)
    play_all()
    assert final(VISITOR) == ["Winner of #1", "Winner of #2"]

    embargo.release_round(SYSTEM, "cup", 1)
    assert (final(VISITOR), drawn(VISITOR).winner) == (["alice", "bob"], None)

    embargo.release_round(SYSTEM, "cup", 1)
    assert drawn(VISITOR).winner.name == "alice"
