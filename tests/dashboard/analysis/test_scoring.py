"""Teams, free-for-alls and games played alone, from the commands to the pages."""

import re
from collections import Counter

import pytest
from django.core.management import call_command

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import practice, rulings, strength
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.errors import Invalid
from orchestrator.models import Match, Seat
from orchestrator.reads import strength as strength_reads
from tests.factories import build, make_bot, make_ready, tick
from tests.seasons import csv_rows
from tests.support.toys import BIDS, play_toy, play_toys, toy_cup

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("toys")]
API = "/api/v1/competitions/cup"


def results(client):
    rows = client.get(f"{API}/standings").json()["rows"]
    return {row["bot"]["name"]: [row["totals"][key] for key in ("wins", "draws", "losses")] for row in rows}


def words(client, address):
    return " ".join(re.sub("<.*?>", " ", client.get(address).text, flags=re.DOTALL).split())


def lineup(match):
    return [seat.bot.name for seat in match.seats.all()]


@pytest.mark.parametrize("game", ["side_by_side", "across"])
def test_a_win_for_two_against_two_is_a_win_for_both(client, game):
    toy_cup(game, rounds=3)
    play_toys()

    assert results(client) == {"alice": [3, 0, 0], "bob": [1, 0, 2], "carol": [1, 0, 2], "dave": [1, 0, 2]}
    pairs = {(row["bot"], row["opponent"]): row["record"] for row in client.get(f"{API}/crosstable").json()}
    assert {record["games"] for record in pairs.values()} == {2}
    assert (pairs["alice", "bob"]["wins"], pairs["bob", "carol"]["wins"]) == (2, 1)
    assert client.get(f"{API}/curves?bot=alice&opponent=bob").json()["curves"]["alice"][-1] == 1
    for query, count in {"result=draw": 0, "bot=bob&result=win": 1, "bot=alice&opponent=bob": 2}.items():
        assert len(client.get(f"{API}/matches?{query}").json()["items"]) == count
    assert csv_rows(client, "/c/cup/maps/?csv=maps")[0]["Draws"] == "0"
    assert all(
        "alice" in row["Winner"] and " and " in row["Winner"] for row in csv_rows(client, "/c/cup/matches/?csv=matches")
    )
    assert client.get(API).json()["stages"][0]["scoring"] == "teams"
    call_command("rebuild_tallies", "--check")


def test_pages_name_both_winners_and_none_of_robocodes_measures(client):
    stage = toy_cup("side_by_side", rounds=1)
    play_toys()
    match = stage.matches.get()
    sides = [" and ".join(lineup(match)[first : first + 2]) for first in (0, 2)]
    winners, losers = sorted(sides, key=lambda side: "alice" not in side)

    assert f"{winners} won" in words(client, f"/m/{match.public_id}/")
    assert f"{winners} beat {losers}" in words(client, "/c/cup/matches/")
    assert "They play in teams" in words(client, "/c/cup/rules/")
    assert " v ".join(sides) in words(client, "/c/cup/present/")
    for page in ("", "standings/", "crosstable/", "curves/", "bots/alice/", "present/"):
        assert not re.search("APS|Survival|PBI|drew", words(client, f"/c/cup/{page}")), page


def test_rulings_take_a_team_result_back_and_restore_it(client):
    toy_cup("across", rounds=3)
    play_toys()
    before = results(client)

    rerun = rulings.rule_on_matches(SYSTEM, "cup", "rerun", MatchFilter(map="table"), "Again.")
    assert not Seat.objects.exclude(side=None).exists()
    play_toys(dict.fromkeys(BIDS, 1))
    assert results(client)["alice"] == [0, 3, 0]
    assert csv_rows(client, "/c/cup/maps/?csv=maps")[0]["Draws"] == "3"

    rulings.undo_ruling(SYSTEM, "cup", rerun)
    assert results(client) == before
    call_command("rebuild_tallies", "--check")


def test_a_free_for_all_with_negative_scores_has_places_and_keeps_its_released_keys(client):
    toy_cup("crowd", rounds=2, seats=4)
    play_toys()

    rows = csv_rows(client, "/c/cup/standings/?csv=standings")
    assert [float(row["Mean place"]) for row in rows] == [1, 2, 3, 4]
    assert {row["APS"] for row in rows} == {""}
    assert "Mean place" in words(client, "/c/cup/standings/")
    for page in ("", "standings/", "crosstable/", "curves/", "bots/dave/", "bots/dave/v/bob/", "present/"):
        assert not re.search("APS|PWIN|ANPP|Vote|Survival|PBI", words(client, f"/c/cup/{page}")), page


@pytest.mark.parametrize("stage", [{"format": "round-robin"}, {"format": "ladder"}])
def test_three_bots_meet_in_twos_where_the_game_takes_two_or_four(stage):
    toy_cup("crowd", bots=3, rounds=2, seats=4, **stage)
    play_toys()

    assert set(Counter(Seat.objects.values_list("match", flat=True)).values()) == {2}
    assert set(Match.objects.values_list("state", flat=True)) == {"done"}


@pytest.mark.parametrize(
    ("game", "stage", "problem"),
    [
        ("crowd", {"seats": 3}, "played by 1, 2 or 4 bots, not 3"),
        ("alone", {}, "played alone"),
        ("across", {"format": "single-elimination"}, "needs at least 4"),
    ],
)
def test_a_stage_that_the_game_cannot_seat_is_refused(game, stage, problem):
    with pytest.raises(Invalid, match=problem):
        toy_cup(game, **stage)


def tried(game):
    """A bot that has passed its trial game."""
    bot = make_bot("alice", game=f"toys/{game}", ready=False)
    build(bot.versions.get())
    tick()
    for house in type(bot).objects.filter(kind="house"):
        build(house.versions.get())
    play_toys()
    bot.refresh_from_db()
    assert bot.current
    return bot


def test_one_seat_plays_its_trial_and_practice_but_no_strength_test(client):
    bot = tried("alone")
    client.force_login(bot.owner)

    answer = client.post(f"/bots/{bot.public_id}/practice/", {"version": 1, "matches": 1})
    play_toys()

    assert [lineup(match) for match in Match.objects.all()] == [["alice"], ["alice"]]
    assert "alice scored 8" in words(client, answer.url)
    assert "v1 alone" in words(client, f"/bots/{bot.public_id}/practice/")
    with pytest.raises(Invalid, match="no room for an opponent"):
        practice.start_practice(viewer_of(bot.owner), bot.public_id, ["house:random"])
    with pytest.raises(Invalid, match="played alone"):
        strength.start_test(viewer_of(bot.owner), bot.public_id, "house:random")


@pytest.mark.parametrize("game", ["side_by_side", "across", "declared"])
def test_in_practice_and_strength_tests_a_bot_fills_one_whole_side(client, game):
    bot = tried(game)
    owner = viewer_of(bot.owner)

    practice.start_practice(owner, bot.public_id, ["house:random"], matches=2)
    test = strength.start_test(owner, bot.public_id, "house:random", max_games=4)
    play_toys()

    for match in Match.objects.exclude(kind="trial"):
        assert (
            sorted((seat.bot.name, seat.rank) for seat in match.seats.all()) == [("alice", 1)] * 2 + [("random", 3)] * 2
        )
    assert strength_reads.report(owner, test).record.wins == 4
    client.force_login(bot.owner)
    assert words(client, f"/bots/{bot.public_id}/practice/").count(" Won ") == 2


def test_a_strength_test_leaves_out_games_in_which_the_two_were_partners_and_says_why():
    bot = tried("side_by_side")
    test = strength.start_test(viewer_of(bot.owner), bot.public_id, "house:random", max_games=2)
    tick()
    tick()
    for match in Match.objects.filter(kind="test"):
        play_toy(match, sides=(0, 1, 0, 1))

    report = strength_reads.report(viewer_of(bot.owner), test)

    assert (report.record.games, report.spoilt_pairs) == (0, 1)
    assert "should declare its `sides`" in report.summary


def test_practice_takes_the_smallest_allowed_match_with_room_for_its_opponents():
    bot = make_bot("alice", game="toys/crowd")
    other = make_bot("bob", bot.owner, game="toys/crowd").public_id
    make_ready()

    def seats(*opponents, **more):
        (match,) = practice.start_practice(viewer_of(bot.owner), bot.public_id, opponents, **more)
        return Seat.objects.filter(match__public_id=match).count()

    assert [seats(), seats("self"), seats(other), seats(other, other), seats("self", seats=1)] == [1, 2, 2, 4, 1]
    with pytest.raises(Invalid, match="1, 2 or 4 bots, not 3"):
        seats(other, seats=3)
