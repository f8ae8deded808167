"""Downloading one's data, and deleting one's account."""

import gzip
import io
import json
import os
import zipfile
from datetime import timedelta

import pytest
from allauth.account.models import EmailAddress
from django.apps import apps
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.test import Client
from django.utils import timezone

from dashboard.export import site_files
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.bots import erased
from orchestrator.commands import accounts, archiving, bot_settings, editor, exports, own_account, playing, teams
from orchestrator.errors import Invalid, TooMany
from orchestrator.infra import references, storage
from orchestrator.models import Bot, Export, Match, Team, User
from tests.events import table
from tests.factories import make_competition, make_user, play, play_all, tick
from tests.support.api import Api
from tests.support.visits import signed_in, words

pytestmark = pytest.mark.django_db
PASSWORD = {"confirmation": "correct horse"}


@pytest.fixture
def quentin():
    """His bot has his name, and has beaten zoe's in a hidden round."""
    olga = make_user("olga", is_organiser=True)
    make_competition(["quentin", "zoe"], organiser=olga, rounds=1, hidden=True, learning=True)
    user = User.objects.get(username="quentin")
    accounts.update_profile(viewer_of(user), organisation="Quentin’s school", country="Peru")
    EmailAddress.objects.create(user=user, email="quentin@example.org", primary=True)
    accounts.password_reset_link(viewer_of(olga), "quentin")
    replay = {"format": 1, "seats": [{"name": "quentin"}, {"name": "zoe"}], "ending": "quentin won.", "frames": []}
    writes = [{"notes": b"his notes"}, {}]
    play(Match.objects.get(state="ready"), replay=gzip.compress(json.dumps(replay).encode()), writes=writes)
    tick()
    return user


def release(user="olga"):
    Api(User.objects.get(username=user)).do("post", "/competitions/cup/stages/1/lift-embargo")


def downloaded(user):
    archive = zipfile.ZipFile(io.BytesIO(signed_in(user).get("/accounts/profile/data.zip").getvalue()))
    return {name.rpartition("/")[2]: archive.read(name) for name in archive.namelist()}


def stored_text():
    return repr([list(model._base_manager.values_list()) for model in apps.get_models()]).lower()


def test_the_download_has_ones_own_profile_source_and_released_results(quentin):
    hidden = downloaded(quentin)
    release()
    files = downloaded(quentin)

    assert (json.loads(hidden["results.json"]), "notes" in hidden) == ([], False)
    assert [result["rank"] for result in json.loads(files["results.json"])] == [1]
    assert (files["MyBot.py"], files["notes"]) == (b"# quentin", b"his notes")
    assert json.loads(files["account.json"])["addresses"] == [{"email": "quentin@example.org", "verified": False}]
    assert not any(word in content for content in files.values() for word in (b"zoe", quentin.password.encode()))


def test_results_stay_in_an_archived_competition_and_nothing_names_the_person(quentin):
    release()
    archiving.set_archived(SYSTEM, "cup", True)
    exports.start_export(SYSTEM, "cup")
    draft = editor.open_starter(viewer_of(quentin), "planet-wars", "python")
    editor.save_file(viewer_of(quentin), draft, "about.txt", "By Quentin", 0)
    bot = Bot.objects.get(name="quentin")
    olga = Api(User.objects.get(username="olga"))
    olga.get(f"/bots/{bot.public_id}/versions/1/source")
    browser = signed_in(quentin)
    elsewhere = signed_in(quentin)
    script = Api(quentin)

    assert "not your password" in words(browser.post("/accounts/profile/delete/", {"confirmation": "quentin"}))
    assert "Your account is deleted" in words(browser.post("/accounts/profile/delete/", PASSWORD, follow=True))

    bot.refresh_from_db()
    assert table() == [(bot.name, 1, 1), ("zoe", 2, 1)]
    assert "quentin" not in stored_text()
    pages = dict(site_files(SYSTEM, "cup"))
    shown = b"".join(gzip.decompress(page) if page.startswith(b"\x1f\x8b") else page for page in pages.values())
    assert f"{bot.name} came first".encode() in shown
    assert b"quentin" not in shown.lower() + " ".join(pages).encode()
    assert olga.status(f"/bots/{bot.public_id}/versions/1/source") == 404
    assert (elsewhere.get("/accounts/profile/").status_code, script.status("/me")) == (302, 401)
    assert not Client().login(username="quentin", password="correct horse")
    assert not Export.objects.exists()


def test_its_files_are_pruned_a_day_later(quentin):
    theirs = [digest for digest, what in references.blobs() if "quentin" in what]
    own_account.delete_account(viewer_of(quentin), "correct horse")
    Bot.objects.exclude(erased_at=None).update(erased_at=timezone.now() - timedelta(days=2))
    for digest, _ in references.blobs():
        os.utime(default_storage.path(storage.blob_name(digest)), (0, 0))
    cache.clear()

    erased.prune()

    assert {storage.load_intact_blob(digest) for digest in theirs} == {None}
    assert all(storage.load_intact_blob(digest) for digest, _ in references.blobs())


def test_a_team_keeps_its_bot_and_a_stage_in_play_still_ends():
    stage = make_competition(["quentin", "yan", "zoe"], rounds=1)
    quentin, yan = (User.objects.get(username=name) for name in ("quentin", "yan"))
    teams.create_team(viewer_of(quentin), "Owls")
    team = Team.objects.get()
    teams.join_team(viewer_of(yan), team.join_code)
    bot = Bot.objects.get(name="quentin")
    settings = {"name": "hoot", "description": "", "is_public": True, "team": team.public_id}
    bot_settings.change_bot(viewer_of(quentin), bot.public_id, **settings)

    for name in ("quentin", "zoe"):
        Api(User.objects.get(username=name)).do("post", "/me/deletion", **PASSWORD)
    play_all()

    stage.refresh_from_db()
    assert (stage.state, table()[0], list(team.members.all())) == ("finished", ("hoot", 1, 1), [yan])
    assert Api(yan).get(f"/bots/{bot.public_id}/versions/1/source") == b"# quentin"


def test_games_played_by_hand_go():
    user = make_user("quentin")
    playing.start_game(viewer_of(user), "chess", ["house:random"])

    own_account.delete_account(viewer_of(user), "correct horse")

    assert not Match.objects.filter(kind="person").exists()


def test_nobody_leaves_a_site_or_a_competition_with_nobody_to_run_it():
    admin = make_user("root", is_superuser=True)
    olga = make_user("olga", is_organiser=True)
    make_competition([], organiser=olga, start=False)

    assert "only administrator" in Api(admin).refusal("post", "/me/deletion", **PASSWORD)[1]
    assert "only organiser of Cup" in words(signed_in(olga).post("/accounts/profile/delete/", PASSWORD))
    assert not User.objects.exclude(deleted_at=None).exists()


def test_it_is_no_way_to_guess_a_password():
    actor = viewer_of(make_user())
    for guess in range(own_account.MAX_GUESSES):
        with pytest.raises(Invalid):
            own_account.delete_account(actor, str(guess))
    with pytest.raises(TooMany):
        own_account.delete_account(actor, "correct horse")
