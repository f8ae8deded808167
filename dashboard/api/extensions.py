"""Extensions and late policies, for organisers. An entrant's own deadlines come with their entries."""

from datetime import datetime
from typing import Annotated, Any

from ninja import Router
from pydantic import AwareDatetime, Field

from dashboard.api.callers import SIGNED_IN
from dashboard.api.shapes import Form, Name, Number, Prose, Shape
from dashboard.api.stages import DONE, STAGE
from dashboard.middleware import Request
from orchestrator.commands import extensions
from orchestrator.reads import extensions as reads

router = Router(tags=["Courses"], auth=SIGNED_IN)

EXTENSIONS = "/competitions/{slug:slug}/extensions"


class NewExtension(Form):
    """Give either `username` or `team`. It replaces any that they have for this stage."""

    until: AwareDatetime
    username: Name = ""
    team: Name = ""
    reason: Prose = ""


class LatePolicy(Form):
    days: Annotated[int, Field(ge=0, le=reads.MAX_DAYS)]
    penalty: Annotated[float, Field(ge=0, le=100)] = 0
    """The percentage of the stage's marks that each day begun costs."""


class ExtensionId(Shape):
    id: str


class Extension(ExtensionId):
    team: str
    usernames: list[str]
    until: datetime
    reason: str


class StageExtensions(Shape):
    number: int
    name: str
    deadline: datetime
    late_days: int
    late_penalty: float
    extensions: list[Extension]


@router.get(EXTENSIONS, response=list[StageExtensions], summary="Each deadline's late policy and extensions")
def list_extensions(request: Request, slug: str) -> Any:
    return reads.leniencies(request.viewer, slug)


@router.post(f"{STAGE}/extensions", response={201: ExtensionId}, summary="Give a person or a team more time")
def grant_extension(request: Request, slug: str, number: Number, body: NewExtension) -> Any:
    return {"id": extensions.grant_extension(request.viewer, slug, number, **body.model_dump())}


@router.delete(f"{EXTENSIONS}/{{slug:extension_id}}", response=DONE, summary="Take an extension back")
def revoke_extension(request: Request, slug: str, extension_id: str) -> None:
    extensions.revoke_extension(request.viewer, slug, extension_id)


@router.put(f"{STAGE}/late-policy", response=DONE, summary="Take late uploads, at a penalty")
def set_late_policy(request: Request, slug: str, number: Number, body: LatePolicy) -> None:
    extensions.set_late_policy(request.viewer, slug, number, body.days, body.penalty)
