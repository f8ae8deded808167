"""An organiser's own game: a folder with a game.toml and a referee program. Adapters use its protocol too."""
