"""Which of the site's addresses an export holds, and the file that each becomes."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from django.urls import Resolver404, ResolverMatch, resolve

from orchestrator.reads.exports import Size

FILTERS: Mapping[str, tuple[str, ...]] = {
    "competition": ("",),
    "rules": ("",),
    "news": ("",),
    "bracket": ("",),
    "standings": ("", "map", "sort"),
    "crosstable": ("", "map"),
    "curves": ("", "form", "map", "opponent", "measure", "form measure"),
    "maps": ("",),
    "map": ("",),
    "entrant": ("",),
    "pairing": ("",),
    "matches": ("", "bot", "map", "bot result", "bot fault"),
}
"""For each page of a competition, the sets of filters that are kept. Their other combinations are past counting."""
PAGING = {"before", "page", "group"}
FILTERS_WITH_MANY_BOTS = {
    **FILTERS,
    "standings": ("",),
    "crosstable": ("",),
    "curves": ("", "form"),
    "pairing": (),
    "matches": ("", "bot"),
}

FILES = ("replay", "viewer", "page-viewer", "record", "brand-colours", "brand-logo")
JOINED_RECORDS = ("records", "stage-records")
RUNS_SCRIPTS = re.compile(r"\.(x?html?|xht|svg|xml)$", re.IGNORECASE)
"""A static host would give such a file its own origin, so a game's is kept as text."""
VERSION = re.compile(r"@\d+")
"""A bot's pages stand for all its versions: on a ladder, every pair of versions could have pages of its own."""


@dataclass(frozen=True)
class Address:
    route: str
    path: str
    query: str

    @property
    def match(self) -> ResolverMatch:
        return _resolved(self.path)


@dataclass(frozen=True)
class Addresses:
    slug: str
    current_stage: int | None
    size: Size

    def held(self, link: str) -> Address | None:
        """The one spelling of an address of the site, or None if the export does not hold it."""
        parts = urlsplit(link)
        try:
            match = _resolved(path := unquote(parts.path))
        except Resolver404:
            return None
        route = match.url_name or ""
        query = dict(parse_qsl(parts.query))
        if route in ("match", *FILES) or (route in JOINED_RECORDS and match.kwargs["slug"] == self.slug):
            return Address(route, path, "")
        if route not in FILTERS or match.kwargs["slug"] != self.slug:
            return None
        if route in ("entrant", "pairing"):
            path = VERSION.sub("", path)
        query |= {name: VERSION.sub("", query[name]) for name in ("bot", "opponent") if name in query}
        if query.get("stage") == str(self.current_stage):
            del query["stage"]
        filters = " ".join(sorted(query.keys() - {"stage", "csv"} - PAGING))
        # A list or a pairing is a part of the CSV of all matches, and that is the only one worth its size.
        is_part = route == "pairing" or (route == "matches" and filters)
        if filters not in FILTERS[route] or ("csv" in query and is_part):
            return None
        if self._is_too_much(route, filters, query):
            return None
        for name in PAGING & query.keys():
            if "csv" in query or query[name] == "1":
                del query[name]
        return Address(route, path, urlencode(sorted(query.items())))

    def _is_too_much(self, route: str, filters: str, query: Mapping[str, str]) -> bool:
        """A large competition keeps its tables and its bots' pages, and loses what multiplies them."""
        if self.size.has_many_matches and (route == "pairing" or (route == "matches" and query.keys() - {"stage"})):
            return True
        if not self.size.has_many_bots:
            return False
        repeats_a_table = route == "entrant" or query.get("csv") == "crosstable"
        is_paged_by_map = route == "map" and "page" in query
        return filters not in FILTERS_WITH_MANY_BOTS[route] or ("csv" in query and repeats_a_table) or is_paged_by_map

    def follows(self, page: Address, link: Address) -> bool:
        """With very many matches, only those on the front pages are held."""
        return not (self.size.has_many_matches and link.route == "match" and page.route in ("match", "entrant"))

    def file_of(self, address: Address) -> str:
        path = address.path.removeprefix(f"/c/{self.slug}/").strip("/")
        query = dict(parse_qsl(address.query))
        if address.route in (*FILES, *JOINED_RECORDS):
            return f"{path}.txt" if RUNS_SCRIPTS.search(path) else path
        stage = f"stage-{query.pop('stage')}" if "stage" in query else ""
        table = query.pop("csv", "")
        # A filter's value is somebody's text, so it stays out of file names.
        variant = hashlib.sha256(urlencode(query).encode()).hexdigest()[:12] if query else ""
        name = "-".join(filter(None, [table, stage, variant])) or "index"
        return f"{path}/{name}.{'csv' if table else 'html'}".lstrip("/")


_resolved = lru_cache(maxsize=4096)(resolve)
