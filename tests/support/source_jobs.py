"""Does source jobs with a worker's own code, through the site's real routes, with no process behind them."""

from orchestrator.models import SourceJob
from tests.support.workers import Caller
from workers.building.languages import load_languages
from workers.building.source_jobs import answer_order
from workers.contract.parcels import pack_parcel
from workers.contract.sources import SourceOrder


class FileRefused(Exception):
    pass


def claim(worker, job):
    status, body = worker.call(f"source-jobs/{job.public_id}/claim")
    return SourceOrder.model_validate_json(body) if status == 200 else None


def answer(worker, order):
    """Returns the status of its report."""

    def fetch(digest):
        status, content = worker.call(f"files/{digest}", method="GET")
        if status != 200:
            raise FileRefused(status)
        return content

    parcel = pack_parcel(*answer_order(order, fetch, load_languages()))
    return worker.call(f"source-attempts/{order.attempt}/report", parcel)[0]


def do_source_jobs():
    for job in SourceJob.objects.filter(state="queued"):
        worker = Caller(f"unpacker-{job.pk}")
        assert answer(worker, claim(worker, job)) == 204
