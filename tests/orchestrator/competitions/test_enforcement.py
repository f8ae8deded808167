from itertools import permutations

import pytest
from django.core.management import CommandError, call_command

from orchestrator.access import SYSTEM, VISITOR
from orchestrator.commands import archiving, embargo, rulings
from orchestrator.competitions import enforcement, superseding
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.matches import corrections
from orchestrator.models import Match, Ruling
from orchestrator.reads.embargo import embargoes, next_release
from tests.events import FOUR, backwards, fresh, table
from tests.factories import by_name, make_competition, play_all, tick
from tests.state_machine.observations import everything, mirror

pytestmark = pytest.mark.django_db


def rule(action, **wanted):
    return rulings.rule_on_matches(SYSTEM, "cup", action, MatchFilter(**wanted), "Because.")


def undo(ruling):
    rulings.undo_ruling(SYSTEM, "cup", ruling)


def counted():
    return Match.objects.filter(state="done").count()


@pytest.mark.parametrize("ruling", ["void", "rerun", "disqualify"])
@pytest.mark.parametrize("form", ["single-elimination", "double-elimination"])
def test_what_a_bracket_replayed_because_of_a_ruling_goes_when_the_ruling_goes(form, ruling):
    stage = make_competition(FOUR, format=form)
    play_all()
    before = everything()

    made = (
        rulings.disqualify(SYSTEM, "cup", "alice", "Copied.") if ruling == "disqualify" else rule(ruling, bot="alice")
    )
    assert play_all(backwards) > 0
    assert everything() != before
    undo(made)

    assert everything() == before
    assert play_all() == 0
    assert (everything(), fresh(stage).state) == (before, "finished")


def test_a_final_stops_counting_while_its_semi_final_has_another_winner():
    make_competition(FOUR, format="single-elimination")
    play_all()

    rule("rerun", bot="dave")
    play_all(backwards)

    assert table() == [("dave", 1, 2), ("bob", 2, 2), ("alice", 3, 1), ("carol", 3, 1)]
    assert len(mirror()) == 3


def test_an_undo_cancels_a_replacement_game_that_has_not_been_played():
    make_competition(FOUR, format="single-elimination")
    play_all()
    before = everything()
    voiding = rule("void", bot="dave")
    play_all(backwards, limit=1)
    tick()
    assert Match.objects.filter(state="ready").exists()

    undo(voiding)

    assert play_all() == 0
    assert everything() == before


def test_a_hidden_bracket_gains_no_rounds_from_a_ruling_that_was_undone():
    stage = make_competition(FOUR, format="single-elimination", hidden=True)
    play_all()
    voiding = rule("void", bot="alice")
    play_all(backwards)
    undo(voiding)
    play_all()

    assert embargoes(SYSTEM, "cup")[0].hidden == 2
    embargo.release_round(SYSTEM, "cup", 1)
    embargo.release_round(SYSTEM, "cup", 1)

    assert (next_release(SYSTEM, "cup"), fresh(stage).public_state) == (None, "finished")
    assert table(viewer=VISITOR) == table()
    archiving.set_archived(SYSTEM, "cup", True)


@pytest.mark.parametrize("ranks", [by_name, backwards])
def test_a_released_final_does_not_tell_who_won_a_hidden_replacement_game(ranks):
    make_competition(FOUR, format="single-elimination", hidden=True)
    play_all()
    embargo.release_round(SYSTEM, "cup", 1, through=2)
    rule("void", bot="dave")
    public = mirror()

    play_all(ranks)
    assert mirror() == public

    embargo.lift_embargo(SYSTEM, "cup", 1)
    assert len(mirror()) == counted() == 3


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_reruns_of_the_same_matches_can_be_undone_in_any_order(order):
    make_competition(["alice", "bob"], rounds=1)
    play_all()
    before = everything()
    reruns = []
    for ranks in (backwards, (1, 1), backwards):
        reruns.append(rule("rerun", stage=1))
        assert play_all(ranks) == 1

    for index in order:
        undo(reruns[index])
        assert play_all() == 0

    assert everything() == before


def test_a_rerun_after_an_undone_one_is_really_played():
    make_competition(rounds=1)
    play_all()
    first = rule("rerun", stage=1)
    play_all(backwards)
    undo(first)

    rule("rerun", stage=1)

    assert play_all() == 3


def test_a_match_stays_void_while_any_ruling_covers_it():
    make_competition(rounds=1)
    play_all()
    first = rule("void", bot="alice")
    rule("void", stage=1)
    disqualification = rulings.disqualify(SYSTEM, "cup", "alice", "Copied code.")

    undo(first)
    undo(disqualification)

    assert counted() == 0


def test_the_coordinator_finishes_a_ruling_that_was_cut_off(monkeypatch):
    make_competition(rounds=1)
    play_all()
    with monkeypatch.context() as patch:
        patch.setattr(enforcement, "apply", lambda ruling: None)
        rule("void", bot="alice")
    assert counted() == 3

    play_all()

    assert (counted(), enforcement.unapplied()) == (1, [])


def test_rulings_as_release_0_1_0_recorded_them_are_undone_whole():
    make_competition(rounds=1)
    play_all()
    before = everything()
    made = []
    for ranks in (backwards, (1, 1)):
        made.append(rule("rerun", stage=1))
        play_all(ranks)
    made += [rule("void", bot="bob"), rulings.disqualify(SYSTEM, "cup", "alice", "Copied code.")]
    for ruling in Ruling.objects.all():
        for key in ("failed", "last_attempt", "voided", "entrant"):
            ruling.details.pop(key, None)
        ruling.save()

    for ruling in made:
        undo(ruling)

    assert play_all() == 0
    assert everything() == before


def test_the_rebuild_command_reports_and_repairs_games_left_in_a_bracket(monkeypatch, capsys):
    make_competition(FOUR, format="single-elimination")
    play_all()
    before = everything()
    with monkeypatch.context() as patch:
        patch.setattr(superseding, "reconcile", lambda stage: None)
        voiding = rule("void", bot="dave")
        play_all(backwards)
        undo(voiding)
        play_all()
    assert counted() == 5

    with pytest.raises(CommandError, match="Differences found: 2"):
        call_command("rebuild_tallies", "--check")
    assert "was done, and the rulings in force make it void" in capsys.readouterr().out
    assert counted() == 5

    call_command("rebuild_tallies")
    assert everything() == before
    call_command("rebuild_tallies", "--check")


def test_the_rebuild_command_repairs_a_rerun_that_outlived_its_undo():
    make_competition(["alice", "bob"], rounds=1)
    play_all()
    before = everything()
    rerun = rule("rerun", stage=1)
    play_all(backwards)
    undo(rerun)
    match = Match.objects.get()
    corrections.reinstate(match.attempts.exclude(pk=match.accepted_id))

    call_command("rebuild_tallies")

    assert everything() == before
