"""A Robocode map: the size of the battlefield, and how many rounds a battle has."""

import re
from dataclasses import dataclass
from typing import Any

from games.interface import GameMap, InputError

MIN_SIDE = 400
MAX_SIDE = 5000
ROUNDS = 10
MAX_ROUNDS = 100
SIZES = ((1000, 1000), (800, 600), (600, 600), (1400, 1000))
_SIZE = re.compile(r"(?:size\b[\s:=]*)?(\d{1,9})\s*(?:[x×*,;\s]|by)\s*(\d{1,9})")
_SETTING = re.compile(r"(?:robocode\.battle(?:field)?\.)?(?:num)?(width|height|rounds)\b[\s:=,;]*(\d{1,9})")


@dataclass(frozen=True)
class Battlefield:
    width: int
    height: int
    rounds: int = ROUNDS

    @property
    def text(self) -> str:
        return f"size {self.width}x{self.height}\nrounds {self.rounds}\n"


def parse(text: str) -> Battlefield:
    """Also reads Robocode's own .battle files, of which only the size and the rounds count."""
    found: dict[str, int] = {}
    for number, written in enumerate(text.split("\n"), start=1):
        line = written.partition("#")[0].strip().lower()[:200]
        if size := _SIZE.fullmatch(line):
            values = {"width": int(size[1]), "height": int(size[2])}
        elif setting := _SETTING.fullmatch(line):
            values = {setting[1]: int(setting[2])}
        elif not line or (line.startswith("robocode.") and not re.search("width|height|numrounds", line)):
            continue
        else:
            raise InputError(f"Line {number}: expected `size 1000x1000` or `rounds 10`, not {written.strip()[:60]!r}.")
        for name, value in values.items():
            least, most = (1, MAX_ROUNDS) if name == "rounds" else (MIN_SIDE, MAX_SIDE)
            if name in found:
                raise InputError(f"Line {number}: the {name} has been given already.")
            if not least <= value <= most:
                raise InputError(f"Line {number}: the {name} must be from {least} to {most}, not {value}.")
            found[name] = value
    if not {"width", "height"} <= found.keys():
        raise InputError("A Robocode map needs the battlefield's size, on a line such as `size 1000x1000`.")
    return Battlefield(**found)


def check_map(text: str) -> str:
    return parse(text).text


def bundled_maps() -> list[GameMap]:
    return [GameMap(f"{width}x{height}", Battlefield(width, height).text) for width, height in SIZES]


def preview_map(text: str) -> tuple[dict[str, Any], Any]:
    field = parse(text)
    return {"width": field.width, "height": field.height, "shots": [], "rounds": []}, []
