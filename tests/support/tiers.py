"""Sorts the tests into three tiers, which the Makefile picks by marker.

quick        starts no sandbox, server or browser      make check
integration  starts any of them, or is slow            make test adds these
heavy        heavy toolchains and long runs            make test-all adds these

A test's tier comes from its own marker, or else from the lists below.
"""

import sys

import pytest

INTEGRATION_FIXTURES = {
    "arena",
    "browser",
    "build_host",
    "chess_runtime",
    "launch",
    "live_server",
    "postgresql_url",
    "s3",
    "site",
}
# Beginnings of test ids, without `tests/`.
INTEGRATION = (
    "dashboard/analysis/test_melee_pages.py",
    "dashboard/export/",
    "dashboard/test_archived.py",
    "dashboard/test_permissions.py",
    "orchestrator/commands/test_rights.py",
    "ringside/backup/",
    "ringside/cli/test_compare.py",
    "ringside/cli/test_games.py",
)
HEAVY = (
    "dashboard/test_embargo.py::test_nothing_that_anyone_else_is_told",
    "dashboard/test_look.py::test_every_page_passes_axe",
    "dashboard/test_single_sign_on.py",
    "dashboard/test_whole_event.py",
    "ringside/faults/",
    "ringside/test_lowest_versions.py",
    "ringside/test_other_games.py::test_ten_uploaded_robots",
    "ringside/web/test_behind_a_proxy.py::test_people_and_workers",
    "state_machine/",
)
SLOW_PROGRAMS = ("bwrap", "redis-server", "nginx")

_started = []


def tier_of(item):
    for tier in ("heavy", "integration"):
        if item.get_closest_marker(tier):
            return tier
    name = item.nodeid.removeprefix("tests/")
    if name.startswith(HEAVY):
        return "heavy"
    if name.startswith(INTEGRATION) or INTEGRATION_FIXTURES.intersection(item.fixturenames):
        return "integration"
    return "quick"


def pytest_configure(config):
    for tier in ("quick", "integration", "heavy"):
        config.addinivalue_line("markers", f"{tier}: a tier of tests; see tests/support/tiers.py")
    sys.addaudithook(_note_slow_programs)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(tier_of(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Keeps the quick tier quick."""
    _started.clear()
    result = yield
    if _started and tier_of(item) == "quick":
        pytest.fail(f"This test starts {_started[0]}, so it needs @pytest.mark.integration.")
    return result


def _note_slow_programs(event, arguments):
    if event in ("subprocess.Popen", "os.posix_spawn"):
        names = {str(word).rpartition("/")[2] for word in arguments[1]}
        _started.extend(names.intersection(SLOW_PROGRAMS))
