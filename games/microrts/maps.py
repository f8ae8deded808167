"""A map's text is the engine's XML, or the name of one of the engine's own maps, which is read from its runtime."""

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from games.interface import GameMap, InputError, MissingEngine
from games.runtimes import store
from games.runtimes.pins import read_lock

RUNTIME = read_lock(Path(__file__).with_name("runtime.lock"))["microrts"]
LISTED = (
    "basesWorkers8x8A",
    "FourBasesWorkers8x8",
    "NoWhereToRun9x8",
    "basesWorkers10x10",
    "basesWorkers12x12A",
    "basesWorkers16x16A",
    "TwoBasesBarracks16x16",
    "basesWorkers24x24A",
    "DoubleGame24x24",
    "BWDistantResources32x32",
)
NAME = re.compile(r"[\w()./-]{1,100}", re.ASCII)
UNIT_TYPES = ("Resource", "Base", "Barracks", "Worker", "Light", "Heavy", "Ranged")
"""In the engine's order."""
MAX_SIDE = 256
MAX_UNITS = 2000
MAX_NUMBER = 1_000_000
CYCLES_BY_SIDE = {8: 3000, 16: 4000, 24: 5000, 32: 6000, 64: 8000, MAX_SIDE: 12_000}
GENERATED_SIDES = (8, 12, 16, 20, 24)


@dataclass(frozen=True)
class Unit:
    id: int
    type: str
    player: int
    x: int
    y: int
    health: int
    resources: int = 0


@dataclass(frozen=True)
class Board:
    width: int
    height: int
    terrain: str
    """Row by row, with 1 for a wall."""
    stock: tuple[int, ...]
    units: tuple[Unit, ...]

    @property
    def usual_cycles(self) -> int:
        return next(cycles for side, cycles in CYCLES_BY_SIDE.items() if max(self.width, self.height) <= side)

    def to_xml(self) -> str:
        players = [f'    <rts.Player ID="{seat}" resources="{stock}"/>' for seat, stock in enumerate(self.stock)]
        units = [
            f'    <rts.units.Unit type="{unit.type}" ID="{unit.id}" player="{unit.player}" x="{unit.x}" y="{unit.y}" '
            f'resources="{unit.resources}" hitpoints="{unit.health}"/>'
            for unit in self.units
        ]
        lines = [
            f'<rts.PhysicalGameState width="{self.width}" height="{self.height}">',
            f"  <terrain>{self.terrain}</terrain>",
            *["  <players>", *players, "  </players>"],
            *["  <units>", *units, "  </units>"],
            "</rts.PhysicalGameState>\n",
        ]
        return "\n".join(lines)


def listed_maps() -> list[GameMap]:
    return [GameMap(name, f"{name}\n") for name in LISTED]


def check_map(text: str) -> str:
    """Without the runtime, a name is taken on trust."""
    if not (name := _name_in(text)):
        return _parse(text).to_xml()
    if store.find(RUNTIME):
        read_board(name)
    return f"{name}\n"


def read_board(text: str) -> Board:
    """Raises InputError, or MissingEngine for a name when the runtime is not here."""
    if not (name := _name_in(text)):
        return _parse(text)
    files = {path.stem: path for path in (store.require(RUNTIME).folder / "maps").rglob("*.xml")}
    if found := next((path for stem, path in files.items() if stem.lower() == name.lower()), None):
        return _parse(found.read_text("utf-8"))
    like = get_close_matches(name, files) or LISTED[:3]
    raise InputError(f"The engine has no map called {name}. It has such maps as {', '.join(like)}.")


def preview_map(text: str) -> tuple[Mapping[str, Any], Any]:
    try:
        board = read_board(text)
    except MissingEngine as missing:
        raise InputError(str(missing)) from None
    rows = [
        [unit.id, UNIT_TYPES.index(unit.type), unit.player, unit.x, unit.y, unit.health, unit.resources]
        for unit in board.units
    ]
    setup = {"width": board.width, "height": board.height, "terrain": board.terrain, "preview": True}
    return setup, {"whole": True, "stock": list(board.stock), "units": rows}


def generate_map(seed: int) -> GameMap:
    """A base and a worker each, beside resources in opposite corners. Half a turn maps one side onto the other."""
    chance = random.Random(seed)
    side = chance.choice(GENERATED_SIDES)
    base_x = chance.randint(2, 2 + side // 12)
    base_y = chance.randint(1, 2 + side // 12)
    amount = chance.randint(20, 30)
    own = [("Resource", 0, y, 1, amount) for y in range(1 + side // 12)]
    own += [("Base", base_x, base_y, 10, 0), ("Worker", 1, 1, 1, 0)]
    units: list[Unit] = []
    for kind, x, y, health, resources in own:
        for player, place in enumerate([(x, y), (side - 1 - x, side - 1 - y)]):
            owner = -1 if kind == "Resource" else player
            units.append(Unit(len(units), kind, owner, *place, health, resources))
    walls = _walls(chance, side)
    terrain = "".join("1" if cell in walls else "0" for cell in range(side * side))
    return GameMap(f"generated-{seed}", Board(side, side, terrain, (5, 5), tuple(units)).to_xml())


def _walls(chance: random.Random, side: int) -> set[int]:
    """Single cells that never touch, even at a corner, so they cannot cut the map in two."""
    walls: set[tuple[int, int]] = set()
    for _ in range(side // 2):
        x = chance.randrange(1, side - 1)
        y = chance.randrange(1, side - 1)
        twin = (side - 1 - x, side - 1 - y)
        is_clear = all(max(abs(x - other_x), abs(y - other_y)) > 1 for other_x, other_y in (*walls, twin))
        if is_clear and min(max(x, y), max(twin)) > 4:
            walls |= {(x, y), twin}
    return {y * side + x for x, y in walls}


def _name_in(text: str) -> str | None:
    """People also write the engine's path, such as maps/8x8/basesWorkers8x8A.xml."""
    written = text.lstrip("\ufeff").strip()
    return written.rpartition("/")[2].removesuffix(".xml") if NAME.fullmatch(written) else None


def _parse(text: str) -> Board:
    if "<!DOCTYPE" in text:
        raise InputError("A map may not have a DOCTYPE.")
    try:
        root = ElementTree.fromstring(text.lstrip("\ufeff").strip())
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"A map is microRTS's XML, or the name of one of the engine's maps: {error}.") from None
    if root.tag != "rts.PhysicalGameState":
        raise InputError(f"A map starts with <rts.PhysicalGameState>, not <{root.tag}>.")
    width = _number(root, "width", 1, MAX_SIDE)
    height = _number(root, "height", 1, MAX_SIDE)
    # The engine ignores digits past the last cell, and some of its maps have them.
    terrain = "".join(root.findtext("terrain", "").split())[: width * height]
    if len(terrain) < width * height or set(terrain) - {"0", "1"}:
        raise InputError(f"<terrain> needs {width * height} digits, each 0 or 1, for a map of {width} by {height}.")
    players = root.findall("players/*")
    if [player.get("ID") for player in players] != ["0", "1"]:
        raise InputError("<players> needs two players, with the IDs 0 and 1.")
    stock = tuple(_number(player, "resources", 0, MAX_NUMBER) for player in players)
    board = Board(width, height, terrain, stock, tuple(_unit(each, width, height) for each in root.findall("units/*")))
    _check_units(board)
    return board


def _unit(element: ElementTree.Element, width: int, height: int) -> Unit:
    kind = element.get("type", "")
    if kind not in UNIT_TYPES:
        raise InputError(f"{_called(element)} has the type {kind!r}. The types are {', '.join(UNIT_TYPES)}.")
    owners = (-1, -1) if kind == "Resource" else (0, 1)
    return Unit(
        id=_number(element, "ID", 0, 1000 * MAX_NUMBER),
        type=kind,
        player=_number(element, "player", *owners),
        x=_number(element, "x", 0, width - 1),
        y=_number(element, "y", 0, height - 1),
        health=_number(element, "hitpoints", 1, MAX_NUMBER),
        resources=_number(element, "resources", 0, MAX_NUMBER),
    )


def _check_units(board: Board) -> None:
    if len(board.units) > MAX_UNITS:
        raise InputError(f"A map may have at most {MAX_UNITS:,} units.")
    ids = set()
    taken = set()
    for unit in board.units:
        cell = unit.y * board.width + unit.x
        if unit.id in ids:
            raise InputError(f"Two units have the ID {unit.id}.")
        if cell in taken:
            raise InputError(f"Unit {unit.id} is on another unit, at ({unit.x}, {unit.y}).")
        ids.add(unit.id)
        taken.add(cell)
    if not {0, 1} <= {unit.player for unit in board.units}:
        raise InputError("Each player needs at least one unit.")


def _number(element: ElementTree.Element, key: str, least: int, most: int) -> int:
    written = element.get(key, "").strip()
    if not (re.fullmatch(r"-?[0-9]{1,10}", written) and least <= int(written) <= most):
        raise InputError(f"{_called(element)} needs `{key}` from {least:,} to {most:,}, and has {written[:20]!r}.")
    return int(written)


def _called(element: ElementTree.Element) -> str:
    return f"{element.tag.rpartition('.')[2]} {element.get('ID', '')[:20]}".strip()
