"""Schemathesis against every call, on the test's own server and data. Set FUZZ_EXAMPLES for a longer run."""

import os
from dataclasses import replace

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from games.interface import RecordFormat
from games.planet_wars import game as planet_wars
from orchestrator.access import viewer_of
from orchestrator.commands.practice import start_practice
from orchestrator.commands.strength import start_test
from orchestrator.models import Bot, Map, Match, User
from tests.courses import load, mark_by
from tests.factories import make_competition, play, play_all
from tests.support.api import token_of

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
]
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 4))
PATIENCE = 120
"""Seconds for a call. Schemathesis allows 10, which a busy machine can exceed."""


@pytest.fixture
def real_names(site, monkeypatch):
    """Made-up ids would get no further than a 404."""
    monkeypatch.setattr(planet_wars, "GAME", replace(planet_wars.GAME, record=RecordFormat("Log", ".txt", joins=True)))
    make_competition(learning=True)
    play(Match.objects.earliest("pk"), record=b"moves")
    User.objects.filter(username="alice").update(is_superuser=True)
    bot = Bot.objects.get(name="alice")
    start_practice(viewer_of(bot.owner), bot.public_id, ["self"])
    test = start_test(viewer_of(bot.owner), bot.public_id, Bot.objects.get(name="bob").public_id, max_games=2)
    play_all()
    load("id\n1\n")
    mark_by({"points": 1, "place": 1})
    ids = {"match_id": Match.objects.earliest("pk").public_id, "map_id": Map.objects.first().public_id, "test_id": test}
    words = {"slug": "cup", "game": "planet-wars", "language": "python", "name": "rush", "handle": "bob", "number": 1}
    return {"bot_id": bot.public_id, **ids, **words}


def test_no_generated_request_breaks_the_site_or_the_schema(site, real_names):
    schema = schemathesis.openapi.from_url(f"{site.url}/api/v1/openapi.json", timeout=PATIENCE)
    headers = {"Authorization": f"Bearer {token_of(User.objects.get(username='alice'))}"}
    # Reads first, while there is still something to read.
    operations = sorted((found.ok() for found in schema.get_all_operations()), key=lambda each: each.method != "get")
    answered = set()

    def try_out(operation):
        known = {each.name: real_names.get(each.name, "unknown") for each in operation.path_parameters}
        modes = [GenerationMode.POSITIVE, GenerationMode.NEGATIVE][: 1 + bool(operation.body or operation.query)]
        cases = st.one_of(operation.as_strategy(mode, path_parameters=known, headers=headers) for mode in modes)

        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(cases)
        def check(case):
            if case.call_and_validate(checks=CHECKS, timeout=PATIENCE).status_code < 300:
                answered.add(operation.label)

        check()

    for operation in operations:
        try_out(operation)

    reads = {operation.label for operation in operations if operation.method == "get"}
    assert {label.rpartition("/")[2] for label in reads - answered} <= {"bracket", "file"}
