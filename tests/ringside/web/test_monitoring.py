import errno

import pytest
from prometheus_client.parser import text_string_to_metric_families

from orchestrator.infra import storage
from tests.factories import claim, make_competition, make_user, play_all

pytestmark = pytest.mark.django_db


def test_probes_need_no_host_name_and_say_which_part_is_down(client, settings):
    assert client.get("/healthz", HTTP_HOST="site:8000").json() == {"database": True}

    settings.LEAST_FREE_MB = 10**12
    answer = client.get("/healthz/all")

    assert answer.status_code == 503
    assert answer.json() == {
        "database": True,
        "redis": False,
        "coordinator": False,
        "workers": False,
        "disk": False,
        "work": True,
    }


def test_metrics_are_served_only_for_the_token(client, settings):
    assert client.get("/metrics", HTTP_AUTHORIZATION="Bearer ").status_code == 404

    settings.METRICS_TOKEN = "open sesame"

    assert client.get("/metrics", HTTP_AUTHORIZATION="Bearer open").status_code == 401


def test_metrics_count_the_work_and_time_the_pages(client, settings):
    settings.METRICS_TOKEN = "open sesame"
    stage = make_competition(rounds=2)
    play_all(limit=2)
    claim(stage.matches.filter(state="ready").first())
    client.get("/c/cup/")

    text = client.get("/metrics", HTTP_AUTHORIZATION="Bearer open sesame").text

    families = text_string_to_metric_families(text)
    values = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert values["ringside_matches_played",] == 2
    assert (values["ringside_matches", "running"], values["ringside_matches", "ready"]) == (1, 3)
    assert (values["ringside_slots",], values["ringside_up", "workers"]) == (2, 1)
    assert values["ringside_request_seconds_count", "c/<slug:slug>/", "200"] >= 1


def test_an_upload_to_a_full_disk_is_told_so(client, monkeypatch, tmp_path):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(storage, "save", full)
    client.force_login(make_user())
    (tmp_path / "MyBot.py").write_text("print('a bot that finds no room')")

    with (tmp_path / "MyBot.py").open() as file:
        answer = client.post("/bots/new/?game=planet-wars", {"name": "late", "file": file})

    assert answer.status_code == 507
    assert "disk is full" in answer.text
