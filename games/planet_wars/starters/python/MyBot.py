"""Each planet sends just enough ships to take its nearest target. Change `play_turn` to make the bot your own."""

import draw
from planetwars import ENEMY, ME, Game, run


def play_turn(game: Game) -> None:
    claimed = {fleet.destination for fleet in game.fleets if fleet.owner == ME}
    for source in game.owned_by(ME):
        # Neighbours come nearest first.
        target = next((other for other in source.neighbours if other.owner != ME and other.id not in claimed), None)
        if target is None:
            continue
        needed = target.ships + 1
        if target.owner == ENEMY:
            needed += target.growth * source.distance[target.id]
        if needed <= source.ships:
            game.send(source, target, needed)
            claimed.add(target.id)
            draw.line((source.x, source.y), (target.x, target.y), arrow=True)
    draw.numbers(lead=game.total_ships(ME) - game.total_ships(ENEMY))


if __name__ == "__main__":
    run(play_turn)
