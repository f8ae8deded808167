"""Loading results that were played elsewhere."""

from dataclasses import dataclass

from django.db import IntegrityError, transaction
from django.utils import timezone

from orchestrator.access import Viewer, competition_to_organise, organises
from orchestrator.errors import Forbidden, Invalid
from orchestrator.importing import imported
from orchestrator.importing.result_files import MAX_MB as MAX_MB
from orchestrator.importing.result_files import read_results
from orchestrator.importing.result_files.played import PlayedGame
from orchestrator.infra import notify
from orchestrator.infra.locks import lock_competition
from orchestrator.models import Competition, Stage
from orchestrator.naming import clean_name, slug_for

UNNAMED_GAME = "another-game"


@dataclass(frozen=True)
class Imported:
    competition: str
    added: int
    amended: int
    known: int
    """Games that an earlier import had stored."""
    uncounted: int
    """Games that never started, or that nobody reported."""

    @property
    def summary(self) -> str:
        others = ((self.amended, "amended"), (self.known, "already here"), (self.uncounted, "that did not count"))
        rest = ", ".join(f"{count:,} {what}" for count, what in others if count)
        games = "game" if self.added == 1 else "games"
        added = f"Added {self.added:,} {games}"
        return f"{added} ({rest})." if rest else f"{added}."


def import_results(
    actor: Viewer,
    content: bytes,
    slug: str = "",
    *,
    name: str = "",
    game: str = "",
    is_public: bool = True,
    amend: bool = False,
) -> Imported:
    """All or nothing. `name`, `game` and `is_public` are for a competition that does not exist yet.

    A competition that exists takes a longer copy of its file. With `amend`, the copy may also correct results.
    """
    slug = slug or slug_for(name)
    if not slug or slug != slug_for(slug):
        raise Invalid(f"The slug {slug!r} must be 1 to 60 lower-case letters, digits and hyphens.")
    competition = _existing(actor, slug)
    results = read_results(content)
    with transaction.atomic():
        if competition is None:
            game = slug_for(game) or results.game or UNNAMED_GAME
            competition = _create(actor, slug, clean_name(name or slug, "competition"), game, is_public)
        lock_competition(competition.pk)
        stage = competition.stages.get(number=1)
        difference = imported.compare(stage, results.games)
        if difference.missing and (difference.new or difference.changed):
            raise Invalid(
                f"This is not a longer copy of the file that {competition.name} came from: it lacks "
                f"{len(difference.missing):,} of its games, such as {_described(difference.missing[0])}. "
                "Import it under another slug."
            )
        if difference.changed and not amend:
            first = next(iter(difference.changed.values()))
            raise Invalid(
                f"Line {first.line}: The result of {_described(first)} is not the one imported before "
                f"({len(difference.changed):,} differ in all). To replace them, import again with the amend option."
            )
        imported.amend(stage, difference.changed)
        imported.add(stage, difference.new)
        notify.competition_changed(slug)
    added = len(difference.new)
    amended = len(difference.changed)
    return Imported(slug, added, amended, len(results.games) - added - amended, results.uncounted)


def _existing(actor: Viewer, slug: str) -> Competition | None:
    taken = Competition.objects.filter(slug=slug).first()
    if taken and organises(actor, taken.pk):
        competition = competition_to_organise(actor, slug)
        if not competition.imported:
            raise Invalid(f"{competition.name} is played here, so it takes no other results. Choose another slug.")
        if competition.archived_at:
            raise Invalid(f"{competition.name} is archived, so its results cannot change.")
        return competition
    if not actor.may_organise:
        raise Forbidden("Only organisers can import results. Ask an administrator of this site.")
    return None


def _create(actor: Viewer, slug: str, name: str, game: str, is_public: bool) -> Competition:
    try:
        competition = Competition.objects.create(
            slug=slug,
            name=name,
            game=game,
            imported=True,
            is_public=is_public,
            registration=Competition.Registration.CLOSED,
        )
    except IntegrityError:
        raise Invalid(f"There is already a competition at {slug}. Choose another name or slug.") from None
    if actor.user_id:
        competition.organisers.add(actor.user_id)
    # Finished, so that the coordinator leaves it alone however many games follow.
    finished = Stage.State.FINISHED
    now = timezone.now()
    competition.stages.create(
        number=1,
        name="Results",
        format=Stage.Format.ROUND_ROBIN,
        state=finished,
        public_state=finished,
        started_at=now,
        finished_at=now,
    )
    return competition


def _described(game: PlayedGame) -> str:
    return f"{' against '.join(seat.bot for seat in game.seats)} on {game.map} in round {game.round}"
