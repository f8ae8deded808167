"""An organiser's rulings: their preview, their record and their undo."""

from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any, Literal

from ninja import Router

from dashboard.api.callers import SIGNED_IN
from dashboard.api.shapes import Cursor, Form, Name, Page, Positive, Prose, Shape, page_of, query
from dashboard.api.terms import Options
from dashboard.middleware import Request
from orchestrator.commands import rulings as commands
from orchestrator.errors import Invalid
from orchestrator.reads import rulings
from orchestrator.reads.rulings import MatchFilter

router = Router(tags=["Rulings"], auth=SIGNED_IN)

RULINGS = "/competitions/{slug:slug}/rulings"


class Proposal(Form):
    """A match must fit all that is given. A disqualification takes only `bot`.

    An update moves `stage`, or else the stages being played, to the game, options and limits as they are now.
    """

    action: Literal["rerun", "void", "disqualify", "update"]
    stage: Positive | None = None
    bot: Name = ""
    """Its handle."""
    map: Name = ""
    worker: Name = ""
    fault: Literal["", "timeout", "crash", "illegal", "memory", "failed"] = ""
    """`failed` is for matches that the site could not play."""
    match: Name = ""
    reason: Prose = ""
    """Needed for a ruling, but not for its preview."""
    options: Options | None = None
    """For an update: all the options that `stage` is to set for itself, in place of those that it has."""
    keep_game: bool = False
    """For an update: move only to the options and limits."""

    def wanted(self) -> MatchFilter:
        wanted = MatchFilter(**self.model_dump(exclude={"action", "reason", "options", "keep_game"}))
        if self.action == "update" and wanted != MatchFilter(stage=self.stage):
            raise Invalid("An update takes `stage` and no other filter.")
        if self.action != "update" and (self.options is not None or self.keep_game):
            raise Invalid("`options` and `keep_game` are for an update.")
        if self.action == "disqualify" and (not self.bot or wanted != MatchFilter(bot=self.bot)):
            raise Invalid("A disqualification takes `bot` and no other filter: it holds for the whole competition.")
        return wanted


class Undo(Form):
    reason: Prose = ""


class Effect(Shape):
    name: str
    games: int
    firsts: int


class Preview(Shape):
    title: str
    matches: int
    played: int
    effects: list[Effect]
    notes: list[str]


class Made(Shape):
    id: str


class Ruling(Made):
    kind: str
    summary: str
    reason: str
    made_by: str
    made_at: datetime
    undone_by: str
    undone_at: datetime | None
    can_be_undone: bool


@router.get(RULINGS, response=Page[Ruling], summary="The audit record, newest first")
def list_rulings(
    request: Request,
    slug: str,
    cursor: Cursor = "",
    limit: Annotated[int, query("The most items on a page.", ge=1, le=rulings.PAGE)] = rulings.PAGE,
) -> Any:
    return page_of(rulings.record(request.viewer, slug, cursor=cursor), limit, cursor, attrgetter("id"))


@router.post(RULINGS, response={201: Made}, summary="Rerun or void matches, disqualify a bot, or update terms")
def make_ruling(request: Request, slug: str, body: Proposal) -> Any:
    wanted = body.wanted()
    if body.action == "disqualify":
        return {"id": commands.disqualify(request.viewer, slug, wanted.bot, body.reason)}
    if body.action == "update":
        asked = body.model_dump(include={"stage", "options", "keep_game"})
        return {"id": commands.update_terms(request.viewer, slug, body.reason, **asked)}
    return {"id": commands.rule_on_matches(request.viewer, slug, body.action, wanted, body.reason)}


@router.post(f"{RULINGS}/preview", response=Preview, summary="What a ruling would do")
def preview_ruling(request: Request, slug: str, body: Proposal) -> Any:
    wanted = body.wanted()
    if body.action == "disqualify":
        return rulings.preview_disqualification(request.viewer, slug, wanted.bot)
    if body.action == "update":
        return rulings.preview_update(request.viewer, slug, body.stage, body.options, body.keep_game)
    return rulings.preview(request.viewer, slug, body.action, wanted)


@router.post(f"{RULINGS}/{{slug:ruling_id}}/undo", response={204: None}, summary="Undo a ruling")
def undo_ruling(request: Request, slug: str, ruling_id: str, body: Undo) -> None:
    commands.undo_ruling(request.viewer, slug, ruling_id, body.reason)
