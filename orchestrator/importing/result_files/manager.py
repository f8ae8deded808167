"""The StarCraft AI Tournament Manager's detailed results: its text report, old and new, and its JavaScript file."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from games.errors import InputError
from games.interface import Fault

from .played import (
    MAX_GAMES,
    MAX_NUMBER,
    MAX_ROW_LENGTH,
    PlayedGame,
    PlayedSeat,
    Results,
    lines_of,
    on_line,
    row_too_long,
    seat_of,
    shown,
    too_many_games,
    whole_number,
)

GAME = "starcraft"
FRAMES_A_SECOND = 24

COUNTED = {"NORMAL", "STARCRAFT_CRASH", "GAME_STATE_NOT_UPDATED_60S"}
UNCOUNTED = {
    "NO_REPORT",
    "STARCRAFT_NEVER_DETECTED",
    "GAME_STATE_NEVER_DETECTED",
    "GAME_STATE_NOT_UPDATED_60S_BOTH_BOTS",
}
OLD_FIELDS = 20
"""Up to 2018. Later reports add the end type, and have two columns for each slow-frame limit that was set."""

HEADER = re.compile(r"\s*game id\s+round\s+winner\s+loser\s+crash\s+timeout\s+map\s+final frame\s", re.IGNORECASE)
FIRST_GAME = re.compile(r"^[ \t]*\d+[ \t]+\d+(?:[ \t]+[^\s,;]+){4}[ \t]", re.MULTILINE)
ASSIGNMENT = re.compile(r"\bdetailedResults\s*=\s*(?=\[)")
BETWEEN_GAMES = re.compile(r"[\s,]*")
DECODER = json.JSONDecoder()
USUAL_GAME_LENGTH = 4096
TIME = re.compile(r"\d{8}_\d{6}|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[\d.:+Z-]{0,20}", re.IGNORECASE | re.ASCII)
"""The second form is written since May 2019."""
DURATION = re.compile(r"(\d{1,4}):(\d\d):(\d\d)")


def is_report(text: str) -> bool:
    """A table's first line names its columns, so it never starts with two numbers."""
    start = text[:MAX_ROW_LENGTH].lstrip()[:4096]
    first = start.partition("\n")[0]
    return bool(HEADER.match(start) or FIRST_GAME.match(first) or (TIME.search(first) and FIRST_GAME.search(start)))


def is_raw(text: str) -> bool:
    """What the manager writes as it goes: a JSON report a line."""
    return bool(re.match(r'\s*\{.*"gameID"', text[:4096]))


def read_report(text: str) -> Results:
    results = Results(GAME)
    width = 0
    for number, line in enumerate(lines_of(text), start=1):
        fields = line.split()
        if not fields or HEADER.match(line):
            continue
        with on_line(number):
            if not width:
                width = len(fields) if len(fields) >= 15 and fields[8][0].isalpha() else OLD_FIELDS
            if len(fields) != width:
                raise InputError(f"A game has {width} fields, and this line has {len(fields)}.")
            _read_line(results, number, fields)
    return results


def _read_line(results: Results, number: int, fields: list[str]) -> None:
    end_type = fields.pop(8) if len(fields) != OLD_FIELDS or fields[8][0].isalpha() else "NORMAL"
    label, round_, winner, loser, crashed, timed_out, map_name, last_frame, *scores = fields[:10]
    frames = whole_number(last_frame, "last frame", -MAX_NUMBER)
    if not _counts(end_type) or frames <= 0:
        results.uncounted += 1
        return
    bots = [results.bot(winner), results.bot(loser)]
    crash = -1 if crashed == "-" else seat_of(crashed, bots, "crashed bot")
    timeout = -1 if timed_out == "-" else seat_of(timed_out, bots, "timed-out bot")
    # The report does not say who hosted, and seating winners first would invent an advantage.
    seats = sorted(_seats(bots, scores, 0, crash, timeout), key=lambda seat: seat.bot)
    _add(results, number, label, round_, map_name, seats, frames, fields[-1])


def is_script(text: str) -> bool:
    return bool(ASSIGNMENT.search(text, 0, MAX_ROW_LENGTH)) or bool(re.match(r"\s*\[\s*[{\]]", text))


def read_script(text: str) -> Results:
    if text.count('"gameEndType"') > MAX_GAMES:
        raise too_many_games()
    results = Results(GAME)
    for number, game in _games_in_script(text):
        with on_line(number):
            if not isinstance(game, dict):
                raise InputError(f"A game is an object, and this is {shown(game)}.")
            try:
                _read_object(results, number, game)
            except KeyError as key:
                raise InputError(f"The game has no {key}.") from None
    return results


def _games_in_script(text: str) -> Iterator[tuple[int, Any]]:
    """The list is read as JSON, a game at a time so that each has its line. Nothing is evaluated."""
    assignment = ASSIGNMENT.search(text, 0, MAX_ROW_LENGTH)
    position = (assignment.end() if assignment else text.index("[")) + 1
    counted_to = 0
    line = 1
    while True:
        gap = BETWEEN_GAMES.match(text, position)
        position = gap.end() if gap else position
        line += text.count("\n", counted_to, position)
        counted_to = position
        if text.startswith("]", position):
            return
        try:
            game, position = _game_at(text, position)
        except (ValueError, RecursionError) as error:
            if getattr(error, "pos", 0) >= MAX_ROW_LENGTH - 10:
                raise row_too_long(line) from None
            cause = "the file ends before its list does" if position == len(text) else getattr(error, "msg", "too long")
            raise InputError(f"Line {line}: This game is not valid JSON: {cause.lower()}.") from None
        yield line, game


def _game_at(text: str, position: int) -> tuple[Any, int]:
    """Returns where it ends too. The decoder sees only a slice, so that one endless game cannot fill memory."""
    try:
        game, length = DECODER.raw_decode(text[position : position + USUAL_GAME_LENGTH])
    except ValueError:
        game, length = DECODER.raw_decode(text[position : position + MAX_ROW_LENGTH])
    return game, position + length


def _read_object(results: Results, number: int, game: dict[str, Any]) -> None:
    duration = DURATION.fullmatch(str(game["duration"]))
    if not _counts(str(game["gameEndType"])) or str(game["duration"]) == "00:00:00":
        results.uncounted += 1
        return
    if not duration:
        raise InputError(f"The duration is {shown(game['duration'])}; it must be HH:MM:SS.")
    for key in ("bots", "scores"):
        if not (isinstance(game[key], list) and len(game[key]) == 2):
            raise InputError(f"{key} must be a list of two.")
    winner, crash, timeout, host = (_index(game, key) for key in ("winner", "crash", "timeout", "host"))
    seats = _seats([results.bot(str(name)) for name in game["bots"]], game["scores"], winner, crash, timeout)
    hours, minutes, seconds = map(int, duration.groups())
    frames = ((hours * 60 + minutes) * 60 + seconds) * FRAMES_A_SECOND
    seated = seats[::-1] if host == 1 else seats
    _add(results, number, game["gameID"], game["round"], game["map"], seated, frames, game.get("finish", "unknown"))


def _index(game: dict[str, Any], key: str) -> int:
    if game[key] not in (-1, 0, 1):
        raise InputError(f"{key} is {shown(game[key])}; it must be 0 or 1, or -1 for none.")
    return int(game[key])


def _counts(end_type: str) -> bool:
    if end_type.upper() not in COUNTED | UNCOUNTED:
        raise InputError(
            f"The end type is {shown(end_type)}; it must be one of {', '.join(sorted(COUNTED | UNCOUNTED))}."
        )
    return end_type.upper() in COUNTED


def _seats(bots: Sequence[str], scores: Sequence[object], winner: int, crash: int, timeout: int) -> list[PlayedSeat]:
    """The winner stands even if it crashed. A seat has one fault, and a bot that timed out is often then killed."""
    faults = {crash: Fault.CRASH}
    faults[timeout] = Fault.TIMEOUT
    return [
        PlayedSeat(
            bot,
            rank=1 if winner in (position, -1) else 2,
            score=whole_number(score, "score", -MAX_NUMBER),
            fault=faults.get(position),
        )
        for position, (bot, score) in enumerate(zip(bots, scores, strict=True))
    ]


def _add(
    results: Results,
    number: int,
    label: object,
    round_: object,
    map_name: object,
    seats: Sequence[PlayedSeat],
    frames: int,
    finish: object,
) -> None:
    game_id = whole_number(label, "game id")
    first_is_zero = whole_number(round_, "round")
    game_map = results.map(str(map_name))
    results.add(PlayedGame(number, str(game_id), first_is_zero + 1, game_map, tuple(seats), frames, _time(str(finish))))


def _time(text: str) -> datetime | None:
    """A time that names no zone is taken as UTC."""
    if text.lower() == "unknown":
        return None
    try:
        if TIME.fullmatch(text):
            time = datetime.fromisoformat(text.upper())
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        pass
    raise InputError(f"The finish time is {shown(text)}; it must be YYYYMMDD_HHMMSS, or like 2020-10-01T12:00:00Z.")
