"""A bot's learning data, for its keepers."""

from typing import Annotated, Any

from ninja import File, Query, Router, UploadedFile
from pydantic import Field

from dashboard.api.callers import SIGNED_IN
from dashboard.api.shapes import Name, Positive, Shape, file_answer, query
from dashboard.downloads import attachment
from dashboard.middleware import Request
from orchestrator.commands.starting_data import set_starting_data
from orchestrator.errors import Invalid
from orchestrator.reads import learning
from orchestrator.reads.bots import upload_limits
from workers.contract import MB

router = Router(tags=["Learning data"], auth=SIGNED_IN)


class Where(Shape):
    competition: Name = ""
    """Without one, the bot's starting data."""
    stage: Positive = 1
    round: Positive | None = None
    """What it read in this round. By default, the latest."""


class LearningProblem(Shape):
    round: int
    kind: str
    message: str
    matches: list[str]


class LearningHistory(Shape):
    competition: str
    stage: int
    rounds: list[int]
    """Those that have a snapshot of their own."""
    problems: list[LearningProblem] = Field(description="The latest clashes and overruns.")
    problem_count: int


class LearningFile(Shape):
    path: str
    size: int
    change: str
    """`new`, `changed` or empty, beside the snapshot before."""


class Snapshot(Shape):
    round: int | None
    files: list[LearningFile]


@router.get(
    "/bots/{slug:bot_id}/learning", response=list[LearningHistory], summary="Where it has learned, newest first"
)
def list_learning(request: Request, bot_id: str) -> Any:
    return learning.histories(request.viewer, bot_id)


@router.get("/bots/{slug:bot_id}/learning/files", response=Snapshot, summary="The files of a snapshot")
def list_learning_files(request: Request, bot_id: str, where: Query[Where]) -> Any:
    return learning.folder(request.viewer, learning.Place(bot_id, **vars(where)))


@router.get(
    "/bots/{slug:bot_id}/learning/file",
    openapi_extra=file_answer("application/octet-stream", "The file"),
    summary="One file of a snapshot",
)
def download_learning_file(
    request: Request, bot_id: str, where: Query[Where], path: Annotated[str, query("As listed.", max_length=4096)]
) -> Any:
    return attachment(learning.file(request.viewer, learning.Place(bot_id, **vars(where)), path))


@router.get(
    "/bots/{slug:bot_id}/learning/archive",
    openapi_extra=file_answer("application/octet-stream", "A zip that unpacks into one folder"),
    summary="A whole snapshot",
)
def download_learning(request: Request, bot_id: str, where: Query[Where]) -> Any:
    return attachment(learning.archive(request.viewer, learning.Place(bot_id, **vars(where))))


@router.post("/bots/{slug:bot_id}/learning/starting-data", response={204: None}, summary="Replace its starting data")
def replace_starting_data(request: Request, bot_id: str, files: File[list[UploadedFile]]) -> None:
    """Some files, or one zip. If all of a zip is in one folder, that folder is left out.

    A running ladder gets them with its next round. Other stages that have started keep what they had.
    """
    limit = upload_limits(request.viewer, bot_id).learning_mb
    if sum(file.size or 0 for file in files) > (limit + 1) * MB:
        raise Invalid(f"Starting data may hold at most {limit} MB.")
    set_starting_data(request.viewer, bot_id, [(file.name or "", file.read()) for file in files])


@router.delete("/bots/{slug:bot_id}/learning/starting-data", response={204: None}, summary="Clear its starting data")
def clear_starting_data(request: Request, bot_id: str) -> None:
    set_starting_data(request.viewer, bot_id, [])
