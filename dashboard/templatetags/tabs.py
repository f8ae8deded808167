"""The tabs of a competition."""

from django import template
from django.urls import NoReverseMatch, reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, route: str, label: str) -> str:
    """It is current on the pages under its address too, and keeps the stage that was asked for."""
    request = context.request
    try:
        address = reverse(route, args=[context["competition"].slug])
    except NoReverseMatch:
        return ""
    current = request.path == address or (route != "competition" and request.path.startswith(address))
    if "stage" in context and "stage" in request.GET:
        address += f"?stage={context['stage'].number}"
    return format_html('<a href="{}"{}>{}</a>', address, SafeString(' aria-current="page"' if current else ""), label)
