import re
from unittest import mock

import pytest
from django.test import Client

from orchestrator.models import ApiToken, User
from tests.factories import make_competition, make_user
from tests.support.api import Api

pytestmark = pytest.mark.django_db


def test_a_token_is_shown_once_stored_hashed_and_dead_when_revoked(client):
    client.force_login(make_user("alice"))

    page = client.post("/accounts/tokens/", {"name": "laptop"}).text
    secret = re.search(r'id="secret"[^>]*>([^<]+)', page)[1]
    token = ApiToken.objects.get()

    assert secret not in client.get("/accounts/tokens/").text
    assert secret.removeprefix("ringside_") not in str(vars(token))
    assert Api(token=secret).get("/me")["username"] == "alice"
    assert "last used" in client.get("/accounts/tokens/").text
    client.post(f"/accounts/tokens/{token.public_id}/revoke/")
    assert Api(token=secret).status("/me") == 401


def test_nobody_can_revoke_anothers_token(client):
    api = Api(make_user())
    client.force_login(make_user())

    assert client.post(f"/accounts/tokens/{ApiToken.objects.get().public_id}/revoke/").status_code == 404
    assert api.status("/me") == 200


def test_a_closed_accounts_token_stops_working():
    api = Api(make_user())
    User.objects.update(is_active=False)

    assert api.status("/me") == 401


def test_a_bad_token_is_refused_even_where_none_is_needed():
    assert Api().status("/competitions") == 200
    assert Api(token="ringside_wrong").status("/competitions") == 401


def test_a_browsers_session_can_read_but_not_write(client):
    organiser = make_user(is_organiser=True)
    make_competition(organiser=organiser)
    client.force_login(organiser)

    assert client.get("/api/v1/competitions/cup/settings").status_code == 200
    assert client.post("/api/v1/competitions/cup/pause").status_code == 401


def test_the_rate_limit_says_when_to_return_and_holds_for_one_caller_only(settings):
    settings.API_CALLS_PER_MINUTE = 2
    alice = make_user()
    laptop, ci = Api(alice), Api(alice)

    with mock.patch("dashboard.api.callers.time") as clock:
        clock.time.return_value = 6045
        assert [laptop.status("/me"), ci.status("/me")] == [200, 200]
        refused = laptop.call("get", "/me")
        assert (refused.status_code, refused["Retry-After"]) == (429, "15")
        assert Api(make_user()).status("/me") == 200
        assert [Api(token="guess").status("/me") for _ in range(3)] == [401, 401, 429]
        assert Client(REMOTE_ADDR="127.0.0.2").get("/api/v1/games").status_code == 200
        clock.time.return_value += 15
        assert laptop.status("/me") == 200


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code", "fields"),
    [
        ("get", "/nothing/here", "", 404, "not_found", []),
        ("post", "/nothing/here", "", 404, "not_found", []),
        ("get", "/matches/missing", "", 404, "not_found", []),
        ("delete", "/me", "", 405, "method_not_allowed", []),
        ("get", "/competitions?limit=0", "", 400, "invalid", ["limit"]),
        ("get", "/competitions?cursor=unknown", "", 400, "invalid", []),
        ("post", "/competitions", "{", 400, "invalid", []),
        ("post", "/competitions", {"nmae": "Cup", "game": "planet-wars"}, 400, "invalid", ["name", "nmae"]),
        ("post", "/competitions", {"name": "Cup", "game": "planet-wars"}, 403, "forbidden", []),
    ],
)
def test_every_refusal_has_one_shape(method, path, body, status, code, fields):
    response = Api(make_user()).call(method, path, body)

    error = response.json()["error"]
    assert (response.status_code, error["code"], sorted(error["fields"])) == (status, code, fields)
    assert error["message"]


def test_a_failure_of_ours_has_that_shape_too_and_keeps_its_details_for_the_log(caplog):
    with mock.patch("orchestrator.reads.kits.game_kits", side_effect=RuntimeError("secret detail")):
        response = Api().call("get", "/games")

    assert (response.status_code, response.json()["error"]["code"]) == (500, "server_error")
    assert "secret detail" not in response.text
    assert "secret detail" in caplog.text
