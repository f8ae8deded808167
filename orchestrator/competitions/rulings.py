"""What a ruling applies to, and the record that every ruling leaves."""

from dataclasses import dataclass
from typing import Any, Literal

from django.db.models import Q, QuerySet

from games.interface import Fault
from orchestrator import audit
from orchestrator.access import Viewer, competition_to_organise, organises
from orchestrator.errors import Invalid
from orchestrator.infra import notify
from orchestrator.models import Competition, Entrant, Map, Match, Ruling, Seat, Stage, User

from .archiving import check_not_archived

Action = Literal["rerun", "void"]

ON_MATCHES = ("rerun", "void", "disqualify")
"""The kinds of ruling that decide which results count."""
ON_TERMS = ("update", "limits")
"""The kinds that move stages to other terms."""

OUR_FAILURE = "failed"
FAULTS = {
    OUR_FAILURE: "that failed through no fault of their bots",
    Fault.TIMEOUT.value: "with a timeout",
    Fault.CRASH.value: "with a crash",
    Fault.ILLEGAL.value: "with an illegal move",
    Fault.MEMORY.value: "with a memory overrun",
}
MAX_REASON_LENGTH = 2000


@dataclass(frozen=True)
class MatchFilter:
    """A match must fit all that is given."""

    stage: int | None = None
    bot: str = ""
    """Its handle in the competition."""
    map: str = ""
    """Its name."""
    worker: str = ""
    """Its name."""
    fault: str = ""
    """A bot's fault (that of `bot`, if one is given), or `failed` for matches that could not be played."""
    match: str = ""

    @property
    def is_whole_map(self) -> bool:
        return bool(self.map) and not (self.bot or self.worker or self.fault or self.match)


def open_competition(actor: Viewer, slug: str) -> Competition:
    """For a preview, or a refusal before slow work. The change itself needs `archiving.competition_to_change`."""
    competition = competition_to_organise(actor, slug)
    check_not_archived(competition)
    return competition


def record(
    actor: Viewer, competition: Competition, kind: str, summary: str, reason: str = "", **details: Any
) -> Ruling:
    notify.competition_changed(competition.slug, public=False)
    reason = clean_reason(reason, required=False)
    # An entrant's late withdrawal or change of team is a ruling too, but no organiser's doing.
    if organises(actor, competition.pk):
        about = User.objects.filter(pk=details["person"]).first() if "person" in details else None
        audit.record(actor, competition, f"{summary} Reason: {reason}" if reason else summary, about)
    return Ruling.objects.create(
        competition=competition,
        kind=kind,
        summary=summary,
        reason=reason,
        details=details,
        made_by_id=actor.user_id,
        applied=kind not in ON_MATCHES,
    )


def can_be_undone(ruling: Ruling) -> bool:
    """Rerunning a match that had failed took no result away, so there is none to give back."""
    reversible = ruling.kind in ("void", "disqualify", "withdrawal") or bool(ruling.details.get("attempts"))
    if "stage_changes" in ruling.details:
        reversible = not _is_built_on(ruling)
    return reversible and ruling.undone_at is None


def check_can_be_undone(ruling: Ruling) -> None:
    if ruling.undone_at:
        raise Invalid("That ruling has already been undone.")
    if "stage_changes" in ruling.details and _is_built_on(ruling):
        raise Invalid("The terms have been changed again since. Undo that ruling first.")
    if not can_be_undone(ruling):
        raise Invalid("There is no undo for that.")


def _is_built_on(ruling: Ruling) -> bool:
    later = Ruling.objects.filter(competition=ruling.competition_id, pk__gt=ruling.pk)
    return later.filter(kind__in=ON_TERMS, undone_at=None).exists()


def clean_reason(reason: str, required: bool = True) -> str:
    reason = reason.replace("\0", "").strip()
    if required and not reason:
        raise Invalid("Give a reason. It goes on record with the ruling.")
    if len(reason) > MAX_REASON_LENGTH:
        raise Invalid(f"The reason has {len(reason):,} characters; the limit is {MAX_REASON_LENGTH:,}.")
    return reason


def matching(competition: Competition, action: Action, wanted: MatchFilter) -> QuerySet[Match]:
    """The matches that the action would change."""
    if action not in ("rerun", "void"):
        raise Invalid("A ruling on matches is `rerun` or `void`.")
    matches = fitting(competition, wanted)
    if action == "void":
        return matches.exclude(state=Match.State.VOID)
    if competition.imported:
        raise Invalid("These matches were played elsewhere, so they cannot be played again here.")
    retired = Seat.objects.filter(entry__stage__competition=competition, entry__entrant__bot__retired_at__isnull=False)
    return matches.filter(state__in=[Match.State.DONE, Match.State.FAILED]).exclude(pk__in=retired.values("match"))


def fitting(competition: Competition, wanted: MatchFilter) -> QuerySet[Match]:
    """In whatever state they are."""
    if wanted == MatchFilter():
        raise Invalid("Choose the matches: by stage, bot, map, worker or fault.")
    if "\0" in wanted.worker + wanted.match:
        return Match.objects.none()
    matches = Match.objects.filter(stage__in=stages_named(competition, wanted.stage))
    seats: dict[str, Any] = {}
    if wanted.bot:
        seats["seats__entry__entrant"] = entrant_named(competition, wanted.bot)
    if wanted.fault and wanted.fault not in FAULTS:
        raise Invalid(f"A fault is one of {', '.join(FAULTS)}.")
    if wanted.fault == OUR_FAILURE:
        matches = matches.filter(state=Match.State.FAILED)
    elif wanted.fault:
        seats["seats__fault"] = wanted.fault
    if wanted.map:
        matches = matches.filter(map=map_named(competition, wanted.map))
    if wanted.worker:
        failed_there = Q(state=Match.State.FAILED, attempts__worker__name=wanted.worker)
        matches = matches.filter(Q(accepted__worker__name=wanted.worker) | failed_there)
    if wanted.match:
        matches = matches.filter(public_id=wanted.match)
    return matches.filter(**seats).distinct()


def describe(competition: Competition, wanted: MatchFilter) -> str:
    """Completes "3 matches…"."""
    parts = [
        wanted.match and f"({wanted.match})",
        wanted.bot and f"of {entrant_named(competition, wanted.bot).bot.name}",
        wanted.map and f"on {wanted.map}",
        wanted.worker and f"played by {wanted.worker}",
        wanted.fault and FAULTS[wanted.fault],
        wanted.stage and f"in {stages_named(competition, wanted.stage)[0].name}",
    ]
    return " ".join(part for part in parts if part)


def counted(matches: int) -> str:
    return f"{matches:,} match" if matches == 1 else f"{matches:,} matches"


def matches_of(entrant: Entrant) -> QuerySet[Match]:
    return Match.objects.filter(seats__entry__entrant=entrant)


def maps_in_play(stage: Stage) -> list[int]:
    """A map whose matches have all been voided is not scheduled again, unless it is the last."""
    voidings = Ruling.objects.filter(competition=stage.competition_id, kind="void", undone_at=None)
    dropped = {
        map_id
        for map_id, number in voidings.values_list("details__dropped_map", "details__stage")
        if number in (None, stage.number)
    }
    return [map_id for map_id in stage.map_ids if map_id not in dropped] or stage.map_ids


def stages_named(competition: Competition, number: int | None) -> list[Stage]:
    stages = [stage for stage in competition.stages.all() if number in (None, stage.number)]
    if number is not None and not stages:
        raise Invalid(f"{competition.name} has no stage {number}.")
    return stages


def entrant_named(competition: Competition, handle: str) -> Entrant:
    entrant = None if "\0" in handle else competition.entrants.select_related("bot").filter(handle=handle).first()
    if entrant is None:
        raise Invalid(f"{competition.name} has no bot called {handle}." if handle else "Choose a bot.")
    return entrant


def map_named(competition: Competition, name: str) -> Map:
    game_map = None if "\0" in name else competition.maps.filter(name=name).first()
    if game_map is None:
        raise Invalid(f"{competition.name} has no map called {name}.")
    return game_map
