"""Making bots, and keeping the house bots equal to those that their game ships."""

from collections.abc import Collection
from itertools import chain, count

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet

from games.bundles import pack
from orchestrator.bots import builds
from orchestrator.catalogue import copy_in_force, game_in, game_named
from orchestrator.errors import Invalid
from orchestrator.infra import arrival, storage
from orchestrator.models import Bot, Competition, Entrant, Version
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
    return name.lower() in {house.lower() for house, bot in game_named(game).house_bots.items() if bot.reserves_name}


def house_bots(names: Collection[str]) -> QuerySet[Bot]:
    """Those that games ship under these names."""
    return Bot.objects.filter(Q(name__in=names, house_name="") | Q(house_name__in=names), kind=Bot.Kind.HOUSE)


def _new_house_bot(game: str, name: str, summary: str) -> Bot:
    """Somebody's bot may have had the name before the game shipped this one, and it keeps it."""
    names = chain([name, f"{name} (house)"], (f"{name} (house {number})" for number in count(2)))
    uploaded = Bot.objects.filter(game=game, kind=Bot.Kind.UPLOADED)
    free = next(each for each in names if not uploaded.filter(name__iexact=each).exists())
    return new_bot(game, free, Bot.Kind.HOUSE, description=summary, house_name="" if free == name else name)


def house_bot(game: str, name: str, competition: Competition | None = None) -> Bot:
    return house_version(game, name, competition).bot


def house_version(game: str, name: str, competition: Competition | None = None) -> Version:
    """A house bot is an ordinary upload, made when first wanted, with a new version whenever its source changes.

    Each copy of a game that a file brought has its own version. This is that of the competition's copy, or the site's.
    """
    copy = copy_in_force(game, competition.game_bundle if competition else "")
    shipped = game_named(game, copy).house_bots
    if name not in shipped:
        name = next((house for house in shipped if house.lower() == name.lower()), name)
    if name not in shipped:
        raise Invalid(f"{game} has no house bot called {name}. It has {', '.join(shipped) or 'none'}.")
    content = pack(shipped[name].all_files())
    house = house_bots([name]).filter(game=game)
    upload = versions.Upload(f"{name}.tar.gz", digest_of(content), len(content))
    if not house.filter(versions__source=upload.digest).exists():
        storage.save_blob(content)
    with transaction.atomic():
        bot = house.first() or _new_house_bot(game, name, shipped[name].summary)
        candidates = bot.versions.filter(source=upload.digest) if copy else bot.versions.all()
        latest = candidates.order_by("number").last()
        if latest is None or latest.source != upload.digest:
            latest = versions.record(bot, upload, Limits(), user_id=None, at=arrival.time(), made_for=competition)
            for entrant in bot.entrants.exclude(competition__game_bundle="").select_related("competition", "bot"):
                bar_other_copies(entrant)
        elif builds.build_again(latest):
            latest.refresh_from_db()
    return latest


def bar_other_copies(entrant: Entrant) -> None:
    """A house bot plays in a competition as that competition's copy of the game has it."""
    competition = entrant.competition
    if not copy_in_force(competition.game, competition.game_bundle):
        entrant.barred_versions.clear()
    elif shipped := game_in(competition).house_bots.get(entrant.bot.shipped_name):
        source = digest_of(pack(shipped.all_files()))
        entrant.barred_versions.set(entrant.bot.versions.exclude(source=source).values_list("pk", flat=True))


def usable_house_version(game: str, name: str, competition: Competition | None = None) -> Version | None:
    """It may still be building. If it has failed, an earlier version stands in, if there is one."""
    version = house_version(game, name, competition)
    return versions.chosen_at(version.bot, None) if version.state == Version.State.FAILED else version
