"""Running a site: its audit log."""

from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any

from ninja import Router

from dashboard.api.callers import SIGNED_IN
from dashboard.api.shapes import Limit, Page, Shape, page_of, query
from dashboard.middleware import Request
from orchestrator.reads import audit

router = Router(tags=["Running a site"], auth=SIGNED_IN)

Position = Annotated[str, query("The `cursor` of the page before.", pattern=r"^[0-9]{0,15}$")]
Search = Annotated[str, query("Some words of an entry, or a whole username.", max_length=200)]


class AuditEntry(Shape):
    id: int
    at: datetime
    actor: str
    """A username. Empty for a command that was run on the server."""
    competition: str
    """Its slug. Empty for what concerns the site, and once the competition has been deleted."""
    competition_name: str
    summary: str


@router.get("/audit", response=Page[AuditEntry], summary="The whole site's audit log, newest first")
def list_site_audit(request: Request, cursor: Position = "", limit: Limit = 100, q: Search = "") -> Any:
    return list_audit(request, "", cursor, limit, q)


@router.get("/competitions/{slug:slug}/audit", response=Page[AuditEntry], summary="What its organisers have done")
def list_audit(request: Request, slug: str, cursor: Position = "", limit: Limit = 100, q: Search = "") -> Any:
    lines = audit.entries(request.viewer, slug, limit + 1, int(cursor) if cursor else None, q)
    return page_of(lines, limit, cursor, attrgetter("id"))
