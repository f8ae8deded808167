"""An elimination stage's bracket."""

from typing import Annotated, Any

from ninja import Router
from pydantic import BeforeValidator

from dashboard.api.shapes import Shape, StageNumber
from dashboard.middleware import Request
from orchestrator.errors import NotFound
from orchestrator.reads.bracket import bracket
from orchestrator.reads.competitions import scope_of

router = Router(tags=["Analysis"])

ByHandle = Annotated[str | None, BeforeValidator(lambda player: player and player.handle)]


class Corner(Shape):
    player: ByHandle
    """A bot's handle."""
    seed: int | None
    awaited: str
    """Without a player: "Bye", or where one will come from."""
    wins: int
    won: bool


class SeriesGame(Shape):
    id: str
    state: str
    winner: ByHandle


class Series(Shape):
    key: str
    number: int | None
    corners: list[Corner]
    games: list[SeriesGame]
    decided_by: str
    """`games`, `sudden death`, `seeding`, `walkover`, `bye`, or empty."""


class Column(Shape):
    title: str
    ties: list[Series]


class Section(Shape):
    title: str
    columns: list[Column]


class Bracket(Shape):
    sections: list[Section]
    winner: ByHandle
    best_of: int
    rule: str
    """How a drawn series ends."""


@router.get("/competitions/{slug:slug}/bracket", response=Bracket, summary="An elimination stage's bracket")
def get_bracket(request: Request, slug: str, stage: StageNumber = None) -> Any:
    scope = scope_of(request.viewer, slug, stage)
    if not scope.stage.is_bracket:
        raise NotFound
    return bracket(scope)
