"""Stores fixtures as a round's matches."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from math import comb
from typing import NamedTuple

import orjson
from django.db import transaction
from django.db.models import F, Max, TextField
from django.db.models.functions import Cast

from games.seeds import derive_seed
from orchestrator.formats.fixtures import Fixture
from orchestrator.formats.round_robin import round_robin
from orchestrator.infra import bulk, notify
from orchestrator.infra.locks import lock_competition
from orchestrator.matches import corrections, terms
from orchestrator.models import Entry, Match, PartialRound, Round, Seat, Stage, Version
from orchestrator.models.identifiers import new_public_id

UNPLAYED = (*Match.OPEN, Match.State.FAILED)
PIECE = 10_000
"""A round robin stores at most so many matches in one transaction, since others may be waiting to write."""


class _Seated(NamedTuple):
    bot: int
    version: int | None
    needs: frozenset[str]


def store_round(stage: Stage, fixtures: Iterable[Fixture], label: str = "", bye: int | None = None) -> bool:
    """Store the stage's next round. False if another coordinator, or an organiser, changed the stage first."""
    return _store_rounds(stage, [list(fixtures)], label, bye)


@transaction.atomic
def store_round_robin(stage: Stage, entries: list[int], maps: Sequence[int], rounds: int) -> bool:
    """As `store_round`, for several. Of a large round it stores the first piece, and `store_piece` the rest."""
    size = comb(len(entries), 2)
    numbers = range(stage.planned_rounds + 1, stage.planned_rounds + 1 + max(min(rounds, PIECE // size), 1))
    if not _store_rounds(stage, [list(islice(round_robin(entries, maps, number), PIECE)) for number in numbers]):
        return False
    if size > PIECE:
        round_ = stage.round_set.get(number=stage.planned_rounds)
        PartialRound.objects.create(round=round_, entries=entries, maps=list(maps), left=size - PIECE)
    return True


def _store_rounds(stage: Stage, schedules: Sequence[list[Fixture]], label: str = "", bye: int | None = None) -> bool:
    last = stage.planned_rounds + len(schedules)
    with transaction.atomic():
        lock_competition(stage.competition_id)
        same = {name: getattr(stage, name) for name in ("planned_rounds", "rounds", "hidden", "public_state")}
        if not Stage.objects.filter(pk=stage.pk, state=Stage.State.RUNNING, **same).update(planned_rounds=last):
            return False
        released = not stage.hidden and stage.public_state == Stage.State.RUNNING
        rounds = Round.objects.bulk_create(
            Round(stage=stage, number=number, label=label, released=released, bye_id=bye, matches=len(fixtures))
            for number, fixtures in enumerate(schedules, start=stage.planned_rounds + 1)
        )
        added = _store(stage, dict(zip(rounds, schedules, strict=True)), are_ready=not stage.learning)
        if stage.has_set_matches:
            _void_dropped_maps(stage, added)
    stage.planned_rounds = last
    return True


@transaction.atomic
def store_piece(stage: Stage) -> bool:
    """False if every round is whole."""
    lock_competition(stage.competition_id)
    rest = PartialRound.objects.filter(round__stage=stage).select_related("round").first()
    if rest is None:
        return False
    start = comb(len(rest.entries), 2) - rest.left
    fixtures = list(islice(round_robin(rest.entries, rest.maps, rest.round.number, start), PIECE))
    _void_dropped_maps(stage, _add(stage, rest.round, fixtures))
    rest.left -= len(fixtures)
    if rest.left:
        rest.save(update_fields=["left"])
    else:
        rest.delete()
    return True


def add_matches(stage: Stage, round_: Round, fixtures: Sequence[Fixture]) -> None:
    """Call with the competition locked. They come after any that the round has."""
    first = round_.match_set.aggregate(last=Max("ordinal", default=-1))["last"] + 1 if round_.matches else 0
    added = _add(stage, round_, fixtures, first)
    if stage.has_set_matches:
        _void_dropped_maps(stage, added)


def _add(stage: Stage, round_: Round, fixtures: Sequence[Fixture], first: int = 0) -> dict[int, Fixture]:
    Round.objects.filter(pk=round_.pk).update(matches=F("matches") + len(fixtures))
    return _store(stage, {round_: fixtures}, first)


def _store(
    stage: Stage, schedules: Mapping[Round, Sequence[Fixture]], first: int = 0, are_ready: bool = False
) -> dict[int, Fixture]:
    """Their ordinals count from `first`. Returns them by their matches' keys."""
    competition = stage.competition
    placed = [(round_, fixture) for round_, fixtures in schedules.items() for fixture in fixtures]
    entries = _seated({entry for _, fixture in placed for entry in fixture.seats})
    pinned = terms.of_stage(stage)
    needs_of = cache(lambda *bots: terms.seating_needs(pinned, bots))
    state = Match.State.READY if are_ready else Match.State.BLOCKED
    blank = Match(game=competition.game, competition=competition, stage=stage, state=state)
    matches = (
        bulk.like(
            blank,
            public_id=new_public_id(),
            round_id=round_.pk,
            ordinal=first + fixture.ordinal,
            series=fixture.series,
            map_id=fixture.map,
            seed=derive_seed(stage.seed, round_.number, fixture.ordinal if fixture.task is None else fixture.task),
            needs=needs_of(*(entries[entry].needs for entry in fixture.seats)),
        )
        for round_, fixture in placed
    )
    bulk.insert(Match, matches)
    lowest = first + min((fixture.ordinal for _, fixture in placed), default=0)
    added = Match.objects.filter(round__in=list(schedules), ordinal__gte=lowest)
    keys = {(round_id, ordinal): key for key, round_id, ordinal in added.values_list("pk", "round", "ordinal")}
    stored = {keys[round_.pk, first + fixture.ordinal]: fixture for round_, fixture in placed}
    empty = Seat()
    seats = (
        bulk.like(
            empty,
            match_id=key,
            position=position,
            entry_id=entry,
            bot_id=entries[entry].bot,
            version_id=entries[entry].version,
        )
        for key, fixture in stored.items()
        for position, entry in enumerate(fixture.seats)
    )
    bulk.insert(Seat, seats)
    # Scheduled and void at once, so that undoing the ruling gives a disqualified bot all of its games.
    for entrant in competition.entrants.exclude(disqualified_by=None).select_related("disqualified_by"):
        corrections.void(added.filter(seats__entry__entrant=entrant), entrant.disqualified_by)
    if are_ready and competition.entrants.filter(bot__retired_at__isnull=False).exists():
        corrections.void(added.filter(seats__bot__retired_at__isnull=False), ruling=None)
    notify.competition_changed(competition.slug, public=any(round_.released for round_ in schedules))
    return stored


def _seated(keys: Collection[int]) -> dict[int, _Seated]:
    """Read as plain values: a model for each of 10,000 bots would take longer than storing their matches."""
    as_text = [Cast(name, TextField()) for name in ("version__program", "version__parameters")]
    rows = Entry.objects.order_by().values_list("pk", "entrant__bot", "version", "version__language", *as_text)
    seated = {}
    known: dict[bytes, frozenset[str]] = {}
    # PostgreSQL reads every version for a batch of any size, so batches are large.
    for batch in bulk.batches(keys, PIECE):
        for key, bot, version, language, *texts in rows.filter(pk__in=batch):
            program, parameters = (orjson.loads(text or "null") for text in texts)
            # Most programs differ in nothing but their artifact, which asks nothing of a worker.
            kind = orjson.dumps([language, (program or {}) | {"artifact": None}, bool(parameters)])
            if kind not in known:
                known[kind] = frozenset(
                    terms.bot_needs(Version(language=language, program=program, parameters=parameters))
                )
            seated[key] = _Seated(bot, version, known[kind])
    return seated


def _void_dropped_maps(stage: Stage, added: dict[int, Fixture]) -> None:
    """A ruling that voided a whole map covers the matches that are added on it, so that all bots stay on a par."""
    for ruling in stage.competition.rulings.filter(kind="void", undone_at=None):
        on_it = [key for key, fixture in added.items() if fixture.map == ruling.details.get("dropped_map")]
        if on_it and ruling.details.get("stage") in (None, stage.number):
            ruling.details["voided"] = [*ruling.details.get("voided", []), *on_it]
            ruling.save(update_fields=["details"])
            corrections.void(Match.objects.filter(pk__in=on_it), ruling)
