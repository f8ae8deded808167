"""A slot plays a batch with real sandboxes, before a stand-in for the site that records its calls."""

import io

import pytest

from tests.workers.arena import IDLE_SHELL, order_for
from workers.contract import GameRef, pack_order
from workers.contract.batches import BatchReport
from workers.contract.parcels import read_parcel
from workers.service import batches, tasks


class Site:
    def __init__(self, orders):
        self.orders = {name: order.model_copy(update={"attempt": name}) for name, order in orders.items()}
        self.calls = []
        """Each one's route, or for a report the attempts that it finishes and those that it gives back."""
        self.failures = []

    def post(self, route, body=b"", patience=0):
        if route == "claims":
            return b"\n".join(pack_order(self.orders[name]) for name in body.matches)
        if route == "reports":
            batch, files = read_parcel(BatchReport, io.BytesIO(b"".join(body)))
            assert {result.report.replay for result in batch.results} == files.keys()
            assert not any(seat.fault for result in batch.results for seat in result.report.seats)
            self.calls.append(("".join(result.attempt for result in batch.results), "".join(batch.unplayed)))
        elif not route.endswith("/frames"):
            self.calls.append(route)
            self.failures += [body] if route.endswith("/fail") else []
        return b"{}"

    def another(self):
        return self

    def close(self):
        pass

    def fetch(self, digest):
        raise AssertionError("Everything is in the cache.")

    def play(self, build_host):
        tasks.play(build_host, self, ",".join(self.orders))
        return self.calls


@pytest.fixture
def quick(build_host, monkeypatch):
    monkeypatch.setattr(tasks, "HOLD_SECONDS", 100)
    return order_for(build_host, max_turns=2).model_copy(update={"lease_seconds": 400})


def test_a_batch_is_reported_in_one_call(build_host, quick):
    assert Site(dict.fromkeys("abc", quick)).play(build_host) == [("abc", "")]


def test_results_with_large_files_are_not_held_back(build_host, quick, monkeypatch):
    monkeypatch.setattr(batches, "MAX_HELD_BYTES", 10)

    assert Site(dict.fromkeys("ab", quick)).play(build_host) == [("a", ""), ("b", "")]


def test_a_slow_match_keeps_neither_a_result_nor_another_match_waiting(build_host, quick, monkeypatch):
    monkeypatch.setattr(tasks, "HOLD_SECONDS", 1.5)
    slow = order_for(build_host, f"sleep 1\n{IDLE_SHELL}", max_turns=1, turn_seconds=60)

    calls = Site({"a": quick, "b": slow, "c": quick, "d": quick}).play(build_host)

    assert calls == [("a", "cd"), "attempts/b/renew", ("b", "")]


def test_a_failure_in_mid_batch_is_charged_to_its_own_match_alone(build_host, quick):
    broken = quick.model_copy(update={"game": GameRef(slug="no-such-game")})

    calls = Site({"a": quick, "b": broken, "c": quick}).play(build_host)

    assert calls == ["attempts/b/fail", ("a", "c")]


def test_a_worker_that_is_stopped_in_mid_batch_reports_what_it_has_and_gives_back_the_rest(build_host, quick):
    class Stopping(Site):
        def fetch(self, digest):
            raise SystemExit

    site = Stopping(
        {"a": quick, "b": quick.model_copy(update={"game": GameRef(slug="own", bundle="0" * 64)}), "c": quick}
    )

    with pytest.raises(SystemExit):
        site.play(build_host)

    assert site.calls == ["attempts/b/fail", ("a", "c")]
    assert [failure.counts for failure in site.failures] == [False]
