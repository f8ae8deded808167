"""Where a build plays, as workers' runtimes and languages come and go."""

import pytest
from django.urls import reverse

from orchestrator.access import SYSTEM
from orchestrator.bots import builds, versions
from orchestrator.competitions.stranded import stranded_on
from orchestrator.matches import lifecycle
from orchestrator.models import Match, Rebuild, Version, Worker
from orchestrator.reads import bots, operations
from tests.factories import ABILITIES, make_bot, make_competition, make_user, make_worker, tick
from tests.support.workers import shift_clock
from workers.contract import BUILD_TASK, PLAY_TASK, RUNTIMES_FEATURE, BuildReport, LanguageNote, Program, digest_of

pytestmark = pytest.mark.django_db
OLD = "python-1111"
NEW = "python-2222"


def worker_with(name, *runtimes):
    return make_worker(name, abilities=ABILITIES | {f"runtime:{runtime}": "3" for runtime in runtimes})


def finish(worker, name, status="built", runtimes=(), **fields):
    program = Program(
        artifact=digest_of(b"x"), language="python", runtime="3", command="", launch={}, runtimes=list(runtimes)
    )
    report = BuildReport(status=status, program=program if status == "built" else None, **fields)
    builds.report(worker, builds.claim(worker, name).attempt, report, {program.artifact: b"x"})


def offered(task):
    for model in (Match, Version, Rebuild):
        model.objects.update(offered_at=None)
    return {name: queue for sent, name, queue, _ in tick() if sent == task}


@pytest.fixture
def alice():
    """Her bot was built with the runtime OLD."""
    version = make_bot("alice", make_user("alice"), ready=False).versions.get()
    finish(worker_with("worker", OLD), version.public_id, runtimes=[OLD])
    versions.settle(version, Version.State.READY)
    return version


@pytest.fixture
def match(alice):
    """The only worker has since lost that runtime."""
    return make_competition(["alice", "bob"], rounds=1).matches.get()


def reasons():
    return operations.what_is_lacking(Match.objects.get(kind="stage").needs, list(Worker.objects.alive()))


def test_a_match_goes_only_to_a_worker_with_its_bots_runtime(match):
    assert offered(PLAY_TASK) == {}
    assert lifecycle.claim(worker_with("worker"), match.public_id) is None
    assert f"the runtime {OLD}, which no worker has. Run `ringside languages install python`" in reasons()

    able = worker_with("able", OLD)

    assert offered(PLAY_TASK) == {match.public_id: able.queue}
    assert sorted(seat.program.runtimes for seat in lifecycle.claim(able, match.public_id).seats) == [[], [OLD]]


def test_operations_shows_each_workers_runtimes(client):
    worker_with("able", OLD, "csharp-system")
    client.force_login(make_user(is_superuser=True))

    page = client.get(reverse("operations")).text

    assert f"Runtime {OLD}" in page
    assert "csharp-system" not in page


def test_a_waiting_matchs_page_names_the_runtime_that_it_lacks(match, client):
    page = reverse("match", args=[match.public_id])
    assert f"the runtime {OLD}, which no worker has" in client.get(page).text

    worker_with("able", OLD)

    assert "It starts when a worker is free" in client.get(page).text


def test_a_bot_is_built_again_with_its_runtimes_successor_and_then_plays(match, monkeypatch):
    worker_with("silent", OLD)
    shift_clock(monkeypatch, 60)
    worker_with("upgraded", NEW)
    assert offered(BUILD_TASK) == {}

    shift_clock(monkeypatch, 90)
    upgraded = worker_with("upgraded", NEW)
    plain = worker_with("plain")
    [(name, queue)] = offered(BUILD_TASK).items()
    assert (queue, builds.claim(plain, name)) == (upgraded.queue, None)
    finish(upgraded, name, runtimes=[NEW])

    assert offered(PLAY_TASK) == {match.public_id: upgraded.queue}
    assert lifecycle.claim(upgraded, match.public_id)


def test_a_bot_that_does_not_build_with_the_successor_keeps_its_build_and_waits(match, alice):
    upgraded = worker_with("worker", NEW)
    [name] = offered(BUILD_TASK)

    finish(upgraded, name, "refused", error="No.")

    assert offered(BUILD_TASK) == offered(PLAY_TASK) == {}
    assert "it needs a new upload" in reasons()
    assert Version.objects.get(pk=alice.pk).runtimes == [OLD]


def test_a_ladder_leaves_out_a_bot_whose_runtime_has_no_successor(alice):
    ladder = make_competition(format="ladder")
    assert [(bot.name, bot.runtime) for bot in stranded_on(ladder)] == [("alice", OLD)]

    worker_with("worker", NEW)
    assert stranded_on(ladder) == []


def noted_worker(name, *able):
    notes = {
        "python": LanguageNote(title="Python", libraries=["numpy 2.1", f"only-on-{name}"]),
        "perl": LanguageNote(title="Perl"),
        "rust": LanguageNote(title="Rust", how_to_add="An organiser adds Rust like this."),
        "kotlin": LanguageNote(title="Kotlin", secondary=True),
    }
    worker = make_worker(name, abilities=ABILITIES | {f"language:{slug}": "1" for slug in able})
    Worker.objects.filter(pk=worker.pk).update(languages={slug: note.model_dump() for slug, note in notes.items()})
    return worker


def upload_needing(language, worker):
    version = make_bot(ready=False).versions.get()
    error = "An organiser adds it. The languages here are: Python."
    finish(worker, version.public_id, "needs-language", language=language, error=error)
    version.refresh_from_db()
    return version


def test_an_upload_in_a_language_that_the_site_has_not_taken_up_is_refused_with_the_sites_languages():
    worker = noted_worker("one")
    noted_worker("two", "perl")

    refused = upload_needing("kotlin", worker)
    assert (refused.state, refused.error) == ("failed", "An organiser adds it. The languages here are: Perl, Python.")

    noted_worker("three", "kotlin")
    assert upload_needing("kotlin", worker).state == "queued"


def test_an_upload_that_waits_for_a_language_says_how_to_add_it():
    version = upload_needing("rust", noted_worker("one"))

    obstacle = bots.build(SYSTEM, version.bot.public_id, version.number).obstacle

    assert obstacle == (
        "No worker has the tools for Rust. An organiser adds Rust like this. The languages here are: Python."
    )


def test_what_a_first_release_worker_refuses_goes_to_a_newer_one_and_is_not_held_against_it():
    old = make_worker("old", abilities={key: value for key, value in ABILITIES.items() if key != RUNTIMES_FEATURE})
    new = make_worker("new")
    version = make_bot(ready=False).versions.get()

    finish(old, version.public_id, "refused", error="MyBot.kt is not source in any language here.")
    assert offered(BUILD_TASK)[version.public_id] == new.queue
    finish(new, version.public_id)

    assert Version.objects.get(pk=version.pk).state == "trying"
    assert Worker.objects.get(name="old").strikes == 0


def test_the_rules_and_the_api_give_versions_and_the_libraries_that_every_worker_has(client):
    make_competition()
    noted_worker("one")
    noted_worker("two")

    page = client.get("/c/cup/rules/").text

    python = {"slug": "python", "title": "Python", "version": "3", "libraries": ["numpy 2.1"]}
    assert client.get("/api/v1/languages/details").json() == [python]
    assert client.get("/api/v1/languages").json() == {"python": "3"}
    assert ("numpy 2.1" in page, "only-on" in page) == (True, False)
