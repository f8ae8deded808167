"""Shows the plan over the replay: what leaves now, what is to leave later, and which planets it expects to take."""

import draw
from planetwars import ME, Game, Planet
from positions import Position

MAX_ARROWS = 8
RING = 1.5


def draw_plan(game: Game, plan: Position) -> None:
    largest = sorted(plan.orders, key=lambda order: -order[3])[:MAX_ARROWS]
    for turn, source, destination, ships in largest:
        ends = game.planets[source], game.planets[destination]
        draw.line(_between(*ends, 0.15), _between(*ends, 0.85), arrow=True, dashed=turn > 0)
        if turn:
            draw.text(f"{ships} in {turn}", _between(*ends, 0.5))
    for planet, future in zip(game.planets, plan.futures):
        if future.side == 1 and planet.owner != ME:
            draw.circle((round(planet.x, 1), round(planet.y, 1)), RING, dashed=True)
    draw.numbers(score=round(plan.score))


def _between(start: Planet, end: Planet, share: float) -> tuple[float, float]:
    return round(start.x + (end.x - start.x) * share, 1), round(start.y + (end.y - start.y) * share, 1)
