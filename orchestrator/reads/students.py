"""A competition's roster: who is on it, and which account is whose. Ids and real names are for its organisers."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from orchestrator import audit
from orchestrator.access import Viewer, competition_to_organise, one, organised_competitions
from orchestrator.competitions.archiving import check_not_archived
from orchestrator.competitions.roster import roster_of
from orchestrator.competitions.scope import Scope
from orchestrator.competitions.totals import Standing
from orchestrator.courses import roster_changes
from orchestrator.courses.roster_file import LABELS, read_roster
from orchestrator.courses.sheets import MAX_MB as MAX_MB
from orchestrator.errors import Forbidden, Invalid
from orchestrator.infra.outbox import INVITATION
from orchestrator.models import Delivery, Student, Team

COLUMN_LABELS = LABELS
DETAILS = ("student_id", "name", "email", "team", "section", "canvas_id", "login")


@dataclass(frozen=True)
class Listed:
    id: str
    student_id: str
    name: str
    email: str
    team: str
    section: str
    canvas_id: str
    login: str
    username: str
    """Empty until they are matched."""
    matched_by: str
    """`link`, `address`, or empty."""
    invitation: str
    """The path of their own link, until they are matched."""
    mail: str
    """What became of the last mail with their link: `queued`, `sent`, `failed`, or empty."""
    outside_team: bool
    """They have left the roster's team, or had too many bots entered to be put in it."""

    @property
    def label(self) -> str:
        return self.name or self.student_id or self.email or self.login or self.canvas_id


@dataclass(frozen=True)
class ClassList:
    students: list[Listed]
    others: list[str]
    """The usernames of contestants who are not on it."""

    @property
    def unmatched_first(self) -> list[Listed]:
        return sorted(self.students, key=lambda student: bool(student.username))

    @property
    def unmatched(self) -> list[Listed]:
        return [student for student in self.students if not student.username]


@dataclass(frozen=True)
class PreviewRow:
    row: int
    kind: str
    """`new`, `changed`, `same` or `problem`."""
    values: Mapping[str, str]
    note: str
    """The problem, or what changes."""


@dataclass(frozen=True)
class Preview:
    headings: list[str]
    columns: dict[str, str]
    obstacle: str
    """Why nothing can be loaded."""
    rows: list[PreviewRow]
    unlisted: list[str]
    """Those on the roster whom the file does not have."""

    @property
    def counts(self) -> dict[str, int]:
        return dict.fromkeys(("new", "changed", "same", "problem"), 0) | Counter(row.kind for row in self.rows)

    @property
    def problems(self) -> list[PreviewRow]:
        return [row for row in self.rows if row.kind == "problem"]


@dataclass(frozen=True)
class OwnInvitation:
    slug: str
    name: str
    """The competition's."""
    student: str
    is_own: bool
    """The viewer has already accepted it."""


def class_list(viewer: Viewer, slug: str) -> ClassList:
    competition = competition_to_organise(viewer, slug)
    rows = list(competition.students.filter(dropped=False).select_related("user"))
    places = set(Team.members.through.objects.filter(user__roster_rows__in=rows).values_list("team", "user"))
    mailed = Delivery.objects.filter(key__in=[INVITATION + row.public_id for row in rows if row.user is None])
    mails = {one.key: _state(one) for one in mailed.order_by("pk")}
    students = [
        Listed(
            id=row.public_id,
            **{name: getattr(row, name) for name in DETAILS},
            username=row.user.username if row.user else "",
            matched_by=row.matched_by if row.user else "",
            invitation="" if row.user else row.invitation,
            mail=mails.get(INVITATION + row.public_id, ""),
            outside_team=bool(row.user and row.team) and (row.site_team_id, row.user_id) not in places,
        )
        for row in rows
    ]
    others = competition.memberships.exclude(user__in=[row.user_id for row in rows if row.user_id])
    usernames = others.exclude(user__organised=competition).values_list("user__username", flat=True)
    return ClassList(sorted(students, key=lambda one: one.label.casefold()), sorted(usernames, key=str.casefold))


def invitations_to_download(viewer: Viewer, slug: str) -> list[Listed]:
    """Those who have yet to join. Each link opens a student's marks, so the download goes in the audit log."""
    waiting = class_list(viewer, slug).unmatched
    audit.record(viewer, competition_to_organise(viewer, slug), f"Downloaded invitation links: {len(waiting):,}.")
    return waiting


def other_rosters(viewer: Viewer, slug: str) -> list[tuple[str, str]]:
    """The slug and name of each other competition of the viewer's that has one, newest first."""
    others = organised_competitions(viewer).filter(students__dropped=False).exclude(slug=slug).distinct()
    return [(other.slug, other.name) for other in others.order_by("-created_at")]


def _state(mail: Delivery) -> str:
    if mail.sent_at:
        return "sent"
    return "queued" if mail.due_at else "failed"


def preview(viewer: Viewer, slug: str, content: bytes, columns: Mapping[str, str] | None = None) -> Preview:
    """What `commands.students.load_roster` would do."""
    students = list(competition_to_organise(viewer, slug).students.all())
    roster = read_roster(content, columns)
    changes = roster_changes.changes(roster, students)
    rows = [PreviewRow(one.row.number, one.kind, one.row.values, one.problem or _described(one)) for one in changes]
    unlisted = [str(student) for student in roster_changes.unlisted(changes, students)]
    return Preview(roster.headings, roster.columns, roster.obstacle, rows, unlisted)


def _described(change: roster_changes.Change) -> str:
    if change.student is None:
        return ""
    olds = {name: getattr(change.student, name) for name in change.fields}
    return " ".join(f"{LABELS[name]} was {old or 'empty'}." for name, old in olds.items())


def invitation(viewer: Viewer, code: str) -> OwnInvitation:
    """The code is the right to know whom it is for, until it has been used."""
    student = one(Student.objects.filter(dropped=False).select_related("competition"), join_code=code)
    competition = student.competition
    is_own = student.user_id is not None and student.user_id == viewer.user_id
    if not is_own:
        if student.user_id:
            raise Invalid("This invitation has been used. Sign in with that account, or ask an organiser for another.")
        check_not_archived(competition)
    return OwnInvitation(competition.slug, competition.name, str(student), is_own)


def sections(scope: Scope) -> dict[str, set[str]]:
    """Section -> the handles of the bots that have an owner in it. Empty for anyone but an organiser."""
    competition = scope.sight.competition
    if not scope.sight.sees_hidden:
        return {}
    section_of = dict(competition.students.filter(dropped=False).exclude(section="").values_list("user", "section"))
    if not section_of:
        return {}
    found: dict[str, set[str]] = defaultdict(set)
    handles = dict(competition.entrants.values_list("pk", "handle"))
    for entrant, credit in roster_of(competition).credits.items():
        for name in (name for owner in credit.owners for name in section_names(section_of.get(owner, ""))):
            found[name].add(handles[entrant])
    return dict(found)


def in_section(scope: Scope, rows: Sequence[Standing], section: str) -> list[Standing]:
    if not scope.sight.sees_hidden:
        raise Forbidden("Only an organiser can filter by section.")
    handles = sections(scope).get(section, ())
    return [row for row in rows if row.player.handle in handles]


def section_names(cell: str) -> list[str]:
    """Moodle lists all of a student's groups in one cell."""
    return [name.strip() for name in re.split("[,;]", cell) if name.strip()]
