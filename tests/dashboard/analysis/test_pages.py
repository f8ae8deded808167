import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orchestrator.models import Bot, Map, User
from tests.events import FOUR, add_stage, upload
from tests.factories import make_competition, play_all, tick
from tests.seasons import csv_rows, game, random_games, store

pytestmark = pytest.mark.django_db

TABS = ["", "standings/", "crosstable/", "curves/", "maps/", "matches/", "present/"]
COUNT = re.compile(r'<td class="num[\w -]*"><a href="([^"]*/matches/[^"]*(?:result|fault)=[^"]*)">(\d+)</a>')


def pages(bot="ann", other="ben", slug="cup"):
    map_id = Map.objects.filter(competition__slug=slug).first().public_id
    return [f"/c/{slug}/{rest}" for rest in (*TABS, f"maps/{map_id}/", f"bots/{bot}/", f"bots/{bot}/v/{other}/")]


def text(client, address):
    response = client.get(address)
    assert response.status_code == 200, address
    return response.content.decode()


def check_numbers_and_downloads(client, addresses):
    counts, downloads = {}, 0
    for address in addresses:
        page = text(client, address)
        counts |= dict(COUNT.findall(page))
        for link in re.findall(r'href="([^"]*csv=[^"]*)"', page):
            assert csv_rows(client, unescape(link))
            downloads += 1
        if "present" not in address:
            assert page.count("<table") <= page.count(" as CSV"), address
    for link, count in counts.items():
        # A map's faults are counted by seat, and one match can have several.
        if "bot=" in link or "fault=" not in link:
            assert len(csv_rows(client, f"{unescape(link)}&csv=matches")) == int(count), link
    assert len(counts) > 10 < downloads


@pytest.mark.parametrize(("seats", "imported"), [(2, False), (3, False), (2, True)])
def test_every_count_leads_to_that_many_games_and_every_table_downloads(client, seats, imported):
    store(random_games(seats=seats), imported=imported, game="starcraft" if imported else "planet-wars")
    check_numbers_and_downloads(client, pages())


def test_on_a_ladder_the_counts_are_the_present_versions_and_the_history_spans_all(client):
    make_competition(FOUR, format="ladder")
    play_all(limit=8)
    upload("alice")
    play_all(limit=10)

    check_numbers_and_downloads(client, pages("alice", "bob"))
    versions = csv_rows(client, "/c/cup/bots/alice/?csv=versions")
    assert [row["Version"] for row in versions] == ["2", "1"]
    assert sum(int(row["Wins"]) for row in versions) == len(csv_rows(client, "/c/cup/matches/?bot=alice&csv=matches"))
    ratings = csv_rows(client, "/c/cup/curves/?csv=curves")
    assert float(ratings[0]["alice"]) > 1500 < float(ratings[-1]["alice"])


def test_pages_answer_before_the_start_and_before_the_first_result(client):
    make_competition(start=False)
    for tab in TABS:
        assert re.search("No match has been played yet|Waiting for the start", text(client, f"/c/cup/{tab}"))
    make_competition(name="Begun")
    for address in pages("alice", "bob", "begun"):
        assert "None" not in text(client, address).replace("None <small>beyond", "")


def test_a_bot_that_was_knocked_out_keeps_its_page_and_links_keep_the_stage(client):
    make_competition(rounds=1)
    add_stage(format="single-elimination", take=2, follows_on=True)
    play_all()
    tick()

    assert 'id="bracket"' in text(client, "/c/cup/")
    assert "/c/cup/matches/?stage=1&amp;bot=carol" in text(client, "/c/cup/bots/carol/")
    assert client.get("/c/cup/bots/carol/?stage=2").status_code == 404


def test_standings_filter_by_who_wrote_the_bot_keep_its_rank_and_sort(client):
    make_competition()
    play_all()
    User.objects.exclude(username="alice").update(country="Norway")

    rows = csv_rows(client, "/c/cup/standings/?country=Norway&sort=losses&csv=standings")
    assert [(row["Rank"], row["Bot"], row["Author"], row["Score %"]) for row in rows] == [
        ("3", "carol", "carol", "0.0"),
        ("2", "bob", "bob", "50.0"),
    ]
    assert "No bot fits" in text(client, "/c/cup/standings/?language=cobol")


def test_the_crosstable_of_one_map_marks_its_upsets_in_words(client):
    north = [game("ann", "ben"), game("ben", "cat"), game("ben", "cat"), game("ben", "cat"), game("cat", "ann")]
    store([*north, game("ann", "cat", map="south")])

    assert text(client, "/c/cup/crosstable/?map=south").count("> upset<") == 0
    upsets = csv_rows(client, "/c/cup/crosstable/?map=north&csv=upsets")
    assert {(row["Bot"], row["Opponent"]) for row in upsets} == {("ann", "ben"), ("cat", "ann")}
    assert text(client, "/c/cup/crosstable/?map=north").count("> upset<") == 2


def test_the_pairing_grid_has_each_game_under_its_map(client):
    maps = [f"map{number}" for number in range(10)]
    store(
        [game(*(("ann", "ben") if r == 12 else ("ben", "ann")), round=r, map=maps[(r - 1) % 10]) for r in range(1, 21)]
    )

    first, second = csv_rows(client, "/c/cup/bots/ann/v/ben/?csv=grid")
    assert (first["map1"], second["map1"], second["Rounds"]) == ("loss", "win", "11 to 20")
    assert len(set(re.findall(r'class="result \w+" href="(/m/\w+/)"', text(client, "/c/cup/bots/ann/v/ben/")))) == 20


def test_the_curves_name_who_learned(client):
    store([game(*(("ann", "ben") if r > 3 else ("ben", "ann")), round=r) for r in range(1, 11) for _ in range(9)])

    learner = csv_rows(client, "/c/cup/curves/?csv=learning")[0]
    assert (learner["Bot"], learner["Beyond chance"], learner["Learned by round"]) == ("ann", "improved", "4")
    rolling = csv_rows(client, "/c/cup/curves/?form=rolling&window=2&opponent=ben&from=3&to=5&csv=curves")
    assert [(row["Round"], row["ann"]) for row in rolling] == [("3", "0.0"), ("4", "50.0"), ("5", "100.0")]


def test_names_stay_text_in_pages_and_in_spreadsheets(client):
    bot, place = '=<i>"&{0}', "-<i>&{}%#?"
    store([game(bot, "ben", map=place, round=number) for number in (1, 2)])
    handle = Bot.objects.get(name=bot).entrants.get().handle

    for address in pages(handle):
        page = text(client, address)
        assert "<i>" not in page
        for link in set(re.findall(r'href="([^"]*map=[^"]*)"', page)):
            assert client.get(unescape(link)).status_code == 200
    row = csv_rows(client, "/c/cup/matches/?csv=matches")[0]
    assert (row["Winner"], row["Map"]) == (f"'{bot}", f"'{place}")


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("matches/?from=x", 400),
        ("matches/?seat=3", 400),
        ("matches/?result=tie", 400),
        ("curves/?window=99999999999999999999", 400),
        ("standings/?csv=nothing", 400),
        ("standings/?sort=nothing", 200),
        ("curves/?from=5&to=2", 200),
        ("curves/?from=900&opponent=ann", 200),
        ("matches/?before=%00", 404),
        ("crosstable/?map=nowhere", 404),
        ("bots/ann/v/ann/", 404),
        ("?stage=2", 404),
    ],
)
def test_a_mistyped_address_is_refused_with_its_cause(client, address, status):
    store(random_games(rounds=2))
    response = client.get(f"/c/cup/{address}")
    assert response.status_code == status
    assert status != 400 or b"In the address" in response.content


def test_the_number_of_queries_does_not_grow_with_bots_or_rounds(client):
    def queries(slug):
        counts = []
        for address in pages(slug=slug):
            with CaptureQueriesContext(connection) as made:
                text(client, address)
            counts.append(len(made))
        return counts

    store(random_games(rounds=2))
    store(random_games(rounds=12, names=("ann", "ben", *"cdefgh")), "large")
    assert queries("large") == queries("cup")
