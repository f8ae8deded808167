import pytest
from django.core.files.storage import default_storage

from orchestrator.access import SYSTEM
from orchestrator.infra import storage
from orchestrator.models import Bot, Match, Rebuild, Seat, Version
from orchestrator.reads import operations
from tests.factories import make_competition, tick
from tests.support.workers import Caller, without_workers
from workers.contract import BUILD_TASK, BuildOrder, BuildReport, Program, digest_of
from workers.contract.parcels import pack_parcel

pytestmark = pytest.mark.django_db


@pytest.fixture
def match(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return without_workers(make_competition()).matches.order_by("pk").first()


@pytest.fixture
def version(match):
    return match.seats.first().version


@pytest.fixture
def worker(match):
    return Caller("lab")


def fetch_first_build(worker, match):
    artifact = worker.claim(match.public_id).seats[0].program.artifact
    return worker.call(f"files/{artifact}", method="GET")


def rebuild(worker, report, files):
    [name] = [name for task, name, _, _ in tick() if task == BUILD_TASK]
    order = BuildOrder.model_validate_json(worker.call(f"builds/{name}/claim")[1])
    assert worker.call(f"files/{order.source}", method="GET")[0] == 200
    assert worker.call(f"build-attempts/{order.attempt}/report", pack_parcel(report, files))[0] == 204


def lose(digest):
    default_storage.delete(storage.blob_name(digest))


def truncate(digest):
    storage.save(storage.blob_name(digest), b"")


@pytest.mark.parametrize("damage", [lose, truncate])
@pytest.mark.parametrize("same_again", [True, False])
def test_a_lost_build_is_built_again_while_its_version_keeps_its_place(match, version, worker, damage, same_again):
    artifact = storage.load_blob(version.program["artifact"]) if same_again else b"another build"
    damage(version.program["artifact"])

    assert [fetch_first_build(worker, match)[0] for _ in range(4)] == [409] * 4
    assert Bot.objects.get(pk=version.bot_id).current == version
    program = Program.model_validate(version.program | {"artifact": digest_of(artifact)})
    rebuild(worker, BuildReport(status="built", program=program), {program.artifact: artifact})

    assert fetch_first_build(worker, match) == (200, artifact)
    assert Version.objects.get(pk=version.pk).state == "ready"
    assert not Rebuild.objects.exists()


def test_a_build_whose_upload_is_lost_too_fails_its_matches_and_blames_nobody(match, version, worker):
    lose(version.program["artifact"])
    lose(version.source)

    for _ in range(3):
        fetch_first_build(worker, match)

    [failure] = operations.queue(SYSTEM, "cup").failures
    assert f"The build of {version} is lost, and its upload is missing" in failure.reason
    assert not Seat.objects.exclude(fault="").exists()
    assert Match.objects.get(pk=match.pk).failed_on is None


def test_an_upload_that_no_longer_builds_fails_its_matches_with_the_reason(match, version, worker):
    lose(version.program["artifact"])
    fetch_first_build(worker, match)
    rebuild(worker, BuildReport(status="refused", error="The compiler has changed."), {})

    for _ in range(3):
        fetch_first_build(worker, match)

    [failure] = operations.queue(SYSTEM, "cup").failures
    assert "could not be built again: The compiler has changed." in failure.reason
    assert Version.objects.get(pk=version.pk).state == "ready"


def test_an_upload_that_is_lost_before_its_first_build_fails_through_no_fault_of_its_own(version, worker):
    Version.objects.filter(pk=version.pk).update(state="queued", program=None)
    lose(version.source)

    for _ in range(3):
        worker.call(f"builds/{version.public_id}/claim")
        assert worker.call(f"files/{version.source}", method="GET")[0] == 409

    version.refresh_from_db()
    assert "no fault of the upload: The upload is missing" in version.error
