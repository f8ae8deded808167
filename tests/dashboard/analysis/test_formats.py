"""The pages and API calls of gauntlet, solo and Swiss stages."""

import pytest

from orchestrator.access import SYSTEM
from orchestrator.commands import stages
from tests.factories import make_competition, make_ready, make_user, play_all
from tests.support.api import Api
from tests.support.toys import play_toys, toy_cup
from tests.support.visits import signed_in, words

pytestmark = pytest.mark.django_db
PAGES = ("", "standings/", "crosstable/", "curves/", "maps/", "matches/", "rules/", "present/", "bots/alice/")


@pytest.fixture
def organiser():
    return signed_in(make_user(is_superuser=True))


def pages(client):
    answers = {page: client.get(f"/c/cup/{page}") for page in (*PAGES, "manage/stages/", "manage/stages/1/")}
    assert {answer.status_code for answer in answers.values()} == {200}
    marks = client.get("/c/cup/manage/marks.csv").getvalue().decode()
    return {page: words(answer) for page, answer in answers.items()} | {"marks": marks}


def test_a_gauntlet_shows_the_score_against_each_reference(organiser):
    make_competition(["alice", "zoe"], start=False, format="gauntlet", against=["house:rush"], continuous=True)
    make_ready()
    stages.start_stage(SYSTEM, "cup")
    play_all()

    shown = pages(organiser)
    table = Api().get("/competitions/cup/standings")

    assert "1 alice v1 100.0% 100.0% 4" in shown[""]
    assert "every bot plays rush" in shown["rules/"]
    assert "score % against rush" in shown["marks"]
    assert "A reference, which is not ranked" in words(organiser.get("/c/cup/bots/rush/"))
    assert [(row["bot"]["name"], row["against"]["rush"]["score"]) for row in table["rows"]] == [
        ("alice", 1),
        ("zoe", 0),
    ]
    assert [row["rank"] for row in table["references"]] == [None]


@pytest.mark.usefixtures("toys")
def test_a_solo_stage_shows_scores_and_speaks_of_no_wins(organiser):
    toy_cup("alone", bots=2, format="solo")
    play_toys({"alice": 1234.5, "bob": 4})

    shown = pages(organiser)

    for page in ("", "standings/", "maps/", "present/", "bots/alice/", "matches/"):
        assert "1,234.50" in shown[page]
        assert not {"won", "Won", "Rating", "Crosstable"} & set(shown[page].split())
    assert "1234.5" in shown["marks"]
    assert [list(by_map.values()) for by_map in Api().get("/competitions/cup/scores-by-map").values()] == [
        [1234.5],
        [4],
    ]


def test_a_swiss_shows_points_and_states_its_tie_breaks(organiser):
    make_competition(format="swiss")
    play_all()

    shown = pages(organiser)

    assert all("Buchholz, then by Sonneborn–Berger" in shown[page] for page in ("standings/", "rules/"))
    first = Api().get("/competitions/cup/standings")["rows"][0]
    assert (first["bot"]["name"], first["swiss"]["points"]) == ("alice", 2)


def test_the_stage_form_asks_for_references_and_drops_them_from_other_formats(organiser):
    stage = make_competition(start=False)

    assert "Choose at least one bot" in words(organiser.post("/c/cup/manage/stages/1/", {"format": "gauntlet"}))
    organiser.post("/c/cup/manage/stages/1/", {"format": "swiss", "against": "house:rush", "continuous": "on"})

    stage.refresh_from_db()
    assert (stage.format, stage.against, stage.continuous) == ("swiss", [], False)
