"""Competitions, and people, take turns."""

from collections import Counter

import pytest

from orchestrator.access import viewer_of
from orchestrator.commands import bots
from orchestrator.matches.offers import Offers
from orchestrator.models import Match, Version
from tests.factories import build, claim, make_bot, make_competition, make_worker, play_all, tick
from workers.contract import BUILD_TASK

pytestmark = pytest.mark.django_db


def builds_offered():
    return [Version.objects.get(public_id=name) for task, name, _, _ in tick() if task == BUILD_TASK]


@pytest.mark.parametrize("restarts", [False, True])
def test_three_competitions_get_equal_shares_of_a_window_that_three_does_not_divide(restarts):
    stages = [make_competition(name=name, rounds=10) for name in ("One", "Two", "Three")]
    Match.objects.update(offered_at=None)
    sent = []
    offers = Offers(lambda *message: sent.append(message[1]))
    shares = Counter()
    for _ in range(12):
        if restarts:
            offers = Offers(offers.send)
        offers.top_up(stages)
        match = Match.objects.get(public_id=sent.pop(0))
        claim(match)
        shares[match.stage_id] += 1
        if restarts:
            Match.objects.update(offered_at=None)
            sent.clear()
    shares.update(Match.objects.filter(public_id__in=sent).values_list("stage", flat=True))

    assert len(shares) == 3
    assert max(shares.values()) - min(shares.values()) <= 1


def test_one_persons_many_uploads_do_not_keep_others_waiting():
    make_competition(rounds=10)
    busy = make_bot("busy", ready=False)
    for number in range(6):
        bots.upload_version(viewer_of(busy.owner), busy.public_id, "MyBot.py", f"# {number}".encode())
    make_bot("second", ready=False)
    make_bot("third", ready=False)
    order = []
    for _ in range(4):
        [version] = builds_offered()
        order.append(version.bot.name)
        build(version)
        Version.objects.filter(pk=version.pk).update(state="ready")

    assert order == ["busy", "second", "third", "busy"]


def test_every_slot_builds_while_a_ladder_has_nothing_to_play():
    ladder = make_competition(names=["alice"], format="ladder")
    play_all()
    ladder.refresh_from_db()
    assert ladder.state == "running"
    owner = make_bot().owner
    make_worker(slots=8)
    for _ in range(10):
        make_bot(owner=owner, ready=False)

    assert len(builds_offered()) == 8
