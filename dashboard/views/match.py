"""A match's page, and the files that its player fetches."""

import json
from dataclasses import replace

import orjson
from csp.decorators import csp_exempt
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page

from dashboard.downloads import attachment, streamed_attachment
from dashboard.middleware import Request
from games.matches.viewer_pages import POLICY
from orchestrator.reads import match_context, match_details, records
from orchestrator.reads.downloads import LostFile
from orchestrator.reads.games import liveness, viewer_page, viewer_script


def page(request: Request, match_id: str) -> HttpResponse:
    match = match_details.match_detail(request.viewer, match_id).labelled()
    names = [seat.name for seat in match.seats]
    logs = match_details.private_logs(request.viewer, match_id)
    is_unclaimed = match.state in ("ready", "blocked")
    context = {
        "match": match,
        "live": liveness(match.game_address) if match.waiting and (match.organises or not match.secret_map) else None,
        "seat_names": None if match.competition else json.dumps(names),
        "lost_replay": _why_no_replay(request, match_id) if match.has_replay else "",
        "origin": None if match.competition else match_context.origin(request.viewer, match_id),
        "logs": [replace(log, name=names[log.position]) for log in logs],
        "has_drawings": any(log.packed_drawings for log in logs),
        "awaited_runtime": match_context.awaited_runtime(request.viewer, match_id) if is_unclaimed else "",
        "failure": match_context.failure(request.viewer, match_id) if match.state == "failed" else "",
        "attempts": match_details.attempts(request.viewer, match_id) if match.organises else [],
        "neighbours": match_context.neighbours(request.viewer, match_id),
        "local": match_context.local_play(request.viewer, match_id),
    }
    return render(request, "match/page.html", context)


def _why_no_replay(request: Request, match_id: str) -> str:
    try:
        match_details.whole_replay(request.viewer, match_id)
    except LostFile as error:
        return str(error)
    return ""


def map_file(request: Request, match_id: str) -> HttpResponse:
    return attachment(match_context.map_file(request.viewer, match_id))


# A rerun replaces a replay and an upgrade a viewer, so the browser keeps its copy but asks each time.
@cache_control(private=True, no_cache=True)
@conditional_page
def replay(request: Request, match_id: str) -> HttpResponse:
    content = match_details.whole_replay(request.viewer, match_id)
    headers = {"Content-Disposition": f'attachment; filename="{match_id}.json.gz"'}
    return HttpResponse(content, content_type="application/gzip", headers=headers)


@cache_control(private=True, no_cache=True)
@gzip_page
@conditional_page
def drawings(request: Request, match_id: str) -> HttpResponse:
    content = orjson.dumps(match_details.private_drawings(request.viewer, match_id))
    return HttpResponse(content, content_type="application/json")


def record(request: Request, match_id: str, extension: str) -> HttpResponse:
    """The address has an extension for the sake of an export, where it becomes the file's name."""
    return attachment(records.record(request.viewer, match_id))


def joined_records(request: Request, slug: str, extension: str, stage: int | None = None) -> StreamingHttpResponse:
    joined = records.joined(request.viewer, slug, stage)
    return streamed_attachment(joined.filename, joined.records)


@csp_exempt()  # type: ignore[arg-type]
@xframe_options_sameorigin
@cache_control(no_cache=True)
@conditional_page
def page_viewer(request: HttpRequest, game: str) -> HttpResponse:
    """The sandbox is in the header too, so that the page has no origin even when it is opened by itself."""
    policy = f"{POLICY}; sandbox allow-scripts; frame-ancestors 'self'"
    return HttpResponse(viewer_page(game), headers={"Content-Security-Policy": policy})


@cache_control(no_cache=True)
@conditional_page
def viewer(request: Request, game: str) -> HttpResponse:
    return HttpResponse(viewer_script(game), content_type="text/javascript; charset=utf-8")
