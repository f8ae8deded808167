"""Who takes part in a competition, and who organises it."""

import re

from django.db import transaction

from orchestrator import audit
from orchestrator.access import Viewer, competition_to_organise, own_bots, signed_in
from orchestrator.competitions.archiving import competition_to_change
from orchestrator.competitions.ownership import owners_of
from orchestrator.errors import Forbidden, Invalid
from orchestrator.infra import notify
from orchestrator.models import Competition
from orchestrator.models.identifiers import new_public_id
from orchestrator.reads.entering import invitation

from .accounts import person_named
from .entering import admit, withdraw


def join(actor: Viewer, slug: str, code: str) -> None:
    user_id = signed_in(actor)
    invitation(actor, slug, code)
    admit(Competition.objects.get(slug=slug), [user_id])


@transaction.atomic
def renew_join_code(actor: Viewer, slug: str) -> None:
    """Those who have joined stay."""
    competition = competition_to_change(actor, slug)
    Competition.objects.filter(pk=competition.pk).update(join_code=new_public_id())
    audit.record(actor, competition, "Made a new join code.")


def add_members(actor: Viewer, slug: str, usernames: str) -> None:
    """All or none, from a list as it is pasted: parted by lines, spaces, commas or semicolons."""
    competition = competition_to_organise(actor, slug)
    users = [person_named(name) for name in re.findall(r"[^\s,;\"\ufeff]+", usernames)]
    if not users:
        raise Invalid("Give at least one username.")
    with transaction.atomic():
        admit(competition, [user.pk for user in users])
        for user in dict.fromkeys(users):
            audit.record(actor, competition, f"Added {user.username} as a member.", about=user)


@transaction.atomic
def remove_member(actor: Viewer, slug: str, username: str) -> None:
    """Their own bots are withdrawn. A team's bots stay while any of the team does."""
    competition = competition_to_change(actor, slug)
    user = person_named(username)
    competition.memberships.filter(user=user).delete()
    competition.removals.update_or_create(user=user, defaults={"join_code": competition.join_code})
    audit.record(actor, competition, f"Removed {user.username}.", about=user)
    removed = set(competition.removals.values_list("user", flat=True))
    for entrant in competition.entrants.filter(bot__in=own_bots(Viewer(user.pk))):
        if all(person.pk in removed for person in owners_of(entrant.bot)):
            withdraw(actor, competition, entrant)
    notify.competition_changed(slug)


@transaction.atomic
def add_organiser(actor: Viewer, slug: str, username: str) -> None:
    competition = competition_to_change(actor, slug)
    user = person_named(username)
    competition.organisers.add(user)
    audit.record(actor, competition, f"Made {user.username} an organiser.", about=user)


@transaction.atomic
def remove_organiser(actor: Viewer, slug: str, username: str) -> None:
    competition = competition_to_change(actor, slug)
    user = person_named(username)
    if user.pk == competition.founder_id and not (actor.is_admin or actor.user_id == user.pk):
        raise Forbidden(f"{user.username} founded {competition.name}, so only an administrator can remove them.")
    if not competition.organisers.exclude(pk=user.pk).exists():
        raise Invalid(f"{user.username} is the only organiser. Add another first.")
    competition.organisers.remove(user)
    audit.record(actor, competition, f"Removed {user.username} from the organisers.", about=user)
    notify.competition_changed(slug)
