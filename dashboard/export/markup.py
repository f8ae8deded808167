"""Turns a page of the site into one that needs no server."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from html import escape
from pathlib import Path
from urllib.parse import urlencode

from django.contrib.staticfiles import finders
from selectolax.lexbor import LexborHTMLParser, LexborNode

Locate = Callable[[str], str | None]
"""From a link as the page has it to one that works in the export, or None if it leads nowhere there."""

LINKING = ("href", "src", "viewer", "page", "frame", "record")
NEEDS_SERVER = (
    '.site-nav, .site-tools > a, [data-socket], script[src$="live/live.js"], form:not(.filters), '
    'replay-player[live], [data-playing-now], script[src$="playing-now.js"]'
)
CONTROLS = "nav a, footer a, a.button, .card-head a.small"


def standalone(html: bytes, locate: Locate, loader: str) -> bytes:
    page = LexborHTMLParser(html)
    for node in page.css(NEEDS_SERVER):
        node.decompose()
    for form in page.css("form.filters"):
        _replace(form, _menus(form, locate))
    for time in page.css('time[data-time="relative"]'):
        moment = datetime.fromisoformat(time.attributes["datetime"] or "").astimezone(UTC)
        _replace(time, f'<time datetime="{moment.isoformat()}">{moment.day} {moment:%b %Y, %H:%M} UTC</time>')
    for chart in page.css("line-chart[games]"):
        del chart.attrs["games"]  # A point leads to a list of its games, and those lists are past counting.
    for use in page.css("svg use"):
        _draw_in_place(use)
    controls = {node.mem_id for node in page.css(CONTROLS)}
    for name in LINKING:
        for node in page.css(f"[{name}]"):
            if (link := locate(node.attributes[name] or "")) is not None:
                node.attrs[name] = link
            elif node.mem_id in controls:
                node.decompose()
            else:
                del node.attrs[name]
    if page.head and page.css_first("replay-player[frame]"):
        page.head.insert_child(_no_frames())
    first, *rest = modules = page.css("script[type=module]")
    addresses = " ".join(module.attributes["src"] or "" for module in modules)
    for module in rest:
        module.decompose()
    del first.attrs["type"]
    first.attrs["src"] = loader
    first.attrs["defer"] = ""
    first.attrs["data-modules"] = addresses
    return (page.html or "").encode()


def _no_frames() -> LexborNode:
    """Without this, a game's page could reach another host by sending its own frame there."""
    meta = LexborHTMLParser("""<meta http-equiv="Content-Security-Policy" content="frame-src 'none'">""").css_first(
        "meta"
    )
    assert meta
    return meta


def _draw_in_place(use: LexborNode) -> None:
    """A page that was opened from disk may not use a symbol of another file."""
    symbol_id = (use.attributes["href"] or "").rpartition("#")[2]
    symbol = _symbols()[symbol_id]
    icon = use.parent
    assert icon
    classes = icon.attributes["class"]
    box = symbol.attributes["viewBox"]
    _replace(icon, f'<svg class="{classes}" aria-hidden="true" viewBox="{box}">{symbol.inner_html}</svg>')


@cache
def _symbols() -> dict[str | None, LexborNode]:
    sheet = LexborHTMLParser(Path(finders.find("img/icons.svg") or "").read_bytes())
    return {symbol.id: symbol for symbol in sheet.css("symbol")}


def _menus(form: LexborNode, locate: Locate) -> str:
    """A form needs a server to answer it, so each of its lists becomes a menu of the pages that the export holds."""
    fields = {field.attributes["name"]: field.attributes["value"] for field in form.css("input[type=hidden]")}
    kept = {"stage": fields["stage"]} if "stage" in fields else {}
    menus = []
    for select in form.css("select"):
        options = select.css("option")
        links = [
            f"?{urlencode({**kept, str(select.attributes['name']): each.attributes['value'] or ''})}"
            for each in options
        ]
        if len(links) < 2 or locate(links[-1]) is None:
            continue
        label = select.parent.text(deep=False).strip() if select.parent else ""
        chosen = next((option for option in options if "selected" in option.attributes), options[0])
        items = "".join(
            f'<a href="{escape(link)}">{escape(option.text())}</a>' for link, option in zip(links, options, strict=True)
        )
        menus.append(
            f'<details class="menu opens-right"><summary class="button small">{escape(label)}: '
            f'{escape(chosen.text())} ▾</summary><div class="menu-items">{items}</div></details>'
        )
    return f'<div class="row">{"".join(menus)}</div>'


def _replace(node: LexborNode, html: str) -> None:
    body = LexborHTMLParser(html).body
    assert body
    assert body.child
    node.replace_with(body.child)
