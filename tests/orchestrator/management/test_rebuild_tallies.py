import pytest
from django.core.management import CommandError, call_command, execute_from_command_line

from orchestrator.access import SYSTEM
from orchestrator.commands import rulings
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.models import BlockTally, EntryTally, PairTally, PlaceTally, Round, RoundTally
from tests.factories import make_competition, play_all

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def stage():
    """Alice beats Bob once on each of two maps."""
    stage = make_competition(["alice", "bob"])
    play_all()
    return stage


@pytest.fixture
def spoiled():
    row = PairTally.objects.get(entry__entrant__bot__name="alice", map__name="map1")
    PairTally.objects.filter(pk=row.pk).update(wins=7)
    key = f"entry_id={row.entry_id}, opponent_id={row.opponent_id}, map_id={row.map_id}, released=True"
    return f"cup, stage 1: PairTally({key}).wins was 7, and the matches give 1."


def most_wins():
    return max(PairTally.objects.values_list("wins", flat=True))


def test_sound_tallies_show_no_difference_even_after_a_ruling(capsys):
    rulings.rule_on_matches(SYSTEM, "cup", "void", MatchFilter(map="map2"), "A bad map.")

    call_command("rebuild_tallies", "--check")

    assert capsys.readouterr().out == "Stages read: 1. No differences.\n"


def test_a_wrong_sum_is_reported_and_corrected(spoiled, capsys):
    call_command("rebuild_tallies")

    assert capsys.readouterr().out.splitlines() == [spoiled, "Stages read: 1. Differences corrected: 1."]
    assert most_wins() == 1


def test_a_check_reports_and_exits_with_1_but_changes_nothing(spoiled, capsys, monkeypatch):
    # Django closes its connections when a command ends, and this test's transaction would go with them.
    monkeypatch.setattr("django.db.connections.close_all", lambda: None)

    with pytest.raises(SystemExit) as stopped:
        execute_from_command_line(["manage", "rebuild_tallies", "--check", "cup"])

    assert stopped.value.code == 1
    assert capsys.readouterr().out.splitlines() == [spoiled]
    assert most_wins() == 7


def test_missing_rows_extra_rows_and_round_counts_are_all_differences(stage, capsys):
    for model in (EntryTally, RoundTally, BlockTally):
        model.objects.all().delete()
    pair = PairTally.objects.earliest("pk")
    PlaceTally.objects.create(stage=stage, entry=pair.entry, map=pair.map, place=3, released=True, rounds=4)
    Round.objects.filter(number=2).update(done=0)

    call_command("rebuild_tallies")

    report = capsys.readouterr().out
    assert [name for name in ("EntryTally(", "RoundTally(", "BlockTally(") if name not in report] == []
    assert "place=3, released=True).rounds was 4, and the matches give 0." in report
    assert "Round(number=2).done was 0, and the matches give 1." in report


def test_only_the_named_competitions_are_rebuilt(spoiled):
    make_competition(["alice", "bob"], name="Other")

    call_command("rebuild_tallies", "other")

    assert most_wins() == 7


def test_an_unknown_slug_is_named_before_anything_changes(spoiled):
    with pytest.raises(CommandError, match="No competition has the slug 'cpu'"):
        call_command("rebuild_tallies", "cup", "cpu")

    assert most_wins() == 7
