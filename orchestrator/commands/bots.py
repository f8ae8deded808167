"""Making a bot and uploading its versions. Commands name bots and versions by their public ids."""

from dataclasses import dataclass
from pathlib import PureWindowsPath

from django.db import transaction
from django.utils import timezone

from orchestrator import roster, versions
from orchestrator.access import Viewer, bot_to_change, one, signed_in, visible_competitions
from orchestrator.catalogue import game_named
from orchestrator.errors import Invalid
from orchestrator.models import Bot, Competition
from orchestrator.naming import clean_name
from workers.contract import MB, Limits


@dataclass(frozen=True)
class Receipt:
    bot: str
    version: str
    number: int


def create_bot(actor: Viewer, game: str, name: str, filename: str, content: bytes, competition: str = "") -> Receipt:
    """A new bot with its first version. `competition` is the slug of one whose limits should apply."""
    owner, name = signed_in(actor), clean_name(name, "bot", longest=60)
    game = game_named(game).slug
    if roster.is_house_name(game, name):
        raise Invalid(f"{name} is the name of a house bot. Choose another name.")
    with transaction.atomic():
        bot = roster.new_bot(game, name, Bot.Kind.UPLOADED, owner_id=owner)
        return upload_version(actor, bot.public_id, filename, content, competition)


def upload_version(actor: Viewer, bot_id: str, filename: str, content: bytes, competition: str = "") -> Receipt:
    """The receipt time is now, however long the build takes."""
    received_at = timezone.now()
    bot = bot_to_change(actor, bot_id)
    if bot.retired_at:
        raise Invalid(f"{bot.name} is retired. Upload this as a new bot.")
    if bot.kind != Bot.Kind.UPLOADED:
        raise Invalid(f"{bot.name} was not uploaded here, so it takes no new versions.")
    limits = _limits(actor, bot, competition)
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


def _limits(actor: Viewer, bot: Bot, slug: str) -> Limits:
    """Those of the competition named, or else of the one that the bot entered last."""
    if slug:
        return Limits.model_validate(one(visible_competitions(actor), slug=slug).limits)
    entered = Competition.objects.filter(entrants__bot=bot, entrants__withdrawn_at=None, archived_at=None)
    competition = entered.order_by("entrants__entered_at").last()
    return Limits.model_validate(competition.limits if competition else {})
