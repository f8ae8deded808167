"""Now and then sends half of a random planet's ships to a random planet. Any plan should beat it."""

from random import Random

from planetwars import ME, SEED, Game, run

dice = Random(SEED)


def play_turn(game: Game) -> None:
    mine = game.owned_by(ME)
    if mine and dice.random() < 0.5:
        source = dice.choice(mine)
        game.send(source, dice.choice(game.planets), source.ships // 2)


if __name__ == "__main__":
    run(play_turn)
