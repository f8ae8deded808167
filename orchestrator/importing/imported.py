"""Stores games that were played elsewhere as done matches. They have no versions, attempts or replays."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from django.db.models import F
from django.utils import timezone

from games.interface import Fault
from games.names import handle_for
from orchestrator.bots import creation
from orchestrator.errors import Invalid
from orchestrator.infra import bulk
from orchestrator.matches.ledger import next_feed_positions
from orchestrator.matches.tallies import Changes
from orchestrator.models import Bot, Entrant, Entry, Map, Match, Round, Seat, Stage
from orchestrator.models.identifiers import new_public_id

from .result_files.played import PlayedGame, PlayedSeat

Key = tuple[int, str, tuple[str, ...], int]
"""What makes a game the same in two copies of a file: its round, map and bots, and how many such came before it."""

FAULT_DETAILS = {
    Fault.CRASH: "crashed",
    Fault.TIMEOUT: "ran out of time",
    Fault.ILLEGAL: "made an illegal move",
    Fault.MEMORY: "ran out of memory",
}


@dataclass(frozen=True)
class Difference:
    new: list[PlayedGame]
    changed: dict[int, PlayedGame]
    """By match: games whose result is no longer what was stored."""
    missing: list[PlayedGame]
    """Stored games that the file does not have."""


def compare(stage: Stage, games: Sequence[PlayedGame]) -> Difference:
    matches = _stored(stage)
    stored = dict(zip(_keys(matches.values()), matches.items(), strict=True))
    new = []
    changed = {}
    for key, game in zip(_keys(games), games, strict=True):
        if key not in stored:
            new.append(game)
            continue
        match_id, before = stored.pop(key)
        if _result(before) != _result(game):
            changed[match_id] = game
    return Difference(new, changed, [game for _, game in stored.values()])


def add(stage: Stage, games: Sequence[PlayedGame]) -> None:
    """Call with the competition locked."""
    entries = _entries(stage, (seat.bot for game in games for seat in game.seats))
    maps = _maps(stage, (game.map for game in games))
    changes = Changes(stage.pk)
    rounds = {round_.number: round_ for round_ in stage.round_set.all()}
    positions = iter(next_feed_positions(stage.competition_id, len(games)))
    now = timezone.now()
    for number, grouped in groupby(sorted(games, key=lambda game: game.round), lambda game: game.round):
        played = list(grouped)
        round_ = rounds.get(number) or Round.objects.create(stage=stage, number=number, released=True)
        pattern = Match(
            game=stage.competition.game,
            competition=stage.competition,
            stage=stage,
            round=round_,
            seed=0,
            state=Match.State.DONE.value,
        )
        matches = [
            bulk.like(
                pattern,
                public_id=new_public_id(),
                ordinal=ordinal,
                map_id=maps[game.map.casefold()],
                turns=game.turns,
                ending=_ending(game),
                finished_at=game.finished_at or now,
                feed_position=next(positions),
            )
            for ordinal, game in enumerate(played, start=round_.matches)
        ]
        bulk.insert(Match, matches)
        ids = round_.match_set.filter(ordinal__gte=round_.matches).order_by("ordinal").values_list("pk", flat=True)
        seats = [_seats(match_id, game, entries) for match_id, game in zip(ids, played, strict=True)]
        bulk.insert(Seat, (seat for of_match in seats for seat in of_match))
        for match, of_match in zip(matches, seats, strict=True):
            changes.count(match, of_match, released=True)
        Round.objects.filter(pk=round_.pk).update(matches=F("matches") + len(played), done=F("done") + len(played))
    changes.save()
    stage.rounds = stage.planned_rounds = max([stage.planned_rounds, *(game.round for game in games)])
    stage.seats = max([stage.seats, *(len(game.seats) for game in games)])
    stage.map_ids = list(maps.values())
    stage.save(update_fields=["rounds", "planned_rounds", "seats", "map_ids"])


def amend(stage: Stage, changed: dict[int, PlayedGame]) -> None:
    """Replace stored results. A match that a ruling has voided stays void. Call with the competition locked."""
    entries = _entries(stage, [])
    changes = Changes(stage.pk)
    for match_id, game in changed.items():
        match = Match.objects.select_related("round").get(pk=match_id)
        counts = match.state == Match.State.DONE
        if counts:
            changes.count(match, list(match.seats.all()), released=True, sign=-1)
        match.seats.all().delete()
        seats = _seats(match_id, game, entries)
        bulk.insert(Seat, seats)
        match.turns = game.turns
        match.ending = _ending(game)
        if counts:
            changes.count(match, seats, released=True)
            match.feed_position = next_feed_positions(stage.competition_id, 1)[0]
        match.save()
    changes.save()


def _stored(stage: Stage) -> dict[int, PlayedGame]:
    seats: dict[int, list[PlayedSeat]] = defaultdict(list)
    rows = Seat.objects.filter(match__stage=stage).values_list("match", "bot__name", "rank", "score", "fault")
    for match_id, bot, rank, score, fault in rows.iterator():
        seats[match_id].append(PlayedSeat(bot, rank or 0, score, Fault(fault) if fault else None))
    matches = stage.matches.order_by("pk").values_list("pk", "round__number", "map__name", "turns")
    return {pk: PlayedGame(0, "", number, name, tuple(seats[pk]), turns) for pk, number, name, turns in matches}


def _keys(games: Iterable[PlayedGame]) -> list[Key]:
    seen = Counter[tuple[int, str, tuple[str, ...]]]()
    keys = []
    for game in games:
        meeting = (game.round, game.map.casefold(), tuple(sorted(seat.bot.casefold() for seat in game.seats)))
        keys.append((*meeting, seen[meeting]))
        seen[meeting] += 1
    return keys


def _result(game: PlayedGame) -> object:
    return game.turns, {seat.bot.casefold(): (seat.rank, seat.score, seat.fault) for seat in game.seats}


def _entries(stage: Stage, names: Iterable[str]) -> dict[str, Entry]:
    """By folded name, with a new bot for each name that has none yet."""
    entries = {entry.entrant.bot.name.casefold(): entry for entry in stage.entries.select_related("entrant__bot")}
    handles = {entry.entrant.handle.lower() for entry in entries.values()}
    for name in dict.fromkeys(names):
        if name.casefold() not in entries:
            handle = handle_for(name)
            while handle.lower() in handles:
                handle = f"{handle[:100]}-{len(entries) + 1}"
            handles.add(handle.lower())
            bot = creation.new_bot(stage.competition.game, name, Bot.Kind.IMPORTED, is_public=False)
            entrant = Entrant.objects.create(competition=stage.competition, bot=bot, handle=handle)
            entries[name.casefold()] = Entry.objects.create(stage=stage, entrant=entrant, seeding=len(entries) + 1)
        elif entries[name.casefold()].entrant.disqualified_by_id:
            raise Invalid(f"The file has new games of {name}, which is disqualified here. Undo that ruling first.")
    return entries


def _maps(stage: Stage, names: Iterable[str]) -> dict[str, int]:
    maps = {name.casefold(): pk for name, pk in stage.competition.maps.values_list("name", "pk")}
    for name in dict.fromkeys(names):
        if name.casefold() not in maps:
            maps[name.casefold()] = Map.objects.create(competition=stage.competition, name=name, text="").pk
    return maps


@cache
def _empty_seat() -> Seat:
    return Seat()


def _seats(match_id: int, game: PlayedGame, entries: dict[str, Entry]) -> list[Seat]:
    return [
        bulk.like(
            _empty_seat(),
            match_id=match_id,
            position=position,
            entry_id=(entry := entries[seat.bot.casefold()]).pk,
            bot_id=entry.entrant.bot_id,
            rank=seat.rank,
            score=seat.score,
            fault=seat.fault.value if seat.fault else "",
            detail=FAULT_DETAILS[seat.fault] if seat.fault else "",
        )
        for position, seat in enumerate(game.seats)
    ]


def _ending(game: PlayedGame) -> str:
    first = [f"{{{position}}}" for position, seat in enumerate(game.seats) if seat.rank == 1]
    sentences = [f"{first[0]} won." if len(first) == 1 else f"{' and '.join(first)} drew."]
    sentences += [f"{{{n}}} {FAULT_DETAILS[seat.fault]}." for n, seat in enumerate(game.seats) if seat.fault]
    if label := "".join(letter for letter in game.label if letter.isprintable() and letter not in "{}"):
        sentences.append(f"It is game {label} of the imported file.")
    return " ".join(sentences)
