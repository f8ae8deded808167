"""Turns a match into the order that its worker plays from."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db import connection

from games.matches.names import handle_for
from games.seeds import seat_seed
from orchestrator.infra import prepared
from orchestrator.models import Bot, Match, Seat
from workers.contract import GameRef, Limits, MatchOrder, Program, SeatOrder, seat_environment

from . import people, terms
from .learning import Files
from .leases import lease_seconds


@dataclass(frozen=True)
class Seating:
    seats: list[Seat]
    snapshots: Mapping[int, Files]
    """Seat's key -> what its entry has learned before this match's round."""


def seatings_of(matches: Sequence[int]) -> dict[int, Seating]:
    """By the match's key."""
    only = (
        *("match", "position", "bot__name", "bot__kind", "bot__starting_data"),
        *("version__program", "version__parameters"),
        *("entry__entrant__handle", "entry__entrant__alias", "entry__is_reference"),
    )
    snapshots = _snapshots(matches)
    return {match: Seating(seats, snapshots) for match, seats in seats_of(matches, only).items()}


def seats_of(matches: Sequence[int], only: tuple[str, ...]) -> dict[int, list[Seat]]:
    """By the match's key, each match's in order. `only` must have `match` and `position`."""
    seats: dict[int, list[Seat]] = {match: [] for match in matches}
    for seat in sorted(prepared.select(Seat, {"match": list(matches)}, only), key=lambda seat: seat.position):
        seats[seat.match_id].append(seat)
    return seats


def _snapshots(matches: Sequence[int]) -> dict[int, Files]:
    """As `learning.snapshot_read_in`, for all their seats at once."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT seat.id, (SELECT files FROM orchestrator_snapshot WHERE entry_id = seat.entry_id "
            "AND round_number <= round_.number ORDER BY round_number DESC LIMIT 1) "
            "FROM orchestrator_seat seat JOIN orchestrator_match match_ ON match_.id = seat.match_id "
            "JOIN orchestrator_round round_ ON round_.id = match_.round_id "
            f"WHERE seat.match_id IN ({', '.join(['%s'] * len(matches))})",
            list(matches),
        )
        return {seat: json.loads(files) for seat, files in cursor.fetchall() if files}


def match_order(match: Match, attempt_id: str, seating: Seating | None = None) -> MatchOrder:
    seating = seating or seatings_of([match.pk])[match.pk]
    seats = seating.seats
    names = [_known_as(match, seat) for seat in seats]
    pinned = terms.of_match(match)
    person = next((seat for seat in seats if seat.bot.kind == Bot.Kind.PERSON), None)
    return MatchOrder(
        attempt=attempt_id,
        lease_seconds=lease_seconds(),
        game=GameRef.model_validate(pinned.game),
        map_name=match.map.name,
        map_text=match.map.text,
        seed=match.seed,
        limits=Limits.model_validate(pinned.limits),
        options=pinned.options,
        seats=[_seat_order(match, seat, names, seating.snapshots) for seat in seats if seat is not person],
        person=people.person_order(match, person.position) if person else None,
    )


def limits_of(match: Match) -> Limits:
    return terms.limits_of_stage(match.stage) if match.stage else Limits.model_validate(match.limits or {})


def files_named(order: MatchOrder) -> list[str]:
    digests = {digest for seat in order.seats for digest in (*seat.program.digests, *seat.read.values())}
    return sorted(digests | ({order.game.bundle} if order.game.bundle else set()))


def _known_as(match: Match, seat: Seat) -> str:
    if seat.entry and match.competition:
        return seat.entry.entrant.alias if match.competition.use_aliases else seat.entry.entrant.handle
    return handle_for(seat.bot.name)


def _seat_order(match: Match, seat: Seat, names: Sequence[str], snapshots: Mapping[int, Files]) -> SeatOrder:
    assert seat.version, "only results played elsewhere have no version, and those are never claimed"
    number = match.round.number if match.round else 1
    learning = bool(match.stage and match.stage.learning and seat.entry and not seat.entry.is_reference)
    # Outside a learning stage a bot reads its starting data, and what it writes is dropped.
    files = snapshots.get(seat.pk, {}) if seat.entry else seat.bot.starting_data
    if match.test:
        files = match.test.learning[str(seat.bot_id)]
    name = seat.entry.entrant.handle if seat.entry else names[seat.position]
    opponents = [other for position, other in enumerate(names) if position != seat.position]
    return SeatOrder(
        name=seat.bot.name,
        program=Program.model_validate(seat.version.program),
        environment=seat_environment(name, opponents, match.map.name, number, seat_seed(match.seed, seat.position)),
        read={path: digest for path, (digest, _) in files.items()},
        keep_writes=learning,
        parameters=terms.parameters_of(seat.version),
    )
