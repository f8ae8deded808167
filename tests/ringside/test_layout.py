from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("package", ["ringside", "dashboard", "orchestrator", "workers", "games"])
def test_a_top_package_has_at_most_ten_loose_modules(package):
    loose = sorted(path.name for path in (ROOT / package).glob("[!_]*.py"))

    assert 0 < len(loose) <= 10, loose
