import pytest

from orchestrator.access import VISITOR
from orchestrator.reads.competitions import scope_of
from orchestrator.reads.highlights import highlights
from orchestrator.reads.standings import standings
from tests.events import FOUR, backwards
from tests.factories import make_competition, play, play_all


@pytest.mark.django_db
def test_an_upset_leads_the_playlist_and_a_crash_comes_last():
    stage = make_competition(FOUR, rounds=3)
    of_leaders = stage.matches.filter(seats__bot__name="alice").filter(seats__bot__name="bob")
    upset, crash = of_leaders[:2]
    play(crash, seats=[{"fault": "crash"}, {}])
    play(upset, backwards)
    play_all()

    scope = scope_of(VISITOR, "cup")
    playlist = [each.match.id for each in highlights(scope, standings(scope), 100)]
    assert (playlist[0], playlist[-1]) == (upset.public_id, crash.public_id)
