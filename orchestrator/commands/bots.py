"""Making a bot and uploading its versions. Commands name bots and versions by their public ids."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import PureWindowsPath

from django.db import transaction

from orchestrator import audit
from orchestrator.access import Viewer, bot_to_change, own_bots, signed_in
from orchestrator.bots import creation, versions
from orchestrator.bots.limits import bar_where_it_breaches, competition_for, upload_limits
from orchestrator.catalogue import game_named
from orchestrator.competitions import ownership
from orchestrator.errors import Invalid
from orchestrator.infra import arrival
from orchestrator.infra.rate_limit import check_rate
from orchestrator.models import Bot, Version
from orchestrator.naming import clean_name
from workers.contract import MB, Limits

from .teams import own_team

UPLOADS_AN_HOUR = 60
HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class Receipt:
    bot: str
    version: str
    number: int


@arrival.fixed()
def create_bot(
    actor: Viewer, game: str, name: str, filename: str, content: bytes, competition: str = "", team: str = ""
) -> Receipt:
    """A new bot with its first version. `competition` is the slug of one whose limits should apply.

    If the actor has a bot of that name whose uploads have all failed, this is its next version.
    """
    check_new_name(actor, game, name)
    if team:
        own_team(actor, team)
    upload = store_upload(actor, "", filename, content, competition, game)
    with transaction.atomic():
        return add_version(actor, bot_for_upload(actor, game, name, team), upload, competition)


@arrival.fixed()
def upload_version(actor: Viewer, bot_id: str, filename: str, content: bytes, competition: str = "") -> Receipt:
    """The receipt time is when the request arrived, however long it waits and however long the build takes."""
    bot = bot_to_change(actor, bot_id)
    if bot.retired_at:
        raise Invalid(f"{bot.name} is retired. Upload this as a new bot.")
    if bot.kind != Bot.Kind.UPLOADED:
        raise Invalid(f"{bot.name} was not uploaded here, so it takes no new versions.")
    return add_version(actor, bot, store_upload(actor, bot_id, filename, content, competition), competition)


def store_upload(
    actor: Viewer, bot_id: str, filename: str, content: bytes, competition: str, game: str = ""
) -> versions.Upload:
    """Check the file and store it, before any transaction begins."""
    if not actor.is_admin:
        uploads = Version.objects.filter(uploaded_by=signed_in(actor))
        message = f"You have made {UPLOADS_AN_HOUR} uploads within an hour, which is the limit."
        check_rate(uploads, "received_at", limit=UPLOADS_AN_HOUR, span=HOUR, message=message)
    limits = upload_limits(actor, bot_id, competition, game)
    return versions.store(checked_upload(filename, content, limits), content)


@transaction.atomic
def add_version(actor: Viewer, bot: Bot, upload: versions.Upload, competition: str) -> Receipt:
    bot_to_change(actor, bot.public_id)
    limits = upload_limits(actor, bot.public_id, competition)
    _check_size(upload.filename, upload.size, limits)
    meant_for = competition_for(actor, bot.public_id, competition)
    made_for = meant_for if meant_for and meant_for.game == bot.game else None
    version = versions.record(bot, upload, limits, actor.user_id, arrival.time(), made_for)
    bar_where_it_breaches(version)
    audit.record_on_bot(actor, bot, f"Uploaded {version}.")
    return Receipt(bot.public_id, version.public_id, version.number)


def own_bot_named(actor: Viewer, game: str, name: str) -> Bot | None:
    name = clean_name(name, "bot", longest=60)
    return own_bots(actor).filter(game=game, name__iexact=name, kind=Bot.Kind.UPLOADED, retired_at=None).first()


def check_new_name(actor: Viewer, game: str, name: str) -> None:
    """Asked before the file is stored, so that a refusal leaves nothing behind."""
    signed_in(actor)
    name = clean_name(name, "bot", longest=60)
    game = game_named(game).slug
    own = own_bot_named(actor, game, name)
    if own is None:
        if creation.is_house_name(game, name):
            raise Invalid(f"{name} is the name of a house bot. Choose another name.")
        creation.check_name_is_free(game, name)
    elif own.versions.exclude(state=Version.State.FAILED).exists():
        raise Invalid(
            f"There is already a bot called {name}, and it is yours. "
            "Upload a new version on its page, or choose another name."
        )


def bot_for_upload(actor: Viewer, game: str, name: str, team: str) -> Bot:
    """The actor's own bot of that name, or else a new one."""
    name = clean_name(name, "bot", longest=60)
    game = game_named(game).slug
    shared_by = own_team(actor, team) if team else None
    bot = own_bot_named(actor, game, name)
    if bot is None:
        return creation.new_bot(game, name, Bot.Kind.UPLOADED, owner_id=signed_in(actor), team=shared_by)
    if shared_by and bot.team is None:
        with ownership.changing(actor, [bot]):
            bot.team = shared_by
            bot.save(update_fields=["team"])
    return bot


def checked_upload(filename: str, content: bytes, limits: Limits) -> str:
    """Refuse what is plainly wrong without opening it, and return the file's name without any folders."""
    filename = "".join(filter(str.isprintable, PureWindowsPath(filename).name))[-255:] or "upload"
    if not content:
        raise Invalid(f"{filename} is empty.")
    _check_size(filename, len(content), limits)
    return filename


def _check_size(filename: str, size: int, limits: Limits) -> None:
    if size > limits.upload_mb * MB:
        raise Invalid(f"{filename} is {size:,} bytes, and the upload limit is {limits.upload_mb} MB.")
