from dataclasses import replace
from datetime import timedelta

import pytest
from django.db.models import F

from games.interface import InputError
from games.registry import find_game
from orchestrator.access import viewer_of
from orchestrator.commands.bots import upload_version
from orchestrator.commands.practice import start_practice
from orchestrator.commands.starting_data import set_starting_data
from orchestrator.errors import Forbidden, Invalid, NotFound, TooMany
from orchestrator.models import Bot, Competition, EntryTally, Match, Snapshot
from orchestrator.reads import match_details, practice
from tests.factories import (
    claim,
    make_bot,
    make_competition,
    make_ready,
    make_user,
    make_worker,
    play_all,
    report,
    tick,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
def bot():
    return make_bot("mine")


def ask(bot, *opponents, **terms):
    ids = start_practice(viewer_of(bot.owner), bot.public_id, opponents, **terms)
    return list(Match.objects.filter(public_id__in=ids).order_by("pk"))


def lineup(match):
    return [str(seat.version) for seat in match.seats.all()]


def test_a_bot_can_meet_a_public_bot_a_house_bot_and_its_own_versions(bot):
    rival = make_bot("rival")
    upload_version(viewer_of(bot.owner), bot.public_id, "MyBot.py", b"# second")
    make_ready()

    assert [lineup(*ask(bot, name)) for name in (rival.public_id, "House:Rush", f"{bot.public_id}@1", "self")] == [
        ["mine v2", "rival v1"],
        ["mine v2", "rush v1"],
        ["mine v2", "mine v1"],
        ["mine v2", "mine v2"],
    ]


def test_further_matches_change_seats_and_seeds(bot):
    matches = ask(bot, "house:rush", matches=2, seed=7, game_map="generated")

    assert [(match.seed, match.map.name, lineup(match)[0]) for match in matches] == [
        (7, "seed-7", "mine v1"),
        (8, "seed-8", "rush v1"),
    ]


def test_practice_is_unrated_reads_starting_data_and_writes_none():
    make_competition(("alice", "bob"), learning=True)
    Competition.objects.update(paused=True, limits={"max_turns": 17})
    alice, bob = Bot.objects.order_by("name")
    set_starting_data(viewer_of(alice.owner), alice.public_id, [("book.txt", b"e4")])
    snapshots = list(Snapshot.objects.values())
    (match,) = ask(alice, bob.public_id, game_map="cup/map2")
    tick()

    order = claim(match)
    report(order, (1, 2), writes=[{"book.txt": b"d4"}])
    tick()

    assert (order.map_name, order.limits.max_turns) == ("map2", 17)
    assert [(list(seat.read), seat.keep_writes) for seat in order.seats] == [(["book.txt"], False), ([], False)]
    assert not EntryTally.objects.exists()
    assert list(Snapshot.objects.values()) == snapshots
    assert Bot.objects.get(name="alice").starting_data["book.txt"][0] == order.seats[0].read["book.txt"]


def test_only_the_asker_sees_the_match_and_never_the_opponents_log(bot):
    rival = make_bot("rival")
    (match,) = ask(bot, rival.public_id)
    tick()
    report(claim(match), (1, 2), seats=[{"log": "mine"}, {"log": "secret"}])

    assert [log.text for log in match_details.private_logs(viewer_of(bot.owner), match.public_id)] == ["mine"]
    with pytest.raises(NotFound):
        match_details.match_detail(viewer_of(rival.owner), match.public_id)
    with pytest.raises(Forbidden):
        start_practice(viewer_of(rival.owner), bot.public_id, ["self"])


def test_anothers_private_bot_old_version_or_retired_bot_cannot_be_played(bot):
    shy, public, retired = make_bot("shy"), make_bot("public"), make_bot("retired")
    Bot.objects.filter(pk=shy.pk).update(is_public=False)
    Bot.objects.filter(pk=retired.pk).update(retired_at=F("created_at"))

    for name in (shy.public_id, f"{public.public_id}@1", retired.public_id, "nobody", "\0"):
        with pytest.raises(Invalid, match="not an opponent that you can play"):
            ask(bot, name)


@pytest.mark.parametrize(
    ("opponents", "terms", "words"),
    [
        ([], {}, "Choose an opponent"),
        (["house:nobody"], {}, "no house bot called nobody"),
        (["self", "self"], {}, "played by 2 bots, not 3"),
        (["self"], {"version": 9}, "no version 9"),
        (["self"], {"game_map": "atlantis"}, "The choices are: andromeda"),
        (["self"], {"game_map": "cup/map1"}, "in a stage that has begun"),
        (["self"], {"matches": 11}, "1 to 10 matches"),
    ],
)
def test_a_wrong_request_names_its_cause_and_makes_nothing(bot, opponents, terms, words):
    make_competition((), start=False)

    with pytest.raises(InputError, match=words):
        ask(bot, *opponents, **terms)
    assert not Match.objects.exists()


def test_the_quota_is_for_a_person_and_says_when_there_will_be_room(bot, settings):
    settings.PRACTICE_PER_HOUR = 3
    ask(bot, "self", matches=2)
    Match.objects.update(created_at=F("created_at") - timedelta(minutes=50))

    with pytest.raises(TooMany, match="quota of 3") as refusal:
        ask(make_bot(owner=bot.owner), "self", matches=2)

    assert 500 < refusal.value.retry_after <= 600
    assert len(ask(bot, "self") + ask(make_bot(owner=make_user()), "self", matches=3)) == 4


def test_waiting_practice_is_limited_and_goes_after_a_build(bot):
    make_worker()
    ask(bot, "self", matches=10)
    with pytest.raises(TooMany, match="may wait at once"):
        ask(bot, "self")
    upload = make_bot(ready=False).versions.get()

    offered = [public_id for _, public_id, _, _ in tick()]

    assert upload.public_id in offered
    assert len(offered) < 11


def test_copies_of_itself_fill_a_melee_and_show_how_much_is_luck(bot, monkeypatch):
    melee = replace(find_game("planet-wars"), max_seats=10, preferred_seats=4)
    monkeypatch.setattr("orchestrator.matches.terms.game_of", lambda _: melee)
    assert practice.self_play(viewer_of(bot.owner), bot.public_id) is None

    assert lineup(*ask(bot, "self")) == ["mine v1"] * 4
    play_all((1, 2, 3, 4))

    luck = practice.self_play(viewer_of(bot.owner), bot.public_id).luck
    assert (luck.matches, luck.seats, luck.worst) == (1, 4, 0)
