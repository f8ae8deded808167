"""A folder game reads its own records back through its referee, since nothing of a folder runs outside a sandbox."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from games.errors import HostFailure, InputError
from games.folder.protocol import Conversation
from games.interface import STAND_IN_MAP, Match, RecordedMatch
from games.machine import Machine, Referee
from games.text import decode_text

MAX_TURNS = 1_000_000


def read_records(referee: Referee, patience: float, machine: Machine, content: bytes) -> Iterator[RecordedMatch]:
    """Raises InputError."""
    no_match = Match(0, STAND_IN_MAP, (), turn_seconds=1, max_turns=MAX_TURNS)
    process = machine.start_referee(replace(referee, relays=False))
    Conversation(no_match, process).begin(record=decode_text(content))
    has_more = True
    while has_more:
        conversation = Conversation(no_match, process)
        try:
            finish = conversation.listen(patience)
        except HostFailure as failure:
            reason = str(failure).partition("Its standard error:\n")[2] or failure
            raise InputError(f"The game cannot read this file. {reason}") from None
        outcome = conversation.outcome(finish)
        names = [seat.name or f"Seat {number}" for number, seat in enumerate(finish.seats, start=1)]
        yield RecordedMatch(names, outcome.seats, partial(replace, outcome), turns=outcome.turns, ending=outcome.ending)
        has_more = finish.more
