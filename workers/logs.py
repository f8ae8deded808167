"""A log of bounded size: the head and the tail are kept, and the cut is marked."""

import re
from itertools import pairwise


def printable(text: str) -> str:
    """A bot's words must not steer the terminal that shows them."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


class CappedLog:
    def __init__(self, limit: int) -> None:
        self._half = limit // 2 - 40  # The mark fits within the limit too.
        self._head = bytearray()
        self._tail = bytearray()
        self._total = 0
        self._marks: dict[int, int] = {}

    def add(self, chunk: bytes, turn: int | None = None) -> None:
        if turn is not None:
            self._marks.setdefault(turn, self._total)
        self._total += len(chunk)
        room = self._half - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        del self._tail[: -self._half]

    def end_line(self) -> None:
        last = (self._tail or self._head or b"\n")[-1:]
        if last != b"\n":
            self.add(b"\n")

    def say(self, line: str, turn: int | None = None) -> None:
        self.end_line()
        self.add(line.encode(errors="replace") + b"\n", turn)

    @property
    def text(self) -> str:
        return self.with_marks()[0]

    def with_marks(self) -> tuple[str, list[tuple[int, int]]]:
        """The text, and (turn, offset in it) for each turn whose start was kept."""
        cut = self._total - len(self._head) - len(self._tail)
        notice = f"\n[… {cut:,} bytes cut …]\n".encode() if cut else b""
        kept = bytes(self._head + notice + self._tail)
        starts = {
            offset if offset < len(self._head) else offset - cut + len(notice): turn
            for turn, offset in self._marks.items()
            if not len(self._head) <= offset < len(self._head) + cut
        }
        pieces = []
        marks = []
        length = 0
        for start, end in pairwise(sorted({0, *starts, len(kept)})):
            if start in starts:
                marks.append((starts[start], length))
            # PostgreSQL cannot store a NUL.
            pieces.append(kept[start:end].decode(errors="replace").replace("\0", "\ufffd"))
            length += len(pieces[-1])
        return "".join(pieces), marks
