"""What a bot remembers about one opponent, kept in its learning data."""

import json
import os

from planetwars import ENEMY, ME, OPPONENT, Game


class Memory:
    """A list of past games, each a dict with `won` and whatever else the bot chose to note."""

    def __init__(self) -> None:
        # A file for each opponent: a round's games run side by side, and would overwrite a shared one.
        self.name = f"{OPPONENT}.json"
        self.winning: bool | None = None
        try:
            with open(f"read/{self.name}", encoding="utf-8") as file:
                self.games: list[dict] = json.load(file)
        except (OSError, ValueError):
            self.games = []

    def note(self, game: Game, **choices: str) -> None:
        """Call this every turn. A bot is not told who won, so the file always holds the latest guess."""
        winning = game.total_ships(ME) > game.total_ships(ENEMY)
        if winning != self.winning and os.path.isdir("write"):
            self.winning = winning
            with open(f"write/{self.name}", "w", encoding="utf-8") as file:
                json.dump([*self.games[-999:], {**choices, "won": winning}], file)
