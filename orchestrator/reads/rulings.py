"""What a ruling would do, and the record of those made. For organisers only."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Q, QuerySet

from orchestrator.access import Viewer, competition_to_organise, one
from orchestrator.competitions import rulings, updates
from orchestrator.competitions.embargo import BEGUN
from orchestrator.competitions.rulings import MAX_REASON_LENGTH as MAX_REASON_LENGTH
from orchestrator.competitions.rulings import OUR_FAILURE as OUR_FAILURE
from orchestrator.competitions.rulings import Action
from orchestrator.competitions.rulings import MatchFilter as MatchFilter
from orchestrator.errors import Invalid
from orchestrator.models import Attempt, Competition, Match, Ruling, Seat, Stage, Worker
from orchestrator.models.competitions import TAKES_NEW_VERSIONS
from orchestrator.reads.listings import after
from orchestrator.reads.matches import MatchLine, lines
from orchestrator.reads.terms import is_outdated

PAGE = 50
EXAMPLES = 8


@dataclass(frozen=True)
class RulingLine:
    id: str
    kind: str
    summary: str
    reason: str
    made_by: str
    made_at: datetime
    undone_by: str
    undone_at: datetime | None
    can_be_undone: bool


@dataclass(frozen=True)
class Effect:
    """One bot's results among the matches concerned."""

    name: str
    hue: int
    games: int
    firsts: int


@dataclass(frozen=True)
class Preview:
    title: str
    matches: int
    played: int
    """Those of them that have a result."""
    effects: list[Effect]
    examples: list[MatchLine]
    notes: list[str]
    """What follows from it that the numbers do not show."""


@dataclass(frozen=True)
class Choices:
    """Each a list of (value, label)."""

    stages: list[tuple[int, str]]
    bots: list[tuple[str, str]]
    maps: list[tuple[str, str]]
    workers: list[tuple[str, str]]


def record(viewer: Viewer, slug: str, page: int = 1, cursor: str = "") -> list[RulingLine]:
    """Newest first. There is one more than a page if another page follows."""
    rows = after(competition_to_organise(viewer, slug).rulings.select_related("made_by", "undone_by"), cursor)
    return [_line(ruling) for ruling in rows[(page - 1) * PAGE : page * PAGE + 1]]


def choices(viewer: Viewer, slug: str) -> Choices:
    competition = competition_to_organise(viewer, slug)
    return Choices(
        stages=list(competition.stages.values_list("number", "name")),
        bots=list(competition.entrants.order_by("bot__name").values_list("handle", "bot__name")),
        maps=[(name, name) for name in competition.maps.values_list("name", flat=True)],
        workers=[(name, name) for name in sorted(set(Worker.objects.values_list("name", flat=True)))],
    )


def preview(viewer: Viewer, slug: str, action: Action, wanted: MatchFilter) -> Preview:
    competition = competition_to_organise(viewer, slug)
    matches = rulings.matching(competition, action, wanted)
    if action == "rerun":
        notes = ["Each is played again with the same versions, map, seed and learning data."]
        notes += [
            f"{stage.name} plays by the game, options and limits that it pinned, which are no longer the current ones. "
            "To play by those, update its terms first."
            for stage in competition.stages.filter(pk__in=matches.values("stage"))
            if is_outdated(stage)
        ]
    else:
        notes = [
            "Their results stop counting, but stay on record. Those not yet played are skipped.",
            "Each match’s page shows your reason to everyone who can see it.",
        ]
        if wanted.is_whole_map:
            notes.append(f"Later rounds will leave out {wanted.map}, unless no other map is left.")
    title = f"{action.capitalize()} {rulings.counted(matches.count())} {rulings.describe(competition, wanted)}"
    return _preview(competition, title, matches, notes)


def preview_disqualification(viewer: Viewer, slug: str, handle: str) -> Preview:
    competition = competition_to_organise(viewer, slug)
    entrant = rulings.entrant_named(competition, handle)
    name = entrant.bot.name
    if entrant.disqualified_by_id:
        raise Invalid(f"{name} is already disqualified.")
    notes = [
        f"{name} loses its rank in every stage, and its opponents lose their results against it.",
        "It plays no more, and joins no later stage. Everyone can see that it is disqualified, but not the reason.",
    ]
    matches = rulings.matches_of(entrant).exclude(state=Match.State.VOID)
    return _preview(competition, f"Disqualify {name}", matches, notes)


def preview_update(
    viewer: Viewer,
    slug: str,
    stage: int | None = None,
    options: Mapping[str, Any] | None = None,
    keep_game: bool = False,
) -> Preview:
    """It has no notes if there is nothing to update."""
    competition = competition_to_organise(viewer, slug)
    update = updates.to_current(competition, stage, options, keep_game)
    notes = update.sentences()
    if update.moves:
        notes.append("Matches that start from now on play by the new terms. Results stay, unless you rerun them.")
    if failed := update.failed():
        notes.append(f"{rulings.counted(len(failed))} that failed will be played again.")
    matches = Match.objects.filter(stage__in=[move.stage for move in update.moves], state=Match.State.FAILED)
    names = " and ".join(move.stage.name for move in update.moves) or competition.name
    return Preview(f"Update the terms of {names}", len(failed), 0, [], lines(matches.order_by("pk")[:EXAMPLES]), notes)


def preview_undo(viewer: Viewer, slug: str, ruling_id: str) -> Preview:
    competition = competition_to_organise(viewer, slug)
    ruling = one(competition.rulings.all(), public_id=ruling_id)
    rulings.check_can_be_undone(ruling)
    if ruling.kind == "rerun":
        attempts = Attempt.objects.filter(pk__in=ruling.details["attempts"])
        matches = Match.objects.filter(pk__in=attempts.values("match"), voided_by=None)
        notes = ["The first results count again, unless a later rerun of the same matches still stands."]
    elif ruling.kind in rulings.ON_TERMS:
        matches = Match.objects.none()
        notes = [
            "Matches that start from now on play by the earlier terms. A stage that has started since keeps its own.",
            "Results that were played meanwhile stay, unless you rerun them.",
        ]
    elif ruling.kind == "withdrawal":
        matches = Match.objects.none()
        fixed = competition.stages.filter(state__in=BEGUN).exclude(TAKES_NEW_VERSIONS)
        notes = ["It is entered again, as of when it had entered, for a running ladder and for stages yet to start."]
        notes += [f"{stage.name} has already started, and keeps its entries and seeds." for stage in fixed]
    else:
        matches = ruling.voided.all()
        notes = [
            "These results count again, unless another ruling covers them.",
            "Skipped matches will be played, except on a ladder that has closed.",
        ]
    return _preview(competition, f"Undo: {ruling.summary.removesuffix('.')}", matches, notes)


def _preview(competition: Competition, title: str, matches: QuerySet[Match], notes: list[str]) -> Preview:
    matches = Match.objects.filter(pk__in=matches.values("pk"))
    results = Seat.objects.filter(match__in=matches, rank__isnull=False).values_list("bot__name", "bot__hue")
    effects = results.annotate(games=Count("pk"), firsts=Count("pk", filter=Q(rank=1))).order_by("-games", "bot__name")
    touched = list(competition.stages.filter(pk__in=matches.values("stage")))
    for stage in touched:
        if stage.is_bracket:
            notes.append(f"If a series of {stage.name} changes hands, the games that followed from it stop counting.")
        if stage.is_swiss:
            notes.append(f"Points in {stage.name} change, but the rounds that have been paired stay as they are.")
        if stage.learning:
            notes.append(f"What bots have already learnt in {stage.name} stays as it is.")
    if touched:
        started = competition.stages.filter(number__gt=touched[0].number).exclude(state=Stage.State.PENDING)
        notes += [f"{stage.name} has already started, and keeps its entries and seeds." for stage in started]
    return Preview(
        title=title,
        matches=matches.count(),
        played=matches.exclude(finished_at=None).count(),
        effects=[Effect(*row) for row in effects],
        examples=lines(matches.order_by("pk")[:EXAMPLES]),
        notes=notes,
    )


def _line(ruling: Ruling) -> RulingLine:
    return RulingLine(
        id=ruling.public_id,
        kind=ruling.kind,
        summary=ruling.summary,
        reason=ruling.reason,
        made_by=ruling.made_by.username if ruling.made_by else "",
        made_at=ruling.made_at,
        undone_by=ruling.undone_by.username if ruling.undone_by else "",
        undone_at=ruling.undone_at,
        can_be_undone=rulings.can_be_undone(ruling),
    )
