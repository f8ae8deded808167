"""What a slot tells the site when its work fails."""

from dataclasses import replace

from games.errors import Outage
from tests.workers.arena import order_for
from workers.contract import GameRef, pack_order
from workers.service import tasks


class Site:
    """Hands out one order, and keeps the failure."""

    def __init__(self, order):
        self.order = order
        self.failure = None

    def post(self, route, body=b"", patience=0):
        if route.endswith("/fail"):
            self.failure = body
        return pack_order(self.order)

    def fetch(self, digest):
        raise AssertionError("Everything is in the cache.")


class BrokenHost:
    means = None
    isolation = "none"

    def start(self, spec):
        raise OSError("No sandbox starts.")

    start_together = start


def test_a_broken_match_counts_against_the_match(build_host):
    site = Site(order_for(build_host).model_copy(update={"game": GameRef(slug="no-such-game")}))

    tasks.play(build_host, site, "match")

    assert (site.failure.counts, site.failure.unfit) == (True, False)


def test_a_broken_machine_counts_against_the_worker(build_host):
    site = Site(order_for(build_host))

    tasks.play(replace(build_host, host=BrokenHost()), site, "match")

    assert (site.failure.counts, site.failure.unfit) == (False, True)
    assert "No sandbox starts" in site.failure.reason


def test_an_outage_counts_against_neither(build_host):
    class Down(Site):
        def fetch(self, digest):
            raise Outage("The package index is down.")

    site = Down(order_for(build_host).model_copy(update={"game": GameRef(slug="own", bundle="0" * 64)}))

    tasks.play(build_host, site, "match")

    assert (site.failure.counts, site.failure.unfit) == (False, False)
