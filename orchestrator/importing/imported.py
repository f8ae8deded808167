"""Stores games that were played elsewhere as done matches. They have no versions; `replays` may add replays.

The long work comes first and holds no lock: `gather` and `amend`. Their `finish_` functions then share one transaction.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, count, groupby
from operator import attrgetter

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from games.interface import Fault
from games.matches.names import handle_for
from orchestrator.bots import creation
from orchestrator.errors import Invalid
from orchestrator.infra import bulk, prepared
from orchestrator.infra.locks import lock_competition
from orchestrator.matches.ledger import next_feed_positions
from orchestrator.matches.tallies import Changes
from orchestrator.models import Bot, Entrant, Entry, Map, Match, Round, Seat, Stage
from orchestrator.models.identifiers import new_public_id

from . import drafts, replays
from .result_files.played import PlayedGame, PlayedSeat

Key = tuple[int, str, tuple[str, ...], int]
"""What makes a game the same in two copies of a file: its round, map and bots, and how many such came before it."""

SEAT_PAIRS_A_BATCH = 4000
"""A thousand games of two bots. A game costs the square of its seats in tallies."""
KEYS_A_QUERY = 1000
MAX_ENDING = 1000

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


def matches_of(stage: Stage, games: Sequence[PlayedGame]) -> dict[int, PlayedGame]:
    """By stored match: the game of the file that it is, with the same bots in the same seats and the same result."""
    matches = _stored(stage)
    stored = dict(zip(_keys(matches.values()), matches, strict=True))
    found = {stored[key]: game for key, game in zip(_keys(games), games, strict=True) if key in stored}
    return {pk: game for pk, game in found.items() if _seating(game) == _seating(matches[pk])}


def _seating(game: PlayedGame) -> object:
    return [(seat.bot.casefold(), seat.rank) for seat in game.seats]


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


@dataclass(frozen=True)
class Addition:
    """New games that are stored in a draft, and what is left to do to make them a stage's own."""

    draft: Stage
    stage: Stage
    """The draft itself, for a first import."""
    games: Sequence[PlayedGame]
    entries: dict[int, int]
    """The draft's entry -> the stage's, for each bot that the stage has already."""
    rounds: list[tuple[Round, Round]]
    """The draft's round and the stage's, for each round that the stage has already."""
    map_ids: list[int]
    tallies: Changes


@dataclass(frozen=True)
class Amendment:
    stage: Stage
    matches: list[Match]
    seats: list[Seat]
    tallies: Changes


@transaction.atomic
def add(stage: Stage, games: Sequence[PlayedGame]) -> None:
    """Store games straight in any stage, holding the lock throughout. For a site that serves nobody else."""
    lock_competition(stage.competition_id)
    stage.competition.refresh_from_db(fields=["feed_position"])
    finish_adding(gather(stage, games))


def gather(stage: Stage, games: Sequence[PlayedGame], draft: Stage | None = None) -> Addition:
    """Store new games of `stage` in a draft, a batch at a time. A first import's stage is its own draft."""
    draft = draft or stage
    known = _entries(stage)
    entries = _draft_entries(draft, (seat.bot for game in games for seat in game.seats), known)
    maps = _maps(stage, draft, (game.map for game in games))
    known_rounds = {round_.number: round_ for round_ in stage.round_set.all()}
    rounds = _draft_rounds(draft, games)
    final_entries = entries | known
    final_rounds = rounds | known_rounds
    ordinals = Counter({number: round_.matches for number, round_ in known_rounds.items()})
    positions = count(stage.competition.feed_position + 1)
    tallies = Changes(stage.pk)
    pattern = Match(game=stage.competition.game, competition_id=draft.competition_id, stage=draft, seed=0)
    now = timezone.now()
    widest = max((len(game.seats) for game in games), default=2)
    for batch in bulk.batches(sorted(games, key=attrgetter("round")), max(1, SEAT_PAIRS_A_BATCH // widest**2)):
        matches = []
        for number, played in groupby(batch, attrgetter("round")):
            in_final_round = Match(round=final_rounds[number])
            for game in played:
                facts = {"map_id": maps[game.map.casefold()], "turns": game.turns}
                tallies.count(bulk.like(in_final_round, **facts), _seats(0, game, final_entries), released=True)
                match = bulk.like(
                    pattern,
                    public_id=new_public_id(),
                    state=Match.State.DONE.value,
                    round_id=rounds[number].pk,
                    ordinal=ordinals[number],
                    ending=_ending(game),
                    finished_at=game.finished_at or now,
                    feed_position=next(positions),
                    **facts,
                )
                matches.append(match)
                ordinals[number] += 1
        with transaction.atomic():
            drafts.keep_alive(draft)
            _insert(matches, batch, entries)
            if draft == stage:
                tallies.save()
    return Addition(
        draft,
        stage,
        games,
        entries={entry.pk: known[name].pk for name, entry in entries.items() if name in known},
        rounds=[(round_, known_rounds[number]) for number, round_ in rounds.items() if number in known_rounds],
        map_ids=list(maps.values()),
        tallies=tallies,
    )


def finish_adding(addition: Addition) -> None:
    """Call with the competition locked, and unchanged since `gather`."""
    stage = addition.stage
    drafts.keep_alive(addition.draft)
    if addition.draft != stage:
        _move_out_of_draft(addition)
    addition.tallies.save()
    next_feed_positions(stage.competition_id, len(addition.games))
    stage.rounds = stage.planned_rounds = max([stage.planned_rounds, *(game.round for game in addition.games)])
    stage.seats = max([stage.seats, *(len(game.seats) for game in addition.games)])
    stage.map_ids = addition.map_ids
    stage.has_sides |= any(game.seats[0].side is not None for game in addition.games)
    stage.save(update_fields=["rounds", "planned_rounds", "seats", "has_sides", "map_ids"])


def amend(stage: Stage, changed: dict[int, PlayedGame]) -> Amendment:
    """Work out how stored results are to be replaced, and write nothing. A match that is void stays void."""
    entries = _entries(stage)
    amendment = Amendment(stage, [], [], Changes(stage.pk))
    for keys in bulk.batches(changed, KEYS_A_QUERY):
        for match in Match.objects.filter(pk__in=keys).select_related("round").prefetch_related("seats"):
            game = changed[match.pk]
            seats = _seats(match.pk, game, entries)
            counts = match.state == Match.State.DONE
            if counts:
                amendment.tallies.count(match, list(match.seats.all()), released=True, sign=-1)
            match.turns = game.turns
            match.ending = _ending(game)
            if counts:
                amendment.tallies.count(match, seats, released=True)
            amendment.matches.append(match)
            amendment.seats.extend(seats)
    return amendment


def finish_amending(amendment: Amendment) -> None:
    """Call with the competition locked, and unchanged since `amend`."""
    for batch in bulk.batches(amendment.matches, KEYS_A_QUERY):
        Seat.objects.filter(match__in=[match.pk for match in batch]).delete()
        replays.forget([match.pk for match in batch])
    bulk.insert(Seat, amendment.seats)
    counting = [match for match in amendment.matches if match.state == Match.State.DONE]
    positions = next_feed_positions(amendment.stage.competition_id, len(counting))
    for match, position in zip(counting, positions, strict=True):
        match.feed_position = position
    for match in amendment.matches:
        prepared.update(
            Match, {"id": match.pk}, turns=match.turns, ending=match.ending, feed_position=match.feed_position
        )
    amendment.tallies.save()


def _insert(matches: list[Match], games: Sequence[PlayedGame], entries: dict[str, Entry]) -> None:
    bulk.insert(Match, matches)
    stored = Match.objects.filter(public_id__in=[match.public_id for match in matches])
    keys = dict(stored.values_list("public_id", "pk"))
    seats = (_seats(keys[match.public_id], game, entries) for match, game in zip(matches, games, strict=True))
    bulk.insert(Seat, chain.from_iterable(seats))


def _move_out_of_draft(addition: Addition) -> None:
    """Rows of bots and rounds that the stage has already stay behind, to be thrown away with the draft."""
    draft = addition.draft
    stage = addition.stage
    competition = stage.competition
    for in_draft, own in addition.entries.items():
        Seat.objects.filter(entry=in_draft).update(entry=own)
    newcomers = draft.entries.exclude(pk__in=addition.entries)
    Entrant.objects.filter(entries__in=newcomers).update(competition=competition)
    newcomers.update(stage=stage)
    draft.competition.maps.update(competition=competition)
    for added, round_ in addition.rounds:
        added.match_set.update(round=round_, stage=stage, competition=competition)
        Round.objects.filter(pk=round_.pk).update(matches=F("matches") + added.matches, done=F("done") + added.done)
    draft.round_set.exclude(number__in=stage.round_set.values("number")).update(stage=stage)
    draft.matches.update(stage=stage, competition=competition)


def _stored(stage: Stage) -> dict[int, PlayedGame]:
    seats: dict[int, list[PlayedSeat]] = defaultdict(list)
    rows = Seat.objects.filter(match__stage=stage).values_list("match", "bot__name", "rank", "score", "fault", "side")
    for match_id, bot, rank, score, fault, side in rows.iterator():
        seats[match_id].append(PlayedSeat(bot, rank or 0, score, Fault(fault) if fault else None, side))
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
    return game.turns, {seat.bot.casefold(): (seat.rank, seat.score, seat.fault, seat.side) for seat in game.seats}


def _entries(stage: Stage) -> dict[str, Entry]:
    """By folded name."""
    return {entry.entrant.bot.name.casefold(): entry for entry in stage.entries.select_related("entrant__bot")}


def _draft_entries(draft: Stage, names: Iterable[str], known: dict[str, Entry]) -> dict[str, Entry]:
    """By folded name, with a new bot for each name that is not known yet."""
    entries: dict[str, Entry] = {}
    handles = {entry.entrant.handle.lower() for entry in known.values()}
    for name in dict.fromkeys(names):
        if name.casefold() in entries:
            continue
        old = known.get(name.casefold())
        if old and old.entrant.disqualified_by_id:
            raise Invalid(f"The file has new games of {name}, which is disqualified here. Undo that ruling first.")
        if old and old.stage_id == draft.pk:
            entries[name.casefold()] = old
            continue
        handle = old.entrant.handle if old else _free_handle(name, handles)
        handles.add(handle.lower())
        with transaction.atomic():
            drafts.keep_alive(draft)
            game = draft.competition.game
            bot = old.entrant.bot if old else creation.new_bot(game, name, Bot.Kind.IMPORTED, is_public=False)
            entrant = Entrant.objects.create(competition=draft.competition, bot=bot, handle=handle)
            entries[name.casefold()] = Entry.objects.create(stage=draft, entrant=entrant, seeding=len(handles))
    return entries


def _free_handle(name: str, taken: set[str]) -> str:
    plain = handle_for(name)
    numbered = (f"{plain[:100]}-{number}" for number in count(len(taken) + 1))
    return next(handle for handle in chain([plain], numbered) if handle.lower() not in taken)


def _maps(stage: Stage, draft: Stage, names: Iterable[str]) -> dict[str, int]:
    maps = {name.casefold(): pk for name, pk in stage.competition.maps.values_list("name", "pk")}
    for name in dict.fromkeys(names):
        if name.casefold() not in maps:
            maps[name.casefold()] = Map.objects.create(competition=draft.competition, name=name, text="").pk
    return maps


def _draft_rounds(draft: Stage, games: Sequence[PlayedGame]) -> dict[int, Round]:
    sizes = Counter(game.round for game in games)
    begun = [round_ for round_ in draft.round_set.all() if round_.number in sizes]
    for round_ in begun:
        size = sizes.pop(round_.number)
        Round.objects.filter(pk=round_.pk).update(matches=F("matches") + size, done=F("done") + size)
    new = sorted(sizes.items())
    rounds = [Round(stage=draft, number=number, released=True, matches=size, done=size) for number, size in new]
    for batch in bulk.batches(rounds, KEYS_A_QUERY):
        Round.objects.bulk_create(batch)
    return {round_.number: round_ for round_ in [*begun, *rounds]}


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
            side=seat.side,
            fault=seat.fault.value if seat.fault else "",
            detail=FAULT_DETAILS[seat.fault] if seat.fault else "",
        )
        for position, seat in enumerate(game.seats)
    ]


def _ending(game: PlayedGame) -> str:
    first = [f"{{{position}}}" for position, seat in enumerate(game.seats) if seat.rank == 1]
    sides = {seat.side for seat in game.seats if seat.rank == 1}
    is_won = len(first) == 1 or (len(sides) == 1 and None not in sides)
    sentences = [f"{' and '.join(first)} {'won' if is_won else 'drew'}."]
    sentences += [f"{{{n}}} {FAULT_DETAILS[seat.fault]}." for n, seat in enumerate(game.seats) if seat.fault]
    if game.recorded and game.recorded.ending:
        sentences = ["".join(filter(str.isprintable, game.recorded.ending[:MAX_ENDING]))]
    if label := "".join(letter for letter in game.label if letter.isprintable() and letter not in "{}"):
        sentences.append(f"It is game {label} of the imported file.")
    return " ".join(sentences)
