"""Which threads answer a request, and how large its body may be. Both are told from its method and path alone."""

import re
from dataclasses import dataclass

from orchestrator.commands.importing import MAX_MB as MAX_IMPORT_MB
from workers.contract import MB


@dataclass(frozen=True)
class Lane:
    """A pool of threads of its own, so that a queue in one lane keeps nobody out of another."""

    name: str
    threads: int
    holds_stages: bool = False
    """A stage does not pin while a request that came in time is in this lane."""


PROBES = Lane("probe", 2)
ENTRIES = Lane("entry", 4, holds_stages=True)
"""Uploads, and the other changes that an entrant makes against a deadline."""
CHANGES = Lane("change", 4, holds_stages=True)
IMPORTS = Lane("import", 1)
ENTRY_PAGES = Lane("entry-page", 3)
"""The cheap reads that come before an upload, in a browser or in `ringside submit`."""
PAGES = Lane("page", 8)

# The largest upload that a competition may allow, and room for the form around it.
MAX_UPLOAD = 512 * MB
MAX_MAPS = 24 * MB
MAX_FORM = 4 * MB
MAX_ANONYMOUS = 1 * MB

_ID = "[^/]+"
_PROBE = re.compile(r"/healthz(/.*)?|/metrics")
_IMPORT = re.compile(rf"/competitions/import/|/c/{_ID}/manage/import/")
_MAPS = re.compile(rf"/competitions/new/|/c/{_ID}/manage/(maps|stages/[0-9]+/secret-maps)/")
_UPLOAD = re.compile(
    rf"/bots/{_ID}/(learning/)?|/c/{_ID}/enter/|/api/v1/bots(/{_ID}/(versions|learning/starting-data))?"
)
_ENTRY = re.compile(
    rf"/bots/.*|/accounts/teams/.*|/c/{_ID}/(enter|withdraw|join)/.*"
    rf"|/api/v1/(bots.*|competitions/{_ID}/(entries/.*|join))"
)
_ENTRY_PAGE = re.compile(
    rf"/static/.*|/accounts/(login|signup|teams)/|/bots/({_ID}/(versions/)?)?|/c/{_ID}/(enter|join)/"
    rf"|/api/v1/(me|games|competitions/{_ID}(/entries)?|bots(/{_ID}(/versions(/[0-9]+)?)?)?)"
)
_READS = ("GET", "HEAD", "OPTIONS")


def lane_for(method: str, path: str) -> Lane:
    if _PROBE.fullmatch(path):
        return PROBES
    if method in _READS:
        return ENTRY_PAGES if _ENTRY_PAGE.fullmatch(path) else PAGES
    if _IMPORT.fullmatch(path):
        return IMPORTS
    return ENTRIES if _ENTRY.fullmatch(path) else CHANGES


def body_limit(method: str, path: str) -> int:
    if method in _READS:
        return MAX_ANONYMOUS
    if _UPLOAD.fullmatch(path):
        return MAX_UPLOAD
    if _IMPORT.fullmatch(path):
        return (MAX_IMPORT_MB + 1) * MB
    return MAX_MAPS if _MAPS.fullmatch(path) else MAX_FORM
