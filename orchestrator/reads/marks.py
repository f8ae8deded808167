"""Each person's results in every stage, for an organiser who has marks or prizes to give."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Q

from orchestrator.access import Viewer, competition_to_organise
from orchestrator.competitions import ownership, pinning
from orchestrator.competitions.embargo import BEGUN
from orchestrator.models import Competition, Entrant, Stage, User
from orchestrator.reads.competitions import header, scope_of
from orchestrator.reads.standings import Standing, standings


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
    tables = [_results(standings(scope_of(viewer, slug, stage.number)).rows) for stage in begun]
    changes = ownership.late_changes(competition)
    in_time = _in_time(competition)
    entered: dict[int, list[Entrant]] = defaultdict(list)
    entrants = competition.entrants.select_related("bot__team", "bot__owner").prefetch_related("bot__team__members")
    for entrant in entrants.order_by("pk"):
        if not entrant.withdrawn_at or any(entrant.handle in table for table in tables):
            # Someone who has left since keeps the row: a teammate's click must not take a mark away.
            former = {person for key, person in changes if key == entrant.pk}
            for key in former | {person.pk for person in ownership.owners_of(entrant.bot)}:
                entered[key].append(entrant)
    people = User.objects.filter(Q(pk__in=competition.memberships.values("user")) | Q(pk__in=list(entered)))
    marks = []
    for person in sorted(people.prefetch_related("teams"), key=lambda person: person.username.casefold()):
        who = person.username, person.organisation
        for entrant in entered[person.pk]:
            bot = entrant.bot
            results = [table.get(entrant.handle) for table in tables]
            status = _status(entrant, late=bool(begun) and not any(results) and entrant.pk not in in_time)
            note = _note(changes.get((entrant.pk, person.pk)))
            marks.append(Mark(*who, bot.team.name if bot.team else "", bot.name, status, note, results))
        if not entered[person.pk]:
            teams = ", ".join(team.name for team in person.teams.all())
            marks.append(Mark(*who, teams, "", "no entry", "", [None] * len(tables)))
    return MarkSheet([stage.name for stage in begun], marks)


def _in_time(competition: Competition) -> set[int]:
    """The entrants that had a working version in time for some stage that has begun."""
    return {
        pick.entrant.pk
        for stage in competition.stages.filter(state__in=BEGUN)
        for pick in pinning.picks(stage, None if stage.format == Stage.Format.LADDER else stage.started_at)
    }


def _note(change: ownership.Change | None) -> str:
    if change is None:
        return ""
    return f"{'joined' if change.joined else 'left'} on {change.at:%Y-%m-%d %H:%M} UTC, after entries were pinned"


def _results(rows: list[Standing]) -> dict[str, Result]:
    """By handle."""
    ranks = [row.rank for row in rows if row.rank and row.player.eligible]
    return {
        row.player.handle: Result(ranks.index(row.rank) + 1 if row.rank and row.player.eligible else None, row)
        for row in rows
    }


def _status(entrant: Entrant, late: bool) -> str:
    reasons = {
        "disqualified": entrant.disqualified_by_id,
        "withdrawn": entrant.withdrawn_at,
        "retired": entrant.bot.retired_at,
        "no working version": not entrant.bot.current_id,
        "too late": late,
        "not eligible": not entrant.eligible,
    }
    return next((reason for reason, holds in reasons.items() if holds), "")
