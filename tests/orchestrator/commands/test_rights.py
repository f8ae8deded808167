"""Every command against the table in `rights.py`, as each role, in a live competition and an archived one."""

import inspect
import pkgutil
import re
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection, transaction
from django.utils import timezone

from games.errors import InputError
from orchestrator import commands
from orchestrator.access import SYSTEM, VISITOR, viewer_of
from orchestrator.commands import bot_settings, entering, membership, teams
from orchestrator.competitions import roster
from orchestrator.errors import Forbidden, NotFound
from orchestrator.models import Competition, Team, User
from tests.factories import make_bot, make_competition
from tests.orchestrator.commands.rights import COMMANDS, HARMLESS, REFUSED, ROLES
from tests.state_machine.observations import archived_record

pytestmark = pytest.mark.django_db

WRITE = re.compile(r'(?:INSERT (?:OR \w+ )?INTO|UPDATE|DELETE FROM) "?orchestrator_(\w+)')
NO_RECORD = {"apitoken", "workertoken", "invitation", "submission", "strengthtest", "auditentry"}
UNAUDITED = {
    # A step of `ringside up` or `ringside run`, which decides nothing.
    "workers.renew_local_worker_token",
    "from_file.set_outline",
    # Unrated games change no bot and no result.
    "practice.start_practice",
    "strength.start_test",
    "strength.stop_test",
    # A draft changes no bot. Opening one and submitting it are on record.
    "editor.save_file",
    "editor.rename_file",
    "editor.delete_file",
    "editor.discard_draft",
    "editor.try_draft",
}
"""Any other command that a stranger may not use must leave an entry in the audit log when an administrator does."""


def public_functions():
    found = {}
    for entry in pkgutil.iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{entry.name}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and not name.startswith("_"):
                found[f"{entry.name}.{name}"] = function
    return found


@pytest.fixture
def world():
    flags = {"host": {"is_organiser": True}, "founder": {"is_organiser": True}, "admin": {"is_superuser": True}}
    users = {role: User.objects.create(username=role, **flags.get(role, {})) for role in ROLES if role != "visitor"}
    actors = {"visitor": VISITOR} | {role: viewer_of(user) for role, user in users.items()}
    stage = make_competition([], organiser=users["founder"], start=False)
    membership.add_organiser(SYSTEM, "cup", "assistant")
    teams.create_team(actors["captain"], "Owls")
    team = Team.objects.get()
    for role in ("author", "teammate"):
        teams.join_team(actors[role], team.join_code)
    bot = make_bot("hoot", users["author"])
    bot_settings.change_bot(
        actors["author"], bot.public_id, name="hoot", description="", is_public=True, team=team.public_id
    )
    entering.enter_bot(actors["author"], "cup", bot.public_id)
    entering.enter_bot(actors["rival"], "cup", make_bot("rival", users["rival"]).public_id)
    cup = stage.competition
    return SimpleNamespace(actors=actors, cup=cup, stage=stage, team=team, bot=bot, map=cup.maps.first().public_id)


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def all_rows():
    models = apps.get_app_config("orchestrator").get_models(include_auto_created=True)
    return {model: list(model._base_manager.order_by("pk").values_list()) for model in models}


def attempt(call):
    """Returns its refusal, if any, and the tables that it tried to write to."""
    tables = set()

    def note_writes(execute, sql, *rest):
        tables.update(WRITE.findall(sql))
        return execute(sql, *rest)

    with connection.execute_wrapper(note_writes):
        try:
            call()
        except InputError as error:
            return error, tables
    return None, tables


def archive(cup):
    """Whatever state it is in, so that only the archiving can be what refuses a command."""
    roster.freeze(cup)
    Competition.objects.filter(pk=cup.pk).update(archived_at=timezone.now())


def breaches(right, command, world, archived):
    for role, actor in world.actors.items():
        with undone():
            refusal, wrote = attempt(partial(right.call, command, actor, world))
            if role not in right.who:
                # An archived competition, or a slug that is taken, may be what they are told of first.
                other_cause = "is archived" in str(refusal) or "already a competition" in str(refusal)
                if not (isinstance(refusal, Forbidden | NotFound) or other_cause):
                    yield f"{role} is let in: {refusal!r}"
            elif archived and right.archived == REFUSED:
                if "is archived" not in str(refusal):
                    yield f"{role} is not told that it is archived: {refusal!r}"
            elif refusal:
                yield f"{role} is refused: {refusal!r}"
            elif archived and right.archived == HARMLESS and wrote - NO_RECORD and archived_record() != world.record:
                yield f"{role} changes the record"
            is_privilege = role == "admin" and "stranger" not in right.who and right.command not in UNAUDITED
            if is_privilege and wrote and not (refusal or archived) and "auditentry" not in wrote:
                yield "leaves no entry in the audit log: call orchestrator.audit.record"
            if refusal and wrote and all_rows() != world.rows:
                yield f"{role} is refused, but leaves a change"


def test_every_command_has_a_row():
    assert {right.command for right in COMMANDS} == set(public_functions())


@pytest.mark.parametrize("archived", [False, True], ids=["live", "archived"])
def test_each_command_lets_in_exactly_those_whom_its_row_names(world, archived):
    functions = public_functions()
    found = []
    for given in dict.fromkeys(right.given for right in COMMANDS):
        with undone():
            world.cup = Competition.objects.get()
            if given:
                given(world)
            if archived:
                archive(world.cup)
                world.record = archived_record()
            world.rows = all_rows()
            for right in COMMANDS:
                if right.given is given:
                    wrong = breaches(right, functions[right.command], world, archived)
                    found += [f"{right.command} {right.case}: {what}" for what in wrong]

    assert not found, "\n".join(found)
