"""What a melee adds to the analysis pages."""

import re

import pytest

from orchestrator.importing.result_files.played import PlayedGame, PlayedSeat
from tests.seasons import csv_rows, store

pytestmark = pytest.mark.django_db


def melee(round=1, field="800x600", **scores):
    seats = (PlayedSeat(bot, 1 + sum(other > own for other in scores.values()), own) for bot, own in scores.items())
    return PlayedGame(0, "", round, field, tuple(seats))


def test_results_by_battlefield_size_are_given_as_aps(client):
    store([melee(a=4000, b=3000, c=2000, d=1000), melee(2, "400x400", a=1000, b=2000, c=3000, d=4000)], game="robocode")

    own = csv_rows(client, "/c/cup/bots/a/?csv=maps")
    everyone = {row["Bot"]: row for row in csv_rows(client, "/c/cup/maps/?csv=by-map")}

    assert [(row["Map"], row["APS"]) for row in own] == [("400x400", "26.11"), ("800x600", "67.94")]
    assert [everyone["b"][column] for column in ("APS", "800x600", "400x400")] == ["52.98", "59.29", "46.67"]


def test_a_bots_places_are_shown_round_by_round_and_lead_to_those_games(client):
    store([melee(number, learner=number, steady=10.5, weak=4.5) for number in range(1, 16)], game="robocode")

    rows = csv_rows(client, "/c/cup/bots/learner/?csv=places-by-round")

    places = {row["Rounds"]: [int(row[f"Place {place}"]) for place in (1, 2, 3)] for row in rows}
    assert [places[span] for span in ("1 to 2", "5 to 6", "11 to 12", "15")] == [
        [0, 0, 2],
        [0, 2, 0],
        [2, 0, 0],
        [1, 0, 0],
    ]
    assert "/c/cup/matches/?bot=learner&amp;from=5&amp;to=6" in client.get("/c/cup/bots/learner/").text
    assert [row["Times"] for row in csv_rows(client, "/c/cup/bots/learner/?csv=places")] == ["5", "6", "4"]


def test_a_problem_opponent_is_one_that_its_neighbours_in_rank_do_better_against(client):
    # Each battle has only one of the two, so that "ann" alone struggles against "nemesis".
    store([melee(ann=600, nemesis=400, duck=100), melee(ben=600, nemesis=100, duck=100)], game="robocode")

    first = csv_rows(client, "/c/cup/bots/ann/?csv=opponents")[0]

    neighbours = 100 * 600 / 700  # Of four bots, one on either side: here only "ben".
    assert first["Opponent"] == "nemesis"
    assert float(first["Problem bot index"]) == pytest.approx(60 - neighbours, abs=0.01)


@pytest.mark.parametrize(("game", "figure"), [("robocode", "APS"), ("planet-wars", "Score")])
def test_tables_lead_with_the_figure_that_they_are_ordered_by(client, game, figure):
    store([melee(a=3, b=2, c=1)], game=game)

    for address in ("/c/cup/", "/c/cup/standings/", "/c/cup/crosstable/"):
        heading = re.search(r'<th class="num strong.*?</th>', client.get(address).text)[0]
        assert re.sub("<.*?>", "", heading) == figure, address


def test_a_bots_finishing_places_include_those_that_it_never_took(client):
    store([melee(a=3, b=2, c=1)], game="robocode")

    assert [row["Times"] for row in csv_rows(client, "/c/cup/bots/a/?csv=places")] == ["1", "0", "0"]
