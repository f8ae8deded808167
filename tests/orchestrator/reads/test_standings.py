import pytest

from orchestrator.importing.result_files.played import PlayedGame, PlayedSeat
from orchestrator.models import Entrant
from orchestrator.reads import breakdowns
from orchestrator.reads.standings import standings
from tests.seasons import game, store

pytestmark = pytest.mark.django_db


def ranks(table):
    return {row.player.name: row.rank for row in table.rows}


def melee(**scores):
    seats = (PlayedSeat(bot, 1 + sum(other > own for other in scores.values()), own) for bot, own in scores.items())
    return PlayedGame(0, "", 1, "800x600", tuple(seats))


def test_equal_scores_are_split_by_the_games_between_them_and_a_circle_shares_a_rank():
    split = [game("ben", "ann"), game("ann", "cat"), game("ann", "dan"), game("ben", "cat"), game("dan", "ben")]
    table = standings(store([*split, game("cat", "dan")]))
    assert ranks(table) == {"ben": 1, "ann": 2, "cat": 3, "dan": 4}
    upsets = [(pair.bot.player.name, pair.opponent.player.name) for pair in table.pairings(table.rows) if pair.is_upset]
    assert upsets == [("dan", "ben")]

    circle = standings(store([game("ann", "ben"), game("ben", "cat"), game("cat", "ann")], "circle"))
    assert set(ranks(circle).values()) == {1}
    assert circle.winner is None


def test_a_bot_that_cannot_win_keeps_its_rank_but_not_the_title():
    scope = store([game("house", "ann"), game("ann", "ben"), game("house", "ben")])
    Entrant.objects.filter(handle="house").update(eligible=False)
    table = standings(scope)
    assert (table.rows[0].player.name, table.winner.name) == ("house", "ann")


def test_one_melee_gives_roborumbles_published_figures():
    scope = store([melee(a=4000, b=3000, c=2000, d=1000)], game="robocode")
    table = standings(scope)
    assert [row.measures.aps for row in table.rows] == pytest.approx([67.94, 59.29, 46.67, 26.11], abs=0.005)
    assert breakdowns.places(scope)[table.rows[2].player.entry_id] == {3: 1}


def test_robocode_is_ranked_by_share_of_the_score_and_other_games_by_places():
    games = [melee(steady=101, bold=100, weak=1)] * 2 + [melee(bold=1000, steady=2, weak=1)]
    assert ranks(standings(store(games, game="robocode")))["bold"] == 1
    assert ranks(standings(store(games, "other")))["steady"] == 1
