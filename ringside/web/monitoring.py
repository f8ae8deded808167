"""`/healthz` and `/metrics`, and what a page says when the disk is full.

This is the first middleware: probes come by any host name and over plain HTTP, and need no session.
"""

import time
from collections.abc import Callable, Iterator

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from orchestrator.access import SYSTEM
from orchestrator.infra import health
from orchestrator.reads.monitoring import workload

CHECKS: dict[str, Callable[[], bool]] = {
    "database": health.database_is_up,
    "redis": health.redis_is_up,
    "coordinator": health.coordinator_is_alive,
    "workers": lambda: health.database_is_up() and workload(SYSTEM).workers > 0,
    "disk": lambda: not health.disk_problem(),
    "work": health.nothing_is_set_aside,
}
PROBES = {"/healthz": ["database"], "/healthz/all": list(CHECKS)} | {f"/healthz/{part}": [part] for part in CHECKS}


class _Site(Collector):
    def collect(self) -> Iterator[Metric]:
        parts = {part: check() for part, check in CHECKS.items()}
        yield _labelled("up", "Whether each part of the site is working.", "part", parts)
        yield _gauge("disk_free_bytes", "Room on the disk of the data folder.", health.free_bytes())
        if parts["database"]:
            work = workload(SYSTEM)
            yield _labelled("matches", "Matches without a result.", "state", work.matches)
            yield _gauge("matches_played", "Results that count, in all stages.", work.played)
            yield _labelled("builds", "Uploads that are not yet ready.", "state", work.builds)
            yield _labelled("attempts", "Attempts at a match that gave no result.", "state", work.setbacks)
            yield _gauge("set_aside", "Steps of the coordinator that failed, and wait for another try.", work.set_aside)
            yield _gauge("workers_suspended", "Workers that kept failing.", work.suspended)
            yield _gauge("workers", "Workers that are taking work.", work.workers)
            yield _gauge("slots", "The slots of those workers.", work.slots)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"ringside_{name}", meaning, value)


def _labelled(name: str, meaning: str, label: str, values: dict[str, int] | dict[str, bool]) -> Metric:
    family = GaugeMetricFamily(f"ringside_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


_registry = CollectorRegistry()
_registry.register(_Site())
ProcessCollector(registry=_registry)
_seconds = Histogram(
    "ringside_request_seconds",
    "Time taken to answer pages and the API.",
    ["route", "status"],
    buckets=[0.01, 0.025, 0.05, 0.1, 0.25, 1, 5],
    registry=_registry,
)


class MonitoringMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if parts := PROBES.get(request.path.rstrip("/")):
            found = {part: CHECKS[part]() for part in parts}
            return JsonResponse(found, status=200 if all(found.values()) else 503, headers=_UNCACHED)
        if request.path == "/metrics" and settings.METRICS_TOKEN:
            return _metrics(request)
        began = time.perf_counter()
        response = self.get_response(request)
        if request.resolver_match:
            _seconds.labels(request.resolver_match.route, response.status_code).observe(time.perf_counter() - began)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not health.is_disk_full(error):
            return None
        message = "The site's disk is full, so this was not saved. Tell an organiser, and try again later.\n"
        return HttpResponse(message, status=507, content_type="text/plain")


_UNCACHED = {"Cache-Control": "no-store"}


def _metrics(request: HttpRequest) -> HttpResponse:
    """Behind a token, because counts of matches would tell of hidden rounds."""
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(_registry), content_type=CONTENT_TYPE_PLAIN_0_0_4, headers=_UNCACHED)
