"""A ladder between two rounds: ratings go on record, new bots and versions step on, and at the end it closes."""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q, Sum
from django.utils import timezone

from orchestrator.access import SYSTEM
from orchestrator.competitions.scope import scope_of
from orchestrator.competitions.standings import standings
from orchestrator.formats.ladder import PLACEMENT_GAMES, LadderEntry
from orchestrator.infra import notify
from orchestrator.matches import corrections, learning
from orchestrator.models import Attempt, Entry, EntryTally, Match, RatingPoint, Stage
from orchestrator.stats.ratings import AVERAGE

from . import pinning, qualifying


def rate(stage: Stage) -> None:
    """Record the ratings after the latest round, once. No later round has begun, so they give none away."""
    round_ = stage.round_set.filter(number=stage.planned_rounds, done__gt=0, ratings=None).first()
    if round_ is None:
        return
    rows = standings(scope_of(SYSTEM, stage.competition.slug, stage.number)).rows
    now = timezone.now()
    points = [
        RatingPoint(round=round_, entry_id=row.player.entry_id, rating=row.rating.elo, margin=row.rating.margin, at=now)
        for row in rows
        if row.rating
    ]
    RatingPoint.objects.bulk_create(points, ignore_conflicts=True)
    notify.competition_changed(stage.competition.slug, public=round_.released)


def changes_due(stage: Stage) -> dict[int, pinning.Pick | None]:
    """Entrant -> the version that should take its place on the ladder, or None if it should step off."""
    entries = stage.entries.values_list("entrant", "version", "active", "entrant__disqualified_by")
    members = {entrant for entrant, *_ in entries}
    playing = {entrant: version for entrant, version, active, _ in entries if active}
    picks = sorted(pinning.picks(stage, built_only=True), key=lambda pick: pick.entrant.pk not in playing)
    wanted = {
        pick.entrant.pk: pick
        for pick in qualifying.admitted(stage, picks)
        if stage.take is None or pick.entrant.pk in members
    }
    # A disqualified bot stays in the table, marked as such.
    disqualified = {entrant for entrant, _, _, ruling in entries if ruling}
    leaving: dict[int, pinning.Pick | None] = dict.fromkeys(playing.keys() - wanted.keys() - disqualified)
    return leaving | {entrant: pick for entrant, pick in wanted.items() if playing.get(entrant) != pick.version_id}


def update_entries(stage: Stage) -> None:
    """Call with the competition locked. A new version inherits what its bot has learnt, but not its rating."""
    for entrant, pick in changes_due(stage).items():
        own = stage.entries.filter(entrant=entrant).order_by("pk")
        last = own.filter(active=True).last() or own.last()
        own.update(active=False)
        if pick and last and last.version_id == pick.version_id:
            own.filter(pk=last.pk).update(active=True)  # Leaving and coming back does not wipe a rating.
        elif pick:
            seeding = last.seeding if last else stage.entries.count() + 1
            entry = Entry.objects.create(stage=stage, entrant_id=entrant, version_id=pick.version_id, seeding=seeding)
            number = stage.planned_rounds + 1
            files = learning.snapshot_read_in(last, number) if last and stage.learning else None
            learning.begin(entry, pick.entrant.bot.starting_data if files is None else files, number)
        notify.competition_changed(stage.competition.slug)


def available_entries(stage: Stage) -> list[LadderEntry]:
    """Those who can play now. A new version is matched by the rating of the one before."""
    entries = stage.entries.filter(active=True, entrant__disqualified_by=None, entrant__bot__retired_at=None)
    if stage.learning:
        entries = entries.filter(learned_through=stage.planned_rounds)  # The rest wait for a ruling on a failed match.
    latest = stage.round_set.filter(done__gt=0).last()
    ratings = dict(RatingPoint.objects.filter(round=latest).values_list("entry__entrant", "rating")) if latest else {}
    games = _games(stage)
    return [
        LadderEntry(entry, ratings.get(entrant, AVERAGE), games.get(entry, 0))
        for entry, entrant in entries.values_list("pk", "entrant")
    ]


def close(stage: Stage, closing: datetime) -> None:
    """Only what had ended by the closing time counts, however late the coordinator comes to it. A match that had,
    and is being played again by a ruling, is waited for."""
    matches = Match.objects.filter(stage=stage)
    unplayed = Q(state__in=[*Match.OPEN, Match.State.FAILED])
    in_time = Attempt.objects.filter(match=OuterRef("pk"), state=Attempt.State.REPORTED, ended_at__lte=closing)
    corrections.void(matches.filter(unplayed | Q(finished_at__gt=closing), ~Exists(in_time)), None)
    if matches.filter(unplayed).exists():
        return
    games = _games(stage)
    for entry in stage.entries.filter(active=True):
        placed = [
            pk
            for pk in stage.entries.filter(entrant=entry.entrant_id).order_by("pk").values_list("pk", flat=True)
            if games.get(pk, 0) >= PLACEMENT_GAMES
        ]
        if placed and entry.pk not in placed:
            Entry.objects.filter(pk=entry.pk).update(active=False)
            Entry.objects.filter(pk=placed[-1]).update(active=True)


def _games(stage: Stage) -> dict[int, int]:
    return dict(EntryTally.objects.filter(stage=stage).values_list("entry").annotate(Sum("games")))
