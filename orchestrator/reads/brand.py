"""The site's own name, logo and colour."""

from contextlib import suppress
from dataclasses import dataclass

from django.db import DatabaseError

from orchestrator.errors import NotFound
from orchestrator.models import Brand
from orchestrator.reads.downloads import stored_file


@dataclass(frozen=True)
class Look:
    name: str = Brand.DEFAULT_NAME
    colour: str = ""
    """`#rrggbb`, or empty for Ringside's own."""
    logo: str = ""
    """Changes whenever the logo does. Empty for Ringside's own."""
    logo_extension: str = ""


def look() -> Look:
    """It never fails, since the page that reports a failure needs it too."""
    with suppress(DatabaseError):
        if row := Brand.objects.first():
            return Look(row.name or Brand.DEFAULT_NAME, row.colour, row.logo[:12], row.logo_extension)
    return Look()


def logo(extension: str) -> bytes:
    row = Brand.objects.exclude(logo="").first()
    if row is None or row.logo_extension != extension:
        raise NotFound
    return stored_file(row.logo, "The site’s logo")
