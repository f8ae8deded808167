import pytest

from orchestrator.importing.result_files.played import PlayedGame, PlayedSeat
from ringside.competition_files.results import print_table, results_of
from tests.seasons import store

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("game", "heading", "figure"), [("robocode", "APS", "67.94"), ("planet-wars", "Score", "100.0%")]
)
def test_the_table_leads_with_the_figure_that_it_is_ordered_by(capsys, game, heading, figure):
    seats = tuple(PlayedSeat(bot, rank, 5000 - 1000 * rank) for rank, bot in enumerate("abcd", start=1))
    store([PlayedGame(0, "", 1, "field", seats)], game=game)

    print_table(results_of("cup"))

    title, headings, first, *_ = filter(str.strip, capsys.readouterr().out.splitlines())
    assert title.endswith("(1 match)")
    assert (headings.split()[2], first.split()[:3]) == (heading, ["1", "a", figure])
