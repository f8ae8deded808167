import gzip

import orjson
import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from orchestrator.access import viewer_of
from orchestrator.commands.bots import upload_version
from orchestrator.formats import pairs
from orchestrator.infra import storage
from orchestrator.models import Match, StrengthTest
from tests.factories import make_bot, make_ready, make_user, play, play_all, tick
from tests.support.visits import signed_in, words

pytestmark = pytest.mark.django_db


@pytest.fixture
def bot():
    bot = make_bot("mine")
    upload_version(viewer_of(bot.owner), bot.public_id, "MyBot.py", b"# second")
    make_ready()
    return bot


def post(bot, route, **fields):
    return signed_in(bot.owner).post(reverse(route, args=[bot.public_id]), {"version": 2, **fields}, follow=True)


def test_a_practice_match_leads_to_its_page_with_the_log_the_local_command_and_a_way_back(bot):
    waiting = post(bot, "bot-practice", opponent=make_bot("rival").public_id, map="lyra", matches=1, seed=7)
    assert "It starts when a worker is free" in words(waiting)
    play_all((2, 1))

    played = signed_in(bot.owner).get(reverse("match", args=[Match.objects.get().public_id]))

    assert "ringside play planet-wars mine rival --map lyra --seed 7" in words(played)
    assert "Log of mine" in words(played)
    assert "Log of rival" not in words(played)
    assert f'href="{reverse("bot-practice", args=[bot.public_id])}"' in played.text
    assert "Lost" in words(signed_in(bot.owner).get(reverse("bot-practice", args=[bot.public_id])))


def test_a_spent_quota_is_explained_on_the_form(bot, settings):
    settings.PRACTICE_PER_HOUR = 2
    assert "0 left this hour" in words(post(bot, "bot-practice", opponent="self", matches=2))

    assert "quota of 2 practice matches an hour" in words(post(bot, "bot-practice", opponent="self", matches=1))
    assert Match.objects.count() == 2


def test_a_strength_test_ends_in_a_plain_verdict_with_a_link_to_each_loss(bot):
    started = post(bot, "bot-tests", opponent=f"{bot.public_id}@1", elo1=300, max_games=100)
    assert "Is mine v2 stronger than mine v1?" in words(started)
    play_all((1, 2))

    ended = signed_in(bot.owner).get(started.redirect_chain[-1][0])

    assert "mine v2 is not stronger than mine v1: +0 Elo (95% interval" in words(ended)
    assert ended.text.count('href="/m/') == StrengthTest.objects.get().games // 2 > 0


@pytest.mark.parametrize("difference", [None, "map", "moves", "fault", "pruned"])
def test_a_strength_test_warns_if_its_first_pairs_are_the_same_two_games(bot, monkeypatch, difference):
    if difference != "map":
        monkeypatch.setattr(pairs, "setting", lambda game, seed, ordinal: (game.maps()[0], ordinal // 2))
    started = post(bot, "bot-tests", opponent=f"{bot.public_id}@1", elo1=50, max_games=8)
    for ordinal in range(8):
        tick(), tick()
        frames = [ordinal if difference == "moves" else ordinal % 2]
        replay = gzip.compress(orjson.dumps({"format": 1, "frames": frames}))
        seats = [{}, {"fault": "crash"} if difference == "fault" else {}]
        play(Match.objects.get(kind="test", ordinal=ordinal), (1, 2), replay=replay, seats=seats)
    if difference == "pruned":
        default_storage.delete(storage.replay_name(Match.objects.get(kind="test", ordinal=3).accepted.public_id))

    page = words(signed_in(bot.owner).get(started.redirect_chain[-1][0]))

    assert ("mine v2 and mine v1 play the same two games again and again" in page) == (difference is None)


@pytest.mark.parametrize("route", ["bot-practice", "bot-tests"])
def test_a_stranger_can_neither_see_nor_start_them(bot, route):
    stranger, address = signed_in(make_user()), reverse(route, args=[bot.public_id])
    fields = {"version": 2, "opponent": f"{bot.public_id}@1", "matches": 1, "elo1": 50, "max_games": 2}

    assert [stranger.get(address).status_code, stranger.post(address, fields).status_code] == [403, 403]
    assert (Match.objects.count(), StrengthTest.objects.count()) == (0, 0)
