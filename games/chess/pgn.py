"""Splitting a PGN file into games, each with its tags, its moves and their comments. No move is checked here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from games.interface import InputError

RESULTS = {"1-0": "1-0", "0-1": "0-1", "1/2-1/2": "1/2-1/2", "½-½": "1/2-1/2", "1/2": "1/2-1/2", "*": "*"}
TOKEN = re.compile(
    r"""\[[ \t]*(?P<tag>\w+)[ \t]+"(?P<value>[^\n]*?)"[ \t]*\]
    | \{(?P<comment>[^}]*)(?P<closed>\}?)
    | ;[^\n]* | ^[%\#][^\n]* | \$[0-9]+ | [!?]+ | e\.p\. | (?:\+/?[-=]|[-=]/?\+|=)(?=\s)
    | (?P<number>[0-9]+)(?P<dots>\.[ ]+(?:\.{2,}|…)|\.+|…)
    | (?P<word>[()]|[^\s(){;$]+)""",
    re.VERBOSE | re.MULTILINE,
)


@dataclass
class PgnGame:
    line: int
    tags: dict[str, str] = field(default_factory=dict)
    """By their names in lower case."""
    moves: list[str] = field(default_factory=list)
    comments: dict[int, str] = field(default_factory=dict)
    """By the number of moves before them."""
    result: str = ""
    text: str = ""
    """Its own part of the file, as it was written."""


def read_games(text: str) -> Iterator[PgnGame]:
    """Variations are left out. Raises InputError."""
    game = None
    depth = 0
    line = 1
    counted = 0
    start = 0
    for token in TOKEN.finditer(text):
        tag, word = token["tag"], token["word"]
        line += text.count("\n", counted, token.start())
        counted = token.start()
        if token["comment"] is not None and not token["closed"]:
            raise InputError(f"Line {line}: a comment is never closed.")
        if depth and tag:
            raise InputError(f"Line {line}: a variation before this line is never closed.")
        if word in ("(", ")") or depth:
            depth = max(depth + (word == "(") - (word == ")"), 0)
            continue
        is_first_move = token["number"] == "1" and token["dots"] == "."
        if game and ((game.moves and (tag or is_first_move)) or (tag and tag.lower() in game.tags)):
            game.text = text[start : token.start()]
            yield game
            game = None
        if game is None and (tag or word or token["number"]):
            game, start = PgnGame(line), token.start()
        if game is None:
            continue
        if tag:
            game.tags[tag.lower()] = re.sub(r"\\(.)", r"\1", token["value"])
        elif token["comment"] is not None:
            game.comments[len(game.moves)] = f"{game.comments.get(len(game.moves), '')} {token['comment']}"
        elif word in RESULTS:
            game.result = RESULTS[word]
            game.text = text[start : token.end()]
            yield game
            game = None
        elif word:
            game.moves.append(word)
    if game:
        game.text = text[start:]
        yield game
