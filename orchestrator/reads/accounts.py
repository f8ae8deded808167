"""People, their teams and their one-time links."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from orchestrator.access import Viewer, one, organised_competitions, signed_in
from orchestrator.courses.matching import placed_in
from orchestrator.errors import Forbidden
from orchestrator.models import Bot, Competition, Draft, Invitation, Team, User
from orchestrator.models.identifiers import hash_secret

PEOPLE_SHOWN = 200


@dataclass(frozen=True)
class Profile:
    username: str
    email: str
    organisation: str
    country: str


@dataclass(frozen=True)
class OwnTeam:
    id: str
    name: str
    join_code: str
    members: list[str]
    bots: list[str]
    founder: str = ""
    by_roster: Sequence[str] = ()
    """The members whom a course's roster has put in it. No teammate can remove them."""


@dataclass(frozen=True)
class Account:
    username: str
    email: str
    organisation: str
    role: str
    bots: int
    joined_at: datetime
    is_viewer: bool


def open_invitations(purpose: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(
        Q(expires_at=None) | Q(expires_at__gt=timezone.now()), purpose=purpose, used_at=None
    )


def is_first_organiser_link(secret: str) -> bool:
    return open_invitations(Invitation.Purpose.FIRST_ORGANISER).filter(secret_hash=hash_secret(secret)).exists()


def reset_link_holder(secret: str) -> str | None:
    """The username that this link resets, while it is good."""
    links = open_invitations(Invitation.Purpose.PASSWORD_RESET).filter(secret_hash=hash_secret(secret))
    return links.values_list("user__username", flat=True).first()


def resettable_people(viewer: Viewer) -> QuerySet[User]:
    """A reset link opens the account, so it must open nothing that its maker does not already organise."""
    if viewer.is_admin:
        return User.objects.filter(deleted_at=None)
    if not viewer.may_organise:
        return User.objects.none()
    own = organised_competitions(viewer)
    others = Competition.objects.exclude(pk__in=own)
    # An organiser can add anyone as a member, so that alone must not open an account that holds bots or drafts.
    took_part = Q(bots__entrants__competition__in=own) | Q(teams__bots__entrants__competition__in=own)
    bots = Bot.objects.exclude(kind=Bot.Kind.DRAFT)
    other_drafts = Draft.objects.filter(bot=None, discarded_at=None).exclude(competition__in=own)
    has_drafts = Q(pk__in=other_drafts.values("author"))
    # By key, because `~Q(bots__in=…)` beside `took_part` would be true of anyone with one bot that is not among them.
    has_bots = Q(pk__in=bots.exclude(owner=None).values("owner"))
    holds_nothing = Q(teams=None) & ~has_bots & ~has_drafts
    # Nor must a team's bot, for someone whom a roster can put in a team unasked, by their verified address.
    unentered = bots.exclude(entrants__competition__in=own)
    holds_more = Q(bots__in=unentered) | Q(teams__bots__in=unentered) | has_drafts
    has_more = User.objects.filter(holds_more, emailaddress__verified=True)
    return (
        User.objects.filter(pk__in=User.objects.filter(took_part | holds_nothing))
        .filter(memberships__competition__in=own, is_superuser=False, is_organiser=False, organised=None)
        .filter(deleted_at=None)
        .exclude(pk__in=has_more.exclude(bots__entrants__competition__in=own))
        .exclude(memberships__competition__in=others)
        .exclude(teams__bots__entrants__competition__in=others)
        .exclude(bots__entrants__competition__in=others)
    )


def profile(viewer: Viewer) -> Profile:
    user = one(User.objects.all(), pk=signed_in(viewer))
    return Profile(user.username, user.email, user.organisation, user.country)


def own_teams(viewer: Viewer) -> list[OwnTeam]:
    teams = Team.objects.filter(members=signed_in(viewer)).prefetch_related("members", "bots").order_by("name")
    return [
        OwnTeam(
            team.public_id,
            team.name,
            team.join_code,
            members=sorted(member.username for member in team.members.all()),
            bots=sorted(bot.name for bot in team.bots.all() if not bot.retired_at),
            founder=team.members.get(pk=team.founder_id or 0).username,
            by_roster=list(placed_in(team).values_list("user__username", flat=True)),
        )
        for team in teams
    ]


def accounts(viewer: Viewer, search: str = "") -> list[Account]:
    """The first PEOPLE_SHOWN who match, organisers first."""
    if not viewer.is_admin:
        raise Forbidden("Only an administrator of the site can see its accounts.")
    search = search.replace("\0", "").strip()
    users = (
        User.objects.filter(Q(username__icontains=search) | Q(email__icontains=search), deleted_at=None)
        .annotate(bot_count=Count("bots", filter=~Q(bots__kind=Bot.Kind.DRAFT)))
        .order_by("-is_superuser", "-is_organiser", "username")
    )
    return [
        Account(
            user.username,
            user.email,
            user.organisation,
            _role(user),
            user.bot_count,
            user.date_joined,
            is_viewer=user.pk == viewer.user_id,
        )
        for user in users[:PEOPLE_SHOWN]
    ]


def _role(user: User) -> str:
    if not user.is_active:
        return "suspended"
    if user.is_superuser:
        return "administrator"
    return "organiser" if user.is_organiser else "contestant"
