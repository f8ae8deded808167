"""A map is how the two sides line up: the one that receives on the left, in capitals, and the other on the right."""

from functools import cache
from pathlib import Path

from games.interface import GameMap, InputError
from games.scrimmage.kit.scrimmage import HEIGHT, OURS, ROLES, TEAM, WIDTH, X

LETTERS = "".join(ROLES[player].name[0] for player in OURS)
MIDDLE = WIDTH // 2


def read_formation(text: str) -> tuple[int, ...]:
    """Each player's square. Raises InputError."""
    rows = [(number, "".join(line.split())) for number, line in enumerate(text.split("\n"), start=1)]
    rows = [(number, row) for number, row in rows if row and not row.startswith("#")]
    for number, row in rows:
        if len(row) != WIDTH or set(row.lower()) - {".", *LETTERS}:
            raise InputError(f"Line {number} must have {WIDTH} squares, each a dot or one of R, T, G and B.")
    if len(rows) != HEIGHT:
        raise InputError(f"The pitch has {HEIGHT} rows, not {len(rows)}.")
    marks = "".join(row for _, row in rows).lower()
    taken = [square for square, mark in enumerate(marks) if mark != "."]
    squares: list[int] = []
    for half in ([s for s in taken if 0 < X[s] < MIDDLE], [s for s in taken if MIDDLE < X[s] < WIDTH - 1]):
        half.sort(key=lambda square: LETTERS.index(marks[square]))
        if "".join(marks[square] for square in half) != LETTERS or len(taken) != 2 * TEAM:
            raise InputError(
                "Each half needs two runners (R), a thrower (T), two guards (G) and two bruisers (B), "
                "and nobody may stand in an end zone or on the middle column."
            )
        squares += half
    return tuple(squares)


def check_map(text: str) -> str:
    marks = ["."] * (WIDTH * HEIGHT)
    for square, letter in zip(read_formation(text), LETTERS.upper() + LETTERS, strict=True):
        marks[square] = letter
    return "".join("".join(marks[start : start + WIDTH]) + "\n" for start in range(0, len(marks), WIDTH))


@cache
def bundled_maps() -> tuple[GameMap, ...]:
    paths = sorted(Path(__file__).with_name("lineups").glob("*.txt"))
    return tuple(GameMap(path.stem, path.read_text("utf-8")) for path in paths)
