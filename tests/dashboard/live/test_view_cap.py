from contextlib import ExitStack

from dashboard.live import hub, sockets
from tests.dashboard.live.test_sockets import close_code, regions, watch
from tests.factories import make_competition
from tests.support.waiting import eventually


def test_made_up_addresses_are_capped_and_crowd_out_neither_plain_pages_nor_shared_views(site, monkeypatch):
    monkeypatch.setattr(hub, "MAX_CUSTOM_VIEWS_A_SUBJECT", 2)
    monkeypatch.setattr(hub, "MAX_CUSTOM_VIEWS", 3)
    make_competition()
    make_competition(name="Other")
    with ExitStack() as stack:

        def opened(path):
            return stack.enter_context(watch(site, path))

        for path in ("/c/cup/?x=1", "/c/cup/bots/alice/"):
            assert regions(opened(path))
        assert close_code(opened("/c/cup/?x=2")) == sockets.BUSY
        for path in ("/c/cup/?x=1", "/c/cup/", "/c/cup/standings/?stage=1", "/c/other/?x=1"):
            assert regions(opened(path))
        assert close_code(opened("/c/other/?x=2")) == sockets.BUSY

    eventually(lambda: not hub.hub._feeds)
    with watch(site, "/c/cup/?x=2") as socket:
        assert regions(socket)
