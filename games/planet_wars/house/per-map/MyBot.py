"""Knows only a few rushes. It repeats the one that won on this map against this opponent, and switches after a loss."""

from memory import Memory
from planetwars import MAP, OPPONENT, Game, log, run
from rushes import RUSHES, play

# What to try first against opponents that it was prepared for. Anyone else gets the fastest rush.
PRIORS = {"rush": "two-planet"}


def choose(games: list[dict], opponent: str, map_name: str) -> str:
    here = [game for game in games if game["map"] == map_name]
    if here and here[-1]["won"] and here[-1]["rush"] in RUSHES:
        return here[-1]["rush"]

    def promise(name: str) -> tuple[int, int, bool]:
        """Its record on this map counts first, then its wins on other maps, then the prior."""
        record = sum(1 if game["won"] else -1 for game in here if game["rush"] == name)
        wins = sum(game["won"] for game in games if game["rush"] == name)
        return record, wins, name == PRIORS.get(opponent)

    return max((name for name in RUSHES if not here or name != here[-1]["rush"]), key=promise)


def main() -> None:
    memory = Memory()
    name = choose(memory.games, OPPONENT, MAP)
    log(f"Playing the {name} rush on {MAP}.")

    def play_turn(game: Game) -> None:
        play(game, RUSHES[name])
        memory.note(game, map=MAP, rush=name)

    run(play_turn)


if __name__ == "__main__":
    main()
