"""All of a stage's source, and its similarity report, for organisers."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.http import FileResponse
from ninja import Router

from dashboard.api.callers import SIGNED_IN
from dashboard.api.shapes import Number, Shape, file_answer, query
from dashboard.api.stages import STAGE
from dashboard.middleware import Request
from dashboard.views.sources import download
from orchestrator.commands.sources import compare_sources
from orchestrator.reads import sources

router = Router(tags=["Source"], auth=SIGNED_IN)


class ComparedBot(Shape):
    bot_id: str
    name: str
    handle: str
    author: str
    version: int


class SimilarPair(Shape):
    id: str
    left: ComparedBot
    right: ComparedBot
    left_share: float
    """How much of the left bot's own code is also in the right, from 0 to 1."""
    right_share: float
    shared: int
    """How many fingerprints both have."""
    same_owner: bool


class NotCompared(Shape):
    bot: ComparedBot
    text: str


class SimilarityReport(Shape):
    state: Literal["queued", "running", "done", "failed"]
    made_at: datetime
    problem: str
    """Why it has failed, or must wait."""
    is_outdated: bool
    """The stage has other versions now."""
    caution: str
    bots: int
    compared: int
    """How many of them have code of their own."""
    common_above: int | None
    """Code that more bots than this share is left out."""
    pairs: list[SimilarPair]
    """The closest first."""
    notes: list[NotCompared]


class SourceExcerpt(Shape):
    path: str
    first_line: int
    last_line: int
    lines: list[str]
    """From the first line on. A long passage is cut short."""


class SharedPassage(Shape):
    tokens: int
    left: SourceExcerpt
    right: SourceExcerpt


class Similarity(Shape):
    report: SimilarityReport | None
    """Null until one is asked for."""
    passages: list[SharedPassage] | None = None
    """Of the `pair`, the longest first. Null if the report has no such pair."""


@router.get(
    f"{STAGE}/sources",
    summary="Download the source of every bot in a stage",
    openapi_extra=file_answer("application/zip", "Each upload as it was received, and sources.csv"),
)
def download_stage_sources(request: Request, slug: str, number: Number) -> FileResponse:
    return download(request, slug, number)


@router.post(f"{STAGE}/similarity", response={202: Similarity}, summary="Compare the source of a stage's bots")
def compare_stage_sources(request: Request, slug: str, number: Number) -> Any:
    """A worker makes the report, which replaces the last. Get it until its state is `done` or `failed`."""
    compare_sources(request.viewer, slug, number)
    return {"report": sources.report(request.viewer, slug, number)}


@router.get(f"{STAGE}/similarity", response=Similarity, summary="Get a stage's similarity report")
def get_similarity(
    request: Request,
    slug: str,
    number: Number,
    pair: Annotated[str, query("A pair's `id`, to get the code that it shares.", max_length=100)] = "",
) -> Any:
    found = sources.similar_pair(request.viewer, slug, number, pair) if pair else None
    return {"report": sources.report(request.viewer, slug, number), "passages": found.passages if found else None}
