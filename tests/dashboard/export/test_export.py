import csv
import io
import json
import posixpath
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from dashboard.export import site_files
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.competitions import embargo
from orchestrator.errors import Forbidden
from orchestrator.models import Competition, Map, Match
from tests.events import upload
from tests.factories import make_competition, make_user, play, play_all, tick


def links_in(files):
    for name, content in files.items():
        if name.endswith(".html"):
            for node in LexborHTMLParser(content).css("[href], [src]"):
                link = urlsplit(node.attributes.get("href") or node.attributes["src"])
                if link.path:
                    yield name, posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(link.path)))


@pytest.mark.django_db
def test_every_link_of_an_export_leads_to_one_of_its_files_and_every_match_has_a_page():
    make_competition(["alice", "b.o.b", "carol"])
    Map.objects.filter(name="map1").update(name="../<x>")
    play_all()

    files = dict(site_files(SYSTEM, "cup"))

    assert [(page, target) for page, target in links_in(files) if target not in files] == []
    assert not any(".." in name or "<" in name for name in files)
    for match in Match.objects.filter(kind="stage"):
        assert {f"m/{match.public_id}/index.html", f"m/{match.public_id}/replay.json.gz"} <= set(files)
    table = list(csv.DictReader(io.StringIO(files["standings/standings.csv"].decode("utf-8-sig"))))
    assert [row["Bot"] for row in table] == ["alice", "b.o.b", "carol"]
    assert files["matches/matches.csv"].count(b"\n") == 1 + 6


@pytest.mark.django_db
def test_a_ladders_export_has_one_page_for_a_pair_of_bots_however_many_versions_met():
    make_competition(["alice", "bob"], format="ladder", maps=1)
    play_all(limit=2)
    upload("alice")
    play_all(limit=4)

    files = dict(site_files(SYSTEM, "cup"))

    assert {name for name in files if "/v/" in name} == {"bots/alice/v/bob/index.html", "bots/bob/v/alice/index.html"}
    assert not LexborHTMLParser(files["bots/alice/v/bob/index.html"]).css(".card-head a:not([href])")
    assert [(page, target) for page, target in links_in(files) if target not in files] == []


@pytest.mark.django_db
def test_an_export_holds_no_unreleased_round_and_no_log():
    stage = make_competition(["alice", "bob"], hidden=True)
    tick()
    for match in stage.matches.all():
        play(match, seats=[{"log": "my private plan"}])
    Competition.objects.update(is_public=False)
    embargo.release(stage.round_set.get(number=1))
    tick()
    shown, hidden = (match.public_id.encode() for match in stage.matches.order_by("pk"))

    everything = b"".join(name.encode() + content for name, content in site_files(SYSTEM, "cup"))

    assert (shown in everything, hidden in everything, b"my private plan" in everything) == (True, False, False)


@pytest.mark.django_db
def test_only_an_organiser_downloads_the_site(client):
    organiser = make_user(is_organiser=True)
    make_competition(["alice", "bob"], organiser=organiser, rounds=1, maps=1)
    play_all()
    client.force_login(organiser)

    archive = zipfile.ZipFile(io.BytesIO(client.post("/c/cup/manage/export/").getvalue()))

    assert b"alice" in archive.read("cup/index.html")
    with pytest.raises(Forbidden):
        site_files(viewer_of(make_user()), "cup")


def test_an_exported_site_draws_its_charts_and_plays_a_replay_from_a_plain_file_server_and_from_disk(
    launch, page, tmp_path
):
    file = tmp_path / "cup.toml"
    file.write_text(
        'name = "Cup"\ngame = "planet-wars"\nbots = ["house:rush", "house:random"]\n'
        '[[stages]]\nformat = "round-robin"\nrounds = 2\n'
    )
    running = launch("run", file)
    assert running.process.wait(240) == 0
    exported = running.command("export", "cup", tmp_path / "www" / "2026", "--json")
    assert json.loads(exported.stdout)["matches"] == 2
    assert running.command("export", "cup", tmp_path / "www" / "2026").returncode == 2

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "www")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for home in (f"http://127.0.0.1:{server.server_port}/2026/", (tmp_path / "www/2026/index.html").as_uri()):
            page.goto(home)
            page.locator("line-chart").scroll_into_view_if_needed()
            expect(page.locator("line-chart .chart-line")).to_have_count(2)
            page.locator("#recent li a").first.click()
            page.wait_for_function("() => Number(document.querySelector('replay-player')?.dataset.turn) > 1")
        server.shutdown()
