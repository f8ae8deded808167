"""A game's own records: stored, hidden, pruned, exported, downloaded and imported as replays are."""

import gzip
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone

from dashboard.export import site_files
from games.errors import InputError
from games.matches.replays import read_replay
from orchestrator.access import SYSTEM
from orchestrator.commands import archiving, embargo, rulings
from orchestrator.commands.importing import import_results
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.importing import replays
from orchestrator.infra import storage
from orchestrator.matches import pruning
from orchestrator.models import Attempt, Competition, Match
from tests.events import table
from tests.factories import make_user
from tests.support.toys import BIDS, play_toys, toy_cup

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("toys")]


def line_of(match):
    return (" ".join(f"{seat.bot.name}={BIDS[seat.bot.name]}" for seat in match.seats.all()) + "\n").encode()


def stored_records():
    return [name for name in storage.names() if name.startswith("records/")]


def test_a_record_is_on_the_page_in_the_api_and_in_one_file_without_void_matches(client):
    toy_cup("high_bid", bots=3, rounds=1)
    play_toys()
    first, second, third = Match.objects.order_by("pk")
    rulings.rule_on_matches(SYSTEM, "cup", "void", MatchFilter(match=second.public_id), "No.")

    address = f"/m/{first.public_id}/record.bids"
    assert f'href="{address}"' in client.get(f"/m/{first.public_id}/").text
    assert client.get(address).content == line_of(first)
    assert client.get(address)["Content-Disposition"] == f'attachment; filename="{first.public_id}.bids"'
    assert client.get(f"/m/{first.public_id}/record.html")["Content-Type"] == "application/octet-stream"
    assert client.get(client.get(f"/api/v1/matches/{first.public_id}").json()["record_url"]).content == line_of(first)
    assert 'href="/c/cup/records.bids"' in client.get("/c/cup/matches/").text
    for joined in ("/c/cup/records.bids", "/c/cup/records-1.bids", "/api/v1/competitions/cup/records?stage=1"):
        assert client.get(joined).getvalue() == line_of(first) + line_of(third)
    assert client.get("/c/cup/records-2.bids").status_code == 404


def test_a_hidden_rounds_records_are_nowhere_until_it_is_released(client):
    toy_cup("high_bid", bots=2, rounds=2, hidden=True)
    play_toys()
    first, second = Match.objects.order_by("pk")
    assert "records.bids" not in client.get("/c/cup/matches/").text

    embargo.release_round(SYSTEM, "cup", 1)

    assert client.get(f"/m/{second.public_id}/record.bids").status_code == 404
    assert client.get(f"/api/v1/matches/{second.public_id}/record").status_code == 404
    assert client.get("/c/cup/records.bids").getvalue() == line_of(first)
    exported = {name: content for name, content in site_files(SYSTEM, "cup") if name.endswith(".bids")}
    assert exported == {f"m/{first.public_id}/record.bids": line_of(first), "records.bids": line_of(first)}


def test_records_are_pruned_with_replays_and_a_lost_one_is_said_to_be_lost(client):
    match = toy_cup("high_bid", bots=2, rounds=1).matches.get()
    play_toys()
    address = f"/m/{match.public_id}/record.bids"
    storage.save(stored_records()[0], b"damaged")
    assert client.get(address).status_code == 410

    archiving.set_pruning(SYSTEM, "cup", replays_days=1, logs_days=None)
    Attempt.objects.update(ended_at=timezone.now() - timedelta(days=2))
    pruning.cache.clear()
    pruning.prune()

    assert stored_records() == []
    assert client.get(address).status_code == 404
    assert address not in client.get(f"/m/{match.public_id}/").text


def test_the_import_page_takes_a_games_records_and_makes_replays(client):
    client.force_login(make_user(is_organiser=True))
    file = SimpleUploadedFile("Games.LOTS.gz", gzip.compress(b"ann=3 ben=1\nben=2 cy=2\nann=1 ann=2\n"))

    page = client.post("/competitions/import/", {"file": file, "name": "Cup", "is_public": "on"}, follow=True)

    assert "Added 2 games (1 that did not count). Made 2 replays." in page.text
    assert Competition.objects.get().game == "lots"
    assert table() == [("ann", 1, 1), ("cy", 2, 1), ("ben", 3, 2)]
    match = Match.objects.earliest("pk").public_id
    assert read_replay(client.get(f"/m/{match}/replay.json.gz").content)["frames"][-1] == "[3, 1]"
    assert client.get("/c/cup/records.lots").getvalue() == b"ann=3 ben=1\nben=2 cy=2\n"
    assert all(result["replay_url"] for result in client.get("/api/v1/competitions/cup/results").json()["items"])


def test_importing_again_goes_on_with_the_replays_and_an_amended_game_gets_a_new_one(
    client, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(replays, "MAX_REPLAYS", 1)
    content = b"ann=3 ben=1\nben=2 cy=1\n"

    assert "replays of the other 1" in import_results(SYSTEM, content, "cup", filename="a.lots").summary
    assert import_results(SYSTEM, content, "cup", filename="a.lots").summary.endswith("already here). Made 1 replay.")
    with pytest.raises(InputError, match="Match 2: The result of"):
        import_results(SYSTEM, content.replace(b"cy=1", b"cy=9"), "cup")
    with django_capture_on_commit_callbacks(execute=True):
        import_results(SYSTEM, content.replace(b"cy=1", b"cy=9"), "cup", amend=True)
    ruling = rulings.rule_on_matches(SYSTEM, "cup", "void", MatchFilter(bot="cy"), "No.")
    rulings.undo_ruling(SYSTEM, "cup", ruling)

    assert client.get("/c/cup/records.lots").getvalue() == b"ann=3 ben=1\nben=2 cy=9\n"
    assert len(stored_records()) == Attempt.objects.count() == 2
    call_command("rebuild_tallies", "--check")


def test_a_family_tells_which_of_its_games_a_record_is_of_and_partners_stay_partners(client):
    import_results(SYSTEM, b"# side_by_side\na=1 b=9 c=3 d=3\n", "cup", filename="final.bids")

    assert Competition.objects.get().game == "toys/side_by_side"
    rows = client.get("/api/v1/competitions/cup/standings").json()["rows"]
    assert {row["bot"]["name"]: row["totals"]["wins"] for row in rows} == {"a": 1, "b": 1, "c": 0, "d": 0}
    with pytest.raises(InputError, match="Line 1"):
        import_results(SYSTEM, b"nonsense", "cup", filename="final.bids")


@pytest.mark.parametrize(
    ("content", "problem"),
    [(b"a=1 b=2\nnonsense\n", "Line 2 is not NAME=BID"), (b"a=1 b=x\n", "Match 1 cannot be read")],
)
def test_a_damaged_record_imports_nothing(content, problem):
    with pytest.raises(InputError, match=problem):
        import_results(SYSTEM, content, "cup", filename="games.lots")

    assert not Competition.with_drafts.exists()


def test_a_table_of_results_is_still_taken_for_a_game_that_has_records():
    done = import_results(SYSTEM, b"winner,loser\nann,ben\n", "cup", game="lots", filename="results.csv")

    assert done.summary == "Added 1 game."
