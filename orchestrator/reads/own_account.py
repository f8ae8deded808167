"""All that the site holds about one person, and what would keep them from deleting it."""

import gzip
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.db.models import Exists, F, OuterRef
from django.utils.text import slugify

from orchestrator import access
from orchestrator.access import Viewer, one, signed_in
from orchestrator.infra import storage
from orchestrator.models import Attempt, Bot, Entrant, Entry, Extension, Match, Seat, Stage, User
from orchestrator.reads.grades import own_marks

File = tuple[str, bytes]
ROSTER_FIELDS = ("student_id", "canvas_id", "login", "name", "email", "team", "section")
VERSION_FIELDS = ("number", "filename", "source", "received_at", "state", "language", "log", "error", "trial_fault")


def deletion_obstacle(viewer: Viewer) -> str:
    user = one(User.objects.all(), pk=signed_in(viewer))
    if user.is_superuser and not User.objects.filter(is_superuser=True, is_active=True).exclude(pk=user.pk).exists():
        return "You are the site’s only administrator. Make someone else one first."
    for competition in user.organised.filter(archived_at=None):
        if not competition.organisers.filter(is_active=True).exclude(pk=user.pk).exists():
            return f"You are the only organiser of {competition.name}. Add another, or archive or delete it, first."
    for entrant in Entrant.objects.filter(bot__in=access.own_bots(viewer), competition__archived_at=None):
        for stage in entrant.competition.stages.exclude(public_state=Stage.State.FINISHED):
            if entrant.handle in stage.against:
                return f"Your bot {entrant.bot.name} is a reference in {stage.competition.name}, which has not ended."
    return ""


def personal_files(viewer: Viewer) -> Iterator[File]:
    """Each file's path and content. It holds only what the person may see, so nothing of a hidden round."""
    return _files(viewer, one(User.objects.all(), pk=signed_in(viewer)))


def _files(viewer: Viewer, user: User) -> Iterator[File]:
    yield "account.json", _json(_account(user))
    yield "marks.json", _json(_marks(viewer))
    for bot in access.own_bots(viewer).order_by("pk"):
        folder = "bots/" + "-".join(filter(None, [slugify(bot.name), bot.public_id]))
        yield from ((f"{folder}/{path}", content) for path, content in _of_bot(viewer, bot))
    for draft in access.own_drafts(viewer):
        for file in draft.files.all():
            content = storage.load_intact_blob(file.blob) if file.blob else file.text.encode()
            if content is not None:
                yield f"drafts/{draft.public_id}/{file.path}", content
    played = Attempt.objects.filter(match__kind=Match.Kind.PERSON, match__requested_by=user, has_replay=True)
    for attempt, match in played.values_list("public_id", "match__public_id"):
        with suppress(*storage.UNREADABLE):
            yield f"games-by-hand/{match}.json", gzip.decompress(storage.load_replay(attempt))


def _account(user: User) -> dict[str, Any]:
    profile = ("username", "email", "first_name", "last_name", "organisation", "country", "date_joined", "last_login")
    named = {"competition_name": F("competition__name")}
    return {name: getattr(user, name) for name in (*profile, "wants_mail")} | {
        "addresses": list(EmailAddress.objects.filter(user=user).values("email", "verified")),
        "connected_accounts": list(SocialAccount.objects.filter(user=user).values("provider", "uid", "extra_data")),
        "teams": list(user.teams.values_list("name", flat=True)),
        "api_tokens": list(user.api_tokens.values("name", "created_at", "used_at", "revoked_at")),
        "organises": list(user.organised.values_list("name", flat=True)),
        "competitions": list(user.memberships.values("joined_at", **named)),
        "rosters": list(user.roster_rows.values(*ROSTER_FIELDS, **named)),
        "extensions": [_extension(each) for each in user.extensions.select_related("stage__competition")],
        "notices": list(user.notices.order_by("pk").values("title", "text", "made_at", "read_at")),
    }


def _extension(extension: Extension) -> dict[str, Any]:
    """The reason for a team's may be about a teammate."""
    stage = extension.stage
    reason = "" if extension.team else extension.reason
    return {"competition_name": stage.competition.name, "stage": stage.name, "until": extension.until, "reason": reason}


def _marks(viewer: Viewer) -> list[dict[str, Any]]:
    released = Stage.objects.filter(marks_released=True).values("competition")
    return [
        {"competition_name": competition.name, "stage": each.stage.name, "out_of": each.stage.out_of}
        | {"mark": each.mark, "working": each.working, "override": each.override}
        for competition in access.visible_competitions(viewer).filter(pk__in=released)
        for each in own_marks(viewer, competition.slug).marks
    ]


def _of_bot(viewer: Viewer, bot: Bot) -> Iterator[File]:
    versions = list(bot.versions.order_by("number").values(*VERSION_FIELDS))
    about = {name: getattr(bot, name) for name in ("name", "game", "description", "created_at", "retired_at")}
    yield "bot.json", _json(about | {"team": bot.team.name if bot.team else None, "versions": versions})
    yield "results.json", _json(_results(viewer, bot))
    stored = {f"v{version['number']}/{version['filename']}": version["source"] for version in versions}
    stored |= {f"starting-data/{path}": digest for path, (digest, _) in bot.starting_data.items()}
    stored |= _latest_learning(viewer, bot)
    for path, digest in stored.items():
        if (content := storage.load_intact_blob(digest)) is not None:
            yield path, content


def _latest_learning(viewer: Viewer, bot: Bot) -> dict[str, str]:
    """Path -> digest, of the last snapshot that they may see in each stage."""
    stored: dict[str, str] = {}
    for competition in access.visible_competitions(viewer).filter(entrants__bot=bot):
        sight = access.access_to(viewer, competition.slug)
        for stage in competition.stages.filter(learning=True):
            entry = sight.entries(stage).filter(entrant__bot=bot, active=True).first()
            if entry and (snapshot := sight.snapshots(entry).order_by("round_number").last()):
                folder = f"learning/{competition.slug}/stage-{stage.number}"
                stored |= {f"{folder}/{path}": digest for path, (digest, _) in snapshot.files.items()}
    return stored


def _results(viewer: Viewer, bot: Bot) -> list[Any]:
    entries = Entry.objects.filter(entrant__bot=bot, entrant__competition__in=access.visible_competitions(viewer))
    # Written so that the database starts from the bot's seats, and not from all finished matches.
    shown = Match.objects.filter(pk=OuterRef("match"), state=Match.State.DONE, round__released=True)
    seats = Seat.objects.filter(Exists(shown), entry__in=list(entries.values_list("pk", flat=True))).order_by("match")
    return list(
        seats.values(
            "rank",
            "score",
            "fault",
            match_public_id=F("match__public_id"),
            competition=F("match__competition__slug"),
            stage=F("match__stage__number"),
            round=F("match__round__number"),
            version_number=F("version__number"),
        )
    )


def _json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_UTC_Z)
