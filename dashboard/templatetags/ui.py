"""How bots, figures and times are written on every page."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Protocol

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils import dateformat, timezone
from django.utils.html import escape, format_html
from django.utils.http import urlencode
from django.utils.safestring import mark_safe
from django.utils.timesince import timesince, timeuntil
from markdown_it import MarkdownIt

from games.interface import STAND_IN_MAP
from games.matches.options import as_text

register = template.Library()

MISSING = "–"
RECORDED_TIME = re.compile(r"\b([12]\d{3}-\d\d-\d\d \d\d:\d\d) UTC\b")
# No images: a page requests nothing from another host.
MARKDOWN = MarkdownIt("js-default").disable("image")
LANGUAGE_NAMES = {
    "binary": "Linux binary",
    "cpp": "C++",
    "csharp": "C#",
    "jar": "Java (jar)",
    "javascript": "JavaScript",
    "lisp": "Common Lisp",
    "python2": "Python 2",
    "shell": "run.sh",
    "typescript": "TypeScript",
}


class Coloured(Protocol):
    name: str
    hue: int


class InRound(Protocol):
    round: int | None
    round_label: str


@register.simple_tag
def bot_chip(bot: Coloured, url: str = "") -> str:
    """A bot's name beside its colour. Long names are cut by the stylesheet, so the title holds all of it."""
    if url:
        return format_html('<a class="bot hue-{0}" href="{2}" title="{1}"><span>{1}</span></a>', bot.hue, bot.name, url)
    return format_html('<span class="bot hue-{0}" title="{1}"><span>{1}</span></span>', bot.hue, bot.name)


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("img/icons.svg"), name)


@register.simple_tag(takes_context=True)
def nav_link(context: template.RequestContext, route: str, label: str, *arguments: str, exact: bool = False) -> str:
    """A link that marks itself as current on its own page and, unless `exact`, on those under its address."""
    url = reverse(route, args=arguments)
    path = context.request.path
    here = path == url or (not exact and path.startswith(url))
    return format_html('<a href="{}" aria-current="page">{}</a>' if here else '<a href="{}">{}</a>', url, label)


@register.simple_tag(takes_context=True)
def return_here(context: template.Context) -> str:
    """The query that brings someone back to this page once they have signed in."""
    request = context.get("request")
    if request is None or request.path == "/":
        return ""
    target = request.GET.get("next") if request.path.startswith("/accounts/") else request.get_full_path()
    return "?" + urlencode({"next": target}) if target else ""


@register.filter
def markdown(text: str) -> str:
    """Raw HTML stays text, and headings start below the page's own."""
    tokens = MARKDOWN.parse(text)
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    top = min((int(token.tag[1]) for token in headings), default=2)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) - top + 2, 6)}"
    for token in tokens:
        token.attrs.pop("style", None)  # A column's alignment, which the content security policy would refuse.
        if token.type == "table_open":
            token.attrs["tabindex"] = "0"  # On a phone it may scroll, and the keyboard must be able to do that.
    return mark_safe(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))


@register.filter
def code_spans(message: str) -> str:
    """For a message that terminals show too, with its commands between backticks. A compiler's `name' is left alone."""
    return mark_safe(re.sub(r"`(\w[\w ./-]*)`", r"<code>\1</code>", escape(message)))


@register.filter
def round_name(match: InRound) -> str:
    return match.round_label or f"Round {match.round}"


@register.filter
def map_name(name: str) -> str:
    """Empty for the stand-in that a game with no maps is played on."""
    return "" if name == STAND_IN_MAP.name else name


@register.filter
def language_name(slug: str) -> str:
    return LANGUAGE_NAMES.get(slug, slug.capitalize())


@register.filter
def percent(share: float | None, digits: int = 1) -> str:
    return MISSING if share is None else f"{share:.{digits}%}"


@register.filter
def number(value: float | None, digits: int = 0) -> str:
    return MISSING if value is None else f"{value:,.{digits}f}"


@register.filter
def size(count: int | None) -> str:
    """Bytes in the units that the limits are stated in, where a kB is 1,024."""
    if count is None:
        return MISSING
    for unit, scale in (("GB", 2**30), ("MB", 2**20), ("kB", 2**10)):
        if count >= scale:
            return f"{count / scale:,.1f}".removesuffix(".0") + f" {unit}"
    return f"{count} B"


@register.filter
def duration(length: timedelta | float | None) -> str:
    """Seconds or a timedelta, in at most two units."""
    if length is None:
        return MISSING
    seconds = length.total_seconds() if isinstance(length, timedelta) else length
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 10:
        return f"{seconds:.1f}".removesuffix(".0") + " s"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    parts = [(days, "d"), (hours, "h"), (minutes, "min"), (rest, "s")]
    first = next(index for index, (amount, _) in enumerate(parts) if amount)
    return " ".join(f"{amount} {unit}" for amount, unit in parts[first : first + 2] if amount)


@register.filter
def when(moment: datetime | None) -> str:
    """A moment with its zone. The browser rewrites it if the server did not know the viewer's zone yet."""
    if moment is None:
        return MISSING
    return format_html(
        '<time datetime="{}" data-time="absolute" data-zone="{}">{}</time>',
        moment.isoformat(),
        timezone.get_current_timezone_name(),
        dateformat.format(timezone.localtime(moment), "j M Y, H:i T"),
    )


@register.filter
def local_times(recorded: str) -> str:
    """The record keeps its times in UTC, since its readers are in many zones. Each reads them in their own."""

    def local(found: re.Match[str]) -> str:
        try:
            return when(datetime.fromisoformat(found[1]).replace(tzinfo=UTC))
        except ValueError:  # Part of a name, which only looks like a time.
            return found[0]

    return mark_safe(RECORDED_TIME.sub(local, escape(recorded)))


@register.filter
def ago(moment: datetime | None) -> str:
    """How far away a moment is, past or future. The browser keeps it current."""
    if moment is None:
        return MISSING
    ahead = (moment - timezone.now()).total_seconds()
    if abs(ahead) < 60:
        text = "in under a minute" if ahead > 5 else "just now"
    else:
        text = f"in {timeuntil(moment, depth=1)}" if ahead > 0 else f"{timesince(moment, depth=1)} ago"
    return format_html('<time datetime="{}" data-time="relative">{}</time>', moment.isoformat(), text)


@register.filter
def pairs(values: Mapping[str, object]) -> list[tuple[str, str]]:
    """In a template, `values.items` would be the value of a key called "items"."""
    return [(name, as_text(value)) for name, value in values.items()]


@register.filter
def option_text(value: object) -> str:
    return as_text(value)
