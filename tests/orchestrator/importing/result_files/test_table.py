import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.interface import InputError
from orchestrator.importing.result_files import read_results

CLEAN = """\
round,map,bot1,bot2,winner,score1,score2,turns
1,meadow,hawk,Émile,hawk,12.5,3,1200
2,canyon,Émile,hawk,draw,4,4,200
"""


def games(content):
    return [
        (game.round, game.map, game.turns, [(s.bot, s.rank, s.score, s.fault) for s in game.seats])
        for game in read_results(content if isinstance(content, bytes) else content.encode()).games
    ]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("12.5", "12,5").replace("1200", "1.200"),
        "Spring league,,,\n\n" + CLEAN.replace("\n", ",,\n,,,,,,,,,\n"),
        CLEAN.replace("round,map,bot1,bot2", "Round , MAP,Player A,player_b").replace("hawk,draw", "HAWK,Draw"),
        CLEAN.replace("\n1,", "\n0,").replace("\n2,", "\n1,").replace("1200", '"1,200"'),
        CLEAN.replace("\n2,", "\n" + CLEAN.partition("\n")[0] + "\n2.0,"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved):
    assert games(saved) == [
        (1, "meadow", 1200, [("hawk", 1, 12.5, None), ("Émile", 2, 3, None)]),
        (2, "canyon", 200, [("Émile", 1, 4, None), ("hawk", 1, 4, None)]),
    ]


def test_without_rounds_a_pairs_nth_game_is_in_round_n():
    read = games("winner,loser,crash\nb,a,a\nc,a,\na,b,\n")

    assert [game[0] for game in read] == [1, 1, 2]
    assert read[0][3] == [("a", 2, None, "crash"), ("b", 1, None, None)]


def test_a_melee_is_ranked_by_its_ranks_or_else_its_scores():
    read = games(
        "bot1,bot2,bot3,rank1,rank2,rank3,score1,score2,score3\na,b,c,2,1,2,,,\na,b,c,,,,5,9,9\na,,c,1,,2,,,\n"
    )

    assert [[seat[1] for seat in game[3]] for game in read] == [[2, 1, 2], [3, 1, 1], [1, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,points\na,1\n", "needs a header with the columns winner and loser"),
        (CLEAN.replace("draw", "owl"), "Line 3: The winner is 'owl'"),
        (CLEAN.replace("draw,4,4", ",,"), "Line 3: The game has no result"),
        (CLEAN.replace("12.5", "inf"), "Line 2: The score is 'inf'"),
        (CLEAN.replace("12.5", "12,5"), "Line 2: The header has 8 columns, and this row 9"),
        (CLEAN[:-8], "Line 3: The header has 8 columns, and this row 6"),
        (CLEAN.replace(",", ";").replace("12.5", "1.250"), "may mean 1250 or 1.2500"),
        (CLEAN.replace("\n2,", "\n999999,"), "Line 3: The round is past the limit"),
        (CLEAN.replace("turns", "Bot 1"), "Line 1: Two columns mean bot1"),
        ("winner,loser\na\x00,b\n", "Line 2: The bot's name holds a control character"),
        ("winner,loser\na,\n", "Line 2: Give the bot a name"),
    ],
)
def test_what_is_wrong_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        games(text)


NAMES = st.text("abé=\"',;|名", min_size=1, max_size=4)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(NAMES, min_size=2, max_size=2, unique=True), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_name_survives_a_csv_writer(pairs, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("winner", "loser"), *pairs])

    read = [sorted(game[3], key=lambda seat: seat[1]) for game in games(text.getvalue())]

    assert [[seat[0] for seat in seats] for seats in read] == pairs
