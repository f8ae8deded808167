from datetime import timedelta

import pytest
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from tests.factories import make_competition, play_all

pytestmark = pytest.mark.django_db


def texts(response, selector):
    return [" ".join(node.text().split()) for node in LexborHTMLParser(response.text).css(selector)]


@pytest.mark.parametrize("page", ["", "standings/", "crosstable/", "present/"])
def test_a_ladder_with_one_bot_says_what_it_waits_for(client, page):
    make_competition(["alice"], format="ladder")

    assert texts(client.get(f"/c/cup/{page}"), ".empty h2") == ["The ladder is waiting for bots"]


def test_the_overview_gives_the_next_deadline(client):
    make_competition(start=False, deadline=timezone.now() + timedelta(days=3, hours=1))

    (notice,) = texts(client.get("/c/cup/"), "#deadline")

    assert "in 3 days" in notice


def test_the_projector_leaves_out_a_large_brackets_finished_rounds(client):
    make_competition("abcdefghi", format="single-elimination")
    assert texts(client.get("/c/cup/present/"), ".bracket h3") == ["Round of 16", "Quarter-finals", "Semi-finals"]

    play_all()

    assert texts(client.get("/c/cup/present/"), ".bracket h3") == ["Quarter-finals", "Semi-finals", "Final"]
    assert len(texts(client.get("/c/cup/bracket/"), ".bracket h3")) == 4
    assert texts(client.get("/"), ".podium li") == ["Won:a1", "b0"]
