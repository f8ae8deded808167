"""Throws every ship at the nearest enemy planet. It punishes a bot that spends all its ships on expanding."""

from planetwars import ENEMY, ME, Game, run


def play_turn(game: Game) -> None:
    for planet in game.owned_by(ME):
        if target := planet.nearest(ENEMY):
            game.send(planet, target, planet.ships)


if __name__ == "__main__":
    run(play_turn)
