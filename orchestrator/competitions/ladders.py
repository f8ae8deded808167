"""A ladder between two rounds: ratings go on record, new bots and versions step on, and at the end it closes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.lookups import IsNull
from django.utils import timezone

from orchestrator.access import SYSTEM
from orchestrator.competitions.scope import scope_of
from orchestrator.competitions.standings import bring_up_to_date, has_stored_fit, latest_standings
from orchestrator.formats.ladder import PLACEMENT_GAMES, LadderEntry
from orchestrator.infra import bulk, notify, waiting_requests
from orchestrator.infra.locks import lock_competition
from orchestrator.matches import corrections, learning, terms
from orchestrator.models import Attempt, Bot, Entry, EntryTally, Match, RatingPoint, Seat, Snapshot, Stage
from orchestrator.stats.ratings import AVERAGE

from . import fits, pinning, qualifying
from .cutoffs import own_deadline


def rate(stage: Stage, has_closed: bool = False) -> None:
    """Record the ratings after the latest round, once. No later round has begun, so they give none away."""
    round_ = stage.round_set.filter(number=stage.planned_rounds, done__gt=0, ratings=None).first()
    if round_ is None:
        return
    scope = scope_of(SYSTEM, stage.competition.slug, stage.number)
    # A large ladder does not wait for a fit between rounds, so its record may lack some of this round's results.
    is_last = has_closed or (stage.rounds is not None and stage.planned_rounds >= stage.rounds)
    bring_up_to_date(scope, but_for=0 if is_last else round_.done)
    rated = latest_standings(scope).ratings
    blank = RatingPoint(round=round_, at=timezone.now())
    active = set(stage.entries.filter(active=True).order_by().values_list("pk", flat=True))
    points = [
        bulk.like(blank, entry_id=entry, rating=rating.elo, margin=rating.margin)
        for entry, rating in rated.items()
        if entry in active
    ]
    with transaction.atomic():
        lock_competition(stage.competition_id)
        if not round_.ratings.exists():
            bulk.insert(RatingPoint, points)
    notify.competition_changed(stage.competition.slug, public=round_.released)


def changes_due(stage: Stage, among: Collection[int] | None = None) -> dict[int, pinning.Pick | None]:
    """Entrant -> the version that should take its place on the ladder, or None if it should step off.

    A version that is there already is named too when its bot has new starting data. Entrants that are not `among`
    those given may be left out.
    """
    active = stage.entries.filter(active=True).order_by()
    choosers = pinning.choosers(stage, built_only=True)
    # With one bot for each owner, an entrant's place depends on the others.
    if among is not None and len(among) <= bulk.BATCH and not stage.one_per_owner:
        active = active.filter(entrant__in=among)
        choosers = choosers.filter(pk__in=among)
    playing = dict(active.values_list("entrant", "version"))
    steady, picks = _picks_in_doubt(stage, choosers, playing)
    picks.sort(key=lambda pick: pick.entrant.pk not in playing)
    members = set(stage.entries.order_by().values_list("entrant", flat=True)) if stage.take else set()
    wanted = {
        pick.entrant.pk: pick
        for pick in qualifying.admitted(stage, picks)
        if stage.take is None or pick.entrant.pk in members
    }
    # A disqualified bot stays in the table, marked as such.
    disqualified = set(stage.competition.entrants.exclude(disqualified_by=None).values_list("pk", flat=True))
    leaving: dict[int, pinning.Pick | None] = dict.fromkeys(playing.keys() - steady - wanted.keys() - disqualified)
    changed = {entrant: pick for entrant, pick in wanted.items() if playing.get(entrant) != pick.version_id}
    with_data = {
        entry.entrant_id: wanted[entry.entrant_id]
        for batch in bulk.batches(key for key, pick in wanted.items() if pick.entrant.bot.starting_data_at)
        for entry in active.filter(entrant__in=batch).order_by("seeding", "pk")
        if _data_is_due(stage, entry, wanted[entry.entrant_id].entrant.bot)
    }
    return leaving | changed | with_data


def _picks_in_doubt(
    stage: Stage, choosers: QuerySet[Any], playing: Mapping[int, int | None]
) -> tuple[set[int], list[pinning.Pick]]:
    """The entrants that plainly stay as they are, as nearly all of a large ladder's do, and the others' picks."""
    has_data = IsNull(F("bot__starting_data_at"), False)
    rows = list(choosers.order_by("pk").values_list("pk", "chosen", "eligible", has_data, "bot__team", "bot__owner"))
    bots_of = Counter(qualifying.owner_key(team, owner) for *_, team, owner in rows)
    steady = {
        key
        for key, chosen, eligible, with_data, team, owner in rows
        if chosen and chosen == playing.get(key) and eligible and not with_data
        if not stage.one_per_owner or bots_of[qualifying.owner_key(team, owner)] == 1
    }
    others = bulk.batches(key for key, *_ in rows if key not in steady)
    return steady, [pick for batch in others for pick in pinning.picks_of(choosers.filter(pk__in=batch))]


def update_entries(stage: Stage, among: Collection[int]) -> None:
    """Call with the competition locked. Each version has one record, to which it returns after a rollback or a
    withdrawal. What has been learnt belongs to the bot, and passes from version to version."""
    changes = changes_due(stage, among)
    entries_of = _in_order_of_play(stage, changes)
    seedings = count(stage.entries.count() + 1)
    stepping_on: list[Entry] = []
    snapshots: list[Snapshot] = []
    for entrant, pick in changes.items():
        if pick is None:
            continue
        own = entries_of[entrant]
        last = next((entry for entry in own if entry.active), own[-1] if own else None)
        entry = _entry_of(pick, own)
        if entry is None:
            place = next(seedings)
            seeding = last.seeding if last else place
            entry = Entry(stage=stage, entrant_id=entrant, version_id=pick.version_id, seeding=seeding)
        snapshots += _give_files(stage, entry, last, pick.entrant.bot)
        stepping_on.append(entry)
    for batch in bulk.batches(changes):
        Entry.objects.filter(stage=stage, entrant__in=batch, active=True).update(active=False)
    for entry in stepping_on:
        if entry.pk:
            entry.active = True
            entry.save()
    Entry.objects.bulk_create(entry for entry in stepping_on if not entry.pk)
    Snapshot.objects.bulk_create(
        snapshots, update_conflicts=True, unique_fields=["entry", "round_number"], update_fields=["files"]
    )
    if changes:
        notify.competition_changed(stage.competition.slug)


def _in_order_of_play(stage: Stage, entrants: Iterable[int]) -> dict[int, list[Entry]]:
    """Each entrant's entries, ending with the one that played last."""
    latest = Seat.objects.filter(entry=OuterRef("pk")).order_by("-match_id").values("match")[:1]
    entries = Entry.objects.filter(stage=stage).annotate(last_match=Subquery(latest))
    own: dict[int, list[Entry]] = defaultdict(list)
    for batch in bulk.batches(entrants):
        for entry in entries.filter(entrant__in=batch).order_by(F("last_match").asc(nulls_first=True), "pk"):
            own[entry.entrant_id].append(entry)
    return own


def _entry_of(pick: pinning.Pick, own: list[Entry]) -> Entry | None:
    return next((entry for entry in reversed(own) if entry.version_id == pick.version_id), None)


def _data_is_due(stage: Stage, entry: Entry, bot: Bot) -> bool:
    if bot.starting_data_at in (None, entry.starting_data_at):
        return False
    if stage.learning and entry.learned_through < stage.planned_rounds:
        return False  # A failed match keeps its last round unsealed.
    deadline = own_deadline(stage, entrant=entry.entrant_id)
    return not (deadline and bot.starting_data_at and deadline < bot.starting_data_at)


def _give_files(stage: Stage, entry: Entry, last: Entry | None, bot: Bot) -> list[Snapshot]:
    """What an entry reads in the next round, if that changes. Neither that nor the entry is saved here."""
    number = stage.planned_rounds + 1
    # Data that release 0.1.0 stored has no time, and reaches a ladder without learning with the next version.
    if last is None or (entry is not last and not stage.learning and bot.starting_data_at is None):
        files = bot.starting_data
        given_at = bot.starting_data_at
    elif _data_is_due(stage, last, bot):
        files = _with_starting_data(stage, learning.snapshot_read_in(last, number), bot)
        given_at = bot.starting_data_at
    elif entry is not last:
        files = learning.snapshot_read_in(last, number)
        given_at = last.starting_data_at
    else:
        return []
    entry.learned_through = number - 1
    entry.starting_data_at = given_at
    return [Snapshot(entry=entry, round_number=number, files=dict(files))]


def _with_starting_data(stage: Stage, learnt: learning.Files, bot: Bot) -> learning.Files:
    """Laid over what has been learnt, or in its place if the two together would pass the quota."""
    limits = terms.limits_of_stage(stage)
    files, problems = learning.merge(learnt, [learning.Written("", bot.starting_data)], limits)
    return files if stage.learning and not problems else bot.starting_data


def available_entries(stage: Stage) -> list[LadderEntry]:
    """Those who can play now. A new version is matched by the rating of the one before."""
    entries = stage.entries.filter(active=True, entrant__disqualified_by=None, entrant__bot__retired_at=None)
    if stage.learning:
        entries = entries.filter(learned_through=stage.planned_rounds)  # The rest wait for a ruling on a failed match.
    latest = stage.round_set.filter(done__gt=0).last()
    ratings = dict(RatingPoint.objects.filter(round=latest).values_list("entry__entrant", "rating")) if latest else {}
    entrant_of = dict(entries.values_list("pk", "entrant"))
    games = _games_of_placed(stage)
    for batch in bulk.batches(entrant_of.keys() - games.keys()):
        games |= _games(stage.entries.filter(pk__in=batch))
    return [
        LadderEntry(entry, ratings.get(entrant, AVERAGE), games.get(entry, 0)) for entry, entrant in entrant_of.items()
    ]


def _games_of_placed(stage: Stage) -> dict[int, int]:
    """From a large ladder's stored fit. It may be a round behind, which matters only to a version that is still new."""
    scope = scope_of(SYSTEM, stage.competition.slug, stage.number)
    if not has_stored_fit(scope):
        return {}
    fit = fits.stored(scope).fit
    games = fit.totals[:, fits.SUMS.index("games")]
    placed = games >= PLACEMENT_GAMES
    return dict(zip(fit.ratings.bots[placed].tolist(), games[placed].tolist(), strict=True))


def close(stage: Stage, closing: datetime) -> bool:
    """Only what had ended by the closing time counts, however late the coordinator comes to it. A match that had,
    and is being played again by a ruling, is waited for. False while a request that came in time may be waiting."""
    if not waiting_requests.settled_until(closing):
        return False
    matches = Match.objects.filter(stage=stage)
    unplayed = Q(state__in=[*Match.OPEN, Match.State.FAILED])
    in_time = Attempt.objects.filter(match=OuterRef("pk"), state=Attempt.State.REPORTED, ended_at__lte=closing)
    corrections.void(matches.filter(unplayed | Q(finished_at__gt=closing), ~Exists(in_time)), None)
    if not matches.filter(unplayed).exists():
        _settle_records(stage, closing)
    return True


def _settle_records(stage: Stage, closing: datetime) -> None:
    """A bot ends on the record of its chosen version, or if that has too few games, of the last that had enough."""
    games = _games(stage.entries.all())
    chosen = {pick.entrant.pk: pick for pick in pinning.picks(stage, closing, built_only=True)}
    active = list(stage.entries.filter(active=True))
    in_doubt = [entry for entry in active if not _is_settled(entry, chosen.get(entry.entrant_id), games)]
    entries_of = _in_order_of_play(stage, (entry.entrant_id for entry in in_doubt))
    for entry in in_doubt:
        placed = [each for each in entries_of[entry.entrant_id] if games.get(each.pk, 0) >= PLACEMENT_GAMES]
        if not placed:
            continue
        pick = chosen.get(entry.entrant_id)
        final = (pick and _entry_of(pick, placed)) or (entry if entry in placed else placed[-1])
        if final != entry:
            Entry.objects.filter(pk=entry.pk).update(active=False)
            Entry.objects.filter(pk=final.pk).update(active=True)


def _is_settled(entry: Entry, pick: pinning.Pick | None, games: dict[int, int]) -> bool:
    return games.get(entry.pk, 0) >= PLACEMENT_GAMES and (pick is None or pick.version_id == entry.version_id)


def _games(entries: QuerySet[Entry]) -> dict[int, int]:
    return dict(EntryTally.objects.filter(entry__in=entries.order_by()).values_list("entry").annotate(Sum("games")))
