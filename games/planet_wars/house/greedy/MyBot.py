"""Takes whichever planet pays for itself soonest. It never looks at enemy fleets, so it never defends."""

from planetwars import ENEMY, ME, Game, Planet, run


def price(source: Planet, target: Planet) -> int:
    """The ships that it takes to win the target, if nobody else interferes."""
    grown = target.growth * source.distance[target.id] if target.owner == ENEMY else 0
    return target.ships + grown + 1


def payback_turns(source: Planet, target: Planet) -> float:
    return source.distance[target.id] + price(source, target) / (target.growth + 0.1)


def play_turn(game: Game) -> None:
    claimed = {fleet.destination for fleet in game.fleets if fleet.owner == ME}
    for source in game.owned_by(ME):
        targets = [planet for planet in game.planets if planet.owner != ME and planet.id not in claimed]
        target = min(targets, key=lambda planet: payback_turns(source, planet), default=None)
        if target and price(source, target) <= source.ships:
            game.send(source, target, price(source, target))
            claimed.add(target.id)


if __name__ == "__main__":
    run(play_turn)
