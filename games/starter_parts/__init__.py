"""What the starters of several games share."""

from pathlib import Path


def json_reader(language: str) -> list[Path]:
    """The folder to lay under a starter, for a language that has no JSON in its standard library."""
    folder = Path(__file__).with_name(f"json-{language}")
    return [folder] if folder.is_dir() else []


def draw_helper(language: str) -> Path:
    """The folder that holds a language's helper for `@draw` lines."""
    return Path(__file__).with_name(f"draw-{language}")
