"""Reads the referee's lines, finds paths and writes orders. The rules page describes the lines."""

import json
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

WAIT, MOVE, HARVEST, HAND_IN, MAKE, ATTACK = range(6)
STEPS = ((0, -1), (1, 0), (0, 1), (-1, 0))
"""By direction: up, right, down and left."""
Cell = tuple[int, int]


@dataclass(frozen=True)
class Unit:
    id: int
    type: str
    player: int
    cell: Cell
    health: int
    carried: int


def beside(cell: Cell, direction: int) -> Cell:
    return cell[0] + STEPS[direction][0], cell[1] + STEPS[direction][1]


class Turn:
    """One cycle, and the orders given in it. A method gives no order if the unit cannot do it now."""

    def __init__(self, start: dict[str, Any], state: dict[str, Any]) -> None:
        board = state["pgs"]
        self.player = start["player"]
        self.types = {kind["name"]: kind for kind in start["unitTypes"]}
        self.cycle = state["time"]
        self.width = board["width"]
        self.height = board["height"]
        self.terrain = board["terrain"]
        self.stock = board["players"][self.player]["resources"]
        """What is left after the things that are being made."""
        units = {
            row["ID"]: Unit(
                row["ID"], row["type"], row["player"], (row["x"], row["y"]), row["hitpoints"], row["resources"]
            )
            for row in board["units"]
        }
        self.mine = [unit for unit in units.values() if unit.player == self.player]
        self.enemies = [unit for unit in units.values() if unit.player == 1 - self.player]
        self.resources = [unit for unit in units.values() if unit.type == "Resource"]
        busy = {row["ID"]: row["action"] for row in state["actions"]}
        self.idle = [unit for unit in self.mine if unit.id not in busy]
        self.taken = {unit.cell for unit in units.values()}
        for number, action in busy.items():
            self._reserve(units[number], action)
        self.orders: list[dict[str, Any]] = []

    def order(self, unit: Unit, **action: Any) -> None:
        self._reserve(unit, action)
        self.orders.append({"unitID": unit.id, "unitAction": action})

    def _reserve(self, unit: Unit, action: dict[str, Any]) -> None:
        if action["type"] in (MOVE, MAKE):
            self.taken.add(beside(unit.cell, action["parameter"]))
        if action["type"] == MAKE and unit.player == self.player:
            self.stock -= self.types[action["unitType"]]["cost"]

    def is_free(self, cell: Cell) -> bool:
        x, y = cell
        is_inside = 0 <= x < self.width and 0 <= y < self.height
        return is_inside and self.terrain[y * self.width + x] == "0" and cell not in self.taken

    def make(self, unit: Unit, kind: str) -> None:
        free = [direction for direction in range(4) if self.is_free(beside(unit.cell, direction))]
        if free and self.stock >= self.types[kind]["cost"]:
            self.order(unit, type=MAKE, parameter=free[0], unitType=kind)

    def harvest(self, worker: Unit, targets: list[Unit]) -> None:
        """The targets are resources for a worker with empty hands, and bases for one that carries something."""
        cells = {target.cell for target in targets}
        for direction in range(4):
            if beside(worker.cell, direction) in cells:
                self.order(worker, type=HAND_IN if worker.carried else HARVEST, parameter=direction)
                return
        self.approach(worker, targets)

    def attack(self, unit: Unit, targets: list[Unit]) -> None:
        reach = self.types[unit.type]["attackRange"]
        for target in targets:
            x, y = target.cell
            if (x - unit.cell[0]) ** 2 + (y - unit.cell[1]) ** 2 <= reach**2:
                self.order(unit, type=ATTACK, x=x, y=y)
                return
        self.approach(unit, targets)

    def approach(self, unit: Unit, targets: list[Unit]) -> None:
        """One step towards the nearest of them. With no way there, it waits a little."""
        goals = {target.cell for target in targets}
        first_steps: dict[Cell, int | None] = {unit.cell: None}
        frontier = deque([unit.cell])
        while frontier:
            cell = frontier.popleft()
            first = first_steps[cell]
            for direction in range(4):
                onward = beside(cell, direction)
                if onward in goals and first is not None:
                    self.order(unit, type=MOVE, parameter=first)
                    return
                if onward not in first_steps and self.is_free(onward):
                    first_steps[onward] = direction if first is None else first
                    frontier.append(onward)
        self.order(unit, type=WAIT, parameter=5)


def turns() -> Iterator[Turn]:
    """Each turn's orders are sent when you ask for the next."""
    start = json.loads(sys.stdin.readline())
    print("{}", flush=True)
    for line in sys.stdin:
        state = json.loads(line)
        if "winner" in state:
            return
        turn = Turn(start, state)
        yield turn
        print(json.dumps(turn.orders), flush=True)
