"""Whose a bot is. A team can change at any time, so a change made after entries were pinned goes on record."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from games.plurals import counted
from orchestrator.access import Viewer, own_bots
from orchestrator.errors import Invalid
from orchestrator.infra.locks import lock_competitions_of
from orchestrator.models import Bot, Competition, Entrant, Stage, Team, User
from orchestrator.models.identifiers import new_public_id

from . import pinning, rulings
from .past_owners import KIND


@dataclass(frozen=True)
class Change:
    joined: bool
    at: datetime


def owners_of(bot: Bot) -> list[User]:
    return list(bot.team.members.all() if bot.team else filter(None, [bot.owner]))


def check_room(competition: Competition, bot: Bot) -> None:
    """A team's bots count for each of its members, so that starting a team gains nobody a place."""
    limit = competition.bots_per_owner
    if limit is None:
        return
    others = competition.entrants.filter(withdrawn_at=None, eligible=True, bot__retired_at=None).exclude(bot=bot)
    for person in owners_of(bot):
        if others.filter(bot__in=own_bots(Viewer(person.pk))).count() >= limit:
            raise Invalid(
                f"{competition.name} takes {counted(limit, 'bot')} from each owner, "
                f"and {person.username} has no place left. Withdraw one first."
            )


@contextmanager
def changing(actor: Viewer, bots: Iterable[Bot]) -> Iterator[None]:
    """Wraps whatever may give these bots other owners. It is refused if someone would then have too many entered.

    An archived competition keeps the owners that it had.
    """
    bots = list(bots)
    with transaction.atomic():
        lock_competitions_of(bots)
        entrants = Entrant.objects.filter(bot__in=bots, competition__archived_at=None)
        entrants = entrants.select_related("competition", "bot").order_by("pk")
        before = {entrant.pk: set(owners_of(entrant.bot)) for entrant in entrants}
        yield
        for entrant in entrants.filter(pk__in=before):
            competition = entrant.competition
            joined = set(owners_of(entrant.bot)) - before[entrant.pk]
            counts = entrant.eligible and not (entrant.withdrawn_at or entrant.bot.retired_at)
            if joined and counts and competition.stages.exclude(public_state=Stage.State.FINISHED).exists():
                check_room(competition, entrant.bot)
            record_changes(actor, entrant, before[entrant.pk])


def leave_team(team: Team, member: User) -> None:
    """Call inside `changing`. The last to leave takes the team's bots."""
    team.members.remove(member)
    if team.members.exists():
        # They know the old code, and could walk straight back in.
        Team.objects.filter(pk=team.pk).update(join_code=new_public_id())
    else:
        team.bots.update(team=None, owner=member)
        team.delete()


def record_changes(actor: Viewer, entrant: Entrant, before: set[User]) -> None:
    now = set(owners_of(entrant.bot))
    if now == before or not pinning.has_pinned(entrant.competition):
        return
    for person in sorted(now ^ before, key=lambda person: person.pk):
        summary = f"{person.username} {'became' if person in now else 'is no longer'} an owner of {entrant.bot.name}."
        details = {"entrant": entrant.pk, "person": person.pk, "joined": person in now}
        rulings.record(actor, entrant.competition, KIND, summary, "", **details)


def late_changes(competition: Competition) -> dict[tuple[int, int], Change]:
    """(entrant, person) -> how that differs from when entries were pinned. Leaving and coming back is no change."""
    changes: dict[tuple[int, int], Change] = {}
    for details, at in competition.rulings.filter(kind=KIND).order_by("pk").values_list("details", "made_at"):
        key = details["entrant"], details["person"]
        if not changes.pop(key, None):
            changes[key] = Change(details["joined"], at)
    return changes
