"""Running a site: its audit log, its look, static exports, and a person's own data."""

from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any

from django.conf import settings
from ninja import File, Router, UploadedFile
from pydantic import Field

from dashboard.api.callers import ANYONE, SIGNED_IN
from dashboard.api.shapes import NO_NUL, Form, Limit, Name, Page, Shape, file_answer, page_of, query
from dashboard.downloads import zipped_attachment
from dashboard.middleware import Request
from dashboard.templatetags.frame import logo_address
from dashboard.views import export
from orchestrator.commands.brand import set_brand
from orchestrator.commands.exports import discard_export, start_export
from orchestrator.commands.own_account import delete_account
from orchestrator.reads import audit, brand, exports, own_account

router = Router(tags=["Running a site"], auth=SIGNED_IN)

EXPORT = "/competitions/{slug:slug}/export"
ZIP = file_answer("application/zip", "A zip that unpacks into one folder")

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


class Look(Shape):
    name: str
    colour: str
    """`#rrggbb`, or empty for Ringside's own."""
    logo_url: str


class LookChange(Form):
    """What is left out stays. Empty text brings back Ringside's own."""

    name: Name | None = None
    colour: Name | None = None


class Export(Shape):
    state: str
    """`none`, `queued`, `running`, `done` or `failed`."""
    asked_at: datetime | None
    matches: int
    matches_done: int
    files: int
    size: int
    """In bytes, once it is done."""
    error: str


class Deletion(Form):
    confirmation: Annotated[str, Field(max_length=4096, pattern=NO_NUL)]
    """The account's password, or its username if it has none."""


@router.get("/audit", response=Page[AuditEntry], summary="The whole site's audit log, newest first")
def list_site_audit(request: Request, cursor: Position = "", limit: Limit = 100, q: Search = "") -> Any:
    return list_audit(request, "", cursor, limit, q)


@router.get("/competitions/{slug:slug}/audit", response=Page[AuditEntry], summary="What its organisers have done")
def list_audit(request: Request, slug: str, cursor: Position = "", limit: Limit = 100, q: Search = "") -> Any:
    lines = audit.entries(request.viewer, slug, limit + 1, int(cursor) if cursor else None, q)
    return page_of(lines, limit, cursor, attrgetter("id"))


@router.get("/site", response=Look, auth=ANYONE, summary="The site's name, colour and logo")
def get_look(request: Request) -> Any:
    look = brand.look()
    return {"name": look.name, "colour": look.colour, "logo_url": settings.SITE_URL + logo_address(look)}


@router.patch("/site", response=Look, summary="Change the site's name or colour")
def change_look(request: Request, body: LookChange) -> Any:
    set_brand(request.viewer, name=body.name, colour=body.colour)
    return get_look(request)


@router.post("/site/logo", response=Look, summary="Set the site's logo: PNG, JPEG or WebP")
def set_logo(request: Request, file: File[UploadedFile]) -> Any:
    set_brand(request.viewer, logo=file.read())
    return get_look(request)


@router.delete("/site/logo", response=Look, summary="Go back to Ringside's logo")
def remove_logo(request: Request) -> Any:
    set_brand(request.viewer, logo=b"")
    return get_look(request)


@router.get(EXPORT, response=Export, summary="How far its static site is")
def get_export(request: Request, slug: str) -> Any:
    return exports.export_status(request.viewer, slug)


@router.post(EXPORT, response=Export, summary="Make its static site, in the background")
def ask_for_export(request: Request, slug: str) -> Any:
    start_export(request.viewer, slug)
    return get_export(request, slug)


@router.delete(EXPORT, response=Export, summary="Stop or discard its static site")
def delete_export(request: Request, slug: str) -> Any:
    discard_export(request.viewer, slug)
    return get_export(request, slug)


@router.get(f"{EXPORT}/file", openapi_extra=ZIP, summary="Its static site, once it is done")
def download_export(request: Request, slug: str) -> Any:
    return export.file(request, slug)


@router.get("/me/data", openapi_extra=ZIP, summary="All that the site holds about you")
def download_own_data(request: Request) -> Any:
    return zipped_attachment("my-data", own_account.personal_files(request.viewer))


@router.post("/me/deletion", response={204: None}, summary="Delete your account, for good")
def delete_own_account(request: Request, body: Deletion) -> Any:
    delete_account(request.viewer, body.confirmation)
