"""What the frame around every page needs."""

from contextlib import suppress

from django import template
from django.db import DatabaseError
from django.templatetags.static import static
from django.urls import reverse

from dashboard.assets import digest_of
from orchestrator.access import VISITOR
from orchestrator.errors import NotFound
from orchestrator.reads import brand, games, notices

register = template.Library()


@register.simple_tag
def site_look() -> brand.Look:
    return brand.look()


@register.filter
def logo_address(look: brand.Look) -> str:
    if not look.logo:
        return static("img/logo.svg")
    return f"{reverse('brand-logo', args=[look.logo_extension])}?v={look.logo}"


@register.simple_tag(takes_context=True)
def viewer_address(context: template.Context, route: str, game: str) -> str:
    """Of a game's `viewer` or `page-viewer`, with its digest. A list of matches works that out once."""
    known = context.render_context.dicts[0]
    address = reverse(route, args=[game])
    if address not in known:
        known[address] = address
        with suppress(NotFound):
            content = games.viewer_script(game) if route == "viewer" else games.viewer_page(game)
            known[address] = f"{address}?v={digest_of(content)}"
    return known[address]


@register.simple_tag(takes_context=True)
def unread_notices(context: template.Context) -> int:
    with suppress(DatabaseError):
        return notices.unread_count(getattr(context.get("request"), "viewer", VISITOR))
    return 0


@register.simple_tag(takes_context=True)
def latest_announcement(context: template.RequestContext) -> notices.AnnouncementLine | None:
    return next(iter(notices.announcements(context["request"].viewer, context["competition"].slug, 1)), None)
