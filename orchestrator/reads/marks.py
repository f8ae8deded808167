"""Each person's results in every stage, for an organiser who has marks or prizes to give."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Q

from orchestrator.access import Viewer, competition_to_organise
from orchestrator.models import Entrant, User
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
    entered: dict[int, list[Entrant]] = defaultdict(list)
    for entrant in competition.entrants.select_related("bot__team", "bot__owner").prefetch_related(
        "bot__team__members"
    ):
        if not entrant.withdrawn_at or any(entrant.handle in table for table in tables):
            for person in entrant.bot.team.members.all() if entrant.bot.team else filter(None, [entrant.bot.owner]):
                entered[person.pk].append(entrant)
    people = User.objects.filter(Q(pk__in=competition.memberships.values("user")) | Q(pk__in=list(entered)))
    marks = []
    for person in sorted(people.prefetch_related("teams"), key=lambda person: person.username.casefold()):
        who = person.username, person.organisation
        for entrant in entered[person.pk]:
            bot, results = entrant.bot, [table.get(entrant.handle) for table in tables]
            marks.append(Mark(*who, bot.team.name if bot.team else "", bot.name, _status(entrant), results))
        if not entered[person.pk]:
            teams = ", ".join(team.name for team in person.teams.all())
            marks.append(Mark(*who, teams, "", "no entry", [None] * len(tables)))
    return MarkSheet([stage.name for stage in begun], marks)


def _results(rows: list[Standing]) -> dict[str, Result]:
    """By handle."""
    ranks = [row.rank for row in rows if row.rank and row.player.eligible]
    return {
        row.player.handle: Result(ranks.index(row.rank) + 1 if row.rank and row.player.eligible else None, row)
        for row in rows
    }


def _status(entrant: Entrant) -> str:
    reasons = {
        "disqualified": entrant.disqualified_by_id,
        "withdrawn": entrant.withdrawn_at,
        "retired": entrant.bot.retired_at,
        "no working version": not entrant.bot.current_id,
        "not eligible": not entrant.eligible,
    }
    return next((reason for reason, holds in reasons.items() if holds), "")
