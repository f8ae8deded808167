"""An import shares the database with a running site, and shows nothing until it is whole."""

import io
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from games.errors import HostFailure
from orchestrator import access, admin
from orchestrator.access import SYSTEM
from orchestrator.commands import rulings
from orchestrator.errors import Invalid
from orchestrator.importing import drafts, imported
from orchestrator.models import Bot, Competition, Match
from orchestrator.reads.monitoring import workload
from tests.factories import make_bot, make_user
from tests.orchestrator.importing.test_imported import ROWS, load, table
from tests.support.api import Api
from tests.support.visits import signed_in

pytestmark = pytest.mark.django_db


@pytest.fixture
def before_publishing(monkeypatch):
    """Runs a function once, when the next import has stored all of its games, one to a transaction."""
    gather = imported.gather
    monkeypatch.setattr(imported, "SEAT_PAIRS_A_BATCH", 4)

    def arrange(interruption):
        def interrupted(*arguments):
            monkeypatch.setattr(imported, "gather", gather)
            addition = gather(*arguments)
            interruption()
            return addition

        monkeypatch.setattr(imported, "gather", interrupted)

    return arrange


def stored_rows():
    return {model.__name__: model._base_manager.count() for model in apps.get_app_config("orchestrator").get_models()}


def cut_off():
    raise KeyboardInterrupt


@pytest.mark.parametrize("earlier", [0, 2])
def test_not_even_an_administrator_sees_a_draft(before_publishing, earlier):
    user = make_user(is_superuser=True)
    api = Api(user)
    browser = signed_in(user)
    load(ROWS[:2], slug="league" if earlier else "other")

    def all_that_shows():
        rebuilt = io.StringIO()
        call_command("rebuild_tallies", stdout=rebuilt)
        lists = {
            model.__name__: browser.get(f"/admin/orchestrator/{model._meta.model_name}/").context["cl"].result_count
            for model in admin.site._registry
        }
        matches = access.visible_matches(SYSTEM).count()
        return lists, api.every("/competitions"), api.every("/bots"), matches, workload(SYSTEM), rebuilt.getvalue()

    seen = [all_that_shows()]
    before_publishing(lambda: seen.append(all_that_shows()))
    load(ROWS)

    assert seen[1] == seen[0]
    assert all_that_shows() != seen[0]


@pytest.mark.parametrize("slug", ["league", "new"])
def test_an_import_that_is_cut_off_leaves_nothing(before_publishing, slug):
    load(ROWS[:2])
    before = stored_rows(), table()
    before_publishing(cut_off)

    with pytest.raises(KeyboardInterrupt):
        load(["1,m,owl,hawk,\n", *ROWS[1:]], slug, amend=True)

    assert (stored_rows(), table()) == before


def test_the_draft_of_an_import_that_was_killed_goes_with_a_later_one(before_publishing, monkeypatch):
    load(ROWS[:2])
    before = stored_rows()
    before_publishing(cut_off)
    with monkeypatch.context() as killed:
        killed.setattr(drafts, "discard", lambda draft: None)
        with pytest.raises(KeyboardInterrupt):
            load(ROWS)

    load(ROWS[:2])
    assert stored_rows() != before
    Competition.with_drafts.exclude(drafted_at=None).update(drafted_at=timezone.now() - timedelta(hours=1))
    load(ROWS[:2])

    assert stored_rows() == before | {"AuditEntry": 3}


def test_an_import_whose_draft_was_thrown_away_publishes_nothing(before_publishing, monkeypatch):
    monkeypatch.setattr(drafts, "ABANDONED_AFTER", timedelta())
    before_publishing(drafts.discard_abandoned)

    with pytest.raises(HostFailure, match="Nothing was imported"):
        load(ROWS)

    assert not any(stored_rows().values())


def test_two_imports_of_one_file_at_once_store_each_game_once(before_publishing):
    load(ROWS[:2])
    before_publishing(lambda: load(ROWS[:4]))

    assert load(ROWS).added == 1
    load(ROWS, slug="at-once")
    assert table() == table("at-once")


def test_a_slug_that_is_taken_meanwhile_is_refused(before_publishing):
    before_publishing(lambda: load(ROWS[:1]))

    with pytest.raises(Invalid, match="already a competition at league"):
        load(ROWS)

    assert (Match.objects.count(), Bot.objects.count()) == (1, 2)


def test_a_bot_that_is_disqualified_meanwhile_gets_no_games(before_publishing):
    load(ROWS[:3])
    before_publishing(lambda: rulings.disqualify(SYSTEM, "league", "hawk", "It cheated."))

    with pytest.raises(Invalid, match="hawk, which is disqualified"):
        load(ROWS)


@pytest.mark.django_db(transaction=True)
def test_an_upload_is_stored_in_the_middle_of_an_import(before_publishing):
    def upload():
        try:
            return make_bot("punctual").current.number
        finally:
            connection.close()

    versions = []
    with ThreadPoolExecutor() as elsewhere:
        before_publishing(lambda: versions.append(elsewhere.submit(upload).result()))
        done = load(ROWS)

    assert (versions, done.added) == ([1], 5)
