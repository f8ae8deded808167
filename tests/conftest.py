import signal

import pytest
from django.core.cache import cache
from hypothesis import HealthCheck, settings

pytest_plugins = [
    "tests.support.browser",
    "tests.support.channel",
    "tests.support.commands",
    "tests.support.dice_game",
    "tests.support.index",
    "tests.support.receivers",
    "tests.support.runtimes",
    "tests.support.servers",
    "tests.support.site",
    "tests.support.stack",
    "tests.support.tiers",
    "tests.support.toys",
]

settings.register_profile(
    "ringside", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("ringside")

# A shell starts background jobs with SIGINT ignored, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _empty_cache():
    """Rate limits and cached pages must not carry over from one test to the next."""
    cache.clear()
