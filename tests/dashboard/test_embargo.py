"""Two databases that differ only in hidden results answer every route alike, for a visitor and for an entrant."""

import gzip
import html
import itertools
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from django.db import transaction
from django.db.models import F

from dashboard.api import socket as api_socket
from dashboard.live import pages
from games.interface import InputError, RecordFormat
from games.planet_wars import game as planet_wars
from orchestrator.access import SYSTEM, VISITOR, viewer_of
from orchestrator.commands import embargo, practice, strength
from orchestrator.models import Bot, Match, Round, Stage, StrengthTest
from orchestrator.reads.competitions import audience_of
from tests.courses import mark_by
from tests.events import FOUR, add_stage, backwards
from tests.factories import by_name, make_competition, make_user, play, play_all, tick
from tests.support.routes import Caller, all_routes, requests_for

pytestmark = pytest.mark.django_db

NOWHERE = "aaaaaaaaaaaaaa"
RANDOM = re.compile(rb'(csrfmiddlewaretoken" value="|data-csrf="|>ringside_|action="/accounts/tokens/)[\w-]+')
TELLING = ["/c/{slug}/", "/api/v1/competitions/{slug}/snapshot"]
HIDDEN_STAGES = {
    "round robin": {"rounds": 3},
    "bracket": {"format": "double-elimination"},
    "ladder": {"format": "ladder", "rounds": 4},
}


@pytest.fixture(autouse=True)
def _records_join(monkeypatch):
    monkeypatch.setattr(planet_wars, "GAME", replace(planet_wars.GAME, record=RecordFormat("Log", ".txt", joins=True)))


@pytest.fixture
def clock(monkeypatch):
    """Stands still unless it is moved, long enough ago that "3 years ago" does not change during the test."""

    class Clock(datetime):
        moment = datetime(2020, 1, 1, tzinfo=UTC)

        @classmethod
        def now(cls, tz=None):
            return cls.moment

    monkeypatch.setattr("django.utils.timezone.datetime", Clock)
    return Clock


def play_in_secret(clock, ranks, limit, mark, fault=None):
    """Everything that a match leaves behind carries the mark: replay, record, logs, times and learning files."""
    for count in range(limit):
        ready = Match.objects.filter(state="ready", kind="stage").order_by("pk")
        for _ in range(1 if ready.exists() else 4):
            tick()
        if match := ready.first():
            clock.moment += timedelta(seconds=len(mark))
            seat = {"log": mark, "turn_ms": [len(mark)], "fault": fault, "write_problem": mark if fault else ""}
            replay = gzip.compress(b'{"format": 1, "frames": ["%s"]}' % mark.encode())
            writes = {"notes": mark.encode(), f"{mark}-{count}": b"x"}
            play(
                match,
                ranks,
                turns=len(mark),
                seats=[seat] * 2,
                writes=[writes] * 2,
                replay=replay,
                record=mark.encode(),
            )
    tick()


def answers(callers, routes, stage_numbers):
    """What each caller is told everywhere. A hidden match's own id is no secret from someone who asks for it."""
    alice, hidden = Bot.objects.get(name="alice"), Match.objects.filter(round__released=False)
    secret_ids = [hidden.earliest("pk").public_id, hidden.latest("pk").public_id]
    released = Match.objects.filter(round__released=True, seats__bot=alice).latest("pk")
    values = {
        "slug": ["cup"],
        "stage": stage_numbers,
        "number": [1],
        "bot_id": [alice.public_id],
        "handle": ["alice"],
        "other": ["dave"],
        "match_id": [match.public_id for match in (released, Match.objects.get(kind="practice"))] + secret_ids,
        "test_id": [StrengthTest.objects.get().public_id],
        "map_id": [Stage.objects.first().competition.maps.last().public_id],
        "game": ["planet-wars"],
        "language": ["python"],
        "extension": ["txt"],
        "image_type": ["png"],
        "name": ["rush"],
        **{name: [NOWHERE] for name in ("student", "extension_id", "announcement_id")},
        **{name: [NOWHERE] for name in ("secret", "team_id", "token_id", "ruling_id", "draft_id")},
    }

    def tidy(text):
        for number, match_id in enumerate(secret_ids):
            text = text.replace(match_id, f"hidden-{number}")
        return text

    found = {}
    for (name, caller), route in itertools.product(callers.items(), routes):
        for path in route.paths(values):
            for what, answer in explore(caller, route, path, stage_numbers):
                found[name, tidy(what)] = tidy(answer)
    return found


def explore(caller, route, path, stage_numbers):
    """The page, a write to it, the page for each stage, its socket, and each kind of link that it has to itself."""

    def ask(method, address, **request):
        answer = caller.ask(method, address, **request)
        body = RANDOM.sub(b"", answer.body)
        headers = {name: value for name, value in answer.headers.items() if name not in ("Expires", "Content-Length")}
        return answer, (f"{method} {address}", f"{answer.status} {headers}\n{body.decode(errors='backslashreplace')}")

    first, told = ask("GET", path)
    yield told
    for method, request in requests_for(route).items():
        if method != "GET" and (first.status == 405 or not first.is_refusal):
            # What a write makes has a random id, so only a refusal is compared word for word.
            answer, told = ask(method, path, **request())
            yield (told[0], f"{answer.status} {answer.headers['Messages']}") if answer.wrote else told
    if first.is_refusal or first.status == 405 or not {"slug", "bot_id"} & set(route.parameters):
        return
    kinds = set()
    for number in stage_numbers:
        query = f"stage={number}" + ("&competition=cup&path=notes" if "/learning" in path else "")
        answer, told = ask("GET", f"{path}?{query}")
        yield told
        yield f"socket {path}?{query}", listen(caller, route, path, query)
        for link in re.findall(r'href="([^"]*\?[^"#]+)', answer.body.decode(errors="ignore")):
            link = urlsplit(html.unescape(link))
            keys = parse_qs(link.query)
            kind = (frozenset(keys), *keys.get("csv", ()))
            if link.path in ("", path) and set(keys) != {"stage"} and kind not in kinds:
                kinds.add(kind)
                yield ask("GET", f"{path}?{link.query}")[1]


def listen(caller, route, path, query):
    """What a socket at this address would be sent."""
    source = pages._source(path, query) if route.is_live and "slug" in route.parameters else None
    source = source or api_socket._source(path.replace("/snapshot", "/live"), query)
    try:
        viewer = viewer_of(caller.user) if caller.user else VISITOR
        return repr(source.render(audience_of(viewer, "cup"))) if source else ""
    except InputError:
        return "refused"


def differences(ones, others):
    """Where two sets of answers differ, each with its first difference."""
    found = []
    for key in sorted(ones.keys() | others.keys()):
        one, other = ones.get(key, "(not asked)"), others.get(key, "(not asked)")
        if one != other:
            at = next(index for index, pair in enumerate(itertools.zip_longest(one, other)) if pair[0] != pair[1])
            found.append(f"{key}: {one[max(at - 80, 0) : at + 80]!r} against {other[max(at - 80, 0) : at + 80]!r}")
    return found


@pytest.mark.parametrize("kind", HIDDEN_STAGES)
def test_nothing_that_anyone_else_is_told_depends_on_hidden_results(kind, clock):
    make_competition(FOUR, rounds=1)
    add_stage(hidden=True, learning=True, follows_on=True, **HIDDEN_STAGES[kind])
    add_stage(format="single-elimination", take=2, learning=True, follows_on=True)
    for number in (1, 2, 3):
        mark_by({"points": 1, "place": 1}, {"points": 1, "score": 100, "zero_at": 0}, number=number)
    # As if they had been released before more hidden rounds were added.
    Stage.objects.update(marks_released=True)
    play_all(limit=6)
    while not Round.objects.filter(stage__number=2, number=1, done=F("matches")):
        play_in_secret(clock, by_name, 1, "public")
    embargo.release_round(SYSTEM, "cup", 2)
    alice = Bot.objects.get(name="alice")
    # Both wait in the same queue as the hidden matches.
    practice.start_practice(viewer_of(alice.owner), alice.public_id, ["self"])
    strength.start_test(viewer_of(alice.owner), alice.public_id, "house:rush")
    tick()
    callers, routes, organiser = {"entrant": Caller(alice.owner)}, all_routes(), Caller(make_user(is_superuser=True))
    telling = [route for route in routes if route.template in TELLING]
    if kind == "round robin":
        callers["visitor"] = Caller()
    else:
        # The format matters only to routes about results, and an entrant is told all that a visitor is.
        routes = [route for route in routes if re.search("{(slug|match_id|bot_id)}(?!/manage)", route.template)]
    fork = clock.moment

    def world(*how):
        with transaction.atomic():
            clock.moment = fork
            play_in_secret(clock, *how)
            clock.moment = fork + timedelta(minutes=10)
            seen = answers(callers, routes, [2, 3] if kind == "round robin" else [2])
            known = answers({"organiser": organiser}, telling, [2])
            states = list(Stage.objects.values_list("state", flat=True))
            transaction.set_rollback(True)
        return seen, known, states

    # In one, everything has been played, with alice on top. In the other she is losing, and play has hardly begun.
    finished, known, states = world(by_name, 14, "first world")
    unfinished, known_otherwise, other_states = world(backwards, 3, "the other one", "timeout")

    assert (states, other_states) == (["finished"] * 3, ["finished", "running", "pending"])
    assert not (leaks := differences(finished, unfinished)), "Hidden results leak:\n" + "\n".join(leaks)
    # The same comparison does tell the two worlds apart for someone who may know.
    told_apart = {what for (_, what), answer in known.items() if answer != known_otherwise.get(("organiser", what))}
    assert {
        f"{how} {template.format(slug='cup')}?stage=2" for template in TELLING for how in ("GET", "socket")
    } <= told_apart
    assert sum(answer.startswith("200") for answer in finished.values()) > 40
    assert all(answer[0] in "34" for (_, what), answer in finished.items() if "hidden-" in what)
    assert not [key for key, answer in finished.items() if answer.startswith("5")]
