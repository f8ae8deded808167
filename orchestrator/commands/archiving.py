"""After the event: how long its files are kept, archiving it, and cloning it for the next."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from games.interface import Game
from orchestrator.access import Viewer, competition_to_organise
from orchestrator.bots import creation
from orchestrator.catalogue import game_in
from orchestrator.competitions import references, roster, rulings
from orchestrator.competitions.archiving import archive_obstacle
from orchestrator.competitions.stage_maps import shared_maps
from orchestrator.competitions.stage_settings import stored_settings
from orchestrator.errors import Invalid
from orchestrator.infra import notify
from orchestrator.infra.locks import lock_competition
from orchestrator.matches import terms
from orchestrator.models import Bot, Competition, Entrant, Map, Stage

from .competitions import create_competition
from .deadlines import TIMES
from .entering import add_house_bot, enter
from .stages import StageSettings, add_stage

MAX_DAYS = 36_500


@transaction.atomic
def set_pruning(actor: Viewer, slug: str, replays_days: int | None, logs_days: int | None) -> None:
    """None keeps them for ever."""
    competition = competition_to_organise(actor, slug)
    if any(days is not None and not 1 <= days <= MAX_DAYS for days in (replays_days, logs_days)):
        raise Invalid(f"Keep files for 1 to {MAX_DAYS:,} days, or for ever.")
    if (replays_days, logs_days) != (competition.keep_replays_days, competition.keep_logs_days):
        Competition.objects.filter(pk=competition.pk).update(keep_replays_days=replays_days, keep_logs_days=logs_days)
        rulings.record(
            actor, competition, "pruning", f"Keep replays {_span(replays_days)}, and logs {_span(logs_days)}."
        )


@transaction.atomic
def set_archived(actor: Viewer, slug: str, archived: bool) -> None:
    """An archived competition can still be read, but nothing changes its record until it is reopened."""
    competition = competition_to_organise(actor, slug)
    lock_competition(competition.pk)
    competition.refresh_from_db()
    if archived == bool(competition.archived_at):
        return
    if archived and (obstacle := archive_obstacle(competition)):
        raise Invalid(obstacle)
    if archived:
        roster.freeze(competition)
    else:
        roster.thaw(actor, competition)
    Competition.objects.filter(pk=competition.pk).update(archived_at=timezone.now() if archived else None)
    rulings.record(actor, competition, "archive", f"{'Archived' if archived else 'Reopened'} {competition.name}.")
    notify.competition_changed(slug)


def clone(actor: Viewer, slug: str, name: str, new_slug: str = "", carry_over: bool = False) -> str:
    """The same settings, options, rules, maps, stages, organisers and house bots, with no dates, people or results.

    With `carry_over`, the other bots play again but cannot win. Returns the new slug.
    """
    old = competition_to_organise(actor, slug)
    if old.imported:
        raise Invalid(f"{old.name} was played elsewhere, so it has no settings to copy.")
    shipped = game_in(old).house_bots
    for house in old.entrants.filter(bot__in=creation.house_bots(shipped)).select_related("bot"):
        # It may store a newer version, which the lock must not wait for.
        creation.house_bot(old.game, house.bot.shipped_name, old)
    return _copy(actor, old, name, new_slug, carry_over)


@transaction.atomic
def _copy(actor: Viewer, old: Competition, name: str, new_slug: str, carry_over: bool) -> str:
    copied = ("description", "limits", "is_public", "registration", "use_aliases", "game_bundle")
    game = game_in(old)
    settings = {key: getattr(old, key) for key in copied}
    settings["options"] = terms.still_valid(game, old.options)
    new_slug = create_competition(actor, name, old.game, slug=new_slug, **settings)
    new = competition_to_organise(actor, new_slug)
    new.bots_per_owner = old.bots_per_owner
    new.keep_replays_days = old.keep_replays_days
    new.keep_logs_days = old.keep_logs_days
    new.save()
    new.organisers.add(*old.organisers.all())
    # A map was set aside for the old event's later stages. The new one starts with all of them.
    Map.objects.bulk_create(Map(competition=new, name=each.name, text=each.text) for each in shared_maps(old))
    # A ladder that was stopped after some round must not stop there by itself next time.
    changes = old.rulings.filter(kind="rounds").order_by("-pk").values_list("details", flat=True)
    announced = {change["stage"]: change["before"] for change in changes}
    for stage in old.stages.all():
        stage.rounds = announced.get(stage.number, stage.rounds)
        stage.hidden = stage.hidden or _was_hidden(stage)
        stage.options = terms.still_valid(game, stage.options)
        new_names = {
            references.name_of(entrant): _reference_in(new, entrant)
            for entrant in references.entrants(stage)
            if not entrant.bot.retired_at
        }
        if stage.against:
            stage.against = _enough_references(stage, list(new_names.values()), game)
        undated = {key: value for key, value in stored_settings(stage).items() if key not in TIMES}
        added = new.stages.get(number=add_stage(actor, new_slug, StageSettings(**undated)))
        _copy_marking(stage, added, new_names)
        Map.objects.bulk_create(
            Map(competition=new, secret_of=added, name=each.name, source_name=each.source_name, text=each.text)
            for each in stage.secret_maps.all()
        )
    entrants = old.entrants.filter(withdrawn_at=None, disqualified_by=None, bot__retired_at=None, reference_only=False)
    for entrant in entrants.select_related("bot").order_by("pk"):
        bot = entrant.bot
        if bot.kind == Bot.Kind.HOUSE and bot.shipped_name in game.house_bots:
            add_house_bot(actor, new_slug, bot.shipped_name, entrant.eligible)
        elif bot.kind == Bot.Kind.LISTED and bot.house_name and bot.current_id:
            enter(new, bot, entrant.eligible)
        elif carry_over and bot.current_id:
            enter(new, bot, eligible=False)
    retired = references.retired(old)
    without = f" Left out these retired references, and their marking rules: {', '.join(retired)}." if retired else ""
    rulings.record(actor, new, "clone", f"Cloned from {old.name}.{without}")
    return new_slug


def _was_hidden(stage: Stage) -> bool:
    """Releasing all of a stage unhides it, but its copy must start hidden as it did."""
    # Earlier releases recorded this only in words.
    lifted = Q(details__lifted=stage.number) | Q(summary=f"Lifted the embargo on {stage.name}.")
    return stage.competition.rulings.filter(lifted, kind="release").exists()


def _copy_marking(old: Stage, new: Stage, new_names: dict[str, str]) -> None:
    """The scheme and the late policy. A reference may have another handle in the new competition, or none."""
    rules = []
    for rule in old.marking["rules"] if old.marking else ():
        if not rule.get("against"):
            rules.append(rule)
        elif rule["against"] in new_names:
            rules.append(rule | {"against": new_names[rule["against"]]})
    marking = old.marking | {"rules": rules} if rules else None
    Stage.objects.filter(pk=new.pk).update(marking=marking, late_days=old.late_days, late_penalty=old.late_penalty)


def _reference_in(new: Competition, old: Entrant) -> str:
    return references.name_of(enter(new, old.bot, eligible=False, reference_only=True))


def _enough_references(stage: Stage, kept: list[str], game: Game) -> list[str]:
    """House bots stand in for retired references, if the seats could not be filled otherwise."""
    spare = [name for bot in game.house_bots if (name := references.HOUSE + bot) not in kept]
    missing = max(stage.seats - 1 - len(kept), 0)
    if missing > len(spare):
        raise Invalid(f"The references of {stage.name} are retired, and {game.title} has no house bots to stand in.")
    return kept + spare[:missing]


def _span(days: int | None) -> str:
    if days is None:
        return "for ever"
    return "for a day" if days == 1 else f"for {days:,} days"
