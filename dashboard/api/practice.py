"""Practice matches and strength tests."""

from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any

from ninja import Router
from pydantic import AliasPath, Field, computed_field

from dashboard.api.analysis import Record
from dashboard.api.callers import SIGNED_IN
from dashboard.api.matches import SeatLine
from dashboard.api.shapes import Cursor, Fault, Form, Limit, Name, Page, Positive, Shape, link, page_of
from dashboard.middleware import Request
from orchestrator.commands import practice as commands
from orchestrator.commands.strength import MAX_GAMES, USUAL_GAMES, start_test, stop_test
from orchestrator.reads import practice, strength
from orchestrator.stats.sprt import MAX_BOUND, Bounds

router = Router(tags=["Practice"], auth=SIGNED_IN)

OPPONENT = "`self`, `house:NAME`, the id of a public bot or of your own, or `ID@NUMBER` for a version of your own."
Elo = Annotated[float, Field(ge=-MAX_BOUND, le=MAX_BOUND)]


class NewPractice(Form):
    opponents: list[Name] = Field(min_length=1, max_length=100, description=OPPONENT, examples=[["house:rush"]])
    version: Positive | None = None
    """By default, the one that plays."""
    map: Name = ""
    """One of the game's own by name, `generated`, or `COMPETITION/NAME`. By default, any of the game's own."""
    seats: Positive | None = None
    """Opponents repeat to fill them."""
    seed: Annotated[int, Field(ge=0, le=2**52)] | None = None
    matches: int = Field(1, ge=1, le=commands.MAX_WAITING)
    """Each takes the next seed and seat."""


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


class NewTest(Form):
    old: Name = Field(description=OPPONENT, examples=["house:greedy"])
    version: Positive | None = None
    """The candidate. By default, the one that plays."""
    elo0: Elo = Bounds().elo0
    elo1: Elo = Bounds().elo1
    max_games: int = Field(USUAL_GAMES, ge=2, le=MAX_GAMES)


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


@router.get("/bots/{slug:bot_id}/strength-tests", response=Page[StrengthTest], summary="Its tests, newest first")
def list_strength_tests(request: Request, bot_id: str, cursor: Cursor = "", limit: Limit = 100) -> Any:
    tests = strength.strength_tests(request.viewer, bot_id, limit + 1, cursor)
    return page_of(tests, limit, cursor, attrgetter("id"))


@router.post("/bots/{slug:bot_id}/strength-tests", response={201: StrengthReport}, summary="Start a strength test")
def start_strength_test(request: Request, bot_id: str, body: NewTest) -> Any:
    terms = body.model_dump(include={"version", "max_games"})
    test_id = start_test(request.viewer, bot_id, body.old, bounds=Bounds(body.elo0, body.elo1), **terms)
    return strength.report(request.viewer, test_id)


@router.get("/strength-tests/{slug:test_id}", response=StrengthReport, summary="A strength test so far")
def get_strength_test(request: Request, test_id: str) -> Any:
    return strength.report(request.viewer, test_id)


@router.post("/strength-tests/{slug:test_id}/stop", response=StrengthReport, summary="Stop a strength test")
def stop_strength_test(request: Request, test_id: str) -> Any:
    stop_test(request.viewer, test_id)
    return strength.report(request.viewer, test_id)
