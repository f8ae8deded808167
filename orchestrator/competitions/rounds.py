"""Stores fixtures as a round's matches."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import F, Max

from games.seeds import derive_seed
from orchestrator.formats.fixtures import Fixture
from orchestrator.infra import bulk, notify
from orchestrator.infra.locks import lock_competition
from orchestrator.matches import corrections, terms
from orchestrator.models import Entry, Match, Round, Seat, Stage

UNPLAYED = (*Match.OPEN, Match.State.FAILED)


def store_round(stage: Stage, fixtures: Iterable[Fixture], label: str = "", bye: int | None = None) -> bool:
    """Store the stage's next round. False if another coordinator, or an organiser, changed the stage first."""
    number = stage.planned_rounds + 1
    fixtures = list(fixtures)
    with transaction.atomic():
        lock_competition(stage.competition_id)
        same = {name: getattr(stage, name) for name in ("planned_rounds", "rounds", "hidden", "public_state")}
        if not Stage.objects.filter(pk=stage.pk, state=Stage.State.RUNNING, **same).update(planned_rounds=number):
            return False
        released = not stage.hidden and stage.public_state == Stage.State.RUNNING
        round_ = Round.objects.create(stage=stage, number=number, label=label, released=released, bye_id=bye)
        add_matches(stage, round_, fixtures)
    stage.planned_rounds = number
    return True


def add_matches(stage: Stage, round_: Round, fixtures: Sequence[Fixture]) -> None:
    """Call with the competition locked. They come after any that the round has."""
    competition = stage.competition
    seated = {entry for fixture in fixtures for entry in fixture.seats}
    rows = Entry.objects.filter(stage=stage).select_related("version", "entrant").defer("version__log")
    entries = rows.in_bulk(seated)
    needs = {pk: terms.bot_needs(entry.version) for pk, entry in entries.items() if entry.version}
    pinned = terms.of_stage(stage)
    first = round_.match_set.aggregate(last=Max("ordinal", default=-1))["last"] + 1 if round_.matches else 0
    Round.objects.filter(pk=round_.pk).update(matches=F("matches") + len(fixtures))
    matches = Match.objects.bulk_create(
        Match(
            game=competition.game,
            competition=competition,
            stage=stage,
            round=round_,
            ordinal=first + fixture.ordinal,
            series=fixture.series,
            map_id=fixture.map,
            seed=derive_seed(stage.seed, round_.number, fixture.ordinal if fixture.task is None else fixture.task),
            needs=terms.seating_needs(pinned, (needs[entry] for entry in fixture.seats)),
            state=Match.State.BLOCKED,
        )
        for fixture in fixtures
    )
    blank = Seat()
    seats = (
        bulk.like(
            blank,
            match_id=match.pk,
            position=position,
            entry_id=entry,
            bot_id=entries[entry].entrant.bot_id,
            version_id=entries[entry].version_id,
        )
        for match, fixture in zip(matches, fixtures, strict=True)
        for position, entry in enumerate(fixture.seats)
    )
    bulk.insert(Seat, seats)
    added = round_.match_set.filter(ordinal__gte=first)
    # Scheduled and void at once, so that undoing the ruling gives a disqualified bot all of its games.
    for entrant in competition.entrants.exclude(disqualified_by=None).select_related("disqualified_by"):
        corrections.void(added.filter(seats__entry__entrant=entrant), entrant.disqualified_by)
    if stage.has_set_matches:
        _void_dropped_maps(stage, matches)
    notify.competition_changed(competition.slug, public=round_.released)


def _void_dropped_maps(stage: Stage, matches: Sequence[Match]) -> None:
    """A ruling that voided a whole map covers the matches that are added on it, so that all bots stay on a par."""
    for ruling in stage.competition.rulings.filter(kind="void", undone_at=None):
        on_it = [match.pk for match in matches if match.map_id == ruling.details.get("dropped_map")]
        if on_it and ruling.details.get("stage") in (None, stage.number):
            ruling.details["voided"] = [*ruling.details.get("voided", []), *on_it]
            ruling.save(update_fields=["details"])
            corrections.void(Match.objects.filter(pk__in=on_it), ruling)
