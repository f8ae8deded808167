"""Stages whose ratings are stored, and tables that are paged. Most tests lower the sizes at which that begins."""

import json
from dataclasses import asdict
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from selectolax.lexbor import LexborHTMLParser

from dashboard import filters
from dashboard.analysis import paging
from dashboard.export import site_files
from dashboard.forms import extensions, rulings
from orchestrator.access import SYSTEM, VISITOR
from orchestrator.commands import embargo
from orchestrator.commands.importing import import_results
from orchestrator.commands.rulings import disqualify, rule_on_matches, undo_ruling
from orchestrator.competitions import fits, fitting, qualifying
from orchestrator.competitions import scope as scopes
from orchestrator.competitions.fitting import Fitter
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.infra import notify
from orchestrator.models import (
    Bot,
    Competition,
    Entrant,
    Entry,
    Match,
    PairTally,
    RatingPoint,
    Stage,
    StoredFit,
    User,
    Version,
)
from orchestrator.reads import exports, practice
from orchestrator.reads.competitions import scope_of
from orchestrator.reads.standings import latest_standings, standings
from orchestrator.stats import ratings
from tests.events import FOUR, add_stage, backwards, fresh, in_an_hour, two_hours_pass, upload
from tests.factories import make_competition, make_user, play_all, tick
from tests.seasons import csv_rows, random_games, store

pytestmark = pytest.mark.django_db

NINE = [f"bot{number}" for number in range(9)]
API = "/api/v1/competitions/cup"


@pytest.fixture
def enlarge(monkeypatch):
    def from_now_on():
        monkeypatch.setattr(scopes, "LARGE", 3)
        monkeypatch.setattr(fitting, "LARGE", 3)

    return from_now_on


@pytest.fixture
def short_pages(monkeypatch):
    monkeypatch.setattr(paging, "ROWS", 2)
    monkeypatch.setattr(paging, "GROUP", 2)
    monkeypatch.setattr(filters, "ROWS_A_PAGE", 1)


def ladder_of_nine(seats=2):
    store(random_games(rounds=2, seats=seats, names=NINE))
    Stage.objects.update(format="ladder")


def games(viewer=VISITOR):
    return sum(row.totals.games for row in latest_standings(scope_of(viewer, "cup")).rows) // 2


def keys(response, table="standings"):
    assert response.status_code == 200
    return [row.attributes["data-key"] for row in LexborHTMLParser(response.content).css(f"#{table} tbody tr")]


def rounded(value):
    return json.loads(json.dumps(value), parse_float=lambda text: round(float(text), 3))


@pytest.mark.parametrize("seats", [2, 3])
def test_a_stored_ladder_answers_as_a_counted_one_does(client, enlarge, seats):
    ladder_of_nine(seats)
    calls = ["standings", "standings?map=north", "crosstable", "bots/bot3", "bots-by-map", "curves", "map-results"]
    calls += [f"matches?{query}" for query in ("result=draw", "fault=crash", "map=north&seat=2", "first_round=2")]
    files = [f"standings/?csv=standings&sort={key}" for key in ("wins", "-score", "-bot", "mean-length", "aps")]
    files += [f"crosstable/?csv={name}" for name in ("crosstable", "pairings", "upsets")]
    files += ["maps/?csv=by-map", "bots/bot3/?csv=opponents", "standings/?csv=standings&q=BOT2, bot7"]

    def answers():
        return (
            {call: rounded(json.loads(client.get(f"{API}/{call}").getvalue())) for call in calls},
            {file: csv_rows(client, f"/c/cup/{file}") for file in files},
            keys(client.get("/c/cup/matches/?opponent=bot2&result=win"), "matches"),
        )

    counted = answers()
    enlarge()

    assert answers() == counted
    assert StoredFit.objects.count() == 3
    assert client.get(f"{API}/standings").streaming


def test_no_page_fits_and_each_shows_the_fit_once_it_is_stored(client, enlarge, monkeypatch):
    ladder_of_nine()
    best = standings(scope_of(VISITOR, "cup")).winner
    enlarge()
    pages = ["", "standings/", "standings/?map=north", "crosstable/", "curves/", "maps/", "bots/bot1/", "present/"]

    with monkeypatch.context() as patch:
        patch.delattr(ratings, "_most_likely")
        assert {client.get(address).status_code for address in ["/", *(f"/c/cup/{page}" for page in pages)]} == {200}
        before = client.get("/c/cup/")
    Fitter().turn()
    after = client.get("/c/cup/")

    assert b"being worked out" in before.content
    assert before.context["winner"] is None
    assert b"being worked out" not in after.content
    assert after.context["winner"] == best


def test_the_fitter_follows_results_tells_browsers_and_otherwise_rests(enlarge, monkeypatch, django_assert_num_queries):
    enlarge()
    make_competition(FOUR, format="ladder")
    play_all(limit=3)
    fitter = Fitter()
    told = []
    monkeypatch.setattr(notify, "competition_changed", lambda slug, public: told.append((slug, public)))

    fitter.turn()

    assert games() == 3
    assert told == [("cup", True)]
    assert StoredFit.objects.get(map_key=0).feed_position == Competition.objects.get().feed_position
    fitter.turn()
    with django_assert_num_queries(1):
        fitter.turn()


def test_a_busy_ladder_rests_between_fits_but_not_after_a_ruling(enlarge, monkeypatch):
    monkeypatch.setattr(fitting, "REST", 1e9)
    enlarge()
    make_competition(FOUR, format="ladder")
    play_all(limit=2)
    fitter = Fitter()
    fitter.turn()

    play_all(limit=1)
    fitter.turn()
    assert games() == 2

    rule_on_matches(SYSTEM, "cup", "void", MatchFilter(match=Match.objects.earliest("pk").public_id), "Why not")
    play_all(limit=1)
    fitter.turn()
    assert games() == 3


def test_hidden_rounds_stay_out_of_the_publics_fit_until_they_are_released(enlarge, monkeypatch):
    enlarge()
    make_competition(FOUR, format="ladder", rounds=2, hidden=True)
    played = play_all()
    first_round = Match.objects.filter(round__number=1).count()
    Fitter().turn()
    assert (games(), games(SYSTEM)) == (0, played)
    assert not StoredFit.objects.filter(with_hidden=False).exists()

    embargo.release_round(SYSTEM, "cup", 1)
    Fitter().turn()
    assert (games(), games(SYSTEM)) == (first_round, played)

    rule_on_matches(SYSTEM, "cup", "void", MatchFilter(match=Match.objects.latest("pk").public_id), "Why not")
    told = []
    monkeypatch.setattr(notify, "competition_changed", lambda _, public: told.append(public))
    Fitter().turn()
    assert (games(), games(SYSTEM)) == (first_round, played - 1)
    assert told == [False]


def test_what_decides_anything_is_exact_with_no_coordinator(client, enlarge):
    enlarge()
    stage = make_competition(FOUR, format="ladder", rounds=2)
    played = play_all()
    assert fresh(stage).state == "finished"
    assert RatingPoint.objects.count() == 2 * 4
    before = standings(scope_of(VISITOR, "cup"))
    assert sum(row.totals.games for row in before.rows) == 2 * played

    # The same number of results, and other winners.
    ruling = rule_on_matches(SYSTEM, "cup", "rerun", MatchFilter(stage=1), "Why not")
    play_all(backwards)
    assert qualifying._finishing_order(stage)[0] == "dave"

    undo_ruling(SYSTEM, "cup", ruling)
    play_all()
    answer = json.loads(client.get(f"{API}/standings").getvalue())
    assert answer["is_current"]
    assert [row["rating"] for row in answer["rows"]] == [pytest.approx(asdict(row.rating)) for row in before.rows]


def test_an_amended_import_is_fitted_again(enlarge):
    enlarge()

    def leader(final):
        file = f"round,map,winner,loser\n1,m,owl,kite\n1,m,hawk,wren\n2,m,{final}\n"
        import_results(SYSTEM, file.encode(), "cup", amend=True)
        Fitter().turn()
        rated = latest_standings(scope_of(VISITOR, "cup")).rows
        return max(rated, key=lambda row: row.rating.elo).player.handle

    assert [leader("owl,hawk"), leader("hawk,owl")] == ["owl", "hawk"]


def test_an_organisers_preview_of_who_qualifies_fits_nothing(client, enlarge, monkeypatch):
    enlarge()
    stage = make_competition(FOUR, format="ladder", rounds=2)
    add_stage(take=2)
    play_all()
    rule_on_matches(SYSTEM, "cup", "void", MatchFilter(match=stage.matches.last().public_id), "Why not")
    tick()
    client.force_login(make_user(is_superuser=True))
    monkeypatch.delattr(fits, "refresh")

    assert not fits.is_current(scope_of(SYSTEM, "cup"))
    assert [pin.name for pin in client.get("/c/cup/manage/stages/").context["page"]] == ["alice", "bob"]


def test_a_ladder_that_closes_records_its_final_ratings(enlarge):
    enlarge()
    make_competition(FOUR, format="ladder", deadline=in_an_hour())
    play_all(limit=9)
    two_hours_pass()
    play_all()

    recorded = dict(RatingPoint.objects.filter(round__number=2).values_list("entry", "rating"))
    assert recorded == {row.player.entry_id: row.rating.elo for row in standings(scope_of(VISITOR, "cup")).rows}


def test_who_plays_is_never_behind(enlarge):
    enlarge()
    make_competition(FOUR, format="ladder")
    play_all(limit=8)
    Fitter().turn()
    upload("bob")
    play_all(limit=1)
    disqualify(SYSTEM, "cup", "alice", "Why not")

    rows = latest_standings(scope_of(VISITOR, "cup")).rows

    assert [(row.rank, row.player.key) for row in rows[2:]] == [(None, "bob@2"), (None, "alice@1")]


def test_a_large_round_robin_is_ranked_at_once_and_rated_later(enlarge):
    scope = store(random_games(names=NINE))
    counted = standings(scope)
    enlarge()

    early = latest_standings(scope_of(VISITOR, "cup"))
    Fitter().turn()

    assert [row.player for row in early.rows] == [row.player for row in counted.rows]
    assert not early.ratings
    assert latest_standings(scope_of(VISITOR, "cup")).rows == counted.rows


def test_only_the_maps_that_changed_are_fitted_again_and_mended_tallies_drop_the_fit(enlarge):
    ladder_of_nine()
    enlarge()
    scope = scope_of(SYSTEM, "cup")
    fits.refresh(scope)
    first = set(StoredFit.objects.values_list("map_key", "digest"))

    PairTally.objects.filter(map__name="north").update(draws=5)
    fits.refresh(scope)
    kept = first & set(StoredFit.objects.values_list("map_key", "digest"))
    call_command("rebuild_tallies", stdout=StringIO())

    assert [key for key, _ in kept] == [scope.map("south").key]
    assert not StoredFit.objects.exists()


@pytest.mark.parametrize("is_large", [False, True])
def test_long_tables_are_paged_and_searched_and_open_at_ones_own_bot(client, enlarge, short_pages, is_large):
    ladder_of_nine()
    order = [row.player.handle for row in standings(scope_of(VISITOR, "cup")).rows]
    owner = make_user("zed", country="Kenya")
    Bot.objects.filter(name=order[5]).update(owner=owner)
    version = Version.objects.create(bot=Bot.objects.get(name=order[5]), number=1, size=1, language="rust")
    Entry.objects.filter(entrant__bot=version.bot).update(version=version)
    if is_large:
        enlarge()
        Fitter().turn()

    assert [key for page in range(1, 5) for key in keys(client.get(f"/c/cup/standings/?page={page}"))] == order
    assert keys(client.get(f"/c/cup/standings/?around={order[8]}")) == order[6:]
    assert keys(client.get("/c/cup/standings/?around=%00")) == order[:2]
    for query in ("q=ZE", "q=kenya", "q=Rust", "country=Kenya", "author=zed"):
        assert keys(client.get(f"/c/cup/standings/?{query}")) == [order[5]]
    assert keys(client.get(f"/c/cup/crosstable/?q={order[8]},{order[0]}"), "crosstable") == [order[0], order[8]]
    chart = json.loads(client.get("/c/cup/curves/?form=round&page=2").context["chart"])
    assert [line["key"] for line in chart["lines"]] == order[2:4]
    assert len(csv_rows(client, "/c/cup/standings/?csv=standings&page=2")) == 9
    part = json.loads(client.get(f"{API}/standings?offset=3&limit=2").getvalue())
    assert ([row["bot"]["handle"] for row in part["rows"]], part["total"]) == (order[3:5], 9)
    assert set(json.loads(client.get(f"{API}/curves?limit=2").getvalue())["curves"]) == set(order[:2])

    client.force_login(owner)
    own = client.get("/c/cup/standings/")
    assert keys(own) == order[4:6]
    assert LexborHTMLParser(own.content).css_first("tr.mine").attributes["data-key"] == order[5]
    assert b'data-socket="/ws/c/cup/standings/?page=3"' in own.content


def test_a_trend_leads_to_the_curves_that_hold_its_bot(client, short_pages):
    ladder_of_nine()
    row = LexborHTMLParser(client.get("/c/cup/standings/?page=3").content).css_first("#standings tbody tr")

    curves = client.get(row.css_first('a[href*="/curves/"]').attributes["href"])

    assert row.attributes["data-key"] in [line["key"] for line in json.loads(curves.context["chart"])["lines"]]


@pytest.mark.parametrize("form", ["rating", "rolling"])
def test_curves_say_that_a_search_found_no_bot(client, form):
    ladder_of_nine()

    assert b"No bot fits this search" in client.get(f"/c/cup/curves/?q=nobody&form={form}").content


def test_in_a_large_stage_a_bot_is_typed_by_its_name(client, enlarge):
    ladder_of_nine()
    Bot.objects.filter(name="bot1").update(name="Big Bot")
    enlarge()

    typed = client.get("/c/cup/matches/?bot=big+bot&opponent=bot2")

    assert keys(typed, "matches") == keys(client.get("/c/cup/matches/?bot=bot1&opponent=bot2"), "matches")
    assert typed.context["pair"] == "/c/cup/bots/bot1/v/bot2/"
    assert "No bot called" not in typed.text


@pytest.mark.parametrize("address", ["matches/?bot=nobody&opponent=bot2", "curves/?form=round&opponent=nobody"])
def test_a_mistyped_name_stays_in_its_box_and_the_page_says_so(client, enlarge, address):
    ladder_of_nine()
    enlarge()

    page = client.get(f"/c/cup/{address}")

    assert page.status_code == 200
    assert "No bot called “nobody”" in page.text
    assert [box.attributes["value"] for box in LexborHTMLParser(page.content).css("[aria-invalid]")] == ["nobody"]
    assert client.get(f"/c/cup/{address}&csv=matches").status_code == 400


@pytest.mark.parametrize("is_large", [False, True])
def test_the_overview_leads_to_ones_own_bot_among_the_leaders_or_beyond(client, enlarge, monkeypatch, is_large):
    monkeypatch.setattr("dashboard.views.competition.LEADERS", 3)
    ladder_of_nine()
    order = [row.player.handle for row in standings(scope_of(VISITOR, "cup")).rows]
    if is_large:
        enlarge()
        Fitter().turn()
    assert "My bot" not in client.get("/c/cup/").text

    def overview_of(place):
        owner = make_user()
        Bot.objects.filter(name=order[place]).update(owner=owner)
        client.force_login(owner)
        page = LexborHTMLParser(client.get("/c/cup/").content)
        marked = [row.attributes["data-key"] for row in page.css("tr.mine")]
        return page.css_first("[data-own-row]").attributes["href"], marked

    assert overview_of(1) == ("#mine", [order[1]])
    assert overview_of(7) == (f"/c/cup/standings/?around={order[7]}#mine", [])


def test_an_organisers_lists_are_paged_and_long_choices_are_typed(client, short_pages, monkeypatch):
    monkeypatch.setattr(rulings, "MAX_LISTED", 2)
    monkeypatch.setattr(extensions, "MAX_LISTED", 2)
    stage = make_competition(FOUR, format="ladder", deadline=in_an_hour())
    client.force_login(make_user(is_superuser=True))

    def listed(address):
        return list(client.get(f"/c/cup/manage/{address}").context["page"])

    assert [row.own.bot.name for row in listed("bots/?page=2")] == ["bob"]
    assert [row.own.bot.name for row in listed("bots/?q=AV")] == ["dave"]
    assert [(row.username, row.bots) for row in listed("people/?page=3")] == [("carol", ["carol"])]
    assert [row.name for row in listed("stages/?q=o&page=2")] == ["carol"]
    bob = Bot.objects.get(name="bob").public_id
    assert client.post(f"/c/cup/manage/bots/{bob}/eligible/?page=2").url == "/c/cup/manage/bots/?page=2"

    assert "No bot here is called “eve”" in client.get("/c/cup/manage/rulings/new/?action=disqualify&bot=eve").text
    client.post("/c/cup/manage/rulings/new/?action=disqualify&bot=Carol", {"reason": "Why not"})
    assert Entrant.objects.exclude(disqualified_by=None).get().handle == "carol"
    until = f"{stage.deadline + timedelta(days=2):%Y-%m-%dT%H:%M}"
    client.post("/c/cup/manage/course/extensions/", {"grant": 1, "holder": "Dave", "until": until})
    assert stage.extensions.get().people.get().username == "dave"


def test_a_practice_opponent_that_the_list_leaves_out_is_typed(client, monkeypatch):
    monkeypatch.setattr(practice, "MAX_BOTS_LISTED", 1)
    make_competition(FOUR, start=False)
    Bot.objects.filter(name="carol").update(is_public=False)
    client.force_login(User.objects.get(username="alice"))
    address = f"/bots/{Bot.objects.get(name='alice').public_id}/practice/"
    asked = {"version": 1, "opponent": "self", "matches": 1}

    assert "No bot that you can play" in client.post(address, asked | {"named": "carol"}).text
    client.post(address, asked | {"named": "BOB"})

    assert set(Match.objects.get(kind="practice").seats.values_list("bot__name", flat=True)) == {"alice", "bob"}


def test_the_export_of_a_large_ladder_has_every_bot_and_current_ratings(enlarge, short_pages, monkeypatch):
    ladder_of_nine()
    enlarge()
    monkeypatch.setattr(exports, "MANY_BOTS", 3)
    monkeypatch.setattr(exports, "MANY_MATCHES", 3)

    files = dict(site_files(SYSTEM, "cup"))

    tables = [content for name, content in files.items() if name.startswith("standings/") and name.endswith(".html")]
    assert len(tables) == 4
    assert b"being worked out" not in b"".join(tables)
    assert {f"bots/{name}/index.html" for name in NINE} == {name for name in files if name.startswith("bots/")}
    assert 0 < sum(name.startswith("m/") for name in files) < Match.objects.count()
