"""An organiser's own game: a folder with a game.toml and a referee program. docs/adding-a-game.md describes both."""
