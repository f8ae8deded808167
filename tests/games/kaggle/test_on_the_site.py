"""What the site tells a contestant, and holds an agent to."""

import pytest

from orchestrator.access import SYSTEM, viewer_of
from orchestrator.bots.opponents import limits_for
from orchestrator.commands import bots, competitions
from orchestrator.models import Bot
from tests.factories import make_user

pytestmark = pytest.mark.django_db


def test_an_agent_that_is_in_no_competition_has_kaggles_limits(client):
    user = make_user("ada")
    client.force_login(user)

    receipt = bots.create_bot(viewer_of(user), "kaggle/rps", "Heavy", "main.py", b"#" * 51 * 2**20)

    assert limits_for(viewer_of(user), Bot.objects.get(public_id=receipt.bot))["memory_mb"] == 6656
    for address in ("/bots/new/?game=kaggle/rps", f"/bots/{receipt.bot}/"):
        assert "up to 100 MB" in client.get(address).text


def test_no_page_offers_a_language_that_an_agent_cannot_be_in(client):
    competitions.create_competition(SYSTEM, "Cup", "kaggle/rps")
    client.force_login(make_user("ada", is_superuser=True))

    for address in ("/c/cup/rules/", "/games/kaggle/rps/", "/bots/new/?game=kaggle/rps"):
        page = client.get(address)
        assert page.status_code == 200
        assert "<h2>Languages</h2>" not in page.text
        assert "run.sh" not in page.text
