"""A built upload plays one game in the real sandbox before it replaces the bot's last good version."""

from contextlib import suppress

from django.db import transaction

from games.interface import STAND_IN_MAP
from orchestrator.catalogue import game_named
from orchestrator.errors import Invalid
from orchestrator.infra import notify, storage
from orchestrator.infra.locks import lock_rows
from orchestrator.matches import terms, unrated
from orchestrator.models import Match, Version, Worker
from workers.contract import runtime_needs

from . import seating, versions
from .creation import usable_house_version

START_UP_TURNS = 1
"""A fault this early means that the bot does not work at all. After a later one, its author may still choose it."""


def awaiting_trial() -> list[Version]:
    return list(Version.objects.filter(state=Version.State.TRYING).select_related("bot", "trial").defer("log"))


def advance_trial(version: Version) -> None:
    if version.trial is None:
        _start(version)
    elif version.trial.state not in Match.OPEN:
        _judge(version, version.trial)


def advance_trials() -> None:
    for version in awaiting_trial():
        advance_trial(version)


def _start(version: Version) -> None:
    game = game_named(version.bot.game, version.made_for.game_bundle if version.made_for else "")
    opponent = _opponent(version, game.trial_opponent if game.fewest_seats > 1 else None)
    if opponent is None:
        return
    game_map = next(iter(game.maps()), None) or (game.generate_map(1) if game.generate_map else STAND_IN_MAP)
    with transaction.atomic():
        untried = Version.objects.filter(pk=version.pk, trial=None)
        if lock_rows(untried):
            seats = seating.seated(version, [opponent], seating.layout_for(game, game.fewest_seats))
            pinned = terms.for_casual(game.slug, version.made_for, version.limits)
            untried.update(trial=unrated.create_match(Match.Kind.TRIAL, version.bot, seats, game_map, 1, pinned))
            notify.bot_changed(version.bot.public_id)


def _opponent(version: Version, name: str | None) -> Version | None:
    """The game's sparring partner; the version itself if no worker could run the two; None while it is being built."""
    try:
        partner = usable_house_version(version.bot.game, name, version.made_for) if name else None
    except Invalid:
        partner = None
    if partner is None:
        return version
    languages = {f"language:{language}" for language in (version.language, partner.language) if language}
    needs = languages | runtime_needs([*version.runtimes, *partner.runtimes])
    if not any(needs <= set(worker.abilities) for worker in Worker.objects.alive()):
        return version
    return partner if partner.state == Version.State.READY else None


def _judge(version: Version, trial: Match) -> None:
    seat = trial.seats.get(position=0)
    # A trial that we could not play says nothing against the upload.
    if trial.state != Match.State.DONE or not seat.fault:
        versions.settle(version, Version.State.READY)
        return
    fault = f"In its trial game, {version.bot.name} {seat.detail}."
    if _turns_survived(trial) <= START_UP_TURNS:
        versions.settle(version, Version.State.FAILED, fault)
    else:
        versions.settle_with_fault(version, fault)


def _turns_survived(trial: Match) -> int:
    """With more than two seats, or in a game of several rounds, play goes on without a bot that has crashed."""
    if trial.accepted and trial.accepted.has_logs:
        with suppress(*storage.UNREADABLE):
            return min(len(storage.load_logs(trial.accepted.public_id)[0].turn_ms), trial.turns or 0)
    return trial.turns or 0
