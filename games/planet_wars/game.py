"""What Planet Wars declares to Ringside."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from games.interface import Game, GameMap, HouseBot
from games.planet_wars.generator import generate_map
from games.planet_wars.maps import check_map
from games.planet_wars.referee import play, preview_map
from games.starter_parts import draw_helper

HERE = Path(__file__).parent
STARTERS = ("python", "cpp", "java", "javascript", "rust", "go", "kotlin", "csharp", "typescript", "haskell", "ruby")


@cache
def bundled_maps() -> tuple[GameMap, ...]:
    return tuple(GameMap(path.stem, path.read_text("utf-8")) for path in sorted((HERE / "bundled").glob("*.txt")))


def _house(name: str, summary: str, builds_on: Sequence[str] = ()) -> tuple[str, HouseBot]:
    folders = ("kit", *builds_on, name)
    helpers = [draw_helper("python")] if "futures" in folders else []
    return name, HouseBot([*helpers, *(HERE / "house" / folder for folder in folders)], summary)


def _starter(language: str) -> list[Path]:
    kit = [HERE / "house" / "kit"] if language == "python" else []
    return [HERE / "starters" / "common", draw_helper(language), *kit, HERE / "starters" / language]


# Its own MyBot.cc is laid over the starter's, whose kit it uses.
_CHAMPION = HouseBot(
    [draw_helper("cpp"), HERE / "starters" / "cpp", HERE / "house" / "champion"],
    "Beats the 2010 winner by playing up to 200 games ahead in a turn. It is C++, so a worker needs g++.",
    reserves_name=False,
)

GAME = Game(
    slug="planet-wars",
    title="Planet Wars",
    summary="Two players send fleets to take planets that build more ships. The game of the 2010 Google AI Challenge.",
    rules=(HERE / "rules.md").read_text("utf-8"),
    min_seats=2,
    max_seats=2,
    turn_seconds=1.0,
    max_turns=200,
    play=play,
    live=True,
    maps=bundled_maps,
    check_map=check_map,
    generate_map=generate_map,
    preview_map=preview_map,
    house_bots=dict(
        [
            _house("random", "Sends ships from a random planet to a random planet."),
            _house("rush", "Throws every ship at the nearest enemy planet from the first turn."),
            _house("greedy", "Takes whichever planet pays for itself soonest, and never looks at enemy fleets."),
            _house("tree", "Searches a pruned tree of its own orders, and never thinks about the reply.", ["plans"]),
            _house("beam", "Keeps a few plans and improves each one an order at a time.", ["plans"]),
            _house("rulebook", "Each planet is an agent that follows the first rule in its book that fits."),
            _house("bandit", "Learns by UCB1 which of its openings beats each opponent.", ["memory"]),
            _house("per-map", "Repeats the rush that won on this map, and switches after a loss.", ["memory"]),
            _house("mimic", "Replays a game that beat its opponent, once you have built it a book.", ["rulebook"]),
            _house("futures", "The 2010 winner's method: judges each move by an all-out fight for every planet."),
            _house("futures-max", "The same as futures, searching deeper and on every turn.", ["futures"]),
            ("champion", _CHAMPION),
        ]
    ),
    trial_opponent="greedy",
    starters={language: _starter(language) for language in STARTERS},
    viewer=HERE / "viewer.js",
    picture=HERE / "picture.svg",
)
