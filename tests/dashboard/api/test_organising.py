import pytest

from orchestrator.models import Competition
from tests.factories import make_bot, make_competition, make_ready, make_user, play_all, tick
from tests.support.api import Api

pytestmark = pytest.mark.django_db

CUP = "/competitions/cup"


@pytest.fixture
def organiser():
    return make_user(is_organiser=True)


def test_an_organiser_runs_a_hidden_final_from_creation_to_release(organiser):
    api, visitor, bot = Api(organiser), Api(), make_bot("alice")
    api.do("post", "/competitions", name="Cup", game="planet-wars", registration="code", limits={"max_turns": 50})
    assert len(api.do("post", f"{CUP}/maps", generated=2)) == 2
    api.do("post", f"{CUP}/house-bots", name="rush")
    make_ready()
    entrant = Api(bot.owner)
    assert entrant.status(f"{CUP}/entries/{bot.public_id}", "put") == 403
    entrant.do("post", f"{CUP}/join", code=api.get(f"{CUP}/settings")["join_code"])
    entrant.do("put", f"{CUP}/entries/{bot.public_id}")
    api.do("post", f"{CUP}/stages", format="single-elimination", hidden=True)
    api.do("post", f"{CUP}/stages/1/start")
    api.do("post", f"{CUP}/pause")
    assert play_all() == 0
    api.do("post", f"{CUP}/resume")
    assert play_all() == 1

    assert (api.get(f"{CUP}/bracket")["winner"], visitor.get(f"{CUP}/bracket")["winner"]) == ("alice", None)
    assert (api.get(f"{CUP}/next-release")["complete"], entrant.get(f"{CUP}/next-release")) == (True, None)
    assert api.do("post", f"{CUP}/stages/1/release") == {"round": 1}
    tick()
    assert visitor.get(f"{CUP}/bracket")["winner"] == "alice"
    assert api.get(f"{CUP}/people")["members"][0]["has_working_entry"]


def test_a_change_of_settings_leaves_the_others_as_they_were(organiser):
    make_competition(organiser=organiser, start=False)
    Competition.objects.update(is_public=False, limits={"max_turns": 50, "upload_mb": 1})

    settings = Api(organiser).do("patch", f"{CUP}/settings", description="Hello", limits={"upload_mb": 2})

    assert (settings["name"], settings["description"], settings["is_public"]) == ("Cup", "Hello", False)
    assert Competition.objects.get().limits == {"max_turns": 50, "upload_mb": 2}


def test_a_ruling_has_a_preview_a_record_and_an_undo(organiser):
    make_competition(organiser=organiser)
    play_all()
    api = Api(organiser)

    assert api.do("post", f"{CUP}/rulings/preview", action="void", map="map1")["matches"] == 3
    assert api.refusal("post", f"{CUP}/rulings", action="disqualify", bot="alice", map="map1", reason="x")[0] == 400
    void = api.do("post", f"{CUP}/rulings", action="void", map="map1", reason="Unfair map")["id"]
    ban = api.do("post", f"{CUP}/rulings", action="disqualify", bot="alice", reason="Copied")["id"]
    assert api.get(f"{CUP}/progress")["done"] == 1
    assert [ruling["id"] for ruling in api.every(f"{CUP}/rulings", limit=1)] == [ban, void]
    api.do("post", f"{CUP}/rulings/{ban}/undo")

    assert api.get(f"{CUP}/progress")["done"] == 3


def test_a_round_robin_can_be_extended_and_stopped(organiser):
    make_competition(organiser=organiser)
    api = Api(organiser)

    api.do("put", f"{CUP}/stages/1/rounds", rounds=9)
    assert api.get(f"{CUP}/operations")["queue"]["ready"] > 0
    play_all(limit=7)

    assert api.do("post", f"{CUP}/stages/1/stop") == {"round": 3}
    assert play_all() == 2


def test_an_author_practises_and_tests_through_the_api():
    bot, rival = make_bot("alice"), make_bot("bob")
    api, path = Api(bot.owner), f"/bots/{bot.public_id}"

    (match,) = api.do("post", f"{path}/practice", opponents=["self"], map="lyra")["matches"]
    test = api.do("post", f"{path}/strength-tests", old=rival.public_id, max_games=2)["test"]["id"]
    play_all()

    assert [(line["id"], line["map"], line["state"]) for line in api.every(f"{path}/practice")] == [
        (match, "lyra", "done")
    ]
    assert api.get(f"{path}/luck")["luck"]["matches"] == 1
    assert api.get(f"/strength-tests/{test}")["pairs"] == [0, 0, 0, 0, 1]
    assert [line["verdict"] for line in api.every(f"{path}/strength-tests")] == ["undecided"]
    assert Api(rival.owner).status(f"/strength-tests/{test}") == 404
