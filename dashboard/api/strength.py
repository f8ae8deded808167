"""Strength tests."""

from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any

from ninja import Router
from pydantic import AliasPath, Field, computed_field

from dashboard.api.analysis import Record
from dashboard.api.callers import SIGNED_IN
from dashboard.api.practice import OPPONENT
from dashboard.api.shapes import Cursor, Fault, Form, Limit, Name, Page, Positive, Shape, link, page_of
from dashboard.api.terms import Options, Terms
from dashboard.middleware import Request
from orchestrator.commands.strength import MAX_GAMES, USUAL_GAMES, start_test, stop_test
from orchestrator.reads import strength
from orchestrator.stats.sprt import MAX_BOUND, Bounds

router = Router(tags=["Practice"], auth=SIGNED_IN)
Elo = Annotated[float, Field(ge=-MAX_BOUND, le=MAX_BOUND)]


class NewTest(Form):
    old: Name = Field(description=OPPONENT, examples=["house:greedy"])
    version: Positive | None = None
    """The candidate. By default, the one that plays."""
    elo0: Elo = Bounds().elo0
    elo1: Elo = Bounds().elo1
    max_games: int = Field(USUAL_GAMES, ge=2, le=MAX_GAMES)
    competition: Name = ""
    """Whose game, options and limits apply. By default, the one that the bot entered last."""
    options: Options = {}


class Side(Shape):
    bot_id: str
    name: str
    version: int


class StrengthTest(Shape):
    id: str
    new: Side
    old: Side
    verdict: str | None
    """`stronger`, `not stronger` or `undecided`; null while it runs."""
    elo0: float
    elo1: float
    max_games: int
    created_at: datetime
    finished_at: datetime | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def url(self) -> str:
        return link("bot-test", self.new.bot_id, self.id)


class LostGame(Shape):
    id: str
    game: int
    map: str
    seat: int
    seat_name: str
    fault: Fault


class StrengthReport(Shape):
    test: StrengthTest
    games: int = Field(validation_alias=AliasPath("record", "games"))
    record: Record
    pairs: list[int]
    """How many gave the new version 0, ½, 1, 1½ and 2 points."""
    llr: float
    trail: list[float]
    """The LLR after each pair."""
    elo: float
    elo_interval: tuple[float, float]
    summary: str
    lost_games: list[LostGame]
    terms: Terms | None
    repeats: bool
    """The first four pairs were the same two games, move for move, so more games prove nothing."""


@router.get("/bots/{slug:bot_id}/strength-tests", response=Page[StrengthTest], summary="Its tests, newest first")
def list_strength_tests(request: Request, bot_id: str, cursor: Cursor = "", limit: Limit = 100) -> Any:
    tests = strength.strength_tests(request.viewer, bot_id, limit + 1, cursor)
    return page_of(tests, limit, cursor, attrgetter("id"))


@router.post("/bots/{slug:bot_id}/strength-tests", response={201: StrengthReport}, summary="Start a strength test")
def start_strength_test(request: Request, bot_id: str, body: NewTest) -> Any:
    terms = body.model_dump(include={"version", "max_games", "competition", "options"})
    test_id = start_test(request.viewer, bot_id, body.old, bounds=Bounds(body.elo0, body.elo1), **terms)
    return strength.report(request.viewer, test_id)


@router.get("/strength-tests/{slug:test_id}", response=StrengthReport, summary="A strength test so far")
def get_strength_test(request: Request, test_id: str) -> Any:
    return strength.report(request.viewer, test_id)


@router.post("/strength-tests/{slug:test_id}/stop", response=StrengthReport, summary="Stop a strength test")
def stop_strength_test(request: Request, test_id: str) -> Any:
    stop_test(request.viewer, test_id)
    return strength.report(request.viewer, test_id)
