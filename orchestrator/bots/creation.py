"""Making bots, and keeping the house bots equal to those that their game ships."""

from django.db import IntegrityError, transaction

from games.bundles import files_in, pack
from orchestrator.bots import builds
from orchestrator.catalogue import game_named
from orchestrator.errors import Invalid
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
        raise Invalid(f"There is already a bot called {name}. Choose another name.") from None


def is_house_name(game: str, name: str) -> bool:
    return name.lower() in {house.lower() for house in game_named(game).house_bots}


def house_bot(game: str, name: str) -> Bot:
    """A house bot is an ordinary upload, made when first wanted, with a new version whenever its source changes."""
    shipped = game_named(game).house_bots
    if name not in shipped:
        raise Invalid(f"{game} has no house bot called {name}. It has {', '.join(shipped) or 'none'}.")
    content = pack(files_in(shipped[name].folders))
    with transaction.atomic():
        bot = Bot.objects.filter(game=game, name=name, kind=Bot.Kind.HOUSE).first()
        bot = bot or new_bot(game, name, Bot.Kind.HOUSE, description=shipped[name].summary)
        latest = bot.versions.order_by("number").last()
        if latest is None or latest.source != digest_of(content):
            versions.receive(bot, f"{name}.tar.gz", content, Limits(), user_id=None)
        else:
            builds.build_again(latest)
    return bot
