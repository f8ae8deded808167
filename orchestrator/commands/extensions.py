"""More time than a stage's deadline gives: for one person or team, or for everyone at a price."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from django.db import transaction

from orchestrator import audit
from orchestrator.access import Viewer, one
from orchestrator.competitions import pinning, rulings, stages
from orchestrator.competitions.archiving import competition_to_change
from orchestrator.competitions.cutoffs import cutoffs_of, deadline_holder
from orchestrator.errors import Invalid
from orchestrator.infra import arrival, notify, outbox
from orchestrator.models import Competition, Extension, Notice, Stage, User
from orchestrator.reads.extensions import MAX_DAYS, late_obstacle, teams_in


@arrival.fixed()
@transaction.atomic
def grant_extension(
    actor: Viewer, slug: str, number: int, until: datetime, *, username: str = "", team: str = "", reason: str = ""
) -> str:
    """For one contestant or one team, in place of any that they have. Returns its id.

    A time that has passed is allowed, and lets in what they had uploaded by then.
    """
    stage = _with_deadline(actor, slug, number)
    people, team = _holders(stage.competition, username, team)
    assert stage.deadline
    if until <= stage.deadline:
        raise Invalid(f"An extension must end after the deadline of {stage.name}, {_utc(stage.deadline)}.")
    if until > stage.deadline + timedelta(days=MAX_DAYS):
        raise Invalid(f"An extension can be at most {MAX_DAYS} days long. Check the year.")
    with _changing(stage):
        earlier = stage.extensions.filter(team=team)
        (earlier if team else earlier.filter(people__in=people)).delete()
        extension = stage.extensions.create(team=team, until=until, reason=rulings.clean_reason(reason, required=False))
        extension.people.set(people)
    # The reason is often a private matter, and stays out of the log.
    _record(actor, extension, f"Gave {{}} until {_utc(until)} for {stage.name}.")
    outbox.tell(
        extension.people.all(),
        f"extension:{extension.public_id}",
        Notice.Kind.DEADLINE,
        f"You have an extension in {stage.competition.name}",
        text=f"Your deadline for {stage.name} is now {_utc(until)}.",
        path=f"/c/{slug}/enter/",
        competition=stage.competition,
    )
    return extension.public_id


@arrival.fixed()
@transaction.atomic
def revoke_extension(actor: Viewer, slug: str, extension_id: str) -> None:
    competition = competition_to_change(actor, slug)
    extension = one(Extension.objects.filter(stage__competition=competition), public_id=extension_id)
    _record(actor, extension, f"Took back the extension of {{}} for {extension.stage.name}.")
    with _changing(extension.stage):
        extension.delete()


@arrival.fixed()
@transaction.atomic
def set_late_policy(actor: Viewer, slug: str, number: int, days: int, penalty: float) -> None:
    """Uploads count for `days` after each entrant's deadline. Each day begun costs `penalty` percent of the marks."""
    stage = _with_deadline(actor, slug, number)
    if not (0 <= days <= MAX_DAYS and 0 <= penalty <= 100):
        raise Invalid(f"The window is from 0 to {MAX_DAYS} days, and the penalty from 0 to 100% a day.")
    if (days, penalty) == (stage.late_days, stage.late_penalty):
        return
    with _changing(stage):
        stage.late_days = days
        stage.late_penalty = penalty
        stage.save(update_fields=["late_days", "late_penalty"])
    summary = f"Set the late window of {stage.name} to {days} d, at {penalty:g}% a day."
    audit.record(actor, stage.competition, summary)


def _with_deadline(actor: Viewer, slug: str, number: int) -> Stage:
    competition = competition_to_change(actor, slug)
    stages.take_back_starts(competition)
    stage = one(competition.stages.all(), number=number)
    holder = deadline_holder(stage)
    if holder is None:
        raise Invalid(f"{stage.name} has no deadline. Give it one first.")
    if holder != stage:
        raise Invalid(f"{stage.name} goes by the deadline of stage {holder.number}, {holder.name}. Choose that one.")
    return stage


def _holders(competition: Competition, username: str, team: str) -> tuple[list[User], str]:
    if bool(username) == bool(team):
        raise Invalid("Name one person or one team.")
    if username:
        if person := outbox.contestants_of(competition).filter(username__iexact=username.strip()).first():
            return [person], ""
        raise Invalid(f"{competition.name} has no contestant called {username}. They need to join first.")
    if found := teams_in(competition).filter(name__iexact=team.strip()).first():
        return list(found.members.all()), found.name
    raise Invalid(f"{competition.name} has no team called {team}.")


@contextmanager
def _changing(stage: Stage) -> Iterator[None]:
    """Refuses time that the stage can no longer give, and taking back time that somebody has used."""
    before = cutoffs_of(stage)
    chosen = pinning.picks(stage)
    yield
    after = cutoffs_of(stage)
    if before and after:
        gained = any(after.of_person(person) > before.of_person(person) for person in (None, *after.people))
        if gained and (obstacle := late_obstacle(stage)):
            raise Invalid(obstacle)
        if gained and stage.ends_at and stage.ends_at < after.last:
            raise Invalid(f"{stage.name} closes at {_utc(stage.ends_at)}, before that time is up. Move its end first.")
        kept = {pick.version_id for pick in pinning.picks(stage)}
        for pick in chosen:
            if after.of_entrant(pick.entrant.pk) < before.of_entrant(pick.entrant.pk) and pick.version_id not in kept:
                raise Invalid(
                    f"{pick.entrant.bot.name} has a version that came in that time, so the time cannot be taken back. "
                    "You can end it now instead, or override the mark."
                )
    stage.competition.stages.update(late_entries_closed=False)
    notify.competition_changed(stage.competition.slug)


def _record(actor: Viewer, extension: Extension, summary: str) -> None:
    person = None if extension.team else extension.people.first()
    holder = person.username if person else f"the team {extension.team}"
    audit.record(actor, extension.stage.competition, summary.replace("{}", holder, 1), about=person)


def _utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
