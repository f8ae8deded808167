import io
import zipfile

import pytest

from orchestrator.models import Bot, Match
from tests.factories import claim, make_bot, make_competition, make_user, play, tick
from tests.support.visits import signed_in, upload, words
from workers.contract import digest_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def alice():
    return make_bot("alice", make_user("alice"))


def play_round(bot, *writes, **own_seat):
    """The bot leaves `writes[n]` behind in its nth match."""
    left = list(writes)
    for match in list(Match.objects.filter(state="ready").order_by("ordinal")):
        own = [seat.bot == bot for seat in match.seats.all()]
        seats, written = [own_seat if it else {} for it in own], [left.pop(0) if it else {} for it in own]
        play(match, seats=seats, writes=written)
    tick(), tick()


def test_starting_data_is_what_the_bot_reads_in_the_first_round(alice):
    files = [upload(b"e2e4", "book.txt"), upload(b"", "empty")]
    page = signed_in(alice.owner).post(f"/bots/{alice.public_id}/learning/", {"files": files}, follow=True)
    make_competition(["alice", "bob"], learning=True)

    order = claim(Match.objects.get(state="ready"))

    assert "e2e4" in page.text
    assert [seat.read for seat in order.seats] == [{"book.txt": digest_of(b"e2e4"), "empty": digest_of(b"")}, {}]


def test_each_rounds_snapshot_can_be_browsed_previewed_and_downloaded(alice):
    make_competition(["alice", "bob"], learning=True, rounds=3)
    play_round(alice, {"seen/bob.txt": b"<b>once</b>"})
    play_round(alice, {"seen/bob.txt": b"twice", "net.bin": b"\x00\xff"})
    browser, address = signed_in(alice.owner), f"/bots/{alice.public_id}/learning/cup/1/"

    assert "No files" in words(browser.get(address, {"round": 1}))
    assert "&lt;b&gt;once" in browser.get(address, {"round": 2, "file": "net.bin"}).text
    latest = words(browser.get(address))
    assert "What it knew after round 2" in latest
    assert "net.bin new 2 B seen/bob.txt changed" in latest
    assert "0000 00 ff" in latest
    assert browser.get(f"{address}download/", {"round": 2, "file": "seen/bob.txt"}).content == b"<b>once</b>"
    archive = zipfile.ZipFile(io.BytesIO(browser.get(f"{address}download/").content))
    assert archive.read("cup-after-round-2/seen/bob.txt") == b"twice"


def test_a_downloaded_snapshot_goes_back_as_starting_data(alice):
    make_competition(["alice", "bob"], learning=True)
    play_round(alice, {"seen/bob.txt": b"once"})
    browser, address = signed_in(alice.owner), f"/bots/{alice.public_id}/learning/"

    browser.post(address, {"files": upload(browser.get(f"{address}cup/1/download/").content, "cup-round-2.zip")})
    assert list(Bot.objects.get(pk=alice.pk).starting_data) == ["seen/bob.txt"]

    browser.post(f"{address}clear/")
    assert Bot.objects.get(pk=alice.pk).starting_data == {}


def test_clashes_and_overruns_are_shown_to_the_owner_alone(alice):
    make_competition(learning=True)
    play_round(alice, {"all.txt": b"bob"}, {"all.txt": b"carol"}, write_problem="big.bin was over the quota.")
    owner, rival = signed_in(alice.owner), signed_in(Bot.objects.get(name="bob").owner)
    address = f"/bots/{alice.public_id}/"

    assert "See the 3 problems with its learning data" in words(owner.get(address))
    page = words(owner.get(f"{address}learning/cup/1/"))
    assert "2 matches of this round wrote all.txt" in page
    assert "big.bin was over the quota." in page
    assert "problem" not in words(rival.get(address))
    assert {rival.get(f"{address}learning/cup/1/{tail}").status_code for tail in ("", "download/")} == {404}


@pytest.mark.parametrize("query", [{"round": "x"}, {"round": "0"}, {"round": "9" * 40}, {"file": "../../secret-key"}])
def test_a_snapshot_or_file_that_does_not_exist_is_not_found(alice, query):
    make_competition(["alice", "bob"], learning=True)

    assert signed_in(alice.owner).get(f"/bots/{alice.public_id}/learning/cup/1/download/", query).status_code == 404
