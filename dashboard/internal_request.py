"""The request with which the site calls one of its own views: to keep a page live, or to export it."""

from django.contrib.auth.models import AnonymousUser
from django.http import QueryDict
from django.urls import ResolverMatch

from dashboard.middleware import Request
from orchestrator.access import Viewer


class InternalRequest(Request):
    """A GET that has a viewer, but no user or session."""

    def __init__(self, viewer: Viewer, path: str, query: str, match: ResolverMatch, regions_only: bool = False) -> None:
        super().__init__()
        self.method = "GET"
        self.path = self.path_info = path
        self.META["QUERY_STRING"] = query
        self.GET = QueryDict(query)
        self.resolver_match = match
        self.user = AnonymousUser()
        self.viewer = viewer
        self.regions_only = regions_only
        """The `live` tag then leaves each region in `regions`, instead of in the page."""
        self.regions: dict[str, str] = {}
