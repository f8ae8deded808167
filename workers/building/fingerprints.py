"""A source file as tokens, and their fingerprints. Names, literals, comments and layout make no difference to them."""

import signal
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
from copydetect.utils import hashed_kgrams, winnow
from numpy.typing import NDArray
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name
from pygments.token import Comment, Literal, Name, Operator, Punctuation, String

from workers.building.repairs import extension_of

RUN = 12
"""A fingerprint is the hash of so many tokens in a row."""
WINDOW = 4
"""One hash in about every so many is kept. So a shared passage of RUN + WINDOW - 1 tokens is always noticed."""
LEXED_AS = {
    "py2": "python",
    "py3": "python",
    "h": "cpp",
    "inl": "cpp",
    "pl": "perl",
    "pm": "perl",
    "cl": "common-lisp",
    "asd": "common-lisp",
}
"""Extensions that Pygments does not know, or gives to more than one language."""


class TooSlow(Exception):
    pass


@dataclass(frozen=True)
class Fingerprinted:
    path: str
    text: str
    lines: NDArray[np.int32]
    """The line of each token."""
    hashes: NDArray[np.int64]
    """Of the run that starts at each token."""
    kept: NDArray[np.int64]
    """The places of the hashes that are its fingerprints."""


def fingerprinted(path: str, text: str) -> Fingerprinted | None:
    """None if its language is not known, or it is too short to have a fingerprint."""
    lexer = _lexer(extension_of(path))
    tokens = list(_tokens(lexer, text)) if lexer else []
    if len(tokens) < RUN:
        return None
    # As numbers, since Python's hash of a string differs from one process to the next.
    hashes = hashed_kgrams(tuple(zlib.crc32(word.encode()) for word, _ in tokens), RUN)
    _, kept = winnow(hashes, WINDOW, remove_duplicates=False)
    return Fingerprinted(path, text, np.array([line for _, line in tokens], np.int32), hashes, kept)


@cache
def _lexer(extension: str) -> Lexer | None:
    if extension in LEXED_AS:
        return get_lexer_by_name(LEXED_AS[extension], stripnl=False)
    kind = find_lexer_class_for_filename(f"source.{extension}")
    return kind(stripnl=False) if kind else None


def _tokens(lexer: Lexer, text: str) -> Iterator[tuple[str, int]]:
    """Each with its line. Not copydetect's own filter, which leaves the names of JavaScript and Go as they are."""
    line = 1
    last = ""
    for kind, value in lexer.get_tokens(text):
        if kind in Comment or kind in String.Doc or not value.strip():
            words = []
        elif kind in Name:
            words = ["name"]
        elif kind in Literal:
            # A lexer gives a string in pieces.
            words = [] if last == "literal" else ["literal"]
        elif kind in Punctuation or (kind in Operator and kind not in Operator.Word):
            # It may also join neighbouring marks, if no space is between them.
            words = [mark for mark in value if not mark.isspace()]
        else:
            words = value.split()
        for last in words:
            yield last, line
        line += value.count("\n")


@contextmanager
def processor_limit(seconds: float) -> Iterator[None]:
    """Raises TooSlow. A lexer's regular expressions can take for ever on text that was written to that end."""

    def interrupt(*_: object) -> None:
        raise TooSlow

    handler = signal.signal(signal.SIGVTALRM, interrupt)
    # It repeats, because Python drops an exception that is raised in a finaliser or a collector's callback.
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
