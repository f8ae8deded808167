"""What the frame around every page needs."""

from contextlib import suppress

from django import template
from django.db import DatabaseError
from django.templatetags.static import static
from django.urls import reverse

from orchestrator.access import VISITOR
from orchestrator.reads import brand, notices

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
def unread_notices(context: template.Context) -> int:
    with suppress(DatabaseError):
        return notices.unread_count(getattr(context.get("request"), "viewer", VISITOR))
    return 0


@register.simple_tag(takes_context=True)
def latest_announcement(context: template.RequestContext) -> notices.AnnouncementLine | None:
    return next(iter(notices.announcements(context["request"].viewer, context["competition"].slug, 1)), None)
