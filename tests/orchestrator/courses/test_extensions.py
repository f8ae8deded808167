import pytest

from orchestrator.access import SYSTEM, VISITOR, viewer_of
from orchestrator.commands import archiving, entering, extensions, membership, stages
from orchestrator.competitions.cutoffs import own_deadline
from orchestrator.errors import Invalid
from orchestrator.models import Bot, Entrant, Match, User
from orchestrator.reads.entering import entry_overview
from orchestrator.reads.stages import overview, pins
from tests import events
from tests.courses import actor, extend, gauntlet, hours_pass, join, share
from tests.events import HOUR, fresh, in_an_hour, pinned, table, upload
from tests.factories import make_bot, make_competition, make_ready, make_user, play_all, tick
from tests.support.api import Api

pytestmark = pytest.mark.django_db


def round_robin(**settings):
    return make_competition(start=False, deadline=in_an_hour(), follows_on=True, **settings)


def results_of(name):
    return list(Match.objects.filter(kind="stage", seats__bot__name=name).values_list("pk", "accepted"))


def test_a_round_robin_waits_for_an_extension_and_pins_everyone_else_at_the_deadline():
    stage = round_robin()
    extend(5, username="bob")
    hours_pass(2)
    upload("alice")
    upload("bob")

    assert play_all() == 0
    assert "waits for extensions" in overview(SYSTEM, "cup", 1).obstacle

    hours_pass(5)
    upload("bob")
    play_all()
    assert pinned(stage) == {"alice": 1, "bob": 2, "carol": 1}
    with pytest.raises(Invalid, match="can give no more time"):
        extend(50, username="carol")


def test_a_gauntlet_goes_ahead_and_plays_a_latecomer_once_when_their_time_is_up():
    stage = gauntlet()
    extend(5, username="bob")
    hours_pass(2)
    play_all()
    before = results_of("alice")
    assert fresh(stage).state == "finished"

    for name in ("alice", "bob", "bob"):
        upload(name)
    assert play_all() == 0
    assert entry_overview(actor("bob"), "cup").bots[0].pins[0].can_be_replaced
    assert not entry_overview(actor("alice"), "cup").bots[0].pins[0].can_be_replaced
    assert (pins(SYSTEM, "cup", 1)[0].name, pins(SYSTEM, "cup", 1)[0].problem) == ("bob", "Late, and yet to play")
    with pytest.raises(Invalid, match="still open"):
        archiving.set_archived(SYSTEM, "cup", True)

    hours_pass(5)
    assert play_all() == 2
    assert pinned(stage) == {"alice": 1, "bob": 3, "zoe": 1, "rush": 1}
    assert results_of("alice") == before
    assert (fresh(stage).state, table()) == ("finished", [("alice", 1, 2), ("bob", 1, 2), ("zoe", 3, 2)])
    archiving.set_archived(SYSTEM, "cup", True)


def test_an_upload_that_came_in_time_for_an_extension_is_waited_for_however_late_it_builds():
    stage = gauntlet()
    extend(2, username="bob")
    hours_pass(2)
    play_all()
    upload("bob", ready=False)
    hours_pass(2)
    tick()

    make_ready()
    play_all()

    assert pinned(stage)["bob"] == 2


def test_an_extension_given_afterwards_lets_in_what_came_by_its_time():
    stage = gauntlet()
    extensions.set_late_policy(SYSTEM, "cup", 1, 0, 10)
    extend(0.5, username="alice")
    hours_pass(2)
    play_all()
    upload("bob")
    hours_pass(2)
    upload("bob")
    assert fresh(stage).late_entries_closed

    extension = extend(2, username="bob")

    assert play_all() == 2
    assert pinned(stage)["bob"] == 2
    with pytest.raises(Invalid, match="cannot be taken back"):
        extensions.revoke_extension(SYSTEM, "cup", extension)


def test_only_someone_with_time_left_can_enter_after_the_deadline():
    stage = gauntlet(["alice"])
    people = {name: viewer_of(make_user(name)) for name in ("dan", "eve")}
    membership.add_members(SYSTEM, "cup", "dan eve")
    extend(5, username="dan")
    hours_pass(2)
    play_all()

    entering.upload_and_enter(people["dan"], "cup", "dan", "MyBot.py", b"#")
    with pytest.raises(Invalid, match="takes no more entries"):
        entering.upload_and_enter(people["eve"], "cup", "eve", "MyBot.py", b"#")
    make_ready()
    hours_pass(5)
    play_all()

    assert list(pinned(stage)) == ["alice", "rush", "dan"]


def test_a_continuous_stage_scores_late_versions_at_once_until_the_window_closes():
    stage = gauntlet(continuous=True)
    extensions.set_late_policy(SYSTEM, "cup", 1, 1, 10)
    play_all()
    hours_pass(2)
    play_all()
    assert fresh(stage).state == "finished"

    upload("zoe")
    assert play_all() == 2
    hours_pass(24)
    upload("zoe")
    assert play_all() == 0
    assert pinned(stage)["zoe"] == 2


def test_a_final_that_takes_the_best_waits_for_the_latecomers_before_it():
    gauntlet()
    final = events.add_stage(rounds=1, take=2, follows_on=True, deadline=in_an_hour() + HOUR / 2)
    extend(5, username="zoe")
    hours_pass(2)
    play_all()
    assert "until the latecomers have played" in overview(SYSTEM, "cup", 2).obstacle

    hours_pass(5)
    play_all()
    assert fresh(final).state == "finished"


def test_a_ladder_plays_on_for_an_extension_with_the_other_versions_fixed():
    stage = make_competition(format="ladder", deadline=in_an_hour())
    extend(5, username="bob")
    hours_pass(2)
    upload("alice")
    upload("bob")

    play_all(limit=12)

    assert (fresh(stage).state, pinned(stage)) == ("running", {"alice": 1, "bob": 2, "carol": 1})


def test_an_extension_covers_a_team_but_cannot_be_carried_into_another_after_the_deadline():
    stage = round_robin()
    share("alice", "Owls", "olga")
    share("carol", "Crows")
    extend(5, username="olga")
    hours_pass(2)
    join("olga", "Crows")
    due = fresh(stage).deadline

    def extra(**whose):
        return (own_deadline(fresh(stage), **whose) - due) / HOUR

    def entrant(name):
        return Entrant.objects.get(bot__name=name).pk

    assert [extra(entrant=entrant(name)) for name in ("alice", "bob", "carol")] == [5, 0, 0]
    assert [extra(user=actor(name).user_id) for name in ("alice", "bob", "carol", "olga")] == [5, 0, 0, 5]

    extend(3, team="crows")
    assert [extra(entrant=entrant(name)) for name in ("alice", "carol")] == [5, 3]


def test_each_entrant_sees_their_own_deadline_and_nobody_elses(client):
    gauntlet()
    api = Api(make_user(is_superuser=True))
    due = overview(SYSTEM, "cup", 1).deadline
    api.do("post", "/competitions/cup/stages/1/extensions", username="bob", until=due + 5 * HOUR, reason="Flu.")
    api.do("put", "/competitions/cup/stages/1/late-policy", days=2, penalty=10)
    assert api.get("/competitions/cup/extensions")[0]["extensions"][0]["usernames"] == ["bob"]
    hours_pass(2)

    def seen(name, path):
        client.force_login(User.objects.get(username=name))
        return client.get(path).content.decode()

    for path in ("/c/cup/", "/c/cup/enter/"):
        assert "You have an extension" in seen("bob", path)
        assert "extension" not in seen("alice", path)
    assert "costs 10%" in seen("alice", f"/bots/{Bot.objects.get(name='alice').public_id}/")
    assert "costs 10%" not in seen("bob", f"/bots/{Bot.objects.get(name='bob').public_id}/")
    assert entry_overview(VISITOR, "cup").deadlines[0].extended_from is None
    own = Api(User.objects.get(username="bob")).get("/competitions/cup/entries")["deadlines"][0]
    assert own["extended_from"] < own["at"] < own["late_until"]


def test_an_extension_that_nobody_has_used_can_be_shortened_or_taken_back():
    stage = round_robin()
    extend(9, username="bob")
    extension = extend(5, username="bob")
    assert stage.extensions.count() == 1
    hours_pass(2)

    extensions.revoke_extension(SYSTEM, "cup", extension)

    stages.start_stage(SYSTEM, "cup")


@pytest.mark.parametrize(
    ("hours", "options", "cause"),
    [
        (-1, {"username": "bob"}, "must end after the deadline"),
        (24 * 400, {"username": "bob"}, "at most 365 days"),
        (1, {"username": "outsider"}, "no contestant called outsider"),
        (1, {"team": "Owls"}, "no team called Owls"),
        (1, {}, "one person or one team"),
    ],
)
def test_a_wrong_extension_is_refused_with_the_cause(hours, options, cause):
    round_robin(names=["bob"])
    make_bot("stray", make_user("outsider"))

    with pytest.raises(Invalid, match=cause):
        extend(hours, **options)
