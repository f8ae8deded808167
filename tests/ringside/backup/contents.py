"""What a site holds, as JSON. It runs inside the site, and needs no game's runtime."""

import hashlib
import json
from dataclasses import asdict, is_dataclass

from django.apps import apps
from django.test import Client

from orchestrator import storage
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.infra import references
from orchestrator.models import Competition, Draft, Match, Stage, User
from orchestrator.reads import grades, match_details, sources
from ringside.competition_files.results import results_of

FIELDS = {
    "Announcement": ["text"],
    "AuditEntry": ["actor__username", "summary"],
    "Bot": ["name", "game", "owner__username", "team__name", "starting_data"],
    "Brand": ["name", "colour", "logo"],
    "DraftFile": ["path", "text"],
    "Extension": ["people__username", "until", "reason"],
    "Map": ["name", "text"],
    "Notice": ["user__username", "title"],
    "PackageChoice": ["enabled", "allowed"],
    "PackageSet": ["versions"],
    "Ruling": ["reason"],
    "RuntimeInstall": ["runtime"],
    "Student": ["student_id", "name", "section", "user__username"],
    "Terms": ["game", "options", "limits"],
    "Webhook": ["url", "signing_secret"],
}
COMPETITION_PAGES = ("", "standings/", "matches/", "rules/", "news/", "manage/", "manage/stages/", "manage/audit/")


def contents():
    models = {model.__name__: model._base_manager for model in apps.get_app_config("orchestrator").get_models()}
    stages = Stage.objects.order_by("pk").values_list("competition__slug", "number")
    found = {
        "rows": {name: rows.count() for name, rows in models.items()},
        "fields": {name: list(models[name].order_by("pk").values(*fields)) for name, fields in FIELDS.items()},
        "blobs": {digest: len(storage.load_blob(digest)) for digest, _ in references.blobs()},
        "tables": {f"{slug} {number}": results_of(slug, number)["standings"][:10] for slug, number in stages},
        "marks": {person.label: person.total for person in grades.gradebook(SYSTEM, "cup").people},
        "similar": [[pair.left.name, pair.right.name, pair.shared] for pair in sources.report(SYSTEM, "cup", 2).pairs],
        "matches": {match.public_id: _match(match) for match in _played()},
    }
    return json.loads(json.dumps(found, default=lambda value: asdict(value) if is_dataclass(value) else str(value)))


def broken_pages():
    """Path -> status, of the pages that do not open for those whose they are."""
    olga = User.objects.get(username="olga")
    slugs = Competition.objects.values_list("slug", flat=True)
    visits = [(olga, f"/c/{slug}/{page}") for slug in slugs for page in COMPETITION_PAGES]
    visits += [(olga, f"/c/cup/manage/course/{page}/") for page in ("roster", "extensions", "marks")]
    visits += [(olga, path) for path in ("/", "/games/", "/c/chess-cup/records.pgn")]
    visits += [(draft.author, f"/editor/{draft.public_id}/") for draft in Draft.objects.all()]
    for match in _played():
        visits += [(match.requested_by or olga, f"/m/{match.public_id}/{page}") for page in ("", "replay.json.gz")]
    clients = {person: Client(HTTP_HOST="localhost") for person, _ in visits}
    for person, client in clients.items():
        client.force_login(person)
    return {path: status for person, path in visits if (status := clients[person].get(path).status_code) != 200}


def _played():
    return Match.objects.filter(state="done", accepted__isnull=False).exclude(competition__slug="open").order_by("pk")


def _match(match):
    viewer = viewer_of(match.requested_by) if match.requested_by else SYSTEM
    return {
        "kind": match.kind,
        "seats": list(match.seats.order_by("position").values_list("bot__name", "rank", "score")),
        "replay": hashlib.sha256(storage.load_replay(match.accepted.public_id)).hexdigest(),
        "drawings": match_details.private_drawings(viewer, match.public_id),
    }
