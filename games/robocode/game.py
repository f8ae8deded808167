"""What Robocode declares to Ringside."""

import os
from pathlib import Path

from games.interface import Engine, Game, HouseBot, InputError
from games.robocode import battle, battlefields, uploads
from games.robocode.installation import ADVICE, check_java, find_installation

HERE = Path(__file__).parent
MELEE = 10
MAX_SEATS = 50
HOUSE = {
    "corners": "Runs to the quietest corner, darts about in it, and shoots head-on or with a circular lead.",
    "antigravity": "Is pushed away by robots and walls, and aims by matching its target's past movement.",
    "minimum-risk": "Goes where the fewest robots will target it, dodges their shots, and aims with guess factors.",
}
SAMPLES = {
    "corners": "sweeps its gun from a corner",
    "crazy": "swerves about at full speed",
    "fire": "sits still until it is hit",
    "first": "rocks back and forth",
    "ramfire": "rams, and fires on contact",
    "spinbot": "drives in circles and fires hard",
    "tracker": "chases one robot and fires up close",
    "trackfire": "sits still and keeps its gun on a target",
    "velocirobot": "shuttles at a changing speed",
    "walls": "patrols the edge with its gun facing in",
    "duck": "does nothing at all",
}


def _most_seats() -> int:
    setting = os.environ.get("RINGSIDE_ROBOCODE_SEATS", "").strip() or str(MELEE)
    if not (setting.isdecimal() and 2 <= int(setting) <= MAX_SEATS):
        raise InputError(f"RINGSIDE_ROBOCODE_SEATS must be a whole number from 2 to {MAX_SEATS}, not {setting!r}.")
    return int(setting)


GAME = Game(
    slug="robocode",
    title="Robocode",
    summary="Java tanks with a gun and a radar fight until one is left, from duels to ten-robot melees.",
    rules=(HERE / "rules.md").read_text("utf-8"),
    min_seats=2,
    max_seats=_most_seats(),
    preferred_seats=min(MELEE, _most_seats()),
    ranked_by_share=True,
    turn_seconds=0.02,
    max_turns=200_000,
    play=battle.play,
    maps=battlefields.bundled_maps,
    check_map=battlefields.check_map,
    preview_map=battlefields.preview_map,
    house_bots={
        **{name: HouseBot([HERE / "house/kit", HERE / "house" / name], summary) for name, summary in HOUSE.items()},
        **{
            f"sample-{name}": HouseBot([HERE / "samples" / name], f"One of Robocode's own samples: it {summary}.")
            for name, summary in SAMPLES.items()
        },
    },
    trial_opponent="sample-spinbot",
    starters={"java": [HERE / "starters/java"]},
    viewer=HERE / "viewer.js",
    picture=HERE / "picture.svg",
    engine=Engine("java", ADVICE, lambda: find_installation().version, uploads.build, check_java),
)
