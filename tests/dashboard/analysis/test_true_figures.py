"""A table, its CSV and the games behind its counts agree."""

import random
import re
from dataclasses import replace
from html import unescape

import pytest

from games.interface import Fault
from orchestrator.matches import tallies
from orchestrator.models import Map, Seat
from orchestrator.reads import aps_curves, breakdowns, curves, matches
from tests.seasons import csv_rows, game, random_games, store
from tests.support.api import Api
from tests.support.visits import words

pytestmark = pytest.mark.django_db


def section(client, address, name):
    return re.search(f'<section[^>]* id="{name}">.*?</section>', client.get(address).text, re.DOTALL)[0]


def counted_links(html):
    found = re.findall(r'<td class="num"><a href="([^"]*/matches/[^"]*)">(\d+)</a>', html)
    return {unescape(link): int(count) for link, count in found}


def listed(client, link):
    return csv_rows(client, f"{link}&csv=matches")


def test_a_length_in_minutes_is_in_the_csv_after_the_frames(client):
    store([game("ann", "ben", turns=24 * 125)], imported=True, game="starcraft")

    for address, name, heading in (("standings/", "standings", "Mean length"), ("matches/", "matches", "Length")):
        row = csv_rows(client, f"/c/cup/{address}?csv={name}")[0]
        assert (float(row[heading]), row[f"{heading} (m:ss)"]) == (3000, "2:05")
        assert list(row)[-1] == f"{heading} (m:ss)"
        assert ">2:05<" in section(client, f"/c/cup/{address}", name)


def test_the_percentages_of_a_grid_of_places_are_in_its_csv_beside_the_counts(client):
    store([game("a", "b", "c"), game("a", "c", "b"), game("a", "b", "c"), game("b", "a", "c")])

    first = csv_rows(client, "/c/cup/standings/?csv=places")[0]

    assert (first["Place 1"], first["Place 1 %"], first["Place 3 %"]) == ("3", "75.0", "0.0")
    assert 'place=1" title="3 of 4">75<' in section(client, "/c/cup/standings/", "places")


def test_a_fault_that_the_pairing_grid_marks_is_in_its_csv(client):
    clean = game("ann", "ben")
    store([clean, replace(clean, round=2, seats=(clean.seats[0], replace(clean.seats[1], fault=Fault.CRASH)))])

    (row,) = csv_rows(client, "/c/cup/bots/ann/v/ben/?csv=grid")

    assert (row["north"], row["north rounds"], row["north faults"]) == ("win win", "1 2", "Round 2, ben: crash")
    assert section(client, "/c/cup/bots/ann/v/ben/", "grid").count("W!") == 1


@pytest.mark.parametrize("sample", [7, 100])
def test_each_band_of_game_length_opens_exactly_its_games(client, monkeypatch, sample):
    monkeypatch.setattr(breakdowns, "LENGTH_SAMPLE", sample)
    store(random_games())
    links = counted_links(section(client, f"/c/cup/maps/{Map.objects.first().public_id}/", "lengths"))

    assert sum(links.values()) == min(sample, 18)
    for link, count in links.items():
        assert len(listed(client, link)) == count
        assert f" {count} match" in words(client.get(link))
        query = dict(pair.split("=") for pair in link.partition("?")[2].split("&"))
        assert len(Api().every("/competitions/cup/matches", **query)) == count


def test_each_finishing_place_opens_exactly_its_games(client):
    store(random_games(seats=3))
    links = counted_links(section(client, "/c/cup/bots/ann/", "places"))
    by_round = re.findall(r'href="([^"]*rank=[^"]*)" title="(\d+) of', client.get("/c/cup/bots/ann/").text)

    assert len(links) == 3 < len(by_round)
    for link, count in [*links.items(), *by_round]:
        assert len(listed(client, unescape(link))) == int(count)
        assert f" {count} match" in words(client.get(unescape(link)))


def test_a_place_in_a_match_of_several_rounds_opens_the_matches_that_hold_it(client):
    scope = store([game("a", "b", "c"), game("a", "b", "c", round=2)])
    Seat.objects.filter(bot__name="a", match__round__number=1).update(places=[1, 3, 12])
    tallies.rebuild(scope.row)

    def rounds(place):
        return [match["round"] for match in Api().every("/competitions/cup/matches", bot="a", place=place)]

    assert [rounds(place) for place in (1, 2, 3, 12)] == [[2, 1], [], [1], [1]]


@pytest.mark.parametrize(
    "query", ["", "map=north", "bot=ann", "bot=ann&map=south", "bot=ann&opponent=ben", "result=draw", "fault=any"]
)
def test_a_list_filtered_by_round_has_a_count(client, query):
    store(random_games())
    address = f"/c/cup/matches/?from=2&to=5&{query}"

    assert f" {len(listed(client, address))} matches" in words(client.get(address))


def test_a_list_too_long_to_count_says_so(client, monkeypatch):
    monkeypatch.setattr(matches, "MAX_COUNTED", 5)
    store(random_games())

    assert "More than 5 matches" in words(client.get("/c/cup/matches/?min_turns=1"))


def test_who_learned_lists_a_lasting_gain_and_not_a_lucky_last_round(client):
    chance = random.Random(3)
    games = []
    for number in range(1, 301):
        learner_wins = chance.random() < (0.3 if number <= 40 else 0.8)
        lucky_wins = number == 300 or (number > 1 and number % 2 == 0)
        games.append(game(*(("learner", "x") if learner_wins else ("x", "learner")), round=number))
        games += [game(*(("lucky", "y") if lucky_wins else ("y", "lucky")), round=number)] * 3
    store(games)

    assert [row["Bot"] for row in csv_rows(client, "/c/cup/curves/?csv=learning")] == ["learner"]
    assert "first 30 rounds" in words(client.get("/c/cup/curves/"))
    assert "no bot gained more than chance" in words(client.get("/c/cup/curves/?from=101"))


def test_a_range_or_window_that_is_rounded_is_said_to_be(client, monkeypatch):
    monkeypatch.setattr(curves, "MAX_POINTS", 5)
    store(random_games(rounds=25))

    page = words(client.get("/c/cup/curves/?from=3&to=17&form=rolling&window=4"))

    assert "This shows rounds 1 to 20" in page
    assert "rounded up from 4 to 10 rounds" in page
    assert "This shows" not in words(client.get("/c/cup/curves/?from=3&to=6"))
    assert Api().get("/competitions/cup/curves", first_round=3, last_round=17)["first_round"] == 1


def test_the_aps_curve_ends_at_the_aps_of_the_standings(client):
    store(random_games(seats=3), game="robocode")
    table = {row["Bot"]: float(row["APS"]) for row in csv_rows(client, "/c/cup/standings/?csv=standings")}

    last = csv_rows(client, "/c/cup/curves/?measure=aps&csv=curves")[-1]
    by_api = Api().get("/competitions/cup/curves", measure="aps")["curves"]

    assert {bot: float(last[bot]) for bot in table} == pytest.approx(table, abs=0.06)
    assert {bot: 100 * by_api[bot][-1] for bot in table} == pytest.approx(table, abs=0.01)
    assert "APS so far" in words(client.get("/c/cup/curves/?measure=aps"))
    assert not any("Win rate" in client.get(f"/c/cup/{page}").text for page in ("", "present/"))


def test_an_aps_curve_too_long_to_read_keeps_the_latest_rounds_and_says_so(client, monkeypatch):
    store(random_games(seats=3), game="robocode")
    wanted = csv_rows(client, "/c/cup/curves/?measure=aps&form=round&csv=curves")[-2:]
    monkeypatch.setattr(aps_curves, "MAX_PAIR_RESULTS", 2 * 4 * 6)

    assert csv_rows(client, "/c/cup/curves/?measure=aps&form=round&csv=curves") == wanted
    assert "This shows rounds 5 to 6" in words(client.get("/c/cup/curves/?measure=aps"))
    assert "No result fits" in words(client.get("/c/cup/curves/?measure=aps&from=50"))
