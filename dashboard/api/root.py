"""The routers as one API, with its schema and the page that documents it."""

from functools import cached_property
from typing import Any

import orjson
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.openapi.docs import DocsBase
from ninja.renderers import BaseRenderer

from dashboard.api import (
    analysis,
    bots,
    bracket,
    competitions,
    extensions,
    grades,
    installs,
    learning,
    matches,
    notices,
    organising,
    practice,
    rulings,
    running,
    site,
    sources,
    stages,
    strength,
    students,
)
from dashboard.api.callers import ANYONE
from dashboard.api.errors import Refusal, answer_error

DESCRIPTION = """\
Whatever a visitor may see needs no token. For the rest, send `Authorization: Bearer TOKEN`.

A long list answers `{"items", "cursor", "more"}`: send `cursor` back while `more` is true. Every refusal answers
`{"error": {"code", "message", "fields"}}`, and a 429 says in `Retry-After` how many seconds to wait.

The WebSocket `/api/v1/competitions/{slug}/live` sends JSON text: first all the keys of `GET …/snapshot`, then only
those that have changed, and `{}` as a heartbeat. It closes with 4404 for what is missing or hidden. On a
large ladder, add `?limit=50` to be sent only the leaders.
"""


class Renderer(BaseRenderer):
    media_type = "application/json"

    def render(self, request: HttpRequest, data: Any, *, response_status: int) -> bytes:
        return orjson.dumps(data, option=orjson.OPT_UTC_Z)


class Docs(DocsBase):
    """Swagger UI, from django-ninja's own files, inside the site's frame."""

    def render_page(self, request: HttpRequest, api: NinjaAPI, **_: Any) -> HttpResponse:
        calls = [
            {"method": method.upper(), "path": path, "summary": operation["summary"]}
            for path, methods in api.get_openapi_schema()["paths"].items()
            for method, operation in methods.items()
        ]
        return render(request, "api/docs.html", {"calls": calls})


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Any) -> str:
        return str(operation.view_func.__name__)

    def get_openapi_schema(self, **_: Any) -> Any:
        return self._schema

    @cached_property
    def _schema(self) -> Any:
        schema = super().get_openapi_schema()
        refusal = Refusal.model_json_schema(ref_template="#/components/schemas/{model}")
        schema["components"]["schemas"] |= refusal.pop("$defs") | {"Refusal": refusal}
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
        wait = {"Retry-After": {"description": "Seconds.", "required": True, "schema": {"type": "integer"}}}
        open_calls = {
            self.get_openapi_operation_id(operation)
            for router in self._get_bound_routers()
            for view in router.path_operations.values()
            for operation in view.operations
            if ANYONE in operation.auth_callbacks
        }
        for methods in schema["paths"].values():
            for operation in methods.values():
                operation["responses"]["429"] = {"description": "A limit or quota", "headers": wait, "content": content}
                operation["responses"]["4XX"] = {"description": "Refused", "content": content}
                if operation["operationId"] in open_calls:
                    operation["security"].append({})
        return schema


api = Api(
    title="Ringside",
    version="1",
    description=DESCRIPTION,
    urls_namespace="api",
    auth=ANYONE,
    renderer=Renderer(),
    docs=Docs(),
    docs_url="/docs",
)
for _kind in list(api._exception_handlers):
    api.add_exception_handler(_kind, answer_error)
for _module in (
    site,
    installs,
    competitions,
    analysis,
    bracket,
    matches,
    bots,
    learning,
    practice,
    strength,
    organising,
    stages,
    sources,
    rulings,
    students,
    extensions,
    grades,
    running,
    notices,
):
    api.add_router("", _module.router)
