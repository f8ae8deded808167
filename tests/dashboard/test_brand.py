"""The site's own name, logo and colour."""

import pytest
from django.test import Client

from dashboard.export import site_files
from orchestrator.access import SYSTEM
from tests.factories import make_competition, make_user
from tests.support.api import Api
from tests.support.visits import signed_in, upload, words

pytestmark = pytest.mark.django_db
PNG = b"\x89PNG\r\n\x1a\n and the rest"


@pytest.fixture
def admin():
    return make_user(is_superuser=True)


def test_they_are_on_every_page_and_in_an_export_until_they_are_taken_off(admin):
    make_competition([], start=False)
    chosen = {"name": "<AI> Arena", "colour": " 05A ", "logo": upload(PNG, "crest.PNG")}
    signed_in(admin).post("/accounts/site/", chosen)

    missing = Client().get("/no-such-page/").text
    exported = dict(site_files(SYSTEM, "cup"))

    assert "· &lt;AI&gt; Arena</title>" in missing
    assert (exported["site/logo.png"], b"#0055aa" in exported["site/colours.css"]) == (PNG, True)
    assert b'src="./site/logo.png"' in exported["index.html"]
    api = Api(admin)
    api.do("patch", "/site", name="", colour="")
    look = api.do("delete", "/site/logo")
    assert (look["name"], look["colour"], look["logo_url"].rpartition("/")[2]) == ("Ringside", "", "logo.svg")
    assert "/site/" not in Client().get("/").text


@pytest.mark.parametrize(
    ("field", "value", "problem"),
    [
        ("colour", "red;}body{", "hexadecimal digits"),
        ("logo", b"<svg onload='x'/>", "PNG, JPEG or WebP image"),
        ("logo", PNG + bytes(600_000), "the limit is 512 kB"),
    ],
    ids=["colour", "svg", "large"],
)
def test_a_bad_value_is_named_and_nothing_is_saved(admin, field, value, problem):
    form = {"name": "Arena", field: upload(value, "logo.png") if field == "logo" else value}

    assert problem in words(signed_in(admin).post("/accounts/site/", form))
    assert Api().get("/site")["name"] == "Ringside"
