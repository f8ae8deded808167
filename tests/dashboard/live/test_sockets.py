import json
import resource
import zlib
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from dashboard.live import hub, patches, sockets
from orchestrator.competitions import embargo
from orchestrator.infra import notify
from orchestrator.models import Competition, Membership
from ringside.web import socket_limit
from tests.factories import make_competition, make_user, play, play_all
from tests.support.waiting import eventually


def watch(site, path="/c/cup/", user=None, origin=None, **options):
    headers = {"Cookie": f"sessionid={site.session_of(user)}"} if user else {}
    address = f"ws://127.0.0.1:{site.port}/ws{path}"
    return connect(address, origin=origin or site.url, additional_headers=headers, proxy=None, **options)


def regions(socket, seconds=30):
    return json.loads(zlib.decompress(socket.recv(seconds)))


def hears(socket, text):
    return eventually(lambda: text in "".join(regions(socket).values()), what=text)


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        eventually(lambda: not socket.recv(30))
    return closed.value.rcvd.code


def test_a_socket_gets_everything_at_first_and_then_only_the_regions_that_changed(site):
    stage = make_competition()
    with watch(site) as socket:
        assert {"state", "overview"} <= regions(socket).keys()
        play(stage.matches.first())
        assert "state" not in regions(socket)


def test_a_socket_that_asks_for_patches_can_rebuild_what_the_others_are_sent(site):
    stage = make_competition()
    with watch(site) as whole, watch(site, subprotocols=[patches.SUBPROTOCOL]) as patched:
        latest = {socket: regions(socket)["overview"] for socket in (whole, patched)}
        play(stage.matches.first())

        def agree():
            """Each is rendered on its own, so they may pass through different states on the way."""
            with suppress(TimeoutError):
                latest[whole] = regions(whole, 0.1).get("overview", latest[whole])
            with suppress(TimeoutError):
                if patch := regions(patched, 0.1).get("overview"):
                    assert isinstance(patch, list)
                    latest[patched] = patches.apply(latest[patched], patch)
            return "Watch the replay" in latest[whole] and latest[patched] == latest[whole]

        eventually(agree)


def test_sockets_are_turned_away_before_files_run_out_and_let_in_when_one_leaves(site, monkeypatch):
    monkeypatch.setattr(socket_limit, "SOCKETS_SHARE", 0.5 / resource.getrlimit(resource.RLIMIT_NOFILE)[0])
    make_competition()
    with watch(site) as first:
        regions(first)
        with watch(site) as second:
            assert close_code(second) == sockets.BUSY
    eventually(lambda: not hub.hub._feeds)
    with watch(site) as third:
        assert regions(third)


def test_a_crowd_shares_one_rendering(site):
    stage = make_competition()
    with watch(site) as first, watch(site) as second, watch(site, user=make_user()) as third:
        for socket in (first, second, third):
            regions(socket)
        assert len(hub.hub._feeds["competition.cup"]) == 1
        play(stage.matches.first())
        for socket in (first, second, third):
            hears(socket, "Watch the replay")
    eventually(lambda: not hub.hub._feeds and not hub.hub._tasks)


def test_a_hidden_result_reaches_the_organiser_and_the_public_only_on_release(site):
    organiser = make_user(is_organiser=True)
    stage = make_competition(organiser=organiser)
    stage.round_set.update(released=False)
    with watch(site) as public, watch(site, user=organiser) as private:
        regions(public)
        play_all(limit=3)
        hears(private, "Watch the replay")
        with pytest.raises(TimeoutError):
            public.recv(0.6)

        embargo.release(stage.round_set.first())
        hears(public, "Watch the replay")


def test_missing_private_and_unknown_addresses_are_refused_alike(site):
    make_competition()
    Competition.objects.update(is_public=False)
    for path in ("/c/cup/", "/c/nothing/", "/nowhere/", "/accounts/login/"):
        with watch(site, path) as socket:
            assert close_code(socket) == sockets.REFUSED


def test_a_member_who_is_removed_is_cut_off(site, monkeypatch):
    monkeypatch.setattr(sockets, "RECHECK_SECONDS", 0)
    stage, member = make_competition(), make_user()
    Competition.objects.update(is_public=False)
    membership = Membership.objects.create(competition=stage.competition, user=member)
    with watch(site, user=member) as socket:
        regions(socket)
        membership.delete()
        play(stage.matches.first())
        assert close_code(socket) == sockets.REFUSED


def test_a_page_of_another_site_cannot_open_a_socket(site):
    make_competition()
    with pytest.raises(InvalidStatus):
        watch(site, origin="https://elsewhere.example")


def test_sockets_outlive_a_restart_of_redis(site, monkeypatch):
    monkeypatch.setattr(hub, "REFRESH_SECONDS", 600)
    stage = make_competition()
    with watch(site) as socket:
        regions(socket)
        site.stop_redis()
        play(stage.matches.first())
        site.start_redis()

        def told():
            notify.competition_changed("cup")
            try:
                return socket.recv(0.3)
            except TimeoutError:
                return None

        assert b"Watch the replay" in zlib.decompress(eventually(told, seconds=40))
