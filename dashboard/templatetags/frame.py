"""What the frame around every page needs."""

from django import template
from django.templatetags.static import static
from django.urls import reverse

from orchestrator.reads import brand

register = template.Library()


@register.simple_tag
def site_look() -> brand.Look:
    return brand.look()


@register.filter
def logo_address(look: brand.Look) -> str:
    if not look.logo:
        return static("img/logo.svg")
    return f"{reverse('brand-logo', args=[look.logo_extension])}?v={look.logo}"
