"""Practice matches."""

from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any

from ninja import Router
from pydantic import Field

from dashboard.api.callers import SIGNED_IN
from dashboard.api.matches import SeatLine
from dashboard.api.shapes import Cursor, Form, Limit, Name, Page, Positive, Shape, page_of
from dashboard.api.terms import Options
from dashboard.middleware import Request
from orchestrator.commands import practice as commands
from orchestrator.reads import practice

router = Router(tags=["Practice"], auth=SIGNED_IN)

OPPONENT = "`self`, `house:NAME`, the id of a public bot or of your own, or `ID@NUMBER` for a version of your own."


class NewPractice(Form):
    opponents: list[Name] = Field([], max_length=100, description=OPPONENT, examples=[["house:rush"]])
    version: Positive | None = None
    """By default, the one that plays."""
    map: Name = ""
    """One of the game's own by name, `generated`, or `COMPETITION/NAME`. By default, any of the game's own."""
    seats: Positive | None = None
    """Opponents repeat to fill them. In a game of teams your bot fills one side. One seat needs no opponent."""
    seed: Annotated[int, Field(ge=0, le=2**52)] | None = None
    matches: int = Field(1, ge=1, le=commands.MAX_WAITING)
    """Each takes the next seed and seat."""
    competition: Name = ""
    """Whose game, options and limits apply. By default, the one that the bot entered last."""
    options: Options = {}


class Started(Shape):
    matches: list[str]
    """Their ids."""


class PracticeSeat(SeatLine):
    bot_id: str
    version: int


class PracticeMatch(Shape):
    id: str
    state: str
    map: str
    seed: int
    turns: int | None
    created_at: datetime
    seats: list[PracticeSeat]


class Luck(Shape):
    matches: int
    seats: int
    worst: float
    best: float
    """The lowest and highest APS of any copy. With no luck, all would be 50."""
    margin: float
    """One match's APS is within this of the truth 95% of the time."""
    matches_for_one_point: int


class SelfPlay(Shape):
    version: int
    luck: Luck


@router.get("/bots/{slug:bot_id}/practice", response=Page[PracticeMatch], summary="Its practice matches, newest first")
def list_practice(request: Request, bot_id: str, cursor: Cursor = "", limit: Limit = 100) -> Any:
    return page_of(
        practice.practice_matches(request.viewer, bot_id, limit + 1, cursor), limit, cursor, attrgetter("id")
    )


@router.post("/bots/{slug:bot_id}/practice", response={201: Started}, summary="Play practice matches")
def start_practice(request: Request, bot_id: str, body: NewPractice) -> Any:
    """Unrated, within a quota, and never writing learning data. Poll each match until it is `done`."""
    terms = body.model_dump(exclude={"map"})
    return {"matches": commands.start_practice(request.viewer, bot_id, game_map=body.map, **terms)}


@router.get("/bots/{slug:bot_id}/luck", response=SelfPlay | None, summary="How much is luck")
def get_luck(request: Request, bot_id: str) -> Any:
    """From its recent practice matches against `self`; null if it has played none."""
    return practice.self_play(request.viewer, bot_id)
