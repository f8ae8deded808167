"""Map files: reading them as people write them, and writing them cleanly."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from games.interface import InputError
from games.planet_wars.protocol import write_coordinate
from games.planet_wars.rules import PLAYERS, Fleet, Layout, Planet, trip_length

MAX_CHARACTERS = 256 * 1024
MAX_PLANETS = 500
MAX_FLEETS = 2000
# These keep what bots are sent within 32 bits at the start of a game.
MAX_COORDINATE = 100_000
MAX_SHIPS = 1_000_000
MAX_GROWTH = 10_000
MAX_TRIP = 1_000_000

PLANET_LINE = "P x y owner ships growth"
FLEET_LINE = "F owner ships source destination trip_length turns_left"
REAL = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
# "5.0" is 5, but "5.000" may be five thousand.
WHOLE = re.compile(r"([+-]?\d{1,30})(\.0{0,2})?", re.ASCII)


@lru_cache(maxsize=64)
def parse_map(text: str) -> Layout:
    """Raises InputError naming the line."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The map is longer than the limit of {MAX_CHARACTERS // 1024} kB.")
    planets: dict[int, Planet] = {}
    fleets: dict[int, Fleet] = {}
    for line, (kind, *fields) in _rows(text):
        try:
            if kind.upper() == "P":
                planets[line] = _planet(fields, planets)
            elif kind.upper() == "F":
                fleets[line] = _fleet(fields, len(fleets))
            else:
                raise InputError(f"it starts with {_quote(kind)}. A line is `{PLANET_LINE}` or `{FLEET_LINE}`.")
        except InputError as error:
            raise InputError(f"Line {line}: {error}") from None

    if not planets:
        raise InputError(f"The map has no planets. Each is a line like `{PLANET_LINE}`.")
    for line, fleet in fleets.items():
        if (planet := max(fleet.source, fleet.destination)) >= len(planets):
            raise InputError(f"Line {line}: there is no planet {planet}. The planets are 0 to {len(planets) - 1}.")
    owners = {planet.owner for planet in planets.values()} | {fleet.owner for fleet in fleets.values()}
    for player in PLAYERS:
        if player not in owners:
            raise InputError(f"Player {player} starts with nothing. Give a planet the owner {player}.")
    return Layout(tuple(planets.values()), tuple(fleets.values()))


def write_map(layout: Layout) -> str:
    planets = [
        f"P {write_coordinate(planet.x)} {write_coordinate(planet.y)} {planet.owner} {planet.ships} {planet.growth}\n"
        for planet in layout.planets
    ]
    fleets = [f"F {' '.join(map(str, fleet))}\n" for fleet in layout.fleets]
    return "".join(planets + fleets)


def check_map(text: str) -> str:
    return write_map(parse_map(text))


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    # Not splitlines(), which also breaks at form feeds and would miscount an editor's lines.
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text.lstrip("\ufeff").rstrip("\x1a")), start=1):
        if fields := line.partition("#")[0].split():
            yield number, fields


def _planet(fields: Sequence[str], earlier: dict[int, Planet]) -> Planet:
    if len(fields) != 5:
        raise InputError(f"a planet needs 5 numbers, `{PLANET_LINE}`, and this has {len(fields)}.")
    if len(earlier) == MAX_PLANETS:
        raise InputError(f"a map may have at most {MAX_PLANETS} planets.")
    planet = Planet(
        x=_coordinate("x", fields[0]),
        y=_coordinate("y", fields[1]),
        owner=_whole("the owner", fields[2], 0, 2),
        ships=_whole("the number of ships", fields[3], 0, MAX_SHIPS),
        growth=_whole("the growth", fields[4], 0, MAX_GROWTH),
    )
    for line, other in earlier.items():
        if trip_length(planet, other) == 0:
            raise InputError(f"this planet is at the same position as the one on line {line}.")
    return planet


def _fleet(fields: Sequence[str], earlier: int) -> Fleet:
    if len(fields) != 6:
        raise InputError(f"a fleet needs 6 numbers, `{FLEET_LINE}`, and this has {len(fields)}.")
    if earlier == MAX_FLEETS:
        raise InputError(f"a map may have at most {MAX_FLEETS} fleets.")
    trip = _whole("the trip length", fields[4], 1, MAX_TRIP)
    return Fleet(
        owner=_whole("a fleet's owner", fields[0], 1, 2),
        ships=_whole("the number of ships", fields[1], 0, MAX_SHIPS),
        source=_whole("the source", fields[2], 0, MAX_PLANETS - 1),
        destination=_whole("the destination", fields[3], 0, MAX_PLANETS - 1),
        trip=trip,
        lands=_whole("the number of turns left", fields[5], 1, trip),
    )


def _coordinate(name: str, field: str) -> float:
    if len(field) > 100 or not REAL.fullmatch(field):
        raise InputError(f"{name} must be a number, not {_quote(field)}.")
    value = float(field.replace(",", "."))
    if abs(value) > MAX_COORDINATE:
        raise InputError(f"{name} must be between -{MAX_COORDINATE} and {MAX_COORDINATE}, not {_quote(field)}.")
    # Rounded as the bots will see it, so that they and the referee work out the same distances.
    return float(write_coordinate(value))


def _whole(name: str, field: str, least: int, most: int) -> int:
    number = WHOLE.fullmatch(field)
    if not number or not least <= int(number[1]) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {_quote(field)}.")
    return int(number[1])


def _quote(field: str) -> str:
    return repr(field if len(field) <= 20 else field[:20] + "…")
