import pytest

from orchestrator.access import SYSTEM, VISITOR, viewer_of
from orchestrator.commands import bot_settings, stages, teams
from orchestrator.models import Bot, Competition, Entrant, Membership, Ruling, Team
from orchestrator.reads.competitions import scope_of
from orchestrator.reads.marks import mark_sheet
from orchestrator.reads.standings import standings
from tests.factories import make_bot, make_competition, make_ready, make_user, play_all
from tests.support.visits import signed_in, upload, words

pytestmark = pytest.mark.django_db


@pytest.fixture
def olga():
    olga = make_user("olga", is_organiser=True)
    make_competition(["yan", "zoe"], organiser=olga, start=False)
    return olga


@pytest.fixture
def browser(olga):
    return signed_in(olga)


def test_house_and_carried_over_bots_play_but_cannot_win(olga, browser):
    make_competition(["champion"], name="Last year", organiser=olga, start=False)
    champion = Bot.objects.get(name="champion")
    assert champion.public_id in browser.get("/c/cup/manage/bots/").text
    browser.post("/c/cup/manage/bots/carry-over/", {"bot": champion.public_id})
    browser.post("/c/cup/manage/bots/house/", {"name": "rush"})
    make_ready()
    stages.start_stage(viewer_of(olga), "cup")
    play_all()

    table = standings(scope_of(VISITOR, "cup"))
    assert [row.player.name for row in table.rows] == ["champion", "rush", "yan", "zoe"]
    assert table.winner.name == "yan"
    assert "cannot win: champion, rush" in words(browser.get("/c/cup/rules/"))

    browser.post(f"/c/cup/manage/bots/{champion.public_id}/eligible/", {"eligible": "yes"})
    assert standings(scope_of(VISITOR, "cup")).winner.name == "champion"
    assert Ruling.objects.get(kind="eligibility").made_by == olga


def test_a_strangers_bot_cannot_be_carried_over_to_read_its_source(browser):
    stranger = make_bot("stranger")

    assert browser.post("/c/cup/manage/bots/carry-over/", {"bot": stranger.public_id}).status_code == 404


def test_a_pasted_class_list_is_added_whole_or_not_at_all(browser):
    Competition.objects.update(registration="closed", is_public=False)
    ada = make_user("ada")
    make_user("bob")

    assert "Nobody here is called 'typo'" in words(browser.post("/c/cup/manage/people/", {"usernames": "ada typo"}))
    assert Membership.objects.count() == 2

    page = browser.post("/c/cup/manage/people/", {"usernames": "\ufeffAda,\r\n\r\nBOB;\tyan"}, follow=True)
    assert "ada No working entry" in words(page)
    assert "2 people have no working entry" in words(browser.get("/c/cup/manage/"))
    assert signed_in(ada).post("/c/cup/enter/", {"name": "hoot", "file": upload()}).status_code == 302


def test_someone_removed_loses_their_entry_and_the_sight_of_a_private_competition(browser):
    Competition.objects.update(is_public=False)
    yan = Bot.objects.get(name="yan")

    browser.post("/c/cup/manage/people/remove/", {"username": "yan"})

    assert Entrant.objects.get(bot=yan).withdrawn_at
    assert signed_in(yan.owner).get("/c/cup/").status_code == 404


def test_an_assistant_cannot_remove_the_founder_and_one_organiser_always_stays(browser):
    otto = signed_in(make_user("otto"))
    browser.post("/c/cup/manage/people/", {"organiser": "Otto"})

    coup = otto.post("/c/cup/manage/people/remove-organiser/", {"username": "olga"})
    assert (coup.status_code, "olga founded Cup" in words(coup)) == (403, True)
    assert "Remove the organiser olga" not in otto.get("/c/cup/manage/people/").text

    browser.post("/c/cup/manage/people/remove-organiser/", {"username": "olga"})
    last = otto.post("/c/cup/manage/people/remove-organiser/", {"username": "otto"}, follow=True)

    assert browser.get("/c/cup/manage/").status_code == 403
    assert "otto is the only organiser" in words(last)


def test_a_new_join_code_ends_the_old_one(browser, client):
    Competition.objects.update(is_public=False)
    old = Competition.objects.get().join_code

    page = browser.post("/c/cup/manage/people/new-code/", follow=True)

    assert f"/c/cup/join/?code={Competition.objects.get().join_code}" in page.text
    assert client.get("/c/cup/join/", {"code": old}).status_code == 404


@pytest.fixture
def mate(olga):
    """Shares Yan's bot, in a private competition that takes a code."""
    Competition.objects.update(is_public=False, registration="code")
    bot = Bot.objects.get(name="yan")
    team = teams.create_team(viewer_of(bot.owner), "Owls")
    bot_settings.change_bot(viewer_of(bot.owner), bot.public_id, name="yan", description="", is_public=True, team=team)
    mate = make_user("mate")
    teams.join_team(viewer_of(mate), Team.objects.get().join_code)
    return signed_in(mate)


def listed(browser):
    """On People, and in the marks."""
    people = browser.get("/c/cup/manage/people/").context["people"]
    marks = mark_sheet(SYSTEM, "cup").marks
    return [person.username for person in people.members], [mark.username for mark in marks]


def test_a_removed_teammate_is_gone_and_only_a_new_code_admits_them(browser, mate):
    old = Competition.objects.get().join_code

    browser.post("/c/cup/manage/people/remove/", {"username": "mate"})

    assert listed(browser) == (["yan", "zoe"], ["yan", "zoe"])
    assert mate.post("/c/cup/join/", {"code": old}).status_code == 404
    assert mate.get("/c/cup/").status_code == 404
    assert signed_in(make_user()).get("/c/cup/join/", {"code": old}).status_code == 200

    browser.post("/c/cup/manage/people/new-code/")
    mate.post("/c/cup/join/", {"code": Competition.objects.get().join_code})
    assert listed(browser) == (["mate", "yan", "zoe"], ["mate", "yan", "zoe"])


def test_a_teams_bot_is_withdrawn_with_the_last_of_the_team(browser, mate):
    entered = Entrant.objects.filter(handle="yan", withdrawn_at=None)

    browser.post("/c/cup/manage/people/remove/", {"username": "yan"})
    assert entered.exists()
    browser.post("/c/cup/manage/people/remove/", {"username": "mate"})
    assert not entered.exists()


def test_a_teammate_who_is_removed_after_play_is_marked_so(browser, mate):
    stages.start_stage(SYSTEM, "cup")
    play_all()

    browser.post("/c/cup/manage/people/remove/", {"username": "mate"})

    statuses = {mark.username: mark.status for mark in mark_sheet(SYSTEM, "cup").marks}
    assert statuses == {"mate": "removed", "yan": "", "zoe": ""}


def test_a_student_whose_bot_an_administrator_enters_is_the_contestant(browser):
    Competition.objects.update(registration="closed")
    bot = make_bot("late", make_user("student"))

    signed_in(make_user("admin", is_superuser=True)).post(f"/c/cup/enter/{bot.public_id}/")

    assert listed(browser) == (["student", "yan", "zoe"], ["student", "yan", "zoe"])
    assert Membership.objects.filter(user=bot.owner).exists()
