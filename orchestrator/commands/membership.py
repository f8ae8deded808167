"""Who takes part in a competition, and who organises it."""

import re

from django.db import transaction

from orchestrator.access import Viewer, competition_to_organise, signed_in
from orchestrator.errors import Invalid
from orchestrator.infra import notify
from orchestrator.infra.locks import lock_competition
from orchestrator.models import Competition, Membership
from orchestrator.models.identifiers import new_public_id
from orchestrator.reads.entering import invitation

from .accounts import person_named
from .entering import withdraw


def join(actor: Viewer, slug: str, code: str) -> None:
    user_id = signed_in(actor)
    invitation(actor, slug, code)
    Membership.objects.get_or_create(competition=Competition.objects.get(slug=slug), user_id=user_id)


def renew_join_code(actor: Viewer, slug: str) -> None:
    """Those who have joined stay."""
    Competition.objects.filter(pk=competition_to_organise(actor, slug).pk).update(join_code=new_public_id())


def add_members(actor: Viewer, slug: str, usernames: str) -> None:
    """All or none, from a list as it is pasted: parted by lines, spaces, commas or semicolons."""
    competition = competition_to_organise(actor, slug)
    users = [person_named(name) for name in re.findall(r"[^\s,;\"\ufeff]+", usernames)]
    if not users:
        raise Invalid("Give at least one username.")
    Membership.objects.bulk_create(
        [Membership(competition=competition, user=user) for user in users], ignore_conflicts=True
    )


@transaction.atomic
def remove_member(actor: Viewer, slug: str, username: str) -> None:
    """Their own bots are withdrawn. A team's bots stay, for the rest of the team."""
    competition = competition_to_organise(actor, slug)
    user = person_named(username)
    competition.memberships.filter(user=user).delete()
    for entrant in competition.entrants.filter(bot__owner=user, bot__team=None):
        withdraw(actor, competition, entrant)
    notify.competition_changed(slug)


def add_organiser(actor: Viewer, slug: str, username: str) -> None:
    competition_to_organise(actor, slug).organisers.add(person_named(username))


@transaction.atomic
def remove_organiser(actor: Viewer, slug: str, username: str) -> None:
    competition = competition_to_organise(actor, slug)
    user = person_named(username)
    lock_competition(competition.pk)
    if not competition.organisers.exclude(pk=user.pk).exists():
        raise Invalid(f"{user.username} is the only organiser. Add another first.")
    competition.organisers.remove(user)
    notify.competition_changed(slug)
