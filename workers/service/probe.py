"""A worker's test of itself, which tells a broken machine from a broken match."""

import secrets
from contextlib import closing

from workers.building.build_host import BuildHost
from workers.building.runtimes import lost_runtime
from workers.cache import cached_only
from workers.logs import CappedLog
from workers.sandbox.batch import run_to_end
from workers.sandbox.spec import Spec

PROBE_SECONDS = 20


def find_problem(build_host: BuildHost) -> str:
    """Put a file in the cache, and read it from a sandbox. Empty if that works."""
    if problem := lost_runtime(build_host.runtimes):
        return problem
    word = secrets.token_hex(8)
    output = CappedLog(1024)
    cache = build_host.cache
    try:
        with cache.snapshot({"word": cache.add(word.encode())}, cached_only) as folder:
            spec = Spec(["cat", "word"], {}, folder=folder, merge_output=True)
            with closing(build_host.host.start(spec)) as box:
                run_to_end(box, PROBE_SECONDS, output.add)
    except Exception as error:
        return f"The worker's test of itself failed: {error}"
    if word not in output.text:
        return f"The worker's test of itself failed: its sandbox said {output.text.strip()[:200]!r}."
    return ""
