"""Loading a competition's roster, and tying its rows to accounts."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from allauth.account.models import EmailAddress
from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone

from orchestrator import audit
from orchestrator.access import Viewer, competition_to_organise, one, signed_in
from orchestrator.competitions import rulings
from orchestrator.competitions.archiving import competition_to_change, lock_unarchived
from orchestrator.courses import matching, roster_changes
from orchestrator.courses.roster_file import read_roster
from orchestrator.courses.sheets import MAX_ROWS
from orchestrator.errors import Invalid
from orchestrator.infra import arrival, notify
from orchestrator.infra.locks import lock_competition
from orchestrator.infra.outbox import INVITATION
from orchestrator.models import Competition, Delivery, Removal, Student, User
from orchestrator.reads.students import DETAILS, invitation

from .entering import admit

PROBLEMS_NAMED = 10


@dataclass(frozen=True)
class Loaded:
    added: int
    changed: int
    dropped: int
    skipped: int

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {what}" for what, count in vars(self).items() if count) or "nothing has changed"


@arrival.fixed()
def load_roster(
    actor: Viewer,
    slug: str,
    content: bytes,
    columns: Mapping[str, str] | None = None,
    *,
    drop_unlisted: bool = False,
    skip_problems: bool = False,
) -> Loaded:
    """Adds to the roster and updates it, from CSV or XLSX. A field that the file has no column for stays as it is."""
    rulings.open_competition(actor, slug)
    roster = read_roster(content, columns)
    if roster.obstacle:
        raise Invalid(roster.obstacle)
    with transaction.atomic():
        competition = competition_to_change(actor, slug)
        students = list(competition.students.all())
        changes = roster_changes.changes(roster, students)
        kinds = [change.kind for change in changes]
        if "problem" in kinds and (drop_unlisted or not skip_problems):
            raise Invalid(_named(changes))
        unlisted = roster_changes.unlisted(changes, students) if drop_unlisted else []
        _drop(competition, [student.pk for student in unlisted])
        _store(competition, [change for change in changes if change.kind in ("new", "changed")])
        matching.match_by_address(competition)
        matching.form_teams(actor, competition)
        notify.competition_changed(slug, public=False)
        loaded = Loaded(kinds.count("new"), kinds.count("changed"), len(unlisted), kinds.count("problem"))
        audit.record(actor, competition, f"Loaded a roster: {loaded}.")
    return loaded


@arrival.fixed()
@transaction.atomic
def copy_roster(actor: Viewer, slug: str, source: str) -> None:
    """From another of the actor's competitions, with its accounts and teams, so that a class joins only once."""
    competition = competition_to_change(actor, slug)
    old = competition_to_organise(actor, source)
    if competition.students.exists():
        raise Invalid(f"{competition.name} has a roster already. Update it from a file.")
    rows = list(old.students.filter(dropped=False).values(*DETAILS, "user_id", "matched_by", "site_team_id"))
    if not rows:
        raise Invalid(f"{old.name} has no roster.")
    removed = set(Removal.objects.filter(competition__in=[old, competition]).values_list("user", flat=True))
    for row in rows:
        if row["user_id"] in removed:
            row.update(user_id=None, matched_by="", site_team_id=None)
    Student.objects.bulk_create(Student(competition=competition, **row) for row in rows)
    users = [row["user_id"] for row in rows if row["user_id"]]
    admit(competition, users)
    matching.tell_of_match(competition, users)
    audit.record(actor, competition, f"Copied the roster of {old.name}.")
    notify.competition_changed(slug, public=False)


def _named(changes: list[roster_changes.Change]) -> str:
    lines = [f"Row {change.row.number}: {change.problem}" for change in changes if change.problem]
    more = [f"{len(lines) - PROBLEMS_NAMED:,} more rows have problems."] if len(lines) > PROBLEMS_NAMED else []
    return " ".join(["Nothing was loaded.", *lines[:PROBLEMS_NAMED], *more])


def _store(competition: Competition, changes: list[roster_changes.Change]) -> None:
    known = []
    for change in changes:
        if change.student:
            is_readdressed = "email" in change.fields and bool(change.student.email)
            vars(change.student).update(change.fields, dropped=False)
            if is_readdressed and change.student.user_id is None:
                matching.renew_link(change.student)  # It may have gone to the wrong address.
            known.append(change.student)
    Student.objects.bulk_update(known, [*DETAILS, "dropped"], batch_size=100)
    Student.objects.bulk_create(Student(competition=competition, **one.fields) for one in changes if not one.student)
    if competition.students.filter(dropped=False).count() > MAX_ROWS:
        raise Invalid(f"A roster can have at most {MAX_ROWS:,} students.")


def _drop(competition: Competition, keys: list[int]) -> None:
    """A row that nothing hangs on goes for good, so that a wrong file leaves no names behind."""
    rows = competition.students.filter(pk__in=keys)
    rows.filter(user=None, mark_overrides=None).delete()
    rows.update(dropped=True)


@transaction.atomic
def drop_student(actor: Viewer, slug: str, student: str) -> None:
    """Take them off the roster, and so out of the exported marks. Their account stays a contestant."""
    competition = competition_to_change(actor, slug)
    row = one(competition.students.all(), public_id=student)
    audit.record(actor, competition, f"Took {row.user or 'a student with no account'} off the roster.", about=row.user)
    _drop(competition, [row.pk])
    notify.competition_changed(slug, public=False)


@arrival.fixed()
@transaction.atomic
def unmatch_student(actor: Viewer, slug: str, student: str) -> None:
    """Part the row from its account, which leaves the roster's team, and give it a new invitation link."""
    competition = competition_to_change(actor, slug)
    row = one(competition.students.all(), public_id=student)
    summary = f"Parted {row.user} from their row of the roster." if row.user else "Renewed a student’s invitation link."
    audit.record(actor, competition, summary, about=row.user)
    matching.unmatch(actor, row)
    notify.competition_changed(slug, public=False)


@transaction.atomic
def mail_invitations(actor: Viewer, slug: str) -> int:
    """Queue a mail with their link for each student who has yet to join, at most once a day. Returns how many."""
    competition = competition_to_change(actor, slug)
    if not settings.MAIL_CONFIGURED:
        raise Invalid("This site sends no mail. Download the links, and send them yourself.")
    waiting = competition.students.filter(user=None, dropped=False).exclude(email="")
    keys = {INVITATION + student for student in waiting.values_list("public_id", flat=True)}
    lately = Q(due_at__isnull=False) | Q(sent_at__gt=timezone.now() - timedelta(days=1))
    keys -= set(Delivery.objects.filter(lately, key__in=keys).values_list("key", flat=True))
    if not keys:
        raise Invalid("Everyone who has an address and has yet to join was sent their link within the last day.")
    Delivery.objects.bulk_create(Delivery(key=key) for key in keys)
    audit.record(actor, competition, f"Mailed invitation links: {len(keys):,}.")
    return len(keys)


@arrival.fixed()
@transaction.atomic
def accept_invitation(actor: Viewer, code: str) -> str:
    """Returns the competition's slug. The link admits its holder even when registration is closed."""
    user = one(User.objects.all(), pk=signed_in(actor))
    competition = Competition.objects.get(slug=invitation(actor, code).slug)
    lock_unarchived(competition)
    if invitation(actor, code).is_own:
        return competition.slug
    if competition.removals.filter(user=user).exists():
        raise Invalid("An organiser has removed you, so this link does not admit you. Ask them to add you again.")
    competition.students.filter(user=user, dropped=True).update(user=None, matched_by="")
    if other := competition.students.filter(user=user).first():
        raise Invalid(f"Your account is on this roster already, as {other}. This link is for somebody else.")
    matching.match(competition.students.get(join_code=code), user, Student.Proof.LINK)
    matching.form_teams(actor, competition)
    return competition.slug


@arrival.fixed()
def match_own_addresses(actor: Viewer) -> None:
    """Join every roster that lists an address which the actor has verified."""
    verified = EmailAddress.objects.filter(user=signed_in(actor), verified=True).values(address=Lower("email"))
    rows = Student.objects.alias(address=Lower("email")).filter(address__in=verified, user=None, dropped=False)
    for competition in Competition.objects.filter(pk__in=rows.values("competition")):
        with transaction.atomic():
            lock_competition(competition.pk)
            if Competition.objects.filter(pk=competition.pk, archived_at=None).exists():
                matching.match_by_address(competition)
                matching.form_teams(actor, competition)
