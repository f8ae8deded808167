"""Picks an opening against each opponent by UCB1, then plays it with modules that talk through a blackboard."""

from math import log as ln
from math import sqrt
from random import Random

from memory import Memory
from modules import Opening, play
from planetwars import MAP, SEED, Game, log, run

OPENINGS = {
    "rush": Opening(expand_from=60, attack_from=1, guard=0, all_in=True),
    "land-grab": Opening(expand_from=1, attack_from=60, guard=0, all_in=False),
    "turtle": Opening(expand_from=25, attack_from=40, guard=1, all_in=False),
    "steady": Opening(expand_from=1, attack_from=1, guard=0.8, all_in=False),
}
# The textbook's 2 would still be exploring when most tournaments end.
EXPLORATION = 0.05
# What works depends on the map too, so a game played elsewhere counts as this much of one played here.
ELSEWHERE = 0.2


def choose(games: list[dict]) -> str:
    """Try each opening once, then trust each as far as its wins and its uncertainty allow."""

    def upper_bound(name: str) -> float:
        tries = wins = 0.0
        for game in games:
            if game["opening"] == name:
                weight = 1 if game.get("map") == MAP else ELSEWHERE
                tries += weight
                wins += weight * game["won"]
        return wins / tries + sqrt(EXPLORATION * ln(len(games)) / tries) if tries else float("inf")

    return max(Random(SEED).sample(list(OPENINGS), len(OPENINGS)), key=upper_bound)


def main() -> None:
    memory = Memory()
    name = choose(memory.games)
    log(f"Opening with {name}, after {len(memory.games)} games against this opponent.")

    def play_turn(game: Game) -> None:
        play(game, OPENINGS[name])
        memory.note(game, map=MAP, opening=name)

    run(play_turn)


if __name__ == "__main__":
    main()
