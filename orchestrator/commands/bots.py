"""Making a bot and uploading its versions. Commands name bots and versions by their public ids."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import PureWindowsPath

from django.db import transaction
from django.utils import timezone

from orchestrator.access import Viewer, bot_to_change, signed_in
from orchestrator.bots import creation, versions
from orchestrator.bots.limits import upload_limits
from orchestrator.catalogue import game_named
from orchestrator.errors import Invalid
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


def create_bot(
    actor: Viewer, game: str, name: str, filename: str, content: bytes, competition: str = "", team: str = ""
) -> Receipt:
    """A new bot with its first version. `competition` is the slug of one whose limits should apply."""
    owner = signed_in(actor)
    name = clean_name(name, "bot", longest=60)
    game = game_named(game).slug
    if creation.is_house_name(game, name):
        raise Invalid(f"{name} is the name of a house bot. Choose another name.")
    with transaction.atomic():
        shared_by = own_team(actor, team) if team else None
        bot = creation.new_bot(game, name, Bot.Kind.UPLOADED, owner_id=owner, team=shared_by)
        return upload_version(actor, bot.public_id, filename, content, competition)


def upload_version(actor: Viewer, bot_id: str, filename: str, content: bytes, competition: str = "") -> Receipt:
    """The receipt time is now, however long the build takes."""
    received_at = timezone.now()
    bot = bot_to_change(actor, bot_id)
    if bot.retired_at:
        raise Invalid(f"{bot.name} is retired. Upload this as a new bot.")
    if bot.kind != Bot.Kind.UPLOADED:
        raise Invalid(f"{bot.name} was not uploaded here, so it takes no new versions.")
    if not actor.is_admin:
        uploads = Version.objects.filter(uploaded_by=actor.user_id)
        message = f"You have made {UPLOADS_AN_HOUR} uploads within an hour, which is the limit."
        check_rate(uploads, "received_at", limit=UPLOADS_AN_HOUR, span=HOUR, message=message)
    limits = upload_limits(actor, bot_id, competition)
    filename = checked_upload(filename, content, limits)
    version = versions.receive(bot, filename, content, limits, actor.user_id, received_at)
    return Receipt(bot.public_id, version.public_id, version.number)


def checked_upload(filename: str, content: bytes, limits: Limits) -> str:
    """Refuse what is plainly wrong without opening it, and return the file's name without any folders."""
    filename = "".join(filter(str.isprintable, PureWindowsPath(filename).name))[-255:] or "upload"
    if not content:
        raise Invalid(f"{filename} is empty.")
    if len(content) > limits.upload_mb * MB:
        raise Invalid(f"{filename} is {len(content):,} bytes, and the upload limit is {limits.upload_mb} MB.")
    return filename
