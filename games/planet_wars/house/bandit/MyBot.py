"""Picks an opening against each opponent by UCB1, then plays it with modules that talk through a blackboard."""

from math import log as ln
from math import sqrt
from random import Random

from memory import Memory
from modules import Opening, play
from planetwars import SEED, Game, log, run

OPENINGS = {
    "rush": Opening(expand_from=60, attack_from=1, guard=0, all_in=True),
    "land-grab": Opening(expand_from=1, attack_from=60, guard=0, all_in=False),
    "turtle": Opening(expand_from=25, attack_from=40, guard=1, all_in=False),
    "steady": Opening(expand_from=1, attack_from=1, guard=0.8, all_in=False),
}
# The textbook's 2 would still be exploring when most tournaments end.
EXPLORATION = 0.05


def choose(games: list[dict]) -> str:
    """Try each opening once, then trust each as far as its wins and its uncertainty allow."""

    def upper_bound(name: str) -> float:
        results = [game["won"] for game in games if game["opening"] == name]
        if not results:
            return float("inf")
        return sum(results) / len(results) + sqrt(EXPLORATION * ln(len(games)) / len(results))

    return max(Random(SEED).sample(list(OPENINGS), len(OPENINGS)), key=upper_bound)


def main() -> None:
    memory = Memory()
    name = choose(memory.games)
    log(f"Opening with {name}, after {len(memory.games)} games against this opponent.")

    def play_turn(game: Game) -> None:
        play(game, OPENINGS[name])
        memory.note(game, opening=name)

    run(play_turn)


if __name__ == "__main__":
    main()
