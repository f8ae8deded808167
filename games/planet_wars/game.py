"""What Planet Wars declares to Ringside."""

from functools import cache
from pathlib import Path

from games.interface import Game, GameMap, HouseBot
from games.planet_wars.generator import generate_map
from games.planet_wars.maps import check_map
from games.planet_wars.referee import play, preview_map

HERE = Path(__file__).parent
KIT = HERE / "house" / "kit"


@cache
def bundled_maps() -> tuple[GameMap, ...]:
    return tuple(GameMap(path.stem, path.read_text("utf-8")) for path in sorted((HERE / "bundled").glob("*.txt")))


def _house(name: str, summary: str) -> tuple[str, HouseBot]:
    return name, HouseBot((KIT, HERE / "house" / name), summary)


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
    maps=bundled_maps,
    check_map=check_map,
    generate_map=generate_map,
    preview_map=preview_map,
    house_bots=dict(
        [
            _house("random", "Sends ships from a random planet to a random planet."),
            _house("rush", "Throws every ship at the nearest enemy planet from the first turn."),
            _house("greedy", "Takes whichever planet pays for itself soonest, and never looks at enemy fleets."),
        ]
    ),
    trial_opponent="greedy",
    viewer=HERE / "viewer.js",
)
