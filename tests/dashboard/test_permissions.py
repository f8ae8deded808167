"""Who may see and do what, for every route of the URL configuration. A new route must be given a rule here."""

import gzip
import io
import re
from dataclasses import replace

import pytest

from games.interface import PageViewer, RecordFormat
from games.planet_wars import game as planet_wars
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import (
    brand,
    editor,
    exports,
    grades,
    notices,
    rulings,
    starting_data,
    strength,
    teams,
    workers,
)
from orchestrator.competitions.exports import claim_next, finish
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.models import ApiToken, Bot, Competition, Match, Stage, Student, Version, WorkerToken
from tests.courses import accept, extend, load, mark_by
from tests.events import add_stage, in_an_hour
from tests.factories import make_competition, make_user, play, tick
from tests.support.routes import Caller, all_routes, requests_for
from tests.support.source_jobs import do_source_jobs

pytestmark = pytest.mark.django_db

# The rival has a bot in the competition too, and organises another one. The owner's bot is the one asked about.
NOBODY = set()
ADMIN = {"admin"}
ORGANISERS = {"organiser", "admin"}
HOSTS = {"rival", "organiser", "admin"}
OWNERS = {"owner", "admin"}
KEEPERS = {"owner", "organiser", "admin"}
SIGNED_IN = {"rival", "owner", "organiser", "admin"}
ANYONE = {"visitor", *SIGNED_IN}

CUP, BOT, MATCH = "(/c|/api/v1/competitions)/{slug}", "(/api/v1)?/bots/{bot_id}", "(/m|/api/v1/matches)/{match_id}"
RULES = [
    # The routes, who may GET them, and who may change anything through them. The first that fits applies.
    (f"{CUP}/(manage/news/webhook/|webhook.*)", ORGANISERS, ADMIN),
    (f"{CUP}/(news/|announcements.*)", ANYONE, ORGANISERS),
    ("/accounts/notices/.*|/api/v1/me/(notices.*|mail)", SIGNED_IN, SIGNED_IN),
    (f"{CUP}/manage/.*", ORGANISERS, ORGANISERS),
    (f"{CUP}/(settings|people|maps|house-bots|pause|resume|operations|audit|export(/file)?)", ORGANISERS, ORGANISERS),
    (f"{CUP}/(stages|rulings|disqualifications).*", ORGANISERS, ORGANISERS),
    (f"{CUP}/(roster|extensions|gradebook).*", ORGANISERS, ORGANISERS),
    (f"{CUP}/own-marks", SIGNED_IN, NOBODY),
    (f"{CUP}/marks/", ANYONE, NOBODY),
    ("/invitations/{secret}/", NOBODY, NOBODY),
    (f"{CUP}/next-release", SIGNED_IN, NOBODY),
    (f"DELETE {CUP}/entries/{{bot_id}}|{CUP}/withdraw/{{bot_id}}/", NOBODY, KEEPERS),
    (f"{CUP}/(enter|entries)/{{bot_id}}/?", NOBODY, OWNERS),
    (f"{CUP}/(join|entries)", SIGNED_IN, SIGNED_IN),
    (f"{CUP}/(enter|join)/", ANYONE, SIGNED_IN),
    (f"{CUP}(/|/(rules|bracket|standings|crosstable|curves|ratings|present|progress|snapshot)/?)?", ANYONE, NOBODY),
    (f"{CUP}/(results|records.*|matches/?|maps/.*|map-results|bots-by-map|scores-by-map|bots/.*)", ANYONE, NOBODY),
    (f"{MATCH}/resign/", NOBODY, NOBODY),
    ("/play/{game}/", NOBODY, NOBODY),  # Planet Wars is not played by hand.
    ("/live/", ANYONE, NOBODY),
    (f"{MATCH}/(logs|drawings)", SIGNED_IN, NOBODY),
    (f"{MATCH}(/|/replay.*|/record.*|/drawings.json|/map.txt|/attempts|/frames)?", ANYONE, NOBODY),
    (f"{BOT}/(settings|retire|versions/{{number}}/select)/?", OWNERS, OWNERS),
    (f"{BOT}/edit/|/editor/{{draft_id}}/.*", OWNERS, OWNERS),
    (f"{BOT}/(learning.*|versions/.*)", KEEPERS, OWNERS),
    (".*/{test_id}/stop/?", NOBODY, OWNERS),
    (f"{BOT}/(practice|luck|tests|strength-tests).*|/api/v1/strength-tests/.*", KEEPERS, OWNERS),
    (f"{BOT}(/|/versions)?", ANYONE, OWNERS),
    ("/bots/(new/)?|/editor/|/api/v1/(me|bots)|/accounts/(profile|teams|tokens)/", SIGNED_IN, SIGNED_IN),
    ("/accounts/(teams|tokens)/{[a-z_]+}/.*", NOBODY, {"owner"}),
    ("/accounts/people/|/operations/tokens/.*", ADMIN, ADMIN),
    ("/accounts/audit/|/api/v1/audit", ADMIN, NOBODY),
    ("/accounts/site/", ADMIN, ADMIN),
    ("/api/v1/site(/logo)?|/site/.*", ANYONE, ADMIN),
    ("/accounts/profile/(data.zip|delete/)|/api/v1/me/(data|deletion)", SIGNED_IN, SIGNED_IN),
    ("/accounts/reset-link/", NOBODY, ORGANISERS),
    ("/operations/", HOSTS, ADMIN),
    ("/operations/(install|packages)/|/api/v1/(installations|packages)", ANYONE, ADMIN),
    ("/competitions/(new|import)/", HOSTS, HOSTS),
    ("/api/v1/competitions", ANYONE, HOSTS),
    (
        "/|(/api/v1)?/games.*|/api/v1/(docs|families|openapi.json|languages.*)?|/accounts/password/reset/",
        ANYONE,
        NOBODY,
    ),
    ("/accounts/(first|reset)/{secret}/|/api/", NOBODY, NOBODY),
]

KEPT_SECRETS = [b"build-secret", b"log-secret", b"learnt-secret", b"# alice"]
ORGANISERS_SECRETS = [b"join-secret", b"ruling-secret", b"roster-secret", b"extension-secret", b"override-secret"]


@pytest.fixture
def callers():
    organiser = make_user("organiser", is_organiser=True)
    rival, admin = make_user("rival", is_organiser=True), make_user("admin", is_superuser=True)
    make_competition([], name="Other", organiser=rival, start=False)
    make_competition(["alice", "bob"], organiser=organiser, learning=True)
    add_stage(format="single-elimination")
    Bot.objects.filter(name="bob").update(owner=rival)
    people = {"rival": rival, "owner": Bot.objects.get(name="alice").owner, "organiser": organiser, "admin": admin}
    return {"visitor": Caller()} | {role: Caller(user) for role, user in people.items()}


@pytest.fixture
def values(callers, monkeypatch):
    extras = {"record": RecordFormat("Log", ".txt", joins=True), "page_viewer": PageViewer(lambda: b"<p>")}
    monkeypatch.setattr(planet_wars, "GAME", replace(planet_wars.GAME, **extras))
    Bot.objects.filter(name="alice").update(public_id="alice")  # Some forms name a bot by handle, and some by id.
    alice, match, owner = Bot.objects.get(name="alice"), Match.objects.earliest("pk"), callers["owner"].user
    replay = gzip.compress(b'{"format": 1, "frames": []}')
    play(
        match,
        seats=[{"log": "log-secret"}, {}],
        writes=[{"notes": b"learnt-secret"}, {}],
        replay=replay,
        record=b"moves",
    )
    tick()
    starting_data.set_starting_data(viewer_of(owner), alice.public_id, [("notes", b"learnt-secret")])
    Version.objects.filter(bot=alice).update(log="build-secret")
    Competition.objects.update(join_code="join-secret")
    teams.create_team(viewer_of(owner), "Owls")
    workers.create_worker_token(SYSTEM, "Lab")
    # One id for both kinds of token, since their routes share the parameter's name.
    token_id = ApiToken.objects.get(user=owner).public_id
    WorkerToken.objects.filter(name="Lab").update(public_id=token_id)
    brand.set_brand(SYSTEM, colour="#123", logo=b"\x89PNG\r\n\x1a\n")
    notices.set_webhook(SYSTEM, "cup", "http://127.0.0.1:9/hook-secret")
    exports.start_export(SYSTEM, "cup")
    finish(claim_next(), io.BytesIO(b"PK"))
    draft_id = editor.open_version(viewer_of(owner), alice.public_id)
    do_source_jobs()
    load("id,name,section\n1,roster-secret,roster-secret\n")
    accept("alice", "1")
    Stage.objects.filter(number=2).update(deadline=in_an_hour())
    mark_by({"points": 1, "place": 1})
    grades.override_mark(SYSTEM, "cup", 1, 1, "override-secret", username="alice")
    found = {
        "student": Student.objects.get().public_id,
        "extension_id": extend(1, number=2, username="alice", reason="extension-secret"),
        "slug": "cup",
        "stage": 1,
        "number": 1,
        "bot_id": alice.public_id,
        "handle": "alice",
        "other": "bob",
        "match_id": match.public_id,
        "map_id": match.map.public_id,
        "ruling_id": rulings.rule_on_matches(SYSTEM, "cup", "void", MatchFilter(map="map2"), "ruling-secret"),
        "team_id": owner.teams.get().public_id,
        "token_id": token_id,
        "game": "planet-wars",
        "language": "python",
        "extension": "txt",
        "image_type": "png",
        "announcement_id": notices.announce(SYSTEM, "cup", "Hello."),
        "name": "rush",
        "test_id": strength.start_test(viewer_of(owner), alice.public_id, "house:rush"),
        "draft_id": draft_id,
        "secret": "unknown",
    }
    return {name: [value] for name, value in found.items()}


def breaches(route, role, method, answer):
    names = (route.template, f"{method} {route.template}")
    rule = next((rule for rule in RULES if any(re.fullmatch(rule[0], name) for name in names)), None)
    if rule is None:
        yield "cannot be judged: add this route to RULES"
        return
    _, may_see, may_change = rule
    if answer.status >= 500:
        yield "fails"
    # An organiser's download of somebody's source goes in the audit log.
    wrote = answer.wrote - {"auditentry"} if role in may_see & ORGANISERS else answer.wrote
    if wrote and (method == "GET" or role not in may_change):
        yield f"changes {', '.join(wrote)}"
    if role in (may_see if method == "GET" else may_change):
        if answer.is_refusal:
            yield f"is refused with {answer.status}"
    # A page that may be seen may also answer a POST by showing itself again.
    elif not answer.is_refusal and (method == "GET" or route.is_api or role not in may_see):
        yield f"is let in with {answer.status}"
    if b"hook-secret" in answer.body or (b"whsec_" in answer.body and role not in ADMIN):
        yield "is shown a secret of the webhook"
    for secrets, knowers in ((KEPT_SECRETS, KEEPERS), (ORGANISERS_SECRETS, ORGANISERS)):
        if method == "GET" and role not in knowers:
            yield from (f"is shown {secret}" for secret in secrets if secret in answer.body)


def test_each_route_lets_in_exactly_those_whom_the_rules_name(callers, values):
    found, shown = [], b""
    for route in all_routes():
        (path,) = route.paths(values)
        for method, request in requests_for(route).items():
            for role, caller in callers.items():
                answer = caller.ask(method, path, **request())
                if answer.status == 405:
                    break
                found += [f"{method} {route.template}: {role} {what}" for what in breaches(route, role, method, answer)]
                shown += answer.body if method == "GET" and role == "organiser" else b""

    assert not found, "\n".join(found)
    assert [secret for secret in KEPT_SECRETS + ORGANISERS_SECRETS if secret not in shown] == []


def test_a_private_competition_is_as_good_as_missing_to_those_outside_it(callers, values):
    Competition.objects.filter(slug="cup").update(is_public=False, join_code="another", name="Hush")
    stranger, found = Caller(make_user(is_organiser=True)), []
    nothing = values | {"slug": ["no-such"], "match_id": ["nosuchmatch"]}
    for route in all_routes():
        (path,), (missing,) = route.paths(values), route.paths(nothing)
        for method, request in requests_for(route).items():
            answer = stranger.ask(method, path, **request())
            if b"Hush" in answer.body:
                found.append(f"{method} {route.template} names it")
            elif path != missing and answer.status not in (404, 405):
                other = stranger.ask(method, missing, **request())
                if answer.wrote or answer.status != other.status:
                    found.append(f"{method} {route.template} answers {answer.status}, and {other.status} if missing")

    assert not found, "\n".join(found)
