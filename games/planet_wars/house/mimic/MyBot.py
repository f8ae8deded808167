"""Recognises the opponent by its opening, and replays a game that beat it. build_book.py collects those games."""

import agents
from book import FOLDER, page_name, read_page
from lines import Line, fit
from planetwars import OPPONENT, Game, log, run

MIN_LIKENESS = 0.5


class Mimic:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.last_orders: list[tuple[int, int, int]] = []
        self.last_remark = ""

    def play_turn(self, game: Game) -> None:
        if game.turn == 1:
            page = page_name((planet.x, planet.y, planet.growth, planet.ships) for planet in game.planets)
            self.lines = fit(read_page(FOLDER, page), game)
        else:
            self.lines = [line for line in self.lines if len(line.ours) >= game.turn]
            for line in self.lines:
                line.observe(game, self.last_orders)
        # Before the opponent has shown anything, its name is the only hint. It may be an alias, so it only breaks ties.
        best = max(self.lines, key=lambda line: (line.likeness(), line.exact, line.loser == OPPONENT), default=None)
        if best and best.likeness() >= MIN_LIKENESS:
            self.remark(game, f"{'Replaying' if best.exact else 'Repairing'} a win against {best.loser}.")
            best.replay(game)
        else:
            self.remark(game, "Nothing in the book fits, so the rule book takes over.")
            agents.play_turn(game)
        self.last_orders = game.orders

    def remark(self, game: Game, text: str) -> None:
        if text != self.last_remark:
            log(f"Turn {game.turn}: {text}")
        self.last_remark = text


if __name__ == "__main__":
    run(Mimic().play_turn)
