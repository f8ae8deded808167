"""Marks the parts of a page that its socket keeps current. See dashboard/live/pages.py."""

from typing import TypeGuard

from django import template
from django.middleware.csrf import get_token
from django.template.base import FilterExpression, NodeList, Parser, Token
from django.templatetags.static import static
from django.utils.html import format_html

from dashboard.internal_request import InternalRequest
from dashboard.live.hub import hub
from dashboard.live.pages import PREFIX, is_live

register = template.Library()


def _wants_regions(request: object) -> TypeGuard[InternalRequest]:
    return isinstance(request, InternalRequest) and request.regions_only


class Region(template.Node):
    def __init__(self, nodelist: NodeList, name: FilterExpression, classes: FilterExpression | None = None) -> None:
        self.nodelist = nodelist
        self.name = name
        self.classes = classes

    def render(self, context: template.Context) -> str:
        name = self.name.resolve(context)
        request = getattr(context, "request", None)
        if _wants_regions(request):
            # Each browser adds its own token.
            with context.push(csrf_token=""):
                request.regions[name] = self.nodelist.render(context)
            return ""
        classes = self.classes.resolve(context) if self.classes else ""
        return format_html('<div data-live="{}" class="{}">{}</div>', name, classes, self.nodelist.render(context))


@register.tag
def live(parser: Parser, token: Token) -> Region:
    """{% live "name" ["classes"] %}…{% endlive %}. A page must have the same regions whatever its state."""
    arguments = [parser.compile_filter(argument) for argument in token.split_contents()[1:]]
    nodelist = parser.parse(["endlive"])
    parser.delete_first_token()
    return Region(nodelist, *arguments)


@register.simple_tag
def is_crowded() -> bool:
    return hub.is_crowded()


@register.simple_tag(takes_context=True)
def live_status(context: template.RequestContext) -> str:
    """On a live page, the script that connects and the badge that says whether it is connected."""
    request = context.request
    if _wants_regions(request) or not is_live(request.resolver_match):
        return ""
    return format_html(
        '<span class="badge js-only" role="status" data-socket="{}" data-csrf="{}">Connecting</span>'
        '<script type="module" src="{}"></script>',
        PREFIX + request.get_full_path(),
        get_token(request) if request.user.is_authenticated else "",
        static("js/live/live.js"),
    )
