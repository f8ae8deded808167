"""Django's admin at /admin/, for the site's administrators to look at stored rows.

It changes nothing, because a change made here would skip the locks, tallies and records that commands keep. It shows
no secret. Only the models named below are in it. Attempts are left out because their ids let a worker report a
result, and so are sessions and django-allauth's tables.
"""

from typing import Any

from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from orchestrator import models
from orchestrator.access import all_bots, viewer_of
from orchestrator.errors import Forbidden

SECRET_FIELDS = {"password", "secret_hash", "join_code", "seed", "accepted"}
"""Left out of every model. `accepted` would print an attempt's id."""
UNUSED_FIELDS = {"is_staff", "groups", "user_permissions"}
"""Django gives them to every user, but they grant nothing in Ringside."""
WAY_TO_COMPETITION: dict[type[Model], str] = {
    models.Map: "competition",
    models.Entrant: "competition",
    models.Stage: "competition",
    models.Entry: "stage__competition",
    models.Round: "stage__competition",
    models.Match: "competition",
    models.Seat: "match__competition",
}
"""The models that an import stores in its draft, whose rows are left out."""


class ReadOnlySite(admin.AdminSite):
    site_header = "Ringside’s stored data (read-only)"
    site_title = "Ringside"
    index_title = "Stored data"

    def has_permission(self, request: HttpRequest) -> bool:
        # Raised, so that the answer is that of any other page: the site's sign-in page, or its refusal.
        if not viewer_of(request.user).is_admin:
            raise Forbidden("Only an administrator of this site can see its stored data.")
        return True

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Django's own form would take passwords without the site's rate limits."""
        return redirect("admin:index")

    def logout(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("account_logout")

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("account_change_password")


class ReadOnlyAdmin(admin.ModelAdmin):
    actions = None
    ordering = ("-pk",)
    show_full_result_count = False
    list_per_page = 50

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = super().get_queryset(request)
        if self.model is models.Bot:
            return rows & all_bots()
        drafts = list(models.Competition.with_drafts.exclude(drafted_at=None))
        way = WAY_TO_COMPETITION.get(self.model)
        return rows.exclude(**{f"{way}__in": drafts}) if way and drafts else rows

    def get_list_select_related(self, request: HttpRequest) -> list[str]:
        """Django's own choice leaves out every key that may be empty, and then asks for each row's."""
        keys = [field.name for field in self.opts.fields if field.is_relation and field.name in self.list_display]
        return [*keys, "version__bot"] if "version" in keys else keys

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def get_fields(self, request: HttpRequest, obj: Model | None = None) -> list[Any]:
        fields = (*self.opts.fields, *self.opts.many_to_many)
        return [field.name for field in fields if field.name not in SECRET_FIELDS | UNUSED_FIELDS]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Only the page's own filters. Django allows any field, so `?seed__gt=…` would narrow a secret down."""
        name = lookup.removesuffix("__exact").removesuffix("__isnull").removesuffix("__id")
        return name in self.list_filter


site = ReadOnlySite()


def _show(model: type[Model], columns: str, *, filters: str = "", search: str = "") -> None:
    site.register(
        model,
        ReadOnlyAdmin,
        list_display=columns.split(),
        list_filter=filters.split(),
        search_fields=search.split(),
    )


_show(models.User, "username email is_organiser is_superuser", filters="is_organiser", search="username email")
_show(models.Team, "name public_id", search="name")
_show(models.Invitation, "purpose user expires_at used_at", filters="purpose")
_show(models.ApiToken, "name user created_at used_at revoked_at", search="name user__username")

_show(models.Bot, "name game kind owner team", filters="game kind", search="name public_id")
_show(models.Version, "public_id bot number state language", filters="state", search="bot__name public_id")
_show(models.Selection, "id bot version at", search="bot__name")
_show(models.GameBundle, "slug digest created_at", search="slug")
_show(models.Terms, "id game version options limits")
_show(models.StrengthTest, "public_id new old verdict games", filters="verdict", search="public_id")

_show(models.Competition, "name slug game is_public paused", filters="game is_public", search="name slug")
_show(models.Membership, "id user competition joined_at", filters="competition", search="user__username")
_show(models.Map, "name competition set_aside", filters="competition", search="name")
_show(models.Entrant, "handle competition bot eligible", filters="competition", search="handle")
_show(models.Stage, "name competition number format state", filters="competition state")
_show(models.Entry, "id entrant stage version active", filters="active", search="entrant__handle")
_show(models.Round, "id stage number released matches done void", filters="released")
_show(models.PartialRound, "id round left")
_show(models.Snapshot, "id entry round_number", search="entry__entrant__handle")
_show(models.Ruling, "public_id competition kind summary made_at", filters="competition kind", search="summary")

_show(models.Match, "public_id kind competition state finished_at", filters="kind state", search="=public_id")
_show(models.Seat, "id match position bot rank fault", filters="fault", search="=match__public_id")

_show(models.Worker, "name token slots draining seen_at", filters="draining", search="name")
_show(models.SetAside, "title competition failures since retry_at", search="title")
_show(models.Rebuild, "public_id version state changed_at", filters="state")
_show(models.WorkerToken, "name created_at revoked_at", search="name")
