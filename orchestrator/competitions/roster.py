"""Who stands behind each of a competition's bots: as things are today, or as they were when it was archived."""

from collections import defaultdict
from dataclasses import asdict, dataclass

from django.db.models import Q

from orchestrator.access import Viewer
from orchestrator.models import ArchivedRoster, Competition, Team, User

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


def team_members(competition: Competition) -> dict[int, list[int]]:
    """Team -> its members, for the teams whose bots have entered."""
    places = Team.members.through.objects.filter(team__bots__entrants__competition=competition)
    members = defaultdict(list)
    for team, person in sorted(set(places.values_list("team", "user"))):
        members[team].append(person)
    return members


def _today(competition: Competition) -> Roster:
    members = team_members(competition)
    profile = ("bot__team__name", "bot__owner__username", "bot__owner__organisation", "bot__owner__country")
    rows = competition.entrants.values_list("pk", "bot__team", "bot__owner", "bot__current", *profile)
    credits = {}
    for key, team, owner, current, team_name, username, organisation, country in rows:
        owned_by = members[team] if team else list(filter(None, [owner]))
        credits[key] = Credit(
            team_name or "", username or "", organisation or "", country or "", owned_by, current is not None
        )
    joined = set(competition.memberships.values_list("user", flat=True))
    others = {owner for credit in credits.values() for owner in credit.owners}
    others.update(person for _, person in ownership.late_changes(competition))
    users = User.objects.filter(Q(pk__in=competition.memberships.values("user")) | Q(pk__in=others - joined))
    teams = defaultdict(list)
    for key, name in Team.members.through.objects.filter(user__in=users).values_list("user", "team__name"):
        teams[key].append(name)
    people = {
        key: Person(username, organisation, sorted(teams.get(key, ())))
        for key, username, organisation in users.values_list("pk", "username", "organisation")
    }
    return Roster(credits, people)
