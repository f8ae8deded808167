"""Books, PGN files and time controls, as they are read outside the referee."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.chess import openings
from games.chess.game import GAME
from games.chess.kit.board import Board
from games.chess.notation import fen_of, read_move, read_position
from games.chess.options import read_time_control
from games.chess.records import read_record
from games.errors import InputError

AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -"
PGN = """[Event "Club night"]
[White "Able \\"A\\""]
[Black "Baker"]
[Round "3.1"]
[Result "0-1"]
[Termination "Time forfeit"]

1.e4 {+0.30/12 0.5s} e5!? (1... c5 {a comment with ) and 1-0} (1... e6)) 2. Nf3 $1 ; 1-0
2... Nc6 { [%eval -0.2] [%clk 0:01:02.5] } 0-1

[White "Baker"]
[Black "Able"]
[Result "*"]

1. d4 *
"""


@pytest.mark.integration
def test_the_kits_board_agrees_with_python_chess_all_through_random_games(python_chess):
    chance = random.Random(1)
    for number in [518, 518, *chance.sample(range(960), 10)]:
        ours = openings.chess960_start(number)
        theirs = python_chess.Board.from_chess960_pos(number)
        while not theirs.is_game_over() and theirs.fullmove_number < 70:
            moves = list(theirs.legal_moves)
            assert {ours.uci(move, True) for move in ours.legal_moves()} == {move.uci() for move in moves}
            assert python_chess.Board(fen_of(ours), chess960=True).fen() == theirs.fen()
            assert read_position(fen_of(ours)) == ours
            # Castling is rare by chance alone.
            move = chance.choice(list(filter(theirs.is_castling, moves)) or moves)
            ours = ours.play(read_move(ours, theirs.san(move)))
            theirs.push(move)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f'# a title\n\n{AFTER_E4} id "one"; hmvc 3;\n  {AFTER_E4} 0 7 \n', [f"{AFTER_E4} 3 1", f"{AFTER_E4} 0 7"]),
        ("1.e4 e5\n1. d2d4 Ng8-f6\n", ["1. e4 e5", "1. d2d4 Ng8-f6"]),
        ("1. e4 += {best} 1. ... e5 = 2. f4 -/+ *", ["1. e4 e5 2. f4"]),
        (PGN, ["1. e4 e5 2. Nf3 Nc6", "1. d4"]),
        (f'[FEN "{AFTER_E4} 0 1"]\n\n1... c5 *', [f'[FEN "{AFTER_E4} 0 1"]\n1... c5']),
        ("4k3/8/8/8/8/8/8/4K2R w KQkq e6", ["4k3/8/8/8/8/8/8/4K2R w K - 0 1"]),
    ],
)
def test_a_book_is_split_into_clean_openings(text, expected):
    maps = list(GAME.maps_in("book", text))

    assert [each.text.strip() for each in maps] == expected
    assert [GAME.check_map(each.text) for each in maps] == [each.text for each in maps]
    assert [each.name for each in maps] == (["book"] if len(maps) == 1 else ["book-1", "book-2"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "It has no opening"),
        (f"{AFTER_E4}\n8/8/8/8/8/8/8/9 w - -", "Line 2: '8/8/8/8/8/8/8/9 w - -' is not a position"),
        ("8/8/8/8/8/8/8/K7 w - -", "one king"),
        ("k6R/8/8/8/8/8/8/K7 w - -", "has just moved is in check"),
        ("1. e4 *\n\n1. e4 e5 2. Ke3", "Line 3: 2. Ke3 is not a legal move"),
        ("1. d4 a6 2. Nf3 a5 3. Nd2", "3. Nd2 is ambiguous"),
        ("1. f3 e5 2. g4 Qh4#", "already over"),
        ("1. e4 {never closed", "a comment is never closed"),
    ],
)
def test_a_wrong_opening_is_refused_by_its_line(text, message):
    with pytest.raises(InputError, match=message):
        list(GAME.maps_in("book", text))


def test_a_books_moves_are_read_without_trying_every_move_or_playing_them_over(monkeypatch):
    played = []
    play = Board.play
    monkeypatch.setattr(Board, "play", lambda board, move: played.append(move) or play(board, move))
    moves = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. O-O d6\n"

    assert GAME.check_map(moves) == moves
    assert len(played) <= 2 * 8 + 1


def test_the_bundled_openings_are_clean_and_generated_ones_differ():
    generated = [GAME.generate_map(seed).text for seed in range(40)]

    for text in [*(each.text for each in GAME.maps()), *generated]:
        assert GAME.check_map(text) == text
    assert len(set(generated)) == 40


def test_the_960_starts_all_differ_and_an_opening_always_stands_for_the_same_one():
    starts = [openings.chess960_start(number) for number in range(960)]

    assert (len(set(starts)), starts[518]) == (960, Board.from_fen())
    assert openings.for_referee("1. e4\n", True) == openings.for_referee("1. e4\n", True)
    assert openings.for_referee("1. e4\n", True) != openings.for_referee("1. d4\n", True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_pgn_file_gives_its_finished_games(encoding):
    [game] = read_record(PGN.replace("\n", "\r\n").encode(encoding))

    assert (game.names, game.round, game.turns) == (['Able "A"', "Baker"], 3, 4)
    assert [(seat.rank, seat.fault) for seat in game.seats] == [(2, "timeout"), (1, None)]
    outcome = game.replay()
    assert outcome.graph == {"Evaluation for White": [[0, 0.3, 0.3, 0.3, 0.3], [0, 0, 0, 0, -0.2]]}
    assert outcome.frames[-1]["clocks"] == [None, 62.5]


def test_each_game_of_a_pgn_file_keeps_its_own_text_and_they_join_into_the_same_games():
    first = PGN.partition('[White "Baker"]')[0]
    unclosed = '[White "Zoë"]\n[Result "1-0"]\n\n1. e4 ; and he left'
    games = list(read_record(f"{PGN}\n{unclosed}\n{first}{unclosed}".encode()))

    records = [game.replay().record for game in games]

    assert [record.decode() for record in records] == [first, f"{unclosed}\n1-0\n\n"] * 2
    assert [game.names for game in read_record(b"".join(records))] == [game.names for game in games]


WORDS = [
    "1.",
    "e4",
    "e5",
    "O-O",
    "exd8=Q",
    "(",
    ")",
    "{",
    "}",
    "1-0",
    "\n",
    '[FEN "',
    AFTER_E4,
    '"]',
    "a1a1",
    "K",
    "99",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=12).map(" ".join))
def test_any_text_is_read_or_refused_and_what_is_read_is_read_the_same_again(text):
    try:
        maps = list(GAME.maps_in("book", text))
    except InputError:
        maps = []
    assert [GAME.check_map(each.text) for each in maps] == [each.text for each in maps]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("10 + 0.1", "10+0.1"),
        ("3:00+2", "180+2"),
        ("40/2:30", "40/150"),
        ("0+.5s", "0+0.5"),
        ("40/5400+30, 1800+30", "40/5400+30:1800+30"),
        ("0.5/MOVE", "0.5/move"),
    ],
)
def test_a_time_control_is_read_as_engine_authors_write_it(written, meant):
    assert str(read_time_control(written)) == meant


@pytest.mark.parametrize("written", ["fast", "0", "10+", "60,30", "40/5400:1800", "1:5", "999999", "-1", "0/move"])
def test_a_wrong_time_control_is_refused_by_name(written):
    with pytest.raises(InputError, match="`time_control` cannot be"):
        GAME.checked_options({"time_control": written})
