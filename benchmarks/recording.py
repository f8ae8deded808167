"""What recording one result costs the site, in a stage of about 1,000 matches and in one of 415,800.

.venv/bin/python benchmarks/recording.py               a few minutes, most of it to store the results
.venv/bin/python benchmarks/recording.py --keep DIR    keeps the two databases for the next run

Each database holds a round robin of 28 bots. One more round is claimed and reported through the workers' routes,
files included. Exits with 1 if a report at the large size costs more than 1.5 times one at the small.
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from pathlib import Path
from statistics import median

import season

from ringside.cli.options import start_django
from workers.contract import MatchOrder, MatchReport, Program, SeatReport, digest_of
from workers.contract.parcels import pack_parcel

ROUNDS = (3, 1100)
REPLAY_BYTES = 5000


def measure(data: Path, rounds: int) -> tuple[int, float, float]:
    """The matches already stored, then the median milliseconds of a claim and of a report."""
    start_django(data)
    from orchestrator import worker_api
    from orchestrator.access import SYSTEM
    from orchestrator.commands.workers import create_worker_token
    from orchestrator.competitions import planning
    from orchestrator.matches import lifecycle
    from orchestrator.models import Stage, Version

    season.build(rounds)
    program = Program(artifact=digest_of(b""), language="c", runtime="", command="", launch={})
    Version.objects.update(program=program.model_dump())
    stage = Stage.objects.get()
    secret = create_worker_token(SYSTEM, "benchmark")
    stage.rounds = stage.planned_rounds + 1
    stored = stage.matches.count()
    stage.save()
    planning.plan(stage)
    lifecycle.unblock_stage(stage)

    def call(route: str, body: bytes, times: list[float]) -> bytes:
        started = time.perf_counter()
        status, answer = worker_api.answer("POST", f"/worker/v1/{route}", secret, "benchmark", body)
        times.append(1000 * (time.perf_counter() - started))
        if status >= 300:
            raise SystemExit(f"{route}: {answer!r}")
        return answer

    claims: list[float] = []
    reports: list[float] = []
    for match_id in list(stage.matches.filter(state="ready").values_list("public_id", flat=True)):
        order = MatchOrder.model_validate_json(call(f"matches/{match_id}/claim", b"", claims))
        replay = os.urandom(REPLAY_BYTES)
        seats = [SeatReport(rank=rank, score=100 / rank, turn_ms=[0.05] * 200) for rank in (1, 2)]
        report = MatchReport(seats=seats, turns=200, ending="{0} won.", isolation="none", replay=digest_of(replay))
        call(f"attempts/{order.attempt}/report", pack_parcel(report, {report.replay: replay}), reports)
    return stored, median(claims), median(reports)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--keep", type=Path, metavar="DIR")
    options = parser.parse_args()
    costs = []
    with tempfile.TemporaryDirectory() as scratch:
        for rounds in ROUNDS:
            # Django can be set up only once in a process.
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                stored, claim, report = pool.apply(measure, ((options.keep or Path(scratch)) / str(rounds), rounds))
            print(f"{stored:>7,} matches: claim {claim:.2f} ms, report {report:.2f} ms")
            costs.append(report)
    print(f"A report costs {costs[1] / costs[0]:.2f} times as much at the large size.")
    return int(costs[1] > 1.5 * costs[0])


if __name__ == "__main__":
    raise SystemExit(main())
