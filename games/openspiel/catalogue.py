"""What each of OpenSpiel's competitive games is, so that it can be listed with no runtime.

The facts are in groups/, and a test holds them to the runtime.
"""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from games.interface import Option, OptionType

GROUPS = ("board", "card", "dice", "hidden", "simultaneous", "bargaining")
MAX_HANDS = 10_000
TYPES = {bool: OptionType.BOOLEAN, int: OptionType.INTEGER, float: OptionType.NUMBER, str: OptionType.TEXT}
SIZES = {"board_size", "size", "rows", "columns", "num_rows", "num_cols", "board_height", "board_width", "m", "n"}
MAX_SIZE = 25
COUNTS = {
    *("coins", "dice_sides", "diceoutcomes", "dims", "episode_length", "fields", "horizon", "max_moves", "max_turns"),
    *("max_value", "numHoleCards", "numRanks", "numRounds", "numSuits", "num_cards", "num_coins_per_color"),
    *("num_dice", "num_houses_per_player", "num_items", "num_messages", "num_seeds_per_house", "num_symbols"),
    *("numdice", "ranks", "suits", "winscore"),
}
"""OpenSpiel takes 0 for these, and then aborts, hangs or has no game to play."""
DERIVED = {"num_rows", "num_cols", "max_game_length"}
"""OpenSpiel may work these out from other parameters, so they are passed on only if somebody sets them."""
CHOICES = {
    "scoring_type": ("winloss_scoring", "enable_gammons", "full_scoring"),
    "points_order": ("random", "descending", "ascending"),
    "returns_type": ("win_loss", "point_difference", "total_points"),
    "bidding_rule": ("reset-face", "reset-quantity"),
    "betting": ("nolimit", "limit"),
    "bettingAbstraction": ("fc", "fcpa", "fchpa", "fullgame"),
    "obstype": ("reveal-nothing", "reveal-numturns"),
}


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    summary: str
    group: str
    seats: Sequence[int] = (2,)
    usual: int | None = None
    """The usual number of seats, if that is not the first."""
    partners: bool = False
    deals: int = 0
    """The default number of hands, in a game whose deals are then played again from the other seats."""
    hands: int = 1
    """The same, in a game whose seats stay as they are."""
    search: bool = False
    """Tree search applies: one seat moves at a time, and nothing is hidden."""
    withheld: str = ""
    """A pattern. Lines of OpenSpiel's own observation that start so show another player's cards, and are left out."""
    board: str = ""
    """How referee/boards.py reads it for the viewer."""
    max_size: int = MAX_SIZE
    """Of its board."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """OpenSpiel's own, with their defaults, but for those that name files or seeds or only change the printing."""

    @property
    def options(self) -> list[Option]:
        if self.deals:
            length = "How many hands a match has."
            swapping = "Play the hands again from the other seats, with the same deals. The bots start afresh for that."
        else:
            length = "How many times the game is played in one match. The scores are added up."
            swapping = "Play as many times again from the other seats. The bots start afresh for that."
        hands = Option("hands", OptionType.INTEGER, self.deals or self.hands, length, 1, MAX_HANDS)
        swap_seats = Option("swap_seats", OptionType.BOOLEAN, bool(self.deals), swapping)
        own = [_option(name, default, self.max_size) for name, default in self.parameters.items()]
        return [*own, hands, swap_seats]

    def changed_parameters(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: options[name]
            for name, default in self.parameters.items()
            if options[name] is not None and (options[name] != default or name in DERIVED)
        }


@cache
def entries() -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    for path in sorted(Path(__file__).with_name("groups").iterdir(), key=lambda path: GROUPS.index(path.stem)):
        tables = tomllib.loads(path.read_text("utf-8"))
        group = tables.pop("group")
        found |= {name: Entry(name, group=group, **table) for name, table in tables.items()}
    return found


def _option(name: str, default: Any, max_size: int) -> Option:
    is_size = name in SIZES
    return Option(
        name,
        TYPES[type(default)],
        None if name in DERIVED or default == "" else default,
        minimum=1 if is_size or name in COUNTS else None,
        maximum=max_size if is_size else None,
        choices=CHOICES.get(name, ()),
    )
