import json

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from orchestrator.models import Competition, Match, User
from tests.factories import make_competition, play, play_all
from tests.support.api import Api, token_of

CUP = "/competitions/cup"


@pytest.fixture
def api(db):
    """alice beats bob, and both beat carol, in each of two rounds."""
    make_competition()
    play_all()
    return Api()


def test_standings_crosstable_and_progress_agree_with_the_results(api):
    rows = api.get(f"{CUP}/standings")["rows"]
    table = {
        (pair["bot"], pair["opponent"]): pair["record"]["wins"] for pair in api.get(f"{CUP}/crosstable", map="map2")
    }

    assert [(row["rank"], row["bot"]["name"], row["totals"]["score"]) for row in rows] == [
        (1, "alice", 1),
        (2, "bob", 0.5),
        (3, "carol", 0),
    ]
    assert rows[0]["rating"]["elo"] > rows[1]["rating"]["elo"]
    assert (len(table), table["bob", "carol"], table["bob", "alice"]) == (6, 1, 0)
    assert api.get(f"{CUP}/progress")["done"] == 6
    assert api.get(CUP)["state"] == "finished"
    assert api.get(f"{CUP}/rules")["limits"]["max_turns"] == 200


def test_curves_maps_and_one_bots_results(api):
    bob = api.get(f"{CUP}/bots/bob")

    assert api.get(f"{CUP}/curves")["curves"] == {"alice": [1, 1], "bob": [0.5, 0.5], "carol": [0, 0]}
    assert api.get(f"{CUP}/curves", bot="bob", opponent="carol")["curves"] == {"bob": [1, 1]}
    assert [(row["name"], row["seats"][0]["games"]) for row in api.get(f"{CUP}/map-results")] == [
        ("map1", 3),
        ("map2", 3),
    ]
    assert api.get(f"{CUP}/bots-by-map")["alice"]["map2"]["wins"] == 2
    assert [opponent["handle"] for opponent in bob["opponents"]] == ["alice", "carol"]
    assert (bob["standing"]["rank"], bob["versions"][0]["totals"]["games"]) == (2, 4)


def test_matches_can_be_filtered_and_paged(api):
    losses = api.every(f"{CUP}/matches", bot="bob", result="loss", limit=1)

    assert len({match["id"] for match in api.every(f"{CUP}/matches", limit=4)}) == 6
    assert [(match["round"], {seat["name"] for seat in match["seats"]}) for match in losses] == [
        (2, {"alice", "bob"}),
        (1, {"alice", "bob"}),
    ]
    assert api.get(f"/matches/{losses[0]['id']}")["ending"] == "alice came first."


def test_maps_stay_secret_until_a_stage_plays_them(db):
    stage = make_competition(start=False)

    assert Api().status(f"{CUP}/maps/{stage.competition.maps.first().public_id}") == 404


def test_the_socket_sends_the_snapshot_and_then_what_changed(site):
    make_competition()
    with connect(f"ws://127.0.0.1:{site.port}/api/v1{CUP}/live", proxy=None) as socket:
        state = json.loads(socket.recv(60))
        assert state == Api().get(f"{CUP}/snapshot")

        play(Match.objects.earliest("pk"))
        while state["feed_cursor"] != "1":
            change = json.loads(socket.recv(60))
            state |= change

    assert "stage" not in change
    assert state["standings"]["rows"][0]["totals"]["wins"] == 1


def test_the_socket_of_a_private_competition_needs_a_members_token_and_ignores_cookies(site):
    make_competition()
    Competition.objects.update(is_public=False)
    alice, address = User.objects.get(username="alice"), f"ws://127.0.0.1:{site.port}/api/v1{CUP}/live"

    with connect(address, additional_headers={"Authorization": f"Bearer {token_of(alice)}"}, proxy=None) as socket:
        assert json.loads(socket.recv(60))["competition"]["slug"] == "cup"
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Cookie": f"sessionid={site.session_of(alice)}"}):
        with connect(address, additional_headers=headers, proxy=None) as socket, pytest.raises(ConnectionClosed) as end:
            socket.recv(60)
        assert end.value.rcvd.code == 4404
