"""Bots of ours that draw, and the starters' helpers, in the real sandbox."""

import gzip
import json

import pytest

from games import bundles
from games.matches.drawings import unpack_drawings
from games.planet_wars.game import GAME as PLANET_WARS
from games.scrimmage.game import GAME as SCRIMMAGE
from games.starter_parts import draw_helper
from workers.contract import Limits
from workers.local import Upload, build_bot, open_build_host, play_bots, read_bot

pytestmark = pytest.mark.integration

SAID = r'"a \"b\" \\"'
CALLS = f'line(1, 2, 3, 4.5, "red"); circle(1, 2, 3, "red"); cell(1, 2, "red"); text({SAID}, 3, 4); number("n", 0.5);'
LISTS = f"draw.line([[1, 2], [3, 4.5]]); draw.circle([1, 2], 3); draw.cell([1, 2]); draw.text({SAID}, [3, 4]);"
STATIC = "".join(f"Draw.{call.strip()};\n" for call in CALLS.split(";")[:-1])
PROGRAMS = {
    "python": (
        "MyBot.py",
        f"import draw; {LISTS.replace('[[1, 2], [3, 4.5]]', '(1, 2), (3, 4.5)')} draw.numbers(n=0.5)",
    ),
    "javascript": ("MyBot.js", f'const draw = require("./draw.js"); {LISTS} draw.numbers({{ n: 0.5 }});'),
    "typescript": ("MyBot.ts", f'import * as draw from "./draw"; {LISTS} draw.numbers({{ n: 0.5 }});'),
    "ruby": (
        "MyBot.rb",
        f'require_relative "draw"; draw = Draw; {LISTS.replace("[[1, 2], [3, 4.5]]", "[1, 2], [3, 4.5]")}'
        " draw.numbers(n: 0.5)",
    ),
    "cpp": ("MyBot.cc", f'#include "draw.h"\nusing namespace draw;\nint main() {{ {CALLS} }}'),
    "java": ("MyBot.java", f"public class MyBot {{ public static void main(String[] words) {{ {STATIC} }} }}"),
    "kotlin": ("MyBot.kt", f"fun main() {{ {STATIC} }}"),
    "csharp": (
        "MyBot.cs",
        'class MyBot { static void Main() { Draw.Line(1, 2, 3, 4.5); Draw.Circle(1, 2, 3); Draw.Cell(1, 2, "red");'
        f' Draw.Text({SAID}, 3, 4); Draw.Number("n", 0.5); }} }}',
    ),
    "go": (
        "main.go",
        'package main\nfunc main() { Draw(Drawing{"line": []Point{{1, 2}, {3, 4.5}}});'
        ' Draw(Drawing{"circle": Point{1, 2}, "radius": 3}); Draw(Drawing{"cell": Point{1, 2}});'
        f' Draw(Drawing{{"text": {SAID}, "at": Point{{3, 4}}}});'
        ' Draw(Drawing{"numbers": map[string]float64{"n": 0.5}}) }',
    ),
    "rust": (
        "main.rs",
        'mod draw;\nuse draw::*;\nfn main() { line([1., 2.], [3., 4.5], "red"); circle([1., 2.], 3., "red");'
        f' cell([1., 2.], "red"); text({SAID}, [3., 4.]); number("n", 0.5); }}',
    ),
    "haskell": (
        "MyBot.hs",
        "import Draw\nmain = mapM_ (\\each -> each (return ()))"
        f' [line (1, 2) (3, 4.5), circle (1, 2) 3, cell (1, 2), text {SAID} (3, 4), number "n" 0.5] :: IO ()',
    ),
}
QUICK = ("python", "javascript", "ruby")
FETCHED = ("kotlin", "typescript")


@pytest.fixture(scope="module")
def host():
    return open_build_host()


def house_match(host, game, names, max_turns):
    """The replay, and each seat's drawings."""
    bots = [build_bot(host, read_bot(f"house:{name}", game)) for name in names]
    played = play_bots(host, game, bots, game.maps()[0], 1, Limits(max_turns=max_turns))
    assert [(seat.fault, seat.log) for seat in played.report.seats] == [(None, "")] * 2
    replay = json.loads(gzip.decompress(played.files[played.report.replay]))
    return replay, [unpack_drawings(seat.drawings) for seat in played.report.seats]


@pytest.mark.parametrize(
    "language", [each if each in QUICK else pytest.param(each, marks=pytest.mark.heavy) for each in PROGRAMS]
)
def test_a_languages_helper_draws_each_kind(host, request, language):
    if language in FETCHED:
        host = request.getfixturevalue("host_with")(language)
    entry, source = PROGRAMS[language]
    files = bundles.files_in([draw_helper(language)]) | {entry: f"{source}\n".encode()}
    bots = [build_bot(host, Upload("drawer", "drawer.tar.gz", bundles.pack(files)))] * 2

    seat = play_bots(host, PLANET_WARS, bots, PLANET_WARS.maps()[0], 1, Limits(max_turns=1)).report.seats[0]

    drawings = [
        {key: value for key, value in each.items() if key != "color"} for each in unpack_drawings(seat.drawings)
    ]
    assert seat.log == ""
    assert drawings == [
        {"turn": 1, "line": [[1, 2], [3, 4.5]]},
        {"turn": 1, "circle": [1, 2], "radius": 3},
        {"turn": 1, "cell": [1, 2]},
        {"turn": 1, "text": 'a "b" \\', "at": [3, 4]},
        {"turn": 1, "numbers": {"n": 0.5}},
    ]


def test_futures_draws_an_arrow_on_each_turn_that_it_launches(host):
    replay, (drawings, none) = house_match(host, PLANET_WARS, ["futures", "random"], max_turns=12)

    launches = {turn for turn, frame in enumerate(replay["frames"]) if any(each[0] == 1 for each in frame["launched"])}
    assert {each["turn"] for each in drawings if "line" in each and not each["dashed"]} == launches != set()
    assert [each["turn"] for each in drawings if "numbers" in each] == list(range(1, 13))
    assert none == []


def test_the_first_step_of_beams_plan_is_what_the_turn_then_shows_from_either_seat(host):
    replay, seats = house_match(host, SCRIMMAGE, ["beam", "beam"], max_turns=16)

    for seat, drawings in enumerate(seats):
        steps = [each for each in drawings if "line" in each and not each["dashed"]]
        assert steps
        for step in steps:
            as_shown = [[replay["setup"]["width"] - 1 - x if seat else x, y] for x, y in step["line"]]
            assert replay["frames"][step["turn"]]["event"]["path"] == as_shown
