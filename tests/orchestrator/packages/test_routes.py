"""What a worker may get from the site, and what the site keeps of it."""

from dataclasses import replace

import orjson
import pytest
from django.core.files.storage import default_storage

from games.runtimes import store
from orchestrator.access import SYSTEM
from orchestrator.bots import builds, versions
from orchestrator.commands import installs
from orchestrator.infra import references, storage
from orchestrator.models import Match, Rebuild, Version
from orchestrator.packages import downloads, runtimes
from orchestrator.reads import bots
from orchestrator.reads.match_context import awaited_runtime
from tests.factories import ABILITIES, make_bot, make_competition, make_user, make_worker, tick
from tests.support.workers import Caller, shift_clock
from workers.building.packages.requirements import read_requirements
from workers.contract import (
    BuildOrder,
    BuildReport,
    PackageQuery,
    Packages,
    Program,
    Recalled,
    SharedPackages,
    Welcome,
    digest_of,
)
from workers.contract.parcels import pack_parcel

pytestmark = pytest.mark.django_db
KEY = "1" * 64
PYTHON = "python-abi-311xaaaaaaaa"


@pytest.fixture(autouse=True)
def _own_folders(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    settings.MEDIA_ROOT = tmp_path / "files"


class Builder(Caller):
    def begin(self, work=None):
        self.version = make_bot(self.name, make_user(), ready=False).versions.get() if work is None else None
        status, body = self.call(f"builds/{(work or self.version).public_id}/claim")
        assert status == 200
        self.attempt = BuildOrder.model_validate_json(body).attempt
        return self

    def ask(self, verb, **query):
        return self.call(f"packages/{self.attempt}/{verb}", PackageQuery(**query).model_dump_json().encode())

    def keep(self, content, version="1.0"):
        made = Packages(digest=digest_of(content), versions={"a": version}, python=PYTHON)
        parcel = pack_parcel(SharedPackages(key=KEY, packages=made), {made.digest: content})
        return Packages.model_validate_json(self.call(f"packages/{self.attempt}/keep", parcel)[1])

    def finish(self, packages, repairs=()):
        program = Program(artifact=digest_of(b"x"), language="python", runtime="", command="", launch={})
        program = program.model_copy(update={"packages": packages})
        report = BuildReport(status="built", program=program, repairs=repairs)
        return self.call(f"build-attempts/{self.attempt}/report", pack_parcel(report, {program.artifact: b"x"}))[0]


@pytest.fixture
def builder(index):
    installs.choose_packages(SYSTEM, True)
    return Builder("first").begin()


def test_the_index_is_read_only_for_a_running_attempt_of_ones_own_while_packages_are_on(builder, index):
    wheel = index.wheel("a", "1.0")
    stranger = Builder("second")
    stranger.attempt = builder.attempt

    assert stranger.ask("list", name="a")[0] == 409
    assert builder.ask("list", name="../a")[0] == 400
    assert builder.ask("download", name="a", file="../../etc/passwd")[0] == 404
    assert b"127.0.0.1" not in builder.ask("list", name="a")[1]
    assert [builder.ask("download", name="a", file=wheel.file)[1].read_bytes() for _ in "12"] == [
        index.files[wheel.file]
    ] * 2
    assert index.downloads == [wheel.file]

    installs.choose_packages(SYSTEM, False)
    assert orjson.loads(builder.ask("rules")[1])["enabled"] is False
    assert builder.ask("list", name="a")[0] == 403


def test_a_slow_download_goes_on_between_calls_and_a_wrong_or_large_one_is_not_served(
    builder, index, monkeypatch, settings
):
    slow, wrong = index.wheel("a", "1.0"), index.wheel("a", "2.0")
    large = index.add("a", "3.0", "a-3.0-py3-none-any.whl", bytes(2**20 + 1))
    index.files[wrong.file] = b"other"
    settings.PACKAGE_RULES = settings.PACKAGE_RULES.model_copy(update={"max_mb": 1})
    index.answering.clear()
    with monkeypatch.context() as patch:
        patch.setattr(downloads, "WAIT_SECONDS", 0.05)
        assert [builder.ask("download", name="a", file=slow.file)[0] for _ in "12"] == [202, 202]
    index.answering.set()

    assert [builder.ask("download", name="a", file=each.file)[0] for each in (slow, wrong, large)] == [200, 424, 413]
    assert index.downloads == [slow.file, wrong.file]
    assert [path.name for path in (settings.DATA_DIR / "downloads").iterdir()] == [slow.sha256]


def test_an_upload_waits_for_an_index_that_is_down_but_not_for_ever(builder, index, monkeypatch):
    index.is_down = True

    def answer():
        status, body = builder.ask("list", name="a")
        return status, orjson.loads(body)["is_outage"]

    assert answer() == (424, True)
    shift_clock(monkeypatch, 7 * 3600)
    assert answer() == (424, False)


def test_the_first_packages_for_some_requirements_are_everyones_and_only_those_who_asked_may_fetch_them(builder):
    rival = Builder("second").begin()
    first = builder.keep(b"first")
    assert rival.call(f"files/{first.digest}", method="GET")[0] == 404
    assert rival.finish(first) == 400

    assert rival.keep(b"second", "2.0") == first
    assert rival.call(f"files/{first.digest}", method="GET") == (200, b"first")
    assert rival.finish(first) == 204
    assert bots.build(SYSTEM, rival.version.bot.public_id, 1).packages == {"a": "1.0"}
    assert (first.digest, "the packages of second v1") in references.blobs()


def test_a_bot_plays_only_on_the_python_that_its_packages_fit_and_lost_ones_are_made_again(builder):
    packages = builder.keep(b"first")
    builder.finish(packages)
    versions.settle(builder.version, Version.State.READY)
    match = make_competition(["first", "bob"], rounds=1).matches.get()
    assert builder.claim(match.public_id) is None
    assert "installed for a Python that no worker has" in awaited_runtime(SYSTEM, match.public_id)

    builder.hello(abilities=builder.abilities | {f"runtime:{PYTHON}": "3", "feature:runtimes": "2"})
    assert packages in [seat.program.packages for seat in builder.claim(match.public_id).seats]
    default_storage.delete(storage.blob_name(packages.digest))
    assert builder.call(f"files/{packages.digest}", method="GET")[0] == 409

    builder.begin(Rebuild.objects.get())
    assert Recalled.model_validate_json(builder.ask("recall", key=KEY)[1]) == Recalled(versions={"a": "1.0"})
    builder.finish(builder.keep(b"again"))
    assert Version.objects.get(bot__name="first").packages["digest"] == digest_of(b"again")
    assert Match.objects.get(pk=match.pk).host_failures == 0


def test_a_rebuild_that_cannot_get_a_bots_packages_does_not_leave_it_to_crash(builder):
    builder.finish(builder.keep(b"first"))
    builder.hello(abilities=builder.abilities | {f"runtime:{PYTHON}": "3"})
    builder.begin(Rebuild.objects.create(version=Version.objects.get())).finish(None)

    assert Rebuild.objects.get().state == Rebuild.State.FAILED
    assert Version.objects.get().packages["digest"] == digest_of(b"first")


@pytest.mark.parametrize(("left_out", "is_refused"), [(["-e ."], False), (["-e .", "b"], True)])
def test_a_rebuild_may_leave_out_only_the_lines_that_the_first_build_did(builder, left_out, is_refused):
    def notes(texts, reason):
        return [line.refusal("requirements.txt", reason) for line in read_requirements("\n".join(texts))]

    builder.finish(builder.keep(b"first"), notes(["-e ."], "It is an option."))
    builder.hello(abilities=builder.abilities | {f"runtime:{PYTHON}": "3"})
    builder.begin(Rebuild.objects.create(version=Version.objects.get()))
    builder.finish(builder.keep(b"first"), notes(left_out, "It does not fit this Python."))

    assert Rebuild.objects.filter(state=Rebuild.State.FAILED).exists() == is_refused


def test_while_packages_are_on_a_worker_that_would_ignore_them_builds_nothing():
    version = make_bot(ready=False).versions.get()
    old = make_worker("old", abilities={name: "1" for name in ABILITIES if name != "feature:packages"})
    installs.choose_packages(SYSTEM, True)

    assert (tick(), builds.claim(old, version.public_id)) == ([], None)
    assert "too old" in bots.build(SYSTEM, version.bot.public_id, 1).obstacle


def test_workers_are_offered_the_sites_runtimes_and_no_other_file(index, channel):
    game = index.runtime()
    language = channel.publish("tool", "1.0", {"tool": "true"})
    worker = Caller("worker")
    assert worker.call(f"runtimes/{game.id}", method="GET")[0] == 404
    assert worker.call(f"runtime-files/{game.files[0].sha256}", method="GET")[0] == 404

    store.install([game, language])

    assert sorted(Welcome.model_validate_json(worker.hello()[1]).runtimes) == [game.id, language.id]
    assert Caller("old", old=True).hello() == (204, b"")
    assert worker.hello(abilities=worker.abilities | {f"runtime:{pin.id}": "" for pin in (game, language)})[0] == 204
    for pin in (game, language):
        served = worker.call(f"runtime-files/{pin.files[0].sha256}", method="GET")[1]
        assert digest_of(served.read_bytes()) == pin.files[0].sha256


def test_a_restored_site_installs_its_runtimes_again_even_those_that_this_release_does_not_pin(index):
    pin = replace(index.runtime(), name="earlier")
    runtimes.ask_for(pin)
    runtimes.install_waiting()
    store.remove(store.require(pin))

    runtimes.ask_again_for_lost()
    runtimes.install_waiting()

    assert store.find(pin)
