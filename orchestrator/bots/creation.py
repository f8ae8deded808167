"""Making bots, and keeping the house bots equal to those that their game ships."""

from django.db import IntegrityError, transaction

from games.bundles import files_in, pack
from orchestrator.bots import builds
from orchestrator.catalogue import game_named
from orchestrator.errors import Invalid
from orchestrator.infra import arrival, storage
from orchestrator.models import Bot
from workers.contract import Limits, digest_of

from . import versions

GOLDEN_ANGLE = 137.508


def new_bot(game: str, name: str, kind: Bot.Kind, **fields: object) -> Bot:
    """Each bot's hue is a golden angle on from the last, so that bots made together look apart."""
    hue = round((215 + Bot.objects.count() * GOLDEN_ANGLE) / 5) * 5 % 360
    try:
        with transaction.atomic():
            return Bot.objects.create(game=game, name=name, kind=kind, hue=hue, **fields)
    except IntegrityError:
        raise _taken(name) from None


def check_name_is_free(game: str, name: str) -> None:
    if Bot.objects.filter(game=game, name__iexact=name, kind__in=[Bot.Kind.UPLOADED, Bot.Kind.HOUSE]).exists():
        raise _taken(name)


def _taken(name: str) -> Invalid:
    return Invalid(f"There is already a bot called {name}. Choose another name.")


def is_house_name(game: str, name: str) -> bool:
    return name.lower() in {house.lower() for house in game_named(game).house_bots}


def house_bot(game: str, name: str) -> Bot:
    """A house bot is an ordinary upload, made when first wanted, with a new version whenever its source changes."""
    shipped = game_named(game).house_bots
    if name not in shipped:
        raise Invalid(f"{game} has no house bot called {name}. It has {', '.join(shipped) or 'none'}.")
    content = pack(files_in(shipped[name].folders))
    house = Bot.objects.filter(game=game, name=name, kind=Bot.Kind.HOUSE)
    upload = versions.Upload(f"{name}.tar.gz", digest_of(content), len(content))
    if not house.filter(versions__source=upload.digest).exists():
        storage.save_blob(content)
    with transaction.atomic():
        bot = house.first()
        bot = bot or new_bot(game, name, Bot.Kind.HOUSE, description=shipped[name].summary)
        latest = bot.versions.order_by("number").last()
        if latest is None or latest.source != upload.digest:
            versions.record(bot, upload, Limits(), user_id=None, at=arrival.time())
        else:
            builds.build_again(latest)
    return bot
