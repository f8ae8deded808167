"""Who may do what: a row for every public function of `orchestrator.commands`. `test_rights.py` holds each to its row.

Cup has the bots `hoot`, of the team Owls, and `rival`. Its one stage has not started.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from allauth.account.models import EmailAddress
from django.test import override_settings

from games.interface import GameMap
from games.registry import find_game
from orchestrator.access import SYSTEM
from orchestrator.bots.versions import store
from orchestrator.commands import (
    accounts,
    editor,
    entering,
    exports,
    extensions,
    importing,
    notices,
    playing,
    rulings,
    stages,
    strength,
    students,
    tokens,
    workers,
)
from orchestrator.commands.stages import StageSettings
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.models import ApiToken, Competition, Draft, Match, Stage, User, WorkerToken
from orchestrator.reads.grades import Scheme
from tests.events import HOUR, in_an_hour, upload
from tests.factories import claim, make_bot, make_competition, make_ready, play_all, tick
from tests.support.source_jobs import do_source_jobs
from tests.support.streams import question, send_frames
from workers.contract import Limits

ROLES = {
    "visitor": "is not signed in",
    "stranger": "has an account, and no more",
    "host": "has the site's organiser role, and nothing to do with Cup",
    "rival": "has a bot in Cup",
    "teammate": "is in Owls",
    "author": "is in Owls, and made its bot",
    "captain": "founded Owls",
    "assistant": "was added to Cup's organisers",
    "founder": "has the site's organiser role, and made Cup",
    "admin": "runs the site",
}

ANYONE = set(ROLES)
SIGNED_IN = ANYONE - {"visitor"}
ADMIN = {"admin"}
HOSTS = {"host", "founder", "admin"}
ORGANISERS = {"assistant", "founder", "admin"}
FOUNDER = {"founder", "admin"}
TEAM = {"teammate", "author", "captain"}
OWNERS = TEAM | ADMIN

# Once Cup is archived.
REFUSED = "is refused"
HARMLESS = "works, and leaves the record as it was"
REOPENS = "reopens it"
RENAMES = "works, and changes only names"


@dataclass(frozen=True)
class Right:
    command: str
    who: set
    archived: str
    call: Callable
    """Takes the function, the actor, and the world."""
    given: Callable | None = None
    """Makes the world one in which it can be done."""
    case: str = ""


MAP = GameMap("extra", find_game("planet-wars").maps()[0].text)
FILE = ("MyBot.py", b"# new")
RESULTS = b"winner,loser\nhawk,dove\n"
ROSTER = b"id,email\n1,bo@example.edu\n"
SCHEME = Scheme(rules=[{"points": 1, "place": 1}])
STAGE = StageSettings(rounds=3)
FAR_OFF = datetime(2999, 1, 1, tzinfo=UTC)
SETTINGS = {
    "name": "Mug",
    "description": "",
    "is_public": True,
    "registration": "open",
    "bots_per_owner": None,
    "use_aliases": False,
    "limits": {"memory_mb": 99},
}


def in_cup(*arguments, **options):
    return lambda command, actor, world: command(actor, "cup", *arguments, **options)


def as_actor(*arguments, **options):
    return lambda command, actor, world: command(actor, *arguments, **options)


def plain(*arguments):
    return lambda command, actor, world: command(*arguments)


def of_bot(*arguments):
    return lambda command, actor, world: command(actor, world.bot.public_id, *arguments)


def of_entry(*arguments):
    return lambda command, actor, world: command(actor, "cup", world.bot.public_id, *arguments)


def settings_of_bot(**changes):
    def call(command, actor, world):
        settings = {"name": "hoot", "description": "", "is_public": True, "team": world.team.public_id}
        command(actor, world.bot.public_id, **settings | changes)

    return call


def out_of_team(username):
    return lambda command, actor, world: command(actor, world.team.public_id, username)


def started(world):
    stages.start_stage(SYSTEM, "cup")
    tick()


def half_played(world):
    started(world)
    play_all(limit=1)


def hidden(world):
    Stage.objects.update(hidden=True)
    half_played(world)


def waiting_for_a_build(world):
    upload("hoot", ready=False)
    started(world)


def ruled(world):
    half_played(world)
    world.ruling = rulings.disqualify(SYSTEM, "cup", "rival", "Because.")


def outdated(world):
    started(world)
    Competition.objects.update(limits={"memory_mb": 99})


def second_stage(world):
    stages.add_stage(SYSTEM, "cup", STAGE)


def spare_bot(world):
    world.spare = make_bot("spare", world.bot.owner).public_id


def withdrawn(world):
    entering.withdraw_bot(SYSTEM, "cup", world.bot.public_id)


def no_members(world):
    world.cup.memberships.all().delete()


def imported(world):
    world.cup.entrants.all().delete()
    organisers = [User.objects.get(username=name) for name in ("founder", "assistant")]
    world.cup.delete()
    importing.import_results(SYSTEM, RESULTS, "cup", name="Cup")
    world.cup = Stage.objects.get().competition
    world.cup.organisers.add(*organisers)


def first_link(world):
    User.objects.update(is_superuser=False)
    world.secret = accounts.first_organiser_link().split("/")[-2]


def reset_link(world):
    world.secret = accounts.password_reset_link(SYSTEM, "rival").split("/")[-2]


def being_tested(world):
    world.test = strength.start_test(world.actors["author"], world.bot.public_id, "house:rush")


def at_the_board(world):
    world.game = playing.start_game(world.actors["stranger"], "scrimmage")
    make_ready()
    tick()
    send_frames(claim(Match.objects.get(public_id=world.game)), 0, ["start"], question=question(1, ("0", "Pass")))


def drafted(world):
    editor.open_version(world.actors["author"], world.bot.public_id)
    do_source_jobs()
    world.draft = Draft.objects.get()


def of_draft(*arguments):
    """Its revision comes last."""
    return lambda command, actor, world: command(actor, world.draft.public_id, *arguments, world.draft.revision)


def api_token(world):
    tokens.create_token(world.actors["author"], "Laptop")
    world.token = ApiToken.objects.get().public_id


def announced(world):
    notices.set_webhook(SYSTEM, "cup", "http://127.0.0.1:9/")
    world.announcement = notices.announce(SYSTEM, "cup", "Hello.")


def exported(world):
    exports.start_export(SYSTEM, "cup")


def free_to_leave(world):
    User.objects.create(username="deputy", is_superuser=True)
    User.objects.update(password="!unusable")


def own_username(command, actor, world):
    command(actor, next(role for role, viewer in world.actors.items() if viewer == actor))


def worker_token(world):
    workers.create_worker_token(SYSTEM, "Lab")
    world.token = WorkerToken.objects.get(name="Lab").public_id


@override_settings(MAIL_CONFIGURED=True)
def with_mail(command, actor, world):
    command(actor, "cup")


def other_roster(world):
    make_competition([], name="Mug", organiser=User.objects.get(username="founder"), start=False)
    students.load_roster(SYSTEM, "mug", ROSTER)


def course(world):
    Stage.objects.update(deadline=in_an_hour(), marking=SCHEME.model_dump(), marks_released=True)
    students.load_roster(SYSTEM, "cup", ROSTER)
    EmailAddress.objects.create(user_id=world.actors["stranger"].user_id, email="bo@example.edu", verified=True)
    world.student = world.cup.students.get()
    world.extension = extensions.grant_extension(SYSTEM, "cup", 1, in_an_hour() + HOUR, username="rival")


# In each lambda: the command, the actor and the world.
COMMANDS = [
    # The site
    Right("accounts.set_role", ADMIN, HARMLESS, as_actor("rival", accounts.Role.SUSPENDED)),
    Right("workers.create_worker_token", ADMIN, HARMLESS, as_actor("Lab")),
    Right("workers.issue_worker_token", ADMIN, HARMLESS, as_actor("Lab")),
    Right("workers.revoke_worker_token", ADMIN, HARMLESS, lambda c, a, w: c(a, w.token), worker_token),
    Right("workers.renew_local_worker_token", ADMIN, HARMLESS, as_actor()),
    Right("workers.adopt_worker_token", ADMIN, HARMLESS, as_actor("secret")),
    Right("installs.install_game", ADMIN, HARMLESS, as_actor("planet-wars")),
    Right("installs.choose_packages", ADMIN, HARMLESS, as_actor(True, ["numpy"])),
    Right("brand.set_brand", ADMIN, HARMLESS, as_actor(name="Arena")),
    # Making a competition
    Right("competitions.check_may_create", HOSTS, HARMLESS, as_actor()),
    Right("competitions.create_competition", HOSTS, HARMLESS, as_actor("Mug", "planet-wars")),
    Right("setup.set_up_competition", HOSTS, HARMLESS, as_actor("Mug", "planet-wars", [MAP], STAGE)),
    Right("importing.import_results", HOSTS, HARMLESS, as_actor(RESULTS, "mug"), case="new"),
    Right("archiving.clone", FOUNDER, HARMLESS, in_cup("Mug", carry_over=True)),
    # Its settings and maps
    Right("setup.change_settings", ORGANISERS, REFUSED, in_cup(**SETTINGS)),
    Right("setup.delete_competition", ORGANISERS, REFUSED, in_cup()),
    Right("from_file.discard_unplayed", ORGANISERS, REFUSED, in_cup(), no_members),
    Right("from_file.limit_bots_per_owner", ORGANISERS, REFUSED, in_cup(1)),
    Right("competitions.add_maps", ORGANISERS, REFUSED, in_cup([MAP])),
    Right("secret_maps.add_secret_maps", ORGANISERS, REFUSED, in_cup(1, [find_game("planet-wars").generate_map(999)])),
    Right("competitions.remove_map", ORGANISERS, REFUSED, lambda c, a, w: c(a, "cup", w.map)),
    Right("competitions.set_map_aside", ORGANISERS, REFUSED, lambda c, a, w: c(a, "cup", w.map, True)),
    Right("archiving.set_pruning", ORGANISERS, HARMLESS, in_cup(30, 7)),
    Right("exports.start_export", ORGANISERS, HARMLESS, in_cup()),
    Right("exports.discard_export", ORGANISERS, HARMLESS, in_cup(), exported),
    Right("archiving.set_archived", ORGANISERS, HARMLESS, in_cup(True), case="archive"),
    Right("archiving.set_archived", ORGANISERS, REOPENS, in_cup(False), case="reopen"),
    # Its people
    Right("membership.join", SIGNED_IN, REFUSED, lambda c, a, w: c(a, "cup", w.cup.join_code)),
    Right("membership.renew_join_code", ORGANISERS, REFUSED, in_cup()),
    Right("membership.add_members", ORGANISERS, REFUSED, in_cup("stranger")),
    Right("membership.remove_member", ORGANISERS, REFUSED, in_cup("rival")),
    Right("membership.add_organiser", ORGANISERS, REFUSED, in_cup("stranger")),
    Right("membership.remove_organiser", ORGANISERS, REFUSED, in_cup("assistant"), case="assistant"),
    Right("membership.remove_organiser", FOUNDER, REFUSED, in_cup("founder"), case="founder"),
    Right("accounts.password_reset_link", FOUNDER, HARMLESS, as_actor("rival")),
    # Telling them
    Right("notices.announce", ORGANISERS, REFUSED, in_cup("Hello.")),
    Right("notices.remove_announcement", ORGANISERS, REFUSED, lambda c, a, w: c(a, "cup", w.announcement), announced),
    Right("notices.set_webhook", ADMIN, HARMLESS, in_cup("http://127.0.0.1:9/")),
    Right("notices.try_webhook", ADMIN, HARMLESS, in_cup(), announced),
    Right("notices.remove_webhook", ADMIN, HARMLESS, in_cup(), announced),
    Right("notices.mark_read", SIGNED_IN, HARMLESS, as_actor(), announced),
    Right("notices.choose_mail", SIGNED_IN, HARMLESS, as_actor(True)),
    # Its bots
    Right("entering.upload_and_enter", SIGNED_IN, REFUSED, in_cup("new", *FILE)),
    Right("entering.enter_bot", OWNERS, REFUSED, of_entry(), withdrawn),
    Right("entering.withdraw_bot", OWNERS | ORGANISERS, REFUSED, of_entry()),
    Right("entering.withdraw", OWNERS | ORGANISERS, REFUSED, lambda c, a, w: c(a, w.cup, w.bot.entrants.get())),
    Right("entering.carry_over", ORGANISERS, REFUSED, of_entry(), withdrawn),
    Right("entering.carry_over", ADMIN, REFUSED, lambda c, a, w: c(a, "cup", w.spare), spare_bot, "never entered"),
    Right("entering.set_eligible", ORGANISERS, REFUSED, of_entry(False)),
    Right("entering.add_house_bot", ORGANISERS, REFUSED, in_cup("rush")),
    Right("entering.add_listed_bot", ORGANISERS, REFUSED, in_cup("listed", *FILE)),
    # Its stages
    Right("stages.add_stage", ORGANISERS, REFUSED, in_cup(STAGE)),
    Right("stages.change_stage", ORGANISERS, REFUSED, in_cup(1, STAGE)),
    Right("stages.remove_stage", ORGANISERS, REFUSED, in_cup(2), second_stage),
    Right("stages.locked_stage", ORGANISERS, REFUSED, in_cup(1)),
    Right("stages.start_stage", ORGANISERS, REFUSED, in_cup()),
    Right("from_file.start_next", ORGANISERS, REFUSED, in_cup()),
    Right("stages.stop_waiting", ORGANISERS, REFUSED, in_cup(1), waiting_for_a_build),
    Right("stages.set_rounds", ORGANISERS, REFUSED, in_cup(1, 5), started),
    Right("stages.stop_stage", ORGANISERS, REFUSED, in_cup(1), half_played),
    Right("competitions.set_paused", ORGANISERS, REFUSED, in_cup(True)),
    Right("deadlines.reschedule", ORGANISERS, REFUSED, in_cup(1, deadline=FAR_OFF, starts_at=None, ends_at=None)),
    Right("deadlines.move_times", ORGANISERS, REFUSED, lambda c, a, w: c(a, w.stage, {"deadline": in_an_hour()})),
    Right("sources.compare_sources", ORGANISERS, HARMLESS, in_cup(1)),
    # Its results
    Right("embargo.release_round", ORGANISERS, REFUSED, in_cup(1), hidden),
    Right("embargo.lift_embargo", ORGANISERS, REFUSED, in_cup(1), hidden),
    Right("rulings.rule_on_matches", ORGANISERS, REFUSED, in_cup("void", MatchFilter(stage=1), "Why."), half_played),
    Right("rulings.disqualify", ORGANISERS, REFUSED, in_cup("rival", "Because.")),
    Right("rulings.undo_ruling", ORGANISERS, REFUSED, lambda c, a, w: c(a, "cup", w.ruling), ruled),
    Right("rulings.update_terms", ORGANISERS, REFUSED, in_cup("Because."), outdated),
    Right("from_file.follow_file", ORGANISERS, REFUSED, in_cup({"limits": {"memory_mb": 99}}, {}, "Why."), started),
    Right("from_file.set_outline", ORGANISERS, REFUSED, in_cup("0" * 64)),
    Right("from_file.retry_failed", ORGANISERS, REFUSED, in_cup()),
    Right("importing.import_results", ORGANISERS, REFUSED, as_actor(RESULTS + b"dove,hawk\n", "cup"), imported, "more"),
    # Its course
    Right("students.load_roster", ORGANISERS, REFUSED, in_cup(ROSTER)),
    Right("students.drop_student", ORGANISERS, REFUSED, lambda c, a, w: c(a, "cup", w.student.public_id), course),
    Right("students.unmatch_student", ORGANISERS, REFUSED, lambda c, a, w: c(a, "cup", w.student.public_id), course),
    Right("students.copy_roster", FOUNDER, REFUSED, in_cup("mug"), other_roster),
    Right("students.mail_invitations", ORGANISERS, REFUSED, with_mail, course),
    Right("students.accept_invitation", SIGNED_IN, REFUSED, lambda c, a, w: c(a, w.student.join_code), course),
    Right("students.match_own_addresses", SIGNED_IN, HARMLESS, as_actor(), course),
    Right("extensions.grant_extension", ORGANISERS, REFUSED, in_cup(1, in_an_hour() + 9 * HOUR, team="Owls"), course),
    Right("extensions.revoke_extension", ORGANISERS, REFUSED, lambda c, a, w: c(a, "cup", w.extension), course),
    Right("extensions.set_late_policy", ORGANISERS, REFUSED, in_cup(1, 2, 10), course),
    Right("grades.set_scheme", ORGANISERS, REFUSED, in_cup(1, SCHEME)),
    Right("grades.override_mark", ORGANISERS, REFUSED, in_cup(1, 1, "Because.", username="rival"), course),
    Right("grades.set_marks_released", ORGANISERS, REFUSED, in_cup(1, False), course),
    # Bots
    Right("bots.create_bot", SIGNED_IN, HARMLESS, as_actor("planet-wars", "new", *FILE)),
    Right("bots.check_new_name", SIGNED_IN, HARMLESS, as_actor("planet-wars", "new")),
    Right("bots.bot_for_upload", SIGNED_IN, HARMLESS, as_actor("planet-wars", "new", "")),
    Right("bots.store_upload", SIGNED_IN, HARMLESS, as_actor("", *FILE, "")),
    Right("bots.upload_version", OWNERS, HARMLESS, of_bot(*FILE)),
    Right("bots.add_version", OWNERS, HARMLESS, lambda c, a, w: c(a, w.bot, store(*FILE), "")),
    Right("bot_settings.select_version", OWNERS, HARMLESS, of_bot(1)),
    Right("bot_settings.change_bot", OWNERS, HARMLESS, settings_of_bot(description="Wise."), case="describe"),
    Right("bot_settings.change_bot", OWNERS, REFUSED, settings_of_bot(name="toot"), case="rename"),
    Right("bot_settings.change_bot", {"author", "captain", "admin"}, HARMLESS, settings_of_bot(team=""), case="take"),
    Right("bot_settings.retire_bot", OWNERS, HARMLESS, of_bot(), half_played),
    Right("starting_data.set_starting_data", OWNERS, HARMLESS, of_bot([("book", b"e4")])),
    Right("practice.start_practice", OWNERS, HARMLESS, of_bot(["self"])),
    Right("strength.start_test", OWNERS, HARMLESS, of_bot("house:rush")),
    Right("strength.stop_test", OWNERS, HARMLESS, lambda c, a, w: c(a, w.test), being_tested),
    # Playing by hand
    Right("playing.start_game", SIGNED_IN, HARMLESS, as_actor("scrimmage")),
    Right("playing.make_move", {"stranger"}, HARMLESS, lambda c, a, w: c(a, w.game, 1, "Pass"), at_the_board),
    Right("playing.resign", {"stranger"}, HARMLESS, lambda c, a, w: c(a, w.game), at_the_board),
    # The editor
    Right("editor.open_starter", SIGNED_IN, HARMLESS, as_actor("planet-wars", "python")),
    Right("editor.open_version", OWNERS, HARMLESS, of_bot()),
    Right("editor.save_file", OWNERS, HARMLESS, of_draft("MyBot.py", "# new"), drafted),
    Right("editor.rename_file", OWNERS, HARMLESS, of_draft("MyBot.py", "main.py"), drafted),
    Right("editor.delete_file", OWNERS, HARMLESS, of_draft("MyBot.py"), drafted),
    Right("editor.discard_draft", OWNERS, HARMLESS, of_draft(), drafted),
    Right("editor.submit_draft", OWNERS, HARMLESS, of_draft(), drafted),
    Right("editor.try_draft", OWNERS, HARMLESS, lambda c, a, w: c(a, w.draft.public_id), drafted),
    # Teams and accounts
    Right("teams.create_team", SIGNED_IN, HARMLESS, as_actor("Crows")),
    Right("teams.join_team", SIGNED_IN, HARMLESS, lambda c, a, w: c(a, w.team.join_code), half_played),
    Right("teams.own_team", TEAM, HARMLESS, lambda c, a, w: c(a, w.team.public_id)),
    Right("teams.remove_from_team", TEAM, HARMLESS, out_of_team("author"), half_played, "author"),
    Right("teams.remove_from_team", {"captain"}, HARMLESS, out_of_team("captain"), half_played, "founder"),
    Right("accounts.update_profile", SIGNED_IN, HARMLESS, as_actor(organisation="Uni", country="Peru"), half_played),
    Right("accounts.become_first_organiser", SIGNED_IN, HARMLESS, lambda c, a, w: c(a, w.secret), first_link),
    Right("own_account.delete_account", SIGNED_IN, RENAMES, own_username, free_to_leave),
    Right("tokens.create_token", SIGNED_IN, HARMLESS, as_actor("Laptop")),
    Right("tokens.revoke_token", {"author"}, HARMLESS, lambda c, a, w: c(a, w.token), api_token),
    # These take no actor. A secret is the right, or they are steps of a command that has checked it.
    Right("accounts.reset_password", ANYONE, HARMLESS, lambda c, a, w: c(w.secret, "a new passphrase"), reset_link),
    Right("accounts.first_organiser_link", ANYONE, HARMLESS, plain()),
    Right("tokens.use_token", ANYONE, HARMLESS, plain("secret")),
    Right("submissions.begin", ANYONE, HARMLESS, plain("key")),
    Right("submissions.finish", ANYONE, HARMLESS, plain("key", "/")),
    Right("submissions.forget", ANYONE, HARMLESS, plain("key")),
    Right("competitions.store_maps", ANYONE, REFUSED, lambda c, a, w: c(w.cup, [MAP])),
    Right("entering.enter", ANYONE, REFUSED, lambda c, a, w: c(w.cup, w.bot), withdrawn),
    Right("references.enter_references", ANYONE, REFUSED, lambda c, a, w: c(a, w.cup, ["house:rush"])),
    Right("entering.admit", ANYONE, REFUSED, lambda c, a, w: c(w.cup, [w.actors["stranger"].user_id])),
    Right("from_file.store_ahead", ANYONE, HARMLESS, plain([b"# new"])),
    # These only look or check.
    Right("accounts.person_named", ANYONE, HARMLESS, plain("rival")),
    Right("bots.own_bot_named", ANYONE, HARMLESS, as_actor("planet-wars", "hoot")),
    Right("bots.checked_upload", ANYONE, HARMLESS, plain(*FILE, Limits())),
    Right("competitions.checked_limits", ANYONE, HARMLESS, plain({})),
    Right("competitions.checked_maps", ANYONE, HARMLESS, plain("planet-wars", [MAP])),
    Right("setup.gather_maps", ANYONE, HARMLESS, plain("planet-wars", [], 0, [("extra", MAP.text.encode())])),
]
