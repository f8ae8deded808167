"""Who stands behind each of a competition's bots: as things are today, or as they were when it was archived."""

from dataclasses import asdict, dataclass

from django.db.models import Q

from orchestrator.access import Viewer
from orchestrator.models import ArchivedRoster, Bot, Competition, User

from . import ownership


@dataclass(frozen=True)
class Credit:
    team: str
    username: str
    """Its author's, as are the organisation and the country."""
    organisation: str
    country: str
    owners: list[int]
    has_version: bool

    @property
    def author(self) -> str:
        return self.team or self.username


@dataclass(frozen=True)
class Person:
    username: str
    organisation: str
    teams: list[str]


@dataclass(frozen=True)
class Roster:
    credits: dict[int, Credit]
    """By entrant."""
    people: dict[int, Person]
    """By user: the members, and all who own an entered bot or did when entries were pinned."""


def roster_of(competition: Competition) -> Roster:
    return archived_roster(competition) or _today(competition)


def archived_roster(competition: Competition) -> Roster | None:
    row = ArchivedRoster.objects.filter(competition=competition).first() if competition.archived_at else None
    if row is None:
        return None
    return Roster(
        credits={int(key): Credit(**fields) for key, fields in row.credits.items()},
        people={int(key): Person(**fields) for key, fields in row.people.items()},
    )


def freeze(competition: Competition) -> None:
    roster = asdict(_today(competition))
    ArchivedRoster.objects.update_or_create(competition=competition, defaults=roster)


def thaw(actor: Viewer, competition: Competition) -> None:
    """Owners who came or went while it was archived go on record, as they would have done at the time."""
    if archived := archived_roster(competition):
        for entrant in competition.entrants.filter(pk__in=archived.credits).select_related("bot").order_by("pk"):
            before = set(User.objects.filter(pk__in=archived.credits[entrant.pk].owners))
            ownership.record_changes(actor, entrant, before)
    ArchivedRoster.objects.filter(competition=competition).delete()


def _today(competition: Competition) -> Roster:
    entrants = competition.entrants.select_related("bot__team", "bot__owner").prefetch_related("bot__team__members")
    credits = {entrant.pk: _credit(entrant.bot) for entrant in entrants}
    owners = {owner for credit in credits.values() for owner in credit.owners}
    owners.update(person for _, person in ownership.late_changes(competition))
    users = User.objects.filter(Q(pk__in=competition.memberships.values("user")) | Q(pk__in=owners))
    people = {
        user.pk: Person(user.username, user.organisation, sorted(team.name for team in user.teams.all()))
        for user in users.prefetch_related("teams")
    }
    return Roster(credits, people)


def _credit(bot: Bot) -> Credit:
    return Credit(
        team=bot.team.name if bot.team else "",
        username=bot.owner.username if bot.owner else "",
        organisation=bot.owner.organisation if bot.owner else "",
        country=bot.owner.country if bot.owner else "",
        owners=sorted(person.pk for person in ownership.owners_of(bot)),
        has_version=bot.current_id is not None,
    )
