"""One match of Planet Wars, from the first state to the verdict."""

from collections.abc import Iterable, Mapping
from typing import Any

from games.interface import Fault, Match, Outcome, SeatFault, SeatOutcome
from games.planet_wars.maps import parse_map
from games.planet_wars.protocol import END, StateWriter, read_orders
from games.planet_wars.rules import PLAYERS, Fleet, IllegalOrder, Layout, World

START_UP_TURNS = 2
START_UP_FACTOR = 3


def play(match: Match) -> Outcome:
    layout = parse_map(match.map.text)
    world = World(layout)
    writer = StateWriter(world, layout.fleets)
    frames = [_frame(world, layout.fleets)]
    setup = _setup(layout)
    match.live.set_up(setup)
    match.live.show(frames[0])
    totals = [(*world.total_ships, *world.total_growth)]
    faults: dict[int, SeatFault] = {}
    seats = list(zip(PLAYERS, match.seats, strict=True))

    while world.turn < match.max_turns and not faults and world.both_are_alive():
        seconds = match.turn_seconds * (START_UP_FACTOR if world.turn < START_UP_TURNS else 1)
        states = writer.states()
        routes: dict[tuple[int, int], int] = {}
        # The seats think one after the other, each with the core to itself, but on the same position.
        for player, seat in seats:
            seat.send(states[player - 1])
            try:
                if lines := seat.receive(seconds, END):
                    routes |= world.check(player, read_orders(lines))
            except IllegalOrder as order:
                faults[player] = SeatFault(Fault.ILLEGAL, f"{order} on turn {world.turn + 1}")
            except SeatFault as fault:
                faults[player] = fault
        for player in faults:
            world.forfeit(player)
        launched = world.advance(routes)
        if launched:
            writer.add(launched)
        frame = _frame(world, launched)
        if faults:
            frame["forfeited"] = list(faults)
        frames.append(frame)
        match.live.show(frame)
        totals.append((*world.total_ships, *world.total_growth))

    _, ships_1, ships_2, _, growth_1, growth_2 = zip(*totals, strict=True)
    winner, ending = _verdict(world, faults)
    return Outcome(
        seats=[_seat_outcome(world, player, winner, faults.get(player)) for player in PLAYERS],
        turns=world.turn,
        ending=ending,
        frames=frames,
        setup=setup,
        graph={"Ships": [ships_1, ships_2], "Growth": [growth_1, growth_2]},
    )


def preview_map(text: str) -> tuple[Mapping[str, Any], Any]:
    layout = parse_map(text)
    return _setup(layout), _frame(World(layout), layout.fleets)


def _setup(layout: Layout) -> dict[str, Any]:
    return {"planets": [[planet.x, planet.y, planet.growth] for planet in layout.planets]}


def _frame(world: World, launched: Iterable[Fleet]) -> dict[str, Any]:
    """Holds only new fleets, each ending in its turns left: the viewer can tell where the older ones are."""
    fleets = []
    for owner, ships, source, destination, trip, lands in launched:
        fleets.append([owner, ships, source, destination, trip, lands - world.turn])
    return {"owners": world.owners, "ships": world.ships, "launched": fleets}


def _seat_outcome(world: World, player: int, winner: int | None, fault: SeatFault | None) -> SeatOutcome:
    rank = 1 if winner in (player, None) else 2
    if fault is None:
        return SeatOutcome(rank, world.total_ships[player])
    return SeatOutcome(rank, world.total_ships[player], fault.fault, fault.detail)


def _verdict(world: World, faults: Mapping[int, SeatFault]) -> tuple[int | None, str]:
    """The winning player, or None for a draw, and why in plain words."""
    name = {1: "{0}", 2: "{1}"}
    misdeeds = " and ".join(f"{name[player]} {fault.detail.rstrip('.')}" for player, fault in faults.items())
    alive = [player for player in PLAYERS if world.is_alive(player)]
    if len(faults) == 2:
        return None, f"A draw, because both forfeited: {misdeeds}."
    if not alive and faults:
        return None, f"A draw: {misdeeds}, and its opponent lost its last ships on that same turn."
    if not alive:
        return None, f"A draw: both sides lost their last ships on turn {world.turn}."
    if faults:
        return alive[0], f"{name[alive[0]]} won by forfeit: {misdeeds}."
    if len(alive) == 1:
        return alive[0], f"{name[alive[0]]} won by wiping out {name[3 - alive[0]]} on turn {world.turn}."
    _, first, second = world.total_ships
    if first == second:
        return None, f"A draw: both had {first:,} ships when the game reached its limit on turn {world.turn}."
    winner = 1 if first > second else 2
    margin = f"{max(first, second):,} to {min(first, second):,}"
    return winner, f"{name[winner]} won on ships, {margin}, when the game reached its limit on turn {world.turn}."
