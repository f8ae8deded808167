"""A person's game against bots, as far as the site decides it."""

import pytest

from games.registry import find_game
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import competitions, entering, stages
from orchestrator.commands.playing import AlreadyPlaying, make_move, resign, start_game
from orchestrator.commands.practice import start_practice
from orchestrator.errors import Invalid, NotFound, TooMany
from orchestrator.matches import streams
from orchestrator.models import Bot, Match
from orchestrator.reads import live, operations, playing
from tests import factories
from tests.factories import claim, make_bot, make_competition, make_ready, make_user, make_worker, report, tick
from tests.support.api import Api
from tests.support.streams import question, send_frames
from tests.support.workers import Caller

pytestmark = pytest.mark.django_db

MOVES = [("bestmove e2e4", "e4"), ("bestmove d1h5", "Qh5+"), ("bestmove b2c3", "bxc3"), ("bestmove d2c3", "Bxc3")]


@pytest.fixture
def ada():
    return make_user("ada")


def begun(user, *opponents, **choices):
    match_id = start_game(viewer_of(user), "scrimmage", opponents, **choices)
    make_ready()
    tick()
    return Match.objects.get(public_id=match_id)


def asked(user):
    match = begun(user)
    order = claim(match)
    send_frames(order, 0, ["start"], question=question(1, *MOVES))
    return match, order


def reply_to(order, number=1):
    return streams.reply(make_worker(), order.attempt, number)


def test_the_person_takes_the_chosen_seat_and_bots_the_rest(ada):
    order = claim(begun(ada, "house:tree", seat=1))

    assert (order.person.position, order.person.name) == (1, "ada")
    assert [seat.name for seat in order.seats] == ["tree"]
    assert not order.seats[0].keep_writes


@pytest.mark.parametrize(
    ("typed", "answer"), [("e4", "e2e4"), (" E2E4", "e2e4"), ("Qh5", "d1h5"), ("qh5+", "d1h5"), ("bxc3", "b2c3")]
)
def test_a_move_is_read_as_people_type_it(ada, typed, answer):
    match, order = asked(ada)

    make_move(viewer_of(ada), match.public_id, 1, typed)

    assert reply_to(order).answer == f"bestmove {answer}"


def test_a_wrong_move_is_refused_and_costs_nothing_and_a_move_counts_once(ada):
    match, order = asked(ada)
    for number, move, reason in [(1, "e5", "not a legal move"), (1, "BXC3", "could mean"), (2, "e4", "not your turn")]:
        with pytest.raises(Invalid, match=reason):
            make_move(viewer_of(ada), match.public_id, number, move)
    assert reply_to(order) is None

    make_move(viewer_of(ada), match.public_id, 1, "e4")
    send_frames(order, 0, ["start"], question=question(1, *MOVES))

    with pytest.raises(Invalid, match="not your turn"):
        make_move(viewer_of(ada), match.public_id, 1, "Qh5")
    assert (reply_to(order).answer, reply_to(order, 2)) == ("bestmove e2e4", None)


def test_nobody_else_sees_the_game_and_the_api_never_has_its_question(ada):
    rival = make_bot("rival", game="scrimmage")
    match = begun(ada, rival.public_id)
    send_frames(claim(match), 0, ["start"], question=question(1, *MOVES))

    for outsider in (None, rival.owner):
        assert Api(outsider).status(f"/matches/{match.public_id}/frames") == 404
    with pytest.raises(NotFound):
        live.admit(viewer_of(rival.owner), match.public_id)
    assert "bestmove" not in str(Api(ada).get(f"/matches/{match.public_id}/frames"))
    assert [seat["name"] for seat in Api(ada).get(f"/matches/{match.public_id}")["seats"]] == ["ada", "rival"]


def test_resigning_reaches_the_worker_or_calls_off_a_game_that_has_not_begun(ada):
    waiting = begun(ada)
    resign(viewer_of(ada), waiting.public_id)
    resign(viewer_of(ada), waiting.public_id)
    assert claim(waiting) is None

    match, order = asked(ada)
    resign(viewer_of(ada), match.public_id)
    assert reply_to(order).resigned
    report(order, [2, 1])

    assert [game.result for game in playing.own_games(viewer_of(ada), 10)] == ["lost", "void"]


def test_one_game_at_a_time_and_within_the_quota_of_practice(ada, settings):
    settings.PRACTICE_PER_HOUR = 2
    bot = make_bot("own", ada, "scrimmage")
    first = begun(ada)
    with pytest.raises(AlreadyPlaying) as refusal:
        begun(ada)
    assert refusal.value.match_id == first.public_id

    resign(viewer_of(ada), first.public_id)
    start_practice(viewer_of(ada), bot.public_id, ["self"])
    with pytest.raises(TooMany):
        begun(ada)


def test_private_bots_and_rivals_in_a_hidden_stage_cannot_be_played(ada):
    private, *rivals = (make_bot(name, game="scrimmage") for name in ("private", "one", "two"))
    Bot.objects.filter(pk=private.pk).update(is_public=False)
    slug = competitions.create_competition(SYSTEM, "Cup", "scrimmage")
    competitions.add_maps(SYSTEM, slug, find_game("scrimmage").maps()[:1])
    for bot in rivals:
        entering.enter_bot(viewer_of(bot.owner), slug, bot.public_id)
    stages.add_stage(SYSTEM, slug, stages.StageSettings(rounds=1, hidden=True))
    stages.start_stage(SYSTEM, slug)
    tick()

    with pytest.raises(Invalid, match="not an opponent"):
        begun(ada, private.public_id)
    with pytest.raises(Invalid, match="would give that away"):
        begun(ada, rivals[0].public_id)
    assert begun(rivals[0].owner, rivals[0].public_id)


@pytest.mark.parametrize(
    ("game", "choices", "reason"),
    [
        ("planet-wars", {}, "cannot be played by hand"),
        ("scrimmage", {"seat": 2}, "no seat 3"),
        ("scrimmage", {"game_map": "moon"}, "no map called 'moon'"),
        ("scrimmage", {"opponents": ["house:tree"] * 2}, "room for 1 of these 2"),
    ],
)
def test_a_game_that_cannot_be_is_refused_with_the_reason(ada, game, choices, reason):
    with pytest.raises(Invalid, match=reason):
        start_game(viewer_of(ada), game, **choices)
    assert not Match.objects.exists()


def test_people_get_their_share_of_the_slots_in_turn_and_the_tournament_keeps_its_own(ada, monkeypatch):
    monkeypatch.setitem(factories.ABILITIES, "game:scrimmage", "")
    stage = make_competition(rounds=4)
    first, second = begun(ada), begun(make_user())
    assert (bool(first.offered_at), bool(second.offered_at)) == (True, False)
    order = claim(first)

    offered = {match_id for _, match_id, *_ in tick()}
    assert second.public_id not in offered
    assert claim(second) is None
    assert stage.matches.filter(offered_at__isnull=False).count() >= 2

    report(order, [1, 2])
    assert second.public_id in {match_id for _, match_id, *_ in tick()}


def test_a_persons_game_is_not_counted_as_a_busy_slot(ada):
    claim(make_competition().matches.first())
    claim(begun(ada))

    assert [worker.busy for worker in operations.workers(SYSTEM)] == [1]


def test_a_worker_that_knows_nothing_of_people_is_not_given_their_game(ada, monkeypatch):
    monkeypatch.setitem(factories.ABILITIES, "game:scrimmage", "")
    match_id = begun(ada).public_id

    assert Caller("old", old=True).claim(match_id) is None
    assert Caller("new").claim(match_id)
