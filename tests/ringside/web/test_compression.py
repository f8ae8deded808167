import gzip

import pytest
from django.urls import reverse

from tests.factories import make_competition, make_user

pytestmark = pytest.mark.django_db

GZIP = {"Accept-Encoding": "gzip"}


def test_pages_json_and_csv_are_gzipped_for_those_who_ask(client):
    make_competition()
    for address in ("/c/cup/rules/", "/api/v1/competitions/cup", "/c/cup/standings/?csv=standings"):
        assert gzip.decompress(client.get(address, headers=GZIP).getvalue()) == client.get(address).getvalue()


def test_an_answer_whose_size_could_give_a_secret_away_is_sent_as_it_is(client):
    elsewhere = GZIP | {"Sec-Fetch-Site": "cross-site"}
    assert client.get("/", headers=elsewhere).has_header("Content-Encoding")
    client.force_login(make_user())

    assert client.get("/", headers=GZIP | {"Sec-Fetch-Site": "same-origin"}).has_header("Content-Encoding")
    assert not client.get("/", headers=elsewhere).has_header("Content-Encoding")
    assert not client.get(reverse("tokens"), headers=GZIP).has_header("Content-Encoding")
    assert not client.post("/", headers=GZIP).has_header("Content-Encoding")
