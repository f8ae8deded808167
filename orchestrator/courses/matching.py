"""Ties a roster's rows to accounts, and puts those accounts in the roster's teams. Call with the competition locked."""

from collections import Counter, defaultdict
from contextlib import suppress
from itertools import count

from allauth.account.models import EmailAddress
from django.db.models import QuerySet
from django.db.models.functions import Lower

from orchestrator.access import Viewer
from orchestrator.competitions import ownership
from orchestrator.errors import Invalid
from orchestrator.infra import notify, outbox
from orchestrator.infra.outbox import INVITATION
from orchestrator.models import Competition, Delivery, Membership, Notice, Student, Team, User
from orchestrator.models.identifiers import new_secret

MAX_TEAM_NAME = 60


def match(student: Student, user: User, proof: Student.Proof) -> None:
    Student.objects.filter(pk=student.pk).update(user=user, matched_by=proof)
    Membership.objects.get_or_create(competition=student.competition, user=user)
    notify.competition_changed(student.competition.slug, public=False)


def unmatch(actor: Viewer, student: Student) -> None:
    """Whoever had the link may have passed it on, so it stops working."""
    _move(actor, student, None)
    Student.objects.filter(pk=student.pk).update(user=None, matched_by="")
    renew_link(student)


def renew_link(student: Student) -> None:
    Student.objects.filter(pk=student.pk).update(join_code=new_secret())
    Delivery.objects.filter(key=INVITATION + student.public_id).delete()


def match_by_address(competition: Competition) -> None:
    """Only an address that its holder has verified counts: anyone can type anyone's."""
    waiting = competition.students.filter(user=None, dropped=False).exclude(email="")
    by_address = {student.email.lower(): student for student in waiting}
    taken = set(competition.students.values_list("user", flat=True))
    taken.update(competition.removals.values_list("user", flat=True))
    verified = EmailAddress.objects.filter(verified=True, user__is_active=True).annotate(address=Lower("email"))
    for row in verified.filter(address__in=waiting.values(address=Lower("email"))).select_related("user"):
        if row.user_id not in taken and (student := by_address.pop(row.email.lower(), None)):
            match(student, row.user, Student.Proof.ADDRESS)
            taken.add(row.user_id)
            tell_of_match(competition, [row.user_id])


def tell_of_match(competition: Competition, users: list[int]) -> None:
    """For those who did not ask to join."""
    outbox.tell(
        User.objects.filter(pk__in=users),
        f"roster:{competition.pk}",
        Notice.Kind.ANNOUNCEMENT,
        f"You are on the roster of {competition.name}",
        text="You can enter a bot. If the roster gives you a team, you are in it now.",
        path=f"/c/{competition.slug}/enter/",
        competition=competition,
    )


def placed_in(team: Team) -> QuerySet[Student]:
    """The rows that have put someone in this team, until their competition is archived."""
    return Student.objects.filter(site_team=team, dropped=False, competition__archived_at=None)


def form_teams(actor: Viewer, competition: Competition) -> None:
    """A team that the roster has renamed keeps its bots. Someone who has left their team is not put back."""
    groups = defaultdict(list)
    matched = competition.students.filter(dropped=False).exclude(user=None)
    for student in matched.select_related("user", "site_team").order_by("pk"):
        groups[student.team.casefold()].append(student)
    for student in groups.pop("", []):
        _move(actor, student, None)
    teams = _teams_kept(groups)
    for key, students in groups.items():
        name = students[0].team
        team = teams.get(key) or Team()
        if not _is_named(team, name):
            team.name = _free_name(name, competition.slug)
            team.save()
        for student in students:
            _move(actor, student, team)


def _teams_kept(groups: dict[str, list[Student]]) -> dict[str, Team]:
    """Each team goes to the group that has its name, or else to the one with most of its members."""
    claims = Counter(
        (_is_named(student.site_team, student.team), key, student.site_team)
        for key, students in groups.items()
        for student in students
        if student.site_team
    )
    kept: dict[str, Team] = {}
    for _, key, team in sorted(claims, key=lambda claim: (claim[0], claims[claim]), reverse=True):
        if key not in kept and team not in kept.values():
            kept[key] = team
    return kept


def _is_named(team: Team, name: str) -> bool:
    stem = team.name.casefold().rpartition(" (")[0]
    return team.name.casefold() == name.casefold() or stem == name[: MAX_TEAM_NAME // 2].casefold()


def _free_name(name: str, slug: str) -> str:
    """Every course has a Team 1, and the site's teams share one list of names."""
    stem = name[: MAX_TEAM_NAME // 2]
    others = (f"{stem} ({slug[:20]}{f' {number}' if number > 1 else ''})" for number in count(1))
    return next(each for names in ([name], others) for each in names if not Team.objects.filter(name__iexact=each))


def _move(actor: Viewer, student: Student, team: Team | None) -> None:
    if student.user is None or student.site_team_id == (team and team.pk):
        return
    if old := Team.objects.filter(pk=student.site_team_id or 0, members=student.user).first():
        with ownership.changing(actor, old.bots.all()):
            ownership.leave_team(old, student.user)
    Student.objects.filter(pk=student.pk).update(site_team=None)
    # It is refused if they would have too many bots entered. The roster shows that, and its next load tries again.
    with suppress(Invalid):
        if team:
            with ownership.changing(actor, team.bots.all()):
                team.members.add(student.user)
            Student.objects.filter(pk=student.pk).update(site_team=team)
