"""Takes a bot's `@draw` lines out of its standard error, so that they and its log are capped apart."""

from games.matches.drawings import MAX_KEPT_BYTES, pack_drawing, read_drawing
from workers.contract import MB
from workers.logs import CappedLog

MARK = b"@draw"
MAX_LINE_BYTES = 16 * 1024
MAX_PER_TURN = 2000
MAX_NAMES = 16
MAX_COMPLAINTS = 20
MAX_QUOTE_BYTES = 120


class DrawingLog(CappedLog):
    """A chunk may end anywhere, so the start of a line is held back for as long as it may be a drawing."""

    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self._packed = bytearray()
        self._held = b""
        self._held_turn = 1
        self._is_mid_line = False
        """In a line of the log, whose start has gone there already."""
        self._read_bytes = 0
        self._is_full = False
        self._complaints = 0
        self._names: set[str] = set()
        self._counted_turn = 0
        self._in_turn = 0

    def add(self, chunk: bytes, turn: int | None = None) -> None:
        if turn is None:
            super().add(chunk)
            return
        start = 0
        while start < len(chunk):
            if self._held or (not self._is_mid_line and chunk.startswith(b"@", start)):
                end = chunk.find(b"\n", start) + 1 or len(chunk)
                self._hold(chunk[start:end], turn)
            else:
                end = chunk.find(b"\n@", start) + 1 or len(chunk)
                self._log(chunk[start:end], turn)
            start = end

    def say(self, line: str, turn: int | None = None) -> None:
        self._release()
        self._is_mid_line = False
        self._note(line, turn)

    def with_marks(self) -> tuple[str, list[tuple[int, int]]]:
        self._release()
        return super().with_marks()

    @property
    def drawings(self) -> str:
        self._release()
        return self._packed.decode()

    def _log(self, text: bytes, turn: int) -> None:
        super().add(text, turn)
        self._is_mid_line = not text.endswith(b"\n")

    def _note(self, line: str, turn: int | None) -> None:
        self.end_line()
        super().add(line.encode(errors="replace") + b"\n", turn)

    def _hold(self, piece: bytes, turn: int) -> None:
        if not self._held:
            self._held_turn = turn
        self._held += piece
        could_be_drawing = MARK.startswith(self._held) or _is_drawing(self._held)
        if piece.endswith(b"\n") or not could_be_drawing:
            self._release()
        else:
            self._held = self._held[: MAX_LINE_BYTES + 1]

    def _release(self) -> None:
        line = self._held
        self._held = b""
        if _is_drawing(line):
            self._draw(line, self._held_turn)
        elif line:
            self._log(line, self._held_turn)

    def _draw(self, line: bytes, turn: int) -> None:
        if self._is_full:
            return
        if turn != self._counted_turn:
            self._counted_turn = turn
            self._in_turn = 0
        self._in_turn += 1
        if self._in_turn > MAX_PER_TURN:
            if self._in_turn == MAX_PER_TURN + 1:
                self._complain(line, turn, f"a turn may have {MAX_PER_TURN:,} drawings, so the rest go too")
            return
        try:
            packed = pack_drawing(self._read(line), turn)
        except ValueError as error:
            self._complain(line, turn, str(error))
            packed = b""
        # Bad lines count too, which bounds the work that a bot can give the worker.
        self._read_bytes += len(packed) or min(len(line), MAX_LINE_BYTES)
        if self._read_bytes > MAX_KEPT_BYTES:
            self._is_full = True
            self._note(f"[Its drawings have reached {MAX_KEPT_BYTES // MB} MB. Later ones are left out.]", turn)
        else:
            self._packed += packed

    def _read(self, line: bytes) -> dict[str, object]:
        if len(line) > MAX_LINE_BYTES:
            raise ValueError(f"it is longer than {MAX_LINE_BYTES // 1024} kB")
        drawing = read_drawing(line[len(MARK) :].strip())
        names = self._names.union(drawing.get("numbers", ()))
        if len(names) > MAX_NAMES:
            raise ValueError(f"a bot's numbers may have {MAX_NAMES} names in a match")
        self._names = names
        return drawing

    def _complain(self, line: bytes, turn: int, reason: str) -> None:
        self._complaints += 1
        if self._complaints <= MAX_COMPLAINTS:
            quote = line[:MAX_QUOTE_BYTES].decode(errors="replace").strip()
            cut = "…" if len(line.rstrip()) > MAX_QUOTE_BYTES else ""
            self._note(f"[Not drawn: {reason}. The line was: {quote}{cut}]", turn)
        elif self._complaints == MAX_COMPLAINTS + 1:
            self._note("[More @draw lines were not drawn. They are not listed.]", turn)


def _is_drawing(line: bytes) -> bool:
    """`@drawn` and the like are ordinary text."""
    return line.startswith(MARK) and line[len(MARK) : len(MARK) + 1] in b" \t{\r\n"
