import gzip
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.interface import InputError
from orchestrator.importing import result_files
from orchestrator.importing.result_files import read_results

TIMES = "/10.0.0.1 /10.0.0.2 20240301_100000 20240301_100500"
OLD = f"""\
   0  0  Zealot  Drone   -      -      (2)Mesa.scx   7200  900  400  0 0 0 0 0 0 {TIMES}
   1  0  Zealot  Marine  Marine -      (2)Mesa.scx     -1    0    0  0 0 0 0 0 0 {TIMES}
   2  0  Drone   Marine  Drone  Marine (2)Mesa.scx   2400  100  300  0 0 0 9 0 0 {TIMES}
   3  1  Drone   Zealot  -      -      (4)Delta.scx  4800  800  200  0 0 0 0 0 0 {TIMES}
"""
NEW = f"""\
Game ID  Round Winner Loser Crash Timeout Map Final Frame Game End Type W Score L Score W 55 L 55 W Address L Address
0 0 Zealot Drone  -      -      (2)Mesa.scx  7200 NORMAL          900 400 0 0 {TIMES}
1 0 Zealot Marine Marine -      (2)Mesa.scx   960 NO_REPORT         0   0 0 0 /10.0.0.1 /10.0.0.2 unknown unknown
2 0 Drone  Marine Drone  Marine (2)Mesa.scx  2400 STARCRAFT_CRASH 100 300 0 9 {TIMES}
3 1 Drone  Zealot -      -      (4)Delta.scx 4800 NORMAL          800 200 0 0 {TIMES}
"""


def script(**changes):
    keys = ("gameID", "round", "bots", "scores", "winner", "crash", "timeout", "map", "gameEndType", "duration")
    games = [
        (0, 0, ["Drone", "Zealot"], [400, 900], 1, -1, -1, "(2)Mesa.scx", "NORMAL", "00:05:00"),
        (1, 0, ["Marine", "Zealot"], [0, 0], -1, -1, -1, "(2)Mesa.scx", "STARCRAFT_NEVER_DETECTED", "00:00:00"),
        (2, 0, ["Drone", "Marine"], [100, 300], 0, 0, 1, "(2)Mesa.scx", "STARCRAFT_CRASH", "00:01:40"),
        (3, 1, ["Drone", "Zealot"], [800, 200], 0, -1, -1, "(4)Delta.scx", "NORMAL", "00:03:20"),
    ]
    objects = [dict(zip(keys, game, strict=True), host=0, finish="20240301_100500") for game in games]
    objects[-1] |= changes
    return "var frameLimits = [55];\nvar detailedResults = [\n" + ",\n".join(map(json.dumps, objects)) + "\n];\n"


def essence(content):
    results = read_results(content)
    return results.uncounted, [
        (game.round, game.map, game.turns, [(s.bot, s.rank, s.score, s.fault) for s in game.seats])
        for game in results.games
    ]


SAVED = {
    "plain": str.encode,
    "gzipped": lambda text: gzip.compress(text.encode()),
    "gzipped twice over": lambda text: gzip.compress(text[:50].encode()) + gzip.compress(text[50:].encode()),
    "by Notepad": lambda text: ("\n" + text).replace("\n", "\r\n\r\n").encode("utf-16"),
    "with tabs": lambda text: text.replace("  ", " \t").encode("utf-8-sig"),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("text", [OLD, NEW, script()], ids=["old", "new", "script"])
def test_every_format_gives_the_same_games_however_it_was_saved(text, save):
    assert essence(save(text)) == (
        1,
        [
            (1, "(2)Mesa.scx", 7200, [("Drone", 2, 400, None), ("Zealot", 1, 900, None)]),
            (1, "(2)Mesa.scx", 2400, [("Drone", 1, 100, "crash"), ("Marine", 2, 300, "timeout")]),
            (2, "(4)Delta.scx", 4800, [("Drone", 1, 800, None), ("Zealot", 2, 200, None)]),
        ],
    )


def test_the_host_takes_the_first_seat_and_the_finish_time_is_kept():
    last = read_results(script(host=1).encode()).games[-1]

    assert [seat.bot for seat in last.seats] == ["Zealot", "Drone"]
    assert last.finished_at == datetime(2024, 3, 1, 10, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OLD[:-30], "Line 4: A game has 20 fields, and this line has 19"),
        (OLD[:-3], "Line 4: The finish time"),
        (OLD.replace("4800", "48x0"), "Line 4: The last frame is '48x0'"),
        (OLD.replace("   0  0  Z", "   ?  0  Z"), "Line 1: The game id is '\\?'"),
        (OLD.replace("Drone  Marine (", "Ghost  Marine ("), "Line 3: The crashed bot is 'Ghost'"),
        (OLD.replace("Drone   Zealot", "Drone   drone"), "Line 4: Drone is in this game twice"),
        (OLD + OLD, "Line 5: Game '0' is already on line 1"),
        (NEW.replace("STARCRAFT_CRASH", "EXPLODED"), "Line 4: The end type is 'EXPLODED'"),
        (script(winner=2), "Line 6: winner is '2'"),
        (script(bots="Drone"), "Line 6: bots must be a list of two"),
        (script(duration="soon"), "Line 6: The duration is 'soon'"),
        (script().replace('"round": 1, ', ""), "Line 6: The game has no 'round'"),
        (script()[:-30], "Line 6: This game is not valid JSON"),
        (script().replace('"gameID": 2', '"gameID": alert(1)'), "Line 5: This game is not valid JSON"),
        (NEW.partition("\n")[0], "no game that counts"),
        (" \n", "empty"),
        ("PK\x03\x04", "zip archive or a spreadsheet"),
    ],
)
def test_what_is_wrong_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read_results(text.encode())


def test_a_gzip_file_that_is_cut_or_too_large_is_refused(monkeypatch):
    with pytest.raises(InputError, match="cut short"):
        read_results(gzip.compress(OLD.encode())[:-12])
    monkeypatch.setattr(result_files, "MAX_MB", 1)
    with pytest.raises(InputError, match="more than 1 MB"):
        read_results(gzip.compress(b" " * (2**20 + 1)))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from([OLD, NEW, script()]), st.integers(0, 700), st.integers(0, 12), st.text(max_size=6))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(text, at, length, junk):
    try:
        games = read_results((text[:at] + junk + text[at + length :]).encode()).games
    except InputError as error:
        games = [error]
    assert 1 <= len(games) <= 4
