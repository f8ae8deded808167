"""A competition as a static site: its own pages, as a visitor sees them, followed link by link."""

import posixpath
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit

from django.conf import settings
from django.contrib.staticfiles import finders
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.urls import reverse

from dashboard.assets import split_address
from dashboard.export import scripts
from dashboard.export.addresses import Address, Addresses
from dashboard.export.markup import standalone
from dashboard.internal_request import InternalRequest
from games.errors import InputError
from orchestrator.access import Viewer
from orchestrator.reads.competitions import header
from orchestrator.reads.exports import prepare, spectator_of

SHARED_ASSETS = ("css/", "js/", "img/")
"""Copied whole, since scripts import one another."""

README = b"""Open index.html in a browser, or put this folder on any static host.
The tables are also in the .csv files beside each page.
"""


def site_files(actor: Viewer, slug: str) -> Iterator[tuple[str, bytes]]:
    """Each file's path and content. Unreleased rounds, logs, source and learning files are never among them."""
    return _Crawl(spectator_of(actor, slug), slug).files()


def is_match_page(file: str) -> bool:
    return file.startswith("m/") and file.endswith(".html")


def _upwards(file: str) -> str:
    return "../" * file.count("/") or "./"


class _Crawl:
    def __init__(self, viewer: Viewer, slug: str) -> None:
        current = header(viewer, slug).current
        self.viewer = viewer
        self.addresses = Addresses(slug, current.number if current else None, prepare(viewer, slug))
        self.home = reverse("competition", args=[slug])
        self.waiting: deque[Address] = deque()
        self.seen: set[Address] = set()
        self.assets: set[str] = set()
        self.modules: dict[str, bytes] = {}

    def files(self) -> Iterator[tuple[str, bytes]]:
        yield "README.txt", README
        yield from self._pages()
        yield from self._assets()
        yield scripts.loader()
        yield scripts.of_modules(self.modules)

    def _pages(self) -> Iterator[tuple[str, bytes]]:
        self._file_for(self.home)
        while self.waiting:
            address = self.waiting.popleft()
            name = self.addresses.file_of(address)
            try:
                content = self._answer(address).getvalue()
            except (InputError, Http404):
                continue  # Pruned since it was linked, or a mistake in the organiser's own text.
            if name.endswith(".html"):
                content = standalone(content, partial(self._locate, address, name), _upwards(name) + scripts.LOADER)
            elif address.route == "viewer":
                self.modules[name] = content
            elif address.route in ("replay", "page-viewer", "record"):
                yield scripts.of_file(name, content)
            yield name, content

    def _assets(self) -> Iterator[tuple[str, bytes]]:
        for finder in finders.get_finders():
            self.assets.update(name for name, _ in finder.list([]) if name.startswith(SHARED_ASSETS))
        for name in sorted(self.assets):
            if (found := finders.find(name)) and Path(found).is_file():
                content = Path(found).read_bytes()
                if name.startswith("js/"):
                    self.modules[f"static/{name}"] = content
                yield f"static/{name}", content

    def _answer(self, address: Address) -> HttpResponse | StreamingHttpResponse:
        request = InternalRequest(self.viewer, address.path, address.query, address.match)
        response: HttpResponse | StreamingHttpResponse = address.match.func(request, **address.match.kwargs)
        return response

    def _locate(self, page: Address, page_file: str, link: str) -> str | None:
        parts = urlsplit(link)
        if parts.scheme or parts.netloc or link.startswith("#"):
            return link
        target = link if link.startswith("/") else urljoin(quote(page.path), link)
        if (file := self._file_for(self.home if target == "/" else target, page)) is None:
            return None
        return _upwards(page_file) + quote(file) + (f"#{parts.fragment}" if parts.fragment else "")

    def _file_for(self, link: str, page: Address | None = None) -> str | None:
        if link.startswith(settings.STATIC_URL):
            _, name = split_address(posixpath.normpath(urlsplit(link).path))
            if name.startswith("/"):
                return None
            self.assets.add(name)
            return f"static/{name}"
        if (address := self.addresses.held(link)) is None:
            return None
        if address not in self.seen:
            if page and not self.addresses.follows(page, address):
                return None
            self.seen.add(address)
            self.waiting.append(address)
        return self.addresses.file_of(address)
