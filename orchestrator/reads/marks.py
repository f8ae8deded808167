"""Each person's results in every stage, for an organiser who has marks or prizes to give."""

from collections import defaultdict
from dataclasses import dataclass

from orchestrator.access import Viewer, competition_to_organise
from orchestrator.competitions import late_entries, ownership, pinning
from orchestrator.competitions.embargo import BEGUN
from orchestrator.competitions.roster import Credit, roster_of
from orchestrator.competitions.totals import eligible_places
from orchestrator.models import Competition, Entrant
from orchestrator.reads.competitions import header, scope_of
from orchestrator.reads.standings import Standing, settled_standings


@dataclass(frozen=True)
class Result:
    place: int | None
    """Its rank among the bots that can win."""
    standing: Standing


@dataclass(frozen=True)
class Mark:
    username: str
    organisation: str
    team: str
    bot: str
    status: str
    """Why there is no bot, or why it cannot win."""
    note: str
    """Whether this person joined or left the bot's owners late."""
    results: list[Result | None]
    """One for each stage; None where it did not play."""


@dataclass(frozen=True)
class MarkSheet:
    stages: list[str]
    """The names of those that have begun."""
    marks: list[Mark]


def mark_sheet(viewer: Viewer, slug: str) -> MarkSheet:
    """A row for each person and bot of theirs, and one for each member who has none. It includes hidden rounds."""
    competition = competition_to_organise(viewer, slug)
    begun = [stage for stage in header(viewer, slug).stages if stage.begun]
    tables = [_results(list(settled_standings(scope_of(viewer, slug, stage.number)).rows)) for stage in begun]
    changes = ownership.late_changes(competition)
    in_time = _in_time(competition)
    roster = roster_of(competition)
    removed = set(competition.removals.values_list("user", flat=True))
    members = set(competition.memberships.values_list("user", flat=True))
    entered: dict[int, list[Entrant]] = defaultdict(list)
    for entrant in competition.entrants.filter(pk__in=roster.credits).select_related("bot").order_by("pk"):
        # Someone who has left since keeps the row: a teammate's click must not take a mark away.
        former = {person for key, person in changes if key == entrant.pk}
        played = any(entrant.handle in table for table in tables)
        for key in former | set(roster.credits[entrant.pk].owners):
            if played or not (entrant.withdrawn_at or key in removed):
                entered[key].append(entrant)
    marks = []
    for key, person in sorted(roster.people.items(), key=lambda item: item[1].username.casefold()):
        who = person.username, person.organisation
        for entrant in entered[key]:
            credit = roster.credits[entrant.pk]
            results = [table.get(entrant.handle) for table in tables]
            late = bool(begun) and not any(results) and entrant.pk not in in_time
            status = _status(entrant, credit, late=late, removed=key in removed)
            note = _note(changes.get((entrant.pk, key)))
            marks.append(Mark(*who, credit.team, entrant.bot.name, status, note, results))
        if key in members and not entered[key]:
            marks.append(Mark(*who, ", ".join(person.teams), "", "no entry", "", [None] * len(tables)))
    return MarkSheet([stage.name for stage in begun], marks)


def _in_time(competition: Competition) -> set[int]:
    """The entrants that had a working version in time for some stage that has begun."""
    return {
        pick.entrant.pk
        for stage in competition.stages.filter(state__in=BEGUN)
        for pick in pinning.picks(stage, None if stage.takes_new_versions else stage.started_at)
        + late_entries.awaited(stage)
    }


def _note(change: ownership.Change | None) -> str:
    if change is None:
        return ""
    return f"{'joined' if change.joined else 'left'} on {change.at:%Y-%m-%d %H:%M} UTC, after entries were pinned"


def _results(rows: list[Standing]) -> dict[str, Result]:
    """By handle."""
    places = eligible_places(rows)
    return {row.player.handle: Result(places.get(row.player.entry_id), row) for row in rows}


def _status(entrant: Entrant, credit: Credit, late: bool, removed: bool) -> str:
    reasons = {
        "disqualified": entrant.disqualified_by_id,
        "withdrawn": entrant.withdrawn_at,
        "removed": removed,
        "retired": entrant.retired_at,
        "no working version": not credit.has_version,
        "too late": late,
        "not eligible": not entrant.eligible,
    }
    return next((reason for reason, holds in reasons.items() if holds), "")
