"""login, submit and download, against the site on this process's database."""

import codecs
import io
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from orchestrator.matches import corrections
from orchestrator.models import Competition, Match, User
from ringside.remote import credentials
from tests.factories import make_competition, make_user, play, play_all
from tests.support.api import token_of
from tests.support.toys import play_toys, toy_cup
from tests.support.waiting import free_port


@pytest.fixture
def login(cli, monkeypatch):
    def run(address, typed):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed)))
        return cli("login", address)

    return run


def test_a_token_is_checked_saved_privately_and_kept_from_other_sites(cli, login, site):
    token = token_of(make_user("alice"))

    refused = login(site.url, b"ringside_wrong")
    assert (refused.status, "not valid" in refused.err, credentials.file().exists()) == (2, True, False)
    # As PowerShell pipes it, with the address of some page.
    assert (
        "as alice"
        in login(f"127.0.0.1:{site.port}/c/cup/", codecs.BOM_UTF16_LE + f"{token}\r\n".encode("utf-16-le")).out
    )

    assert stat.S_IMODE(credentials.file().stat().st_mode) == 0o600
    assert [credentials.token_for(address) for address in (site.url, f"http://localhost:{site.port}")] == [token, ""]
    assert cli("logout").status == 0
    assert token not in credentials.file().read_text()
    assert "no current login" in cli("logout").err


def test_a_token_in_the_environment_goes_only_to_the_site_beside_it(cli, monkeypatch):
    monkeypatch.setenv("RINGSIDE_TOKEN", "secret")
    monkeypatch.setenv("RINGSIDE_SITE", "localhost:1/")

    assert [credentials.token_for(f"http://localhost:{port}") for port in (1, 2)] == ["secret", ""]


def test_without_a_site_or_with_one_that_is_down_there_is_one_plain_message(cli, monkeypatch):
    monkeypatch.setattr("ringside.remote.client.RETRIES", 0)
    down = cli("download", "replays", "cup", "--site", f"127.0.0.1:{free_port()}")

    assert (down.status, "cannot be reached" in down.err) == (1, True)
    for options, words in [((), "ringside login"), (("--site", "ftp://127.0.0.1"), "is not a site's address")]:
        ended = cli("download", "replays", "cup", *options)
        assert (ended.status, words in ended.err) == (2, True)


def test_replays_are_fetched_once_and_follow_rulings(cli, site):
    make_competition()
    play_all(limit=3)

    def fetch(*options):
        found = cli("download", "replays", "CUP", "--site", site.url, "--json", *options).document
        return found["saved"], found["removed"], len(list(Path(found["folder"]).glob("*.json.gz")))

    assert [fetch(), fetch()] == [(3, 0, 3), (0, 0, 3)]
    play_all()
    assert fetch("--bot", "Bob", "--losses", "--to", "lost") == (2, 0, 2)
    assert fetch("--stage", 1, "--to", "first") == (6, 0, 6)
    assert "has no stage 9" in cli("download", "replays", "cup", "--site", site.url, "--stage", 9).err
    first = Match.objects.earliest("pk")
    corrections.void(Match.objects.filter(pk=first.pk), None)
    assert fetch() == (3, 1, 5)
    assert cli("download", "replay", f"{site.url}/m/{first.public_id}/#turn=3").status == 0
    assert Path(f"{first.public_id}.json.gz").read_bytes().startswith(b"\x1f\x8b")
    assert cli("download", "replay", f"{site.url}/api/v1/matches/{first.public_id}/replay").status == 0
    assert "not the address of a match" in cli("download", "replay", f"{site.url}/c/cup/").err
    assert "has no bot called bobby" in cli("download", "replays", "cup", "--site", site.url, "--bot", "bobby").err


def test_another_choice_of_replays_leaves_the_earlier_ones_and_a_loss_that_is_reversed_goes(cli, site, monkeypatch):
    monkeypatch.setattr("ringside.remote.downloads.BATCH", 2)
    make_competition()
    play_all()

    def fetch(*options):
        found = cli("download", "replays", "cup", "--site", site.url, "--json", *options).document
        return found["removed"], len(list(Path(found["folder"]).glob("*.json.gz")))

    assert [fetch(), fetch("--bot", "bob", "--losses")] == [(0, 6), (0, 6)]
    corrections.rerun(Match.objects.all())
    play_all(ranks=(1, 1))
    assert fetch("--bot", "bob", "--losses") == (6, 0)


def test_learning_data_lands_where_play_finds_it_and_overwrites_nothing_unasked(cli, login, site):
    make_competition(("alice", "bob"), learning=True)
    play(Match.objects.earliest("pk"), writes=[{"notes/a.txt": b"1"}] * 2)
    play_all()
    login(site.url, token_of(User.objects.get(username="alice")).encode())

    assert cli("download", "learning", "Alice").status == 0
    assert "--force" in cli("download", "learning", "alice", "--round", 1).err
    assert Path("learning/alice/notes/a.txt").read_bytes() == b"1"
    assert cli("download", "learning", "alice", "--round", 1, "--force", "--json").document["files"] == 0
    assert "goes from round 1 to" in cli("download", "learning", "alice", "--round", 999).err
    assert "You have no bot called bob" in cli("download", "learning", "bob").err


def test_without_unix_a_bot_can_be_made_and_submitted_and_playing_says_what_it_needs(cli, site):
    script = "import sys; sys.modules.update(fcntl=None, resource=None); from ringside.cli import main; main()"
    environment = {**os.environ, "RINGSIDE_SITE": site.url, "RINGSIDE_TOKEN": token_of(make_user())}

    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-c", script, *arguments], env=environment, capture_output=True, text=True
        )

    assert run("new", "planet-wars").returncode == 0
    submitted = run("submit", "my-bot", "--game", "planet-wars", "--timeout", "1")
    played = run("play", "planet-wars", "my-bot", "my-bot")

    assert "Uploaded my-bot version 1" in submitted.stderr
    assert (submitted.returncode, "is not ready after 1 s" in submitted.stderr) == (1, True)
    assert (played.returncode, played.stderr.startswith("This command needs Linux")) == (1, True)


def test_records_are_saved_one_by_one_or_as_one_file_and_follow_rulings(cli, site, toys, tmp_path):
    toy_cup("high_bid", bots=3, rounds=1)
    play_toys()
    first, *rest = Match.objects.order_by("pk")
    download = ("download", "records", "cup", "--site", site.url)

    assert "Saved 3 new records in cup-records" in cli(*download).out
    assert cli("download", "record", f"{site.url}/m/{first.public_id}/").status == 0
    assert (tmp_path / f"{first.public_id}.bids").read_text() == "alice=8 bob=4\n"
    (notes := tmp_path / "cup-records" / f"{first.public_id}.notes").write_text("Mine.")
    corrections.void(Match.objects.filter(pk=first.pk), None)
    assert "Saved 0 new records in cup-records. Removed 1" in cli(*download).out
    assert list(notes.parent.glob(f"{first.public_id}.*")) == [notes]
    assert cli(*download, "--joined", "all.bids", "--stage", 1).status == 0

    kept = [(tmp_path / "cup-records" / f"{match.public_id}.bids").read_text() for match in rest]
    assert (tmp_path / "all.bids").read_text() == "".join(kept)
    assert "has no stage 2" in cli(*download, "--stage", 2).err
    Competition.objects.update(game="planet-wars")
    assert "no records that can be joined" in cli(*download, "--joined", "all.bids").err
    assert (tmp_path / "all.bids").read_text() == "".join(kept)
