"""Adding, changing, starting, extending and stopping a competition's stages."""

from datetime import datetime

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from games.interface import Game, Scoring
from orchestrator import audit
from orchestrator.access import Viewer, one
from orchestrator.catalogue import check_seats, game_in
from orchestrator.competitions import pinning, rulings, stage_settings, stages
from orchestrator.competitions.archiving import competition_to_change, lock_unarchived
from orchestrator.competitions.embargo import rounds_of
from orchestrator.competitions.stage_settings import MAX_CONTINUOUS_ROUNDS, MAX_ROUNDS, StageSettings
from orchestrator.courses import grading
from orchestrator.errors import Invalid
from orchestrator.infra import arrival, notify
from orchestrator.matches import terms
from orchestrator.models import Attempt, Competition, Match, Stage
from orchestrator.naming import clean_name

from .deadlines import TIMES, move_times
from .references import enter_references

MAX_STAGES = 20
MAX_REFERENCES = stage_settings.MAX_REFERENCES


def add_stage(actor: Viewer, slug: str, settings: StageSettings, seed: int | None = None) -> int:
    """Returns its number. Without a seed it gets a secret one."""
    competition = rulings.open_competition(actor, slug)
    if competition.imported:
        raise Invalid(f"{competition.name} is played elsewhere, so it takes no stages here.")
    with transaction.atomic():
        lock_unarchived(competition)
        stage = Stage(competition=competition, number=competition.stages.count() + 1)
        if stage.number > MAX_STAGES:
            raise Invalid(f"A competition can have at most {MAX_STAGES} stages.")
        if seed is not None:
            stage.seed = seed
        _apply(actor, stage, competition, settings)
        audit.record(actor, competition, f"Added the stage {stage.name}.")
        # Its deadline may close a ladder that is running, so it is set as any other is moved.
        move_times(actor, stage, _times(settings), on_record=competition.stages.exclude(started_at=None).exists())
    return stage.number


@arrival.fixed()
@transaction.atomic
def change_stage(actor: Viewer, slug: str, number: int, settings: StageSettings) -> None:
    stage = locked_stage(actor, slug, number)
    stages.take_back_starts(stage.competition)
    stage.refresh_from_db()
    if stage.state != Stage.State.PENDING:
        raise Invalid(f"{stage.name} has started, so its settings are fixed.")
    _apply(actor, stage, stage.competition, settings)
    if scheme := grading.scheme_of(stage):
        grading.fitted(scheme, stage)
    audit.record(actor, stage.competition, f"Changed the stage {stage.name}.")
    move_times(actor, stage, _times(settings))


@transaction.atomic
def remove_stage(actor: Viewer, slug: str, number: int) -> None:
    stage = locked_stage(actor, slug, number)
    competition = stage.competition
    if stage.state != Stage.State.PENDING:
        raise Invalid(f"{stage.name} has started, so it stays.")
    if competition.stages.count() == 1:
        raise Invalid("A competition needs a stage. Change this one instead.")
    if stage.deadline:
        rulings.record(actor, competition, "deadline", f"Removed {stage.name}, and its deadline with it.")
    else:
        audit.record(actor, competition, f"Removed the stage {stage.name}.")
    stage.delete()
    for later in competition.stages.filter(number__gt=number):
        later.number -= 1
        later.take = later.take if later.number > 1 else None
        later.save()
    notify.competition_changed(slug)


@transaction.atomic
def start_stage(actor: Viewer, slug: str, number: int = 1) -> None:
    """Play begins once every upload that was received in time has been built."""
    stage = locked_stage(actor, slug, number)
    if stage.state != Stage.State.PENDING:
        raise Invalid(f"{stage.name} has already started.")
    if obstacle := stages.obstacle(stage):
        raise Invalid(obstacle)
    stages.start(stage)
    audit.record(actor, stage.competition, f"Started {stage.name}.")


@transaction.atomic
def stop_waiting(actor: Viewer, slug: str, number: int) -> None:
    """Begin without the uploads that are still being built. Their bots play their last working versions, if any."""
    stage = locked_stage(actor, slug, number)
    if stage.state != Stage.State.STARTING:
        raise Invalid(f"{stage.name} is not waiting for any build.")
    if before := stages.unsettled_before(stage):
        raise Invalid(f"{stage.name} cannot begin until {before.name} has played its matches again.")
    stages.pin(stage, wait=False)
    if stage.state == Stage.State.PENDING:
        raise Invalid("Too few bots have been built to begin without the rest.")
    if stage.state == Stage.State.STARTING:
        raise Invalid(f"{stage.name} cannot begin until the bots that its entrants play against have been built.")
    rulings.record(actor, stage.competition, "start", f"Began {stage.name} without the uploads still being built.")


@transaction.atomic
def set_rounds(actor: Viewer, slug: str, number: int, rounds: int) -> None:
    """Extend any stage but a bracket, even one that has finished, or cut it short."""
    stage = _in_rounds(actor, slug, number)
    most = MAX_CONTINUOUS_ROUNDS if stage.continuous else MAX_ROUNDS
    if not (begun := _current_round(stage)) <= rounds <= most:
        raise Invalid(f"{stage.name} has reached round {begun}, so give a number from {begun} to {most:,}.")
    closing = pinning.closing_of(stage) if stage.is_ladder else None
    if closing and closing <= timezone.now():
        raise Invalid(f"{stage.name} has closed. To let it play on, move its deadline or its end.")
    before = rounds_of(stage) if stage.has_set_length else stage.rounds
    if rounds != before:
        verb = "Extended" if before and rounds > before else "Shortened"
        _end_at(actor, stage, rounds, f"{verb} {stage.name} from {before or 'unlimited'} to {rounds} rounds.")


@transaction.atomic
def stop_stage(actor: Viewer, slug: str, number: int) -> int:
    """End it after the latest round that has begun, so that everyone has played as many. Returns that round.

    A continuous stage takes no more versions from now, and plays all the rounds of those that it has.
    """
    stage = _in_rounds(actor, slug, number)
    if stage.state == Stage.State.FINISHED:
        raise Invalid(f"{stage.name} has already finished.")
    if stage.continuous:
        deadline = pinning.deadline_of(stage)
        if deadline is None or deadline > timezone.now():
            move_times(actor, stage, {"deadline": timezone.now()})
        return rounds_of(stage)
    last = min(_current_round(stage), stage.planned_rounds)
    if not last:
        raise Invalid(f"{stage.name} has not played anything yet.")
    _end_at(actor, stage, last, f"Stopped {stage.name} after round {last}.")
    return last


def locked_stage(actor: Viewer, slug: str, number: int) -> Stage:
    return one(competition_to_change(actor, slug).stages.all(), number=number)


def _in_rounds(actor: Viewer, slug: str, number: int) -> Stage:
    stage = locked_stage(actor, slug, number)
    if stage.is_bracket or stage.competition.imported:
        raise Invalid(f"{stage.name} has no number of rounds to change.")
    if stage.state in (Stage.State.PENDING, Stage.State.STARTING):
        raise Invalid(f"{stage.name} has not begun. Change its settings instead.")
    if later := stage.competition.stages.filter(number__gt=number).exclude(state=Stage.State.PENDING).first():
        raise Invalid(f"{later.name} has already started from the results of {stage.name}.")
    return stage


def _current_round(stage: Stage) -> int:
    if stage.is_ladder or stage.is_swiss:
        return max(stage.planned_rounds, 1)
    # Held against claims, which do not take the competition's lock.
    list(Match.objects.select_for_update().filter(stage=stage, state=Match.State.READY).values_list("pk"))
    touched = stage.round_set.filter(done__gt=0).aggregate(last=Max("number", default=1))["last"]
    tried = Attempt.objects.filter(match__round__in=stage.round_set.filter(number__gt=touched))
    return int(tried.aggregate(last=Max("match__round__number", default=touched))["last"])


def _end_at(actor: Viewer, stage: Stage, rounds: int, summary: str) -> None:
    """Rounds that were planned beyond the new end have not been touched, and go without a trace."""
    planned = min(stage.planned_rounds, rounds)
    stage.round_set.filter(number__gt=rounds).delete()
    stage.entries.filter(learned_through__gt=planned).update(learned_through=planned)
    Stage.objects.filter(pk=stage.pk).update(rounds=rounds, planned_rounds=planned, finished_at=None)
    stages.reopen(stage)
    rulings.record(actor, stage.competition, "rounds", summary, stage=stage.number, before=stage.rounds)
    notify.competition_changed(stage.competition.slug)


def _times(settings: StageSettings) -> dict[str, datetime | None]:
    return {name: getattr(settings, name) for name in TIMES}


def _apply(actor: Viewer, stage: Stage, competition: Competition, settings: StageSettings) -> None:
    game = game_in(competition)
    vars(stage).update(settings.model_dump(exclude=set(TIMES)))
    stage.options = terms.checked(game, settings.options, terms.still_valid(game, competition.options))
    stage.name = clean_name(settings.name or Stage.Format(settings.format).label, "stage")
    stage.seats = _seats(game, settings)
    check_seats(game, stage.seats)
    stage.against = enter_references(actor, competition, settings.against)
    if settings.against and len(settings.against) < stage.seats - 1:
        raise Invalid(f"Matches of {stage.seats} seats need at least {stage.seats - 1} references to fill them.")
    stage.has_sides = game.scoring_for(stage.seats) is Scoring.TEAMS
    if settings.take and stage.number == 1:
        raise Invalid("The first stage has no stage before it to take the best bots from.")
    if settings.take and settings.take < game.fewest_seats and not stage.has_set_matches:
        raise Invalid(f"{game.title} needs at least {game.fewest_seats} bots, and {stage.name} takes {settings.take}.")
    stage.save()
    notify.competition_changed(competition.slug)


def _seats(game: Game, settings: StageSettings) -> int:
    if settings.is_solo:
        if game.min_seats > 1:
            raise Invalid(f"{game.title} cannot be played alone. To score each bot by itself, use a gauntlet.")
        return 1
    if game.fewest_seats == 1:
        raise Invalid(f'{game.title} is played alone, so its stages have the format "solo".')
    if settings.is_bracket or settings.is_swiss:
        if game.fewest_seats > 2:
            what = "A bracket" if settings.is_bracket else "A Swiss stage"
            raise Invalid(f"{what} needs matches of two bots, and {game.title} needs at least {game.fewest_seats}.")
        return 2
    if settings.is_gauntlet:
        return settings.seats or game.fewest_seats
    return settings.seats or max(game.usual_seats, game.fewest_seats)
