import json
import tracemalloc

import httpx
import pytest
from asgiref.sync import async_to_sync

from orchestrator import worker_api
from orchestrator.access import SYSTEM
from orchestrator.commands.workers import create_worker_token, revoke_worker_token
from orchestrator.infra import storage
from orchestrator.models import Worker, WorkerToken
from tests.factories import make_competition
from tests.support.workers import Caller, match_parcel
from workers.contract import MB, NAME_HEADER, ROUTES, Hello, MatchOrder, digest_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def call():
    secret = create_worker_token(SYSTEM, "Lab")
    return lambda method, path, body=b"": worker_api.answer(method, ROUTES + path, secret, "lab-1", body)


@pytest.fixture
def order(call):
    status, body = call("POST", f"matches/{make_competition().matches.first().public_id}/claim")
    assert status == 200
    return MatchOrder.model_validate_json(body)


def test_a_worker_announces_what_it_has(call):
    hello = Hello(slots=3, abilities={"language:c": "gcc 12"}, isolation="cgroups")

    assert call("POST", "hello", hello.model_dump_json().encode())[0] == 204
    assert Worker.objects.available().get().abilities == {"language:c": "gcc 12"}


def test_a_revoked_token_is_refused(call):
    revoke_worker_token(SYSTEM, WorkerToken.objects.get().public_id)

    assert call("POST", "goodbye")[0] == 401


def test_files_are_served_only_while_an_attempt_names_them(call, order):
    path = f"files/{order.seats[0].program.artifact}"
    assert digest_of(call("GET", path)[1]) == order.seats[0].program.artifact

    assert call("POST", f"attempts/{order.attempt}/report", match_parcel())[0] == 204
    assert call("GET", path)[0] == 404
    assert call("POST", f"attempts/{order.attempt}/renew")[0] == 409


def test_a_damaged_report_is_refused_and_can_be_sent_again(call, order):
    status, body = call("POST", f"attempts/{order.attempt}/report", match_parcel()[:-1])

    assert status == 400
    assert "did not arrive whole" in json.loads(body)["error"]
    assert call("POST", f"attempts/{order.attempt}/report", match_parcel())[0] == 204


@pytest.mark.django_db(transaction=True)
def test_a_large_body_without_a_token_is_refused_before_it_is_all_read():
    sent = []

    async def chunks():
        for number in range(100):
            sent.append(number)
            yield b"x" * 100_000

    async def post():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(worker_api.application)) as client:
            return await client.post(f"http://localhost{ROUTES}attempts/abc/report", content=chunks())

    assert async_to_sync(post)().status_code == 401
    assert len(sent) < 10


@pytest.mark.django_db(transaction=True)
def test_a_large_report_is_stored_without_being_held_in_memory():
    worker = Caller("lab")
    order = worker.claim(make_competition().matches.first().public_id)
    replay = bytes(40 * MB)
    body = memoryview(match_parcel(replay))

    async def chunks():
        for start in range(0, len(body), 65536):
            yield bytes(body[start : start + 65536])

    async def post():
        headers = {"Authorization": f"Bearer {worker.secret}", NAME_HEADER: worker.name}
        async with httpx.AsyncClient(transport=httpx.ASGITransport(worker_api.application), headers=headers) as client:
            return await client.post(f"http://localhost{ROUTES}attempts/{order.attempt}/report", content=chunks())

    tracemalloc.start()
    try:
        status = async_to_sync(post)().status_code
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert status == 204
    assert peak < len(replay) / 4
    assert storage.load_replay(order.attempt) == replay
