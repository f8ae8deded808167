"""Fills a running site with a little of every kind of data, through the real commands and a real worker.

keep_release.py runs `fill` inside the site. A new kind of stored data gets a step here.
"""

from pathlib import Path

from games.registry import find_game
from orchestrator.access import viewer_of
from orchestrator.commands import (
    accounts,
    archiving,
    bots,
    brand,
    competitions,
    editor,
    embargo,
    entering,
    extensions,
    grades,
    importing,
    installs,
    membership,
    notices,
    playing,
    practice,
    rulings,
    secret_maps,
    sources,
    stages,
    starting_data,
    strength,
    tokens,
)
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.competitions.scope import LARGE
from orchestrator.models import (
    Bot,
    Delivery,
    Draft,
    Match,
    Ruling,
    RuntimeInstall,
    SourceJob,
    Stage,
    StoredFit,
    Stream,
    StrengthTest,
    Version,
)
from tests import courses
from tests.events import HOUR, add_stage, in_an_hour
from tests.factories import make_user
from tests.support.receivers import Hook, serving
from tests.support.waiting import eventually
from tests.workers.arena import zip_of

ROOT = Path(__file__).parents[3]
DRAWS = b"""import sys\nprint('@draw {"text": "Here", "at": [3, 4]}', file=sys.stderr, flush=True)\n"""
LOGO = b"\x89PNG\r\n\x1a\n"


def wait_for(condition, what):
    return eventually(condition, seconds=600, what=what)


def wait_for_builds():
    wait_for(lambda: not Version.objects.exclude(state__in=["ready", "failed"]).exists(), "builds")
    assert not (failed := Version.objects.filter(state="failed").values_list("bot__name", "log")), failed


def wait_for_stage(slug, number):
    wait_for(Stage.objects.filter(competition__slug=slug, number=number, state="finished").exists, f"{slug} {number}")


def fill():
    olga = viewer_of(make_user("olga", is_superuser=True, organisation="Northern University", country="Norway"))
    run_the_site(olga)
    with serving(Hook) as receiver:
        set_up_a_course(olga, "http://{}:{}/".format(*receiver.server_address))
        play_the_course(olga)
        wait_for(lambda: not Delivery.objects.exclude(due_at=None).exists(), "the webhook's posts")
    work_on_a_bot(courses.actor("dora"), Bot.objects.get(name="dora").public_id)
    play_chess(olga)
    import_a_large_field(olga)
    archiving.set_archived(olga, "chess-cup", True)
    wait_for(lambda: not Match.objects.filter(state__in=Match.OPEN).exists(), "the last matches")


def run_the_site(olga):
    brand.set_brand(olga, name="Northern Bots", colour="#005a9c", logo=LOGO)
    installs.install_game(olga, "chess")
    installs.choose_packages(olga, True, ["six"])
    tokens.create_token(olga, "Scripts")


def set_up_a_course(olga, webhook):
    """Dora and Emil hand in the same code. Dora is in a team, and Emil asks for a package."""
    game = find_game("planet-wars")
    competitions.create_competition(olga, "Course", "planet-wars", slug="cup", limits={"max_turns": 8})
    competitions.add_maps(olga, "cup", game.maps()[:1])
    notices.set_webhook(olga, "cup", webhook)
    courses.load("id,name,section\n1,Dora,A\n2,Emil,B\n3,Finn,B\n")
    code = DRAWS + (ROOT / "examples/spring-cup/bots/nearest.py").read_bytes()
    with_package = zip_of({"MyBot.py": code, "requirements.txt": "six\n"})
    entering.upload_and_enter(courses.accept("dora", "1"), "cup", "dora", "MyBot.py", code)
    entering.upload_and_enter(courses.accept("emil", "2"), "cup", "emil", "emil.zip", with_package)
    courses.share("dora", "Night Owls", "gwen")
    make_user("hugo")
    membership.add_members(olga, "cup", "hugo")
    membership.remove_member(olga, "cup", "hugo")
    accounts.password_reset_link(olga, "hugo")
    notices.announce(olga, "cup", "Hand in by **Friday**.")

    add_stage(format="gauntlet", against=["house:random"], deadline=in_an_hour(), hidden=True)
    add_stage(format="swiss", rounds=1, follows_on=True)
    add_stage(format="ladder", rounds=2, follows_on=True)
    add_stage(format="single-elimination", follows_on=True)
    secret_maps.add_secret_maps(olga, "cup", 1, [game.generate_map(987_654)])
    extensions.grant_extension(olga, "cup", 1, in_an_hour() + HOUR, username="emil", reason="Illness")
    courses.mark_by({"points": 4, "against": "house:random", "score": 75}, {"points": 2, "place": 1})
    wait_for_builds()


def play_the_course(olga):
    courses.hours_pass(3)
    stages.start_stage(olga, "cup")
    wait_for_stage("cup", 1)
    embargo.lift_embargo(olga, "cup", 1)
    wait_for_stage("cup", 4)
    on_the_ladder = Match.objects.filter(competition__slug="cup", stage__number=3).first()
    rulings.rule_on_matches(olga, "cup", "void", MatchFilter(match=on_the_ladder.public_id), "The wrong map.")
    wait_for(lambda: not Ruling.objects.filter(applied=False).exists(), "the ruling")
    grades.override_mark(olga, "cup", 1, 5, "Shown in person.", username="emil")
    grades.set_marks_released(olga, "cup", 1, True)
    sources.compare_sources(olga, "cup", 2)
    wait_for(SourceJob.objects.filter(stage__number=2, state="done").exists, "the similarity report")


def work_on_a_bot(dora, bot):
    starting_data.set_starting_data(dora, bot, [("book.txt", b"Wait, then strike.\n")])
    draft = editor.open_version(dora, bot)
    wait_for(Draft.objects.filter(public_id=draft, job=None).exists, "the draft")
    editor.save_file(dora, draft, "notes.txt", "Defend sooner.\n", editor.NEW)
    practice.start_practice(dora, bot, ["self"])
    strength.start_test(dora, bot, "house:random", max_games=2)
    wait_for(StrengthTest.objects.exclude(finished_at=None).exists, "the strength test")


def play_chess(olga):
    """A game with a runtime, options and records of its own. Olga plays a move herself, and resigns."""
    wait_for(RuntimeInstall.objects.exclude(finished_at=None).exists, "chess's runtime")
    chess = find_game("chess")
    files = (file for folder in chess.starters["python"] for file in folder.glob("*.py"))
    starter = zip_of({file.name: file.read_bytes() for file in files})
    competitions.create_competition(olga, "Chess Cup", "chess", options={"depth": 1}, limits={"max_turns": 10})
    competitions.add_maps(olga, "chess-cup", chess.maps()[:1])
    for name in ("knight", "bishop"):
        bot = bots.create_bot(olga, "chess", name, "engine.zip", starter).bot
        entering.enter_bot(olga, "chess-cup", bot)
    wait_for_builds()
    stages.add_stage(olga, "chess-cup", stages.StageSettings(rounds=2, options={"draw_after": 30}), seed=1)
    stages.start_stage(olga, "chess-cup")
    wait_for_stage("chess-cup", 1)

    game = playing.start_game(olga, "chess", [bot])
    wait_for(Stream.objects.filter(match__public_id=game, asked=1).exists, "Olga's turn")
    playing.make_move(olga, game, 1, "e4")
    playing.resign(olga, game)


def import_a_large_field(olga):
    """So large that its ratings are stored."""
    games = [f"1,meadow,bot{number},bot{number + 1},bot{number}" for number in range(LARGE)]
    importing.import_results(olga, "\n".join(["round,map,bot1,bot2,winner", *games]).encode(), name="Open")
    wait_for(StoredFit.objects.exists, "the stored fit")
