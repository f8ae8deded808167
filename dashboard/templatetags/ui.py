"""How bots, figures and times are written on every page."""

from datetime import datetime, timedelta
from typing import Protocol

from django import template
from django.templatetags.static import static
from django.utils import dateformat, timezone
from django.utils.html import format_html
from django.utils.timesince import timesince, timeuntil

register = template.Library()

MISSING = "–"


class Coloured(Protocol):
    name: str
    hue: int


@register.simple_tag
def bot_chip(bot: Coloured, url: str = "") -> str:
    """A bot's name beside its colour. Long names are cut by the stylesheet, so the title holds all of it."""
    if url:
        return format_html('<a class="bot hue-{0}" href="{2}" title="{1}"><span>{1}</span></a>', bot.hue, bot.name, url)
    return format_html('<span class="bot hue-{0}" title="{1}"><span>{1}</span></span>', bot.hue, bot.name)


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("img/icons.svg"), name)


@register.filter
def percent(share: float | None, digits: int = 1) -> str:
    return MISSING if share is None else f"{share:.{digits}%}"


@register.filter
def number(value: float | None, digits: int = 0) -> str:
    return MISSING if value is None else f"{value:,.{digits}f}"


@register.filter
def size(count: int | None) -> str:
    """Bytes in the decimal units that the limits are stated in."""
    if count is None:
        return MISSING
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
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
