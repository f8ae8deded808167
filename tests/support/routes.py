"""Every route of the URL configuration, the API's included, and a way to ask for each as somebody."""

import re
from dataclasses import dataclass
from functools import cache as cache_forever
from itertools import product

from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.urls import get_resolver

from dashboard.api.root import api
from orchestrator.access import viewer_of
from orchestrator.commands.tokens import create_token

WRITE = re.compile(r'\s*(?:INSERT (?:OR \w+ )?INTO|UPDATE|DELETE FROM) "?orchestrator_(?!apitoken)(\w+)')
FIELDS = {
    "name": "rush",
    "game": "planet-wars",
    "username": "alice",
    "role": "organiser",
    "reason": "Because.",
    "action": "void",
    "bot": "alice",
    "rounds": 5,
    "code": "join-secret",
    "path": "notes",
    "opponents": ["self"],
    "old": "house:rush",
    "handle": "alice",
    "enabled": True,
    "url": "http://127.0.0.1:9/",
    "text": "Hello.",
    "confirmation": "not the password",
    "until": "2999-01-01T00:00Z",
    "days": 1,
    "source": "cup",
    "mark": 1,
    "rules": [{"points": 1, "place": 1}],
    "deadline": "2999-01-01T00:00Z",
    "starts_at": "2999-01-01T00:00Z",
    "ends_at": "2999-01-01T00:00Z",
}


@dataclass(frozen=True)
class Route:
    template: str
    """Such as `/c/{slug}/bots/{handle}/`."""
    is_live: bool

    @property
    def is_api(self):
        return self.template.startswith("/api/")

    @property
    def parameters(self):
        return re.findall(r"{(\w+)}", self.template)

    def paths(self, values):
        """One for each combination of its parameters' values."""
        unknown = [name for name in self.parameters if name not in values]
        assert not unknown, f"This test cannot fill {self.template}. Give it a value for {', '.join(unknown)}."
        combinations = product(*(values[name] for name in self.parameters))
        return [self.template.format(**dict(zip(self.parameters, each, strict=True))) for each in combinations]


def all_routes():
    """Aside from those of django-allauth, which know of no competition, and the admin, which has its own tests."""

    def walk(patterns, prefix):
        for pattern in patterns:
            text = prefix + str(pattern.pattern).strip("^$")
            if not hasattr(pattern, "url_patterns"):
                yield Route(re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", text), getattr(pattern.callback, "is_live", False))
            elif getattr(pattern.urlconf_name, "__name__", "") != "allauth.urls" and pattern.namespace != "admin":
                yield from walk(pattern.url_patterns, text)

    return list(dict.fromkeys(walk(get_resolver().url_patterns, "/")))


@cache_forever
def _api_schema():
    return api.get_openapi_schema()


def requests_for(route):
    """Method -> a function that makes a request which is well enough formed to reach the check of rights."""

    def files():
        return {name: SimpleUploadedFile("MyBot.py", b"# new") for name in ("file", "files")}

    if not route.is_api:
        return {"GET": dict, "POST": lambda: {"data": FIELDS | files()}}
    schema, found = _api_schema(), {}
    for method, operation in schema["paths"].get(route.template, {"get": {"parameters": []}}).items():
        query = {each["name"]: each for each in operation["parameters"] if each["in"] == "query" and each["required"]}
        content = operation.get("requestBody", {}).get("content", {})
        if "application/json" in content:
            shape = schema["components"]["schemas"][content["application/json"]["schema"]["$ref"].split("/")[-1]]
            body = {"data": filled(route, shape.get("required", [])), "content_type": "application/json"}
        else:
            body = {}
        stage = {"stage": 2} if route.template.endswith("/bracket") else {}
        request = {"query_params": filled(route, query) | stage, **body}
        with_files = "multipart/form-data" in content
        found[method.upper()] = (lambda r=request: r | {"data": FIELDS | files()}) if with_files else request.copy
    return found


def filled(route, names):
    unknown = [name for name in names if name not in FIELDS]
    assert not unknown, f"This test cannot fill {route.template}. Add {', '.join(unknown)} to FIELDS."
    return {name: FIELDS[name] for name in names}


@dataclass(frozen=True)
class Answer:
    status: int
    headers: dict
    body: bytes
    wrote: frozenset
    """The tables that it changed."""

    @property
    def is_refusal(self):
        return self.status in (401, 403, 404) or self.headers.get("Location", "").startswith("/accounts/login/")


class Caller:
    """A person, or a visitor, with a session for pages and a token for the API. Nothing that they do is kept."""

    def __init__(self, user=None):
        self.user, self.client = user, Client()
        self.token = {"Authorization": f"Bearer {create_token(viewer_of(user), 'test')}"} if user else {}
        if user:
            self.client.force_login(user)

    def ask(self, method, path, **request):
        wrote = set()

        def note_writes(execute, sql, *rest):
            wrote.update(found[1] for found in [WRITE.match(sql)] if found)
            return execute(sql, *rest)

        cache.clear()
        self.client.cookies.pop("messages", None)
        with transaction.atomic(), connection.execute_wrapper(note_writes):
            headers = self.token if path.startswith("/api/") else {}
            response = getattr(self.client, method.lower())(path, headers=headers, **request)
            body = response.getvalue()
            transaction.set_rollback(True)
        said = [str(message) for message in getattr(response.wsgi_request, "_messages", ())]
        return Answer(response.status_code, {**response.headers, "Messages": said}, body, frozenset(wrote))
