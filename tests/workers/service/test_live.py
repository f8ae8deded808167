"""A person never loses because the site could not be told that it was their turn."""

import time
from types import SimpleNamespace

import pytest

from games.errors import HostFailure
from games.interface import Choice
from workers.contract import PersonOrder
from workers.service import live
from workers.service.client import Refused, Unreachable

ORDER = SimpleNamespace(person=PersonOrder(position=0, name="ada", idle_seconds=1, game_seconds=600))


class Site:
    """It fails to take frames for some seconds. The person answers as soon as they are asked."""

    def __init__(self, failure, seconds):
        self.failure = failure
        self.mended_at = time.monotonic() + seconds
        self.has_asked = False

    def another(self):
        return self

    def close(self):
        pass

    def post(self, route, body, patience=None):
        if route.endswith("/reply"):
            time.sleep(0.01)
            return b'{"answer": "e4"}' if self.has_asked else b""
        if time.monotonic() < self.mended_at:
            raise self.failure
        self.has_asked |= body.question is not None
        return b'{"is_watched": true}'


def move_through(site):
    with live.broadcasting(site, "attempts/a", SimpleNamespace(live=True), ORDER) as broadcast:
        broadcast.offer([Choice("e4", "e4")])
        return broadcast.person.receive(1)


def test_an_outage_is_not_idleness(monkeypatch):
    monkeypatch.setattr(live, "ASK_SECONDS", 0.02)

    assert move_through(Site(Unreachable("503"), seconds=1.3)) == ["e4"]


def test_a_question_that_the_site_refuses_fails_the_attempt():
    with pytest.raises(HostFailure, match=r"could not be asked.*too large"):
        move_through(Site(Refused("It is too large.", 400), seconds=60))
