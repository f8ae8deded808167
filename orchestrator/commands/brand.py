"""Giving the site a name, a logo and a colour of its own."""

import re

from django.db import transaction

from orchestrator import audit
from orchestrator.access import Viewer
from orchestrator.errors import Forbidden, Invalid
from orchestrator.infra import storage
from orchestrator.models import Brand
from orchestrator.naming import clean_name

MAX_NAME = 40
MAX_LOGO_KB = 512
SIGNATURES = {
    "png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "jpeg": re.compile(rb"\xff\xd8\xff"),
    "webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}
"""No SVG: it can hold scripts, which a static host would run."""


def set_brand(actor: Viewer, *, name: str | None = None, colour: str | None = None, logo: bytes | None = None) -> None:
    """All or nothing. None leaves one as it is, and an empty value brings back Ringside's own."""
    if not actor.is_admin:
        raise Forbidden("Only an administrator of the site can change its look.")
    fields = {}
    if name is not None:
        fields["name"] = clean_name(name, "site", MAX_NAME) if name.strip() else ""
    if colour is not None:
        fields["colour"] = _checked_colour(colour)
    if logo is not None:
        fields["logo_extension"] = _extension_of(logo) if logo else ""
        fields["logo"] = storage.save_blob(logo) if logo else ""
    with transaction.atomic():
        before = Brand.objects.first() or Brand()
        changed = [key for key in ("name", "colour", "logo") if key in fields and fields[key] != getattr(before, key)]
        if changed:
            Brand.objects.update_or_create(pk=1, defaults=fields)
            audit.record(actor, None, f"Changed the site’s look: {', '.join(changed)}.")


def _checked_colour(written: str) -> str:
    digits = written.strip().lower().removeprefix("#")
    if written.strip() and not re.fullmatch("[0-9a-f]{3}|[0-9a-f]{6}", digits):
        raise Invalid("Write the colour as hexadecimal digits, such as #005a9c.")
    if len(digits) == 3:
        digits = "".join(digit * 2 for digit in digits)
    return f"#{digits}" if digits else ""


def _extension_of(logo: bytes) -> str:
    if len(logo) > MAX_LOGO_KB * 1024:
        raise Invalid(f"The logo has {len(logo):,} bytes, and the limit is {MAX_LOGO_KB} kB.")
    for extension, signature in SIGNATURES.items():
        if signature.match(logo):
            return extension
    raise Invalid("The logo must be a PNG, JPEG or WebP image.")
