"""Teams: every member may upload to, enter and retire the team's bots."""

from django.db import IntegrityError, transaction

from orchestrator.access import Viewer, one, signed_in
from orchestrator.competitions import ownership
from orchestrator.courses.matching import placed_in
from orchestrator.errors import Forbidden, Invalid, NotFound
from orchestrator.infra import arrival
from orchestrator.infra.locks import lock_rows
from orchestrator.models import Team


def own_team(actor: Viewer, team_id: str) -> Team:
    return one(Team.objects.filter(members=signed_in(actor)), public_id=team_id)


def create_team(actor: Viewer, name: str) -> str:
    user_id = signed_in(actor)
    name = " ".join(name.split())
    if not 0 < len(name) <= 60 or not name.isprintable():
        raise Invalid("A team's name has 1 to 60 printable characters.")
    taken = Invalid(f"There is already a team called {name}. Ask one of its members for the code.")
    if Team.objects.filter(name__iexact=name).exists():
        raise taken
    try:
        with transaction.atomic():
            team = Team.objects.create(name=name)
            team.members.add(user_id)
    except IntegrityError:
        raise taken from None
    return team.public_id


@arrival.fixed()
def join_team(actor: Viewer, code: str) -> str:
    """Returns the team's name."""
    user_id = signed_in(actor)
    try:
        team = one(Team.objects.all(), join_code="".join(code.split()).lower())
    except NotFound:
        raise Invalid("No team has that code. Ask a member for the current one.") from None
    with ownership.changing(actor, team.bots.all()):
        team.members.add(user_id)
    return team.name


@arrival.fixed()
@transaction.atomic
def remove_from_team(actor: Viewer, team_id: str, username: str) -> None:
    """Whoever is removed takes the bots that they made. Whoever leaves does not, unless they are the last."""
    team = own_team(actor, team_id)
    with ownership.changing(actor, team.bots.all()):
        lock_rows(Team.objects.filter(pk=team.pk))
        member = one(team.members.all(), username=username)
        if member.pk != actor.user_id:
            if member.pk == team.founder_id:
                raise Forbidden(f"{member.username} founded {team.name}, so nobody else can remove them.")
            # They would lose the team's mark, and loading the roster again would not put them back.
            if placed_in(team).filter(user=member).exists():
                raise Invalid(f"A course’s roster has put {member.username} in {team.name}. Ask its organiser.")
            team.bots.filter(owner=member).update(team=None)
        ownership.leave_team(team, member)
