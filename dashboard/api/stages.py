"""An organiser's control of stages: their settings, times, start, end and release."""

from typing import Any

from ninja import Router
from pydantic import AwareDatetime

from dashboard.api.callers import SIGNED_IN
from dashboard.api.shapes import Form, Number, Positive, Prose, Shape
from dashboard.middleware import Request
from orchestrator.commands import deadlines, embargo, stages
from orchestrator.commands.stages import StageSettings
from orchestrator.reads.embargo import next_release
from orchestrator.reads.stages import overview

router = Router(tags=["Stages"], auth=SIGNED_IN)

STAGE = "/competitions/{slug:slug}/stages/{int:number}"
DONE = {204: None}


class NewStage(Shape):
    number: int
    warning: str
    """That it is too large to finish, or else empty."""


class StageOutlook(Shape):
    number: int
    name: str
    state: str
    rounds_due: int | None
    """Null if only its play will tell."""
    matches_due: int | None
    """Of a round robin that has not started, with today's entrants."""
    obstacle: str
    """Why it cannot start now, if it is next."""
    warning: str
    """That it is too large to finish, or else empty."""


class Times(Form):
    """All three are replaced; null clears one."""

    deadline: AwareDatetime | None
    starts_at: AwareDatetime | None
    ends_at: AwareDatetime | None
    reason: Prose = ""


class Rounds(Form):
    rounds: Positive


class Release(Form):
    through: Positive | None = None
    """Every round up to this one, which is safe to repeat. By default, the next."""


class LastRound(Shape):
    round: int


class NextRelease(Shape):
    stage: int
    round: int
    label: str
    complete: bool
    """All of its matches have been played."""


@router.post("/competitions/{slug:slug}/stages", response={201: NewStage}, summary="Add a stage")
def add_stage(request: Request, slug: str, body: StageSettings) -> Any:
    return overview(request.viewer, slug, stages.add_stage(request.viewer, slug, body))


@router.get(STAGE, response=StageOutlook, summary="How large a stage is, and what keeps it from starting")
def get_stage(request: Request, slug: str, number: Number) -> Any:
    return overview(request.viewer, slug, number)


@router.put(STAGE, response=DONE, summary="Replace a pending stage's settings")
def change_stage(request: Request, slug: str, number: Number, body: StageSettings) -> None:
    stages.change_stage(request.viewer, slug, number, body)


@router.delete(STAGE, response=DONE, summary="Remove a pending stage")
def remove_stage(request: Request, slug: str, number: Number) -> None:
    stages.remove_stage(request.viewer, slug, number)


@router.post(f"{STAGE}/start", response=DONE, summary="Start a stage")
def start_stage(request: Request, slug: str, number: Number) -> None:
    stages.start_stage(request.viewer, slug, number)


@router.post(f"{STAGE}/stop", response=LastRound, summary="End it after the current round")
def stop_stage(request: Request, slug: str, number: Number) -> Any:
    return {"round": stages.stop_stage(request.viewer, slug, number)}


@router.put(f"{STAGE}/rounds", response=DONE, summary="Extend it, or cut it short")
def set_rounds(request: Request, slug: str, number: Number, body: Rounds) -> None:
    stages.set_rounds(request.viewer, slug, number, body.rounds)


@router.put(f"{STAGE}/times", response=DONE, summary="Move its deadline, start or end, on the record")
def reschedule(request: Request, slug: str, number: Number, body: Times) -> None:
    deadlines.reschedule(request.viewer, slug, number, **body.model_dump())


@router.post(f"{STAGE}/release", response=LastRound, summary="Release hidden rounds")
def release_round(request: Request, slug: str, number: Number, body: Release) -> Any:
    return {"round": embargo.release_round(request.viewer, slug, number, body.through)}


@router.post(f"{STAGE}/lift-embargo", response=DONE, summary="Release everything, and play the rest in public")
def lift_embargo(request: Request, slug: str, number: Number) -> None:
    embargo.lift_embargo(request.viewer, slug, number)


@router.get("/competitions/{slug:slug}/next-release", response=NextRelease | None, summary="The first hidden round")
def get_next_release(request: Request, slug: str) -> Any:
    """Null if there is none, and for anyone but an organiser."""
    return next_release(request.viewer, slug)
