"""Loading results that were played elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db import IntegrityError, transaction

from games.interface import Game
from games.plurals import counted
from orchestrator import audit
from orchestrator.access import Viewer, competition_to_organise, organises
from orchestrator.catalogue import known_game, store_game
from orchestrator.errors import Forbidden, Invalid, SlugTaken
from orchestrator.importing import drafts, imported, replays
from orchestrator.importing.result_files import MAX_MB as MAX_MB
from orchestrator.importing.result_files import read_results
from orchestrator.importing.result_files.played import PlayedGame, Results
from orchestrator.infra import notify
from orchestrator.infra.locks import lock_competition
from orchestrator.models import Competition, Stage
from orchestrator.naming import clean_name, slug_for

UNNAMED_GAME = "another-game"
TRIES = 3


@dataclass(frozen=True)
class Imported:
    competition: str
    added: int
    amended: int
    known: int
    """Games that an earlier import had stored."""
    uncounted: int
    """Games that never started, that nobody reported, or that a record holds of one bot alone."""
    replays: int = 0
    """Made from a game's own records."""
    replays_failed: int = 0
    replays_left: int = 0

    @property
    def summary(self) -> str:
        others = ((self.amended, "amended"), (self.known, "already here"), (self.uncounted, "that did not count"))
        rest = ", ".join(f"{count:,} {what}" for count, what in others if count)
        games = "game" if self.added == 1 else "games"
        added = f"Added {self.added:,} {games}"
        sentences = [f"{added} ({rest})." if rest else f"{added}."]
        if self.replays:
            sentences.append(f"Made {counted(self.replays, 'replay')}.")
        if self.replays_failed:
            sentences.append(f"The moves of {counted(self.replays_failed, 'game')} could not be played back.")
        if self.replays_left:
            sentences.append(f"Import the file again to make replays of the other {self.replays_left:,}.")
        return " ".join(sentences)


def import_results(
    actor: Viewer,
    content: bytes,
    slug: str = "",
    *,
    name: str = "",
    game: str = "",
    is_public: bool = True,
    amend: bool = False,
    filename: str = "",
    reader: Game | None = None,
) -> Imported:
    """All or nothing. `name`, `game` and `is_public` are for a competition that does not exist yet.

    A competition that exists takes a longer copy of its file. With `amend`, the copy may also correct results.
    A game's own records, such as PGN, are told by `filename` or by `game`. `reader` is a game in a folder, which
    reads the file. The site keeps it, unless it has a game of that name.
    """
    slug = slug or slug_for(name)
    if not slug or slug != slug_for(slug):
        raise Invalid(f"The slug {slug!r} must be 1 to 60 lower-case letters, digits and hyphens.")
    competition = _existing(actor, slug)
    named = competition.game if competition else game
    known = known_game(named) if named else None
    results = read_results(content, filename, reader or known)
    if reader and not known_game(reader.slug):
        store_game(reader)
    drafts.discard_abandoned()
    if competition and results.games[0].recorded and results.game != competition.game:
        raise Invalid(f"The file holds games of {results.game}, and {competition.name} is of {competition.game}.")
    if competition is None:
        if known or results.games[0].recorded:
            game = known.slug if known else results.game
        else:
            game = slug_for(game) or results.game or UNNAMED_GAME
        _create(
            actor, results.games, game, slug=slug, name=clean_name(name or slug, "competition"), is_public=is_public
        )
        return _finish(actor, Imported(slug, len(results.games), 0, 0, results.uncounted), results)
    for _ in range(TRIES):
        if difference := _extend(competition.pk, results.games, amend):
            added = len(difference.new)
            amended = len(difference.changed)
            done = Imported(slug, added, amended, len(results.games) - added - amended, results.uncounted)
            return _finish(actor, done, results)
    raise Invalid(f"The results of {competition.name} kept changing during the import. Try again in a moment.")


def _finish(actor: Viewer, done: Imported, results: Results) -> Imported:
    audit.record(actor, Competition.objects.get(slug=done.competition), f"Imported results. {done.summary}")
    return _with_replays(done, results)


def _with_replays(done: Imported, results: Results) -> Imported:
    if not (results.games[0].recorded and (game := known_game(results.game))):
        return done
    stage = Stage.objects.get(competition__slug=done.competition, number=1)
    attached = replays.attach(game, stage, imported.matches_of(stage, results.games))
    return replace(done, replays=attached.made, replays_failed=attached.failed, replays_left=attached.left)


def _existing(actor: Viewer, slug: str) -> Competition | None:
    taken = Competition.objects.filter(slug=slug).first()
    if taken and organises(actor, taken.pk):
        competition = competition_to_organise(actor, slug)
        if not competition.imported:
            raise Invalid(f"{competition.name} is played here, so it takes no other results. Choose another slug.")
        return competition
    if not actor.may_organise:
        raise Forbidden("Only organisers can import results. Ask an administrator of this site.")
    if taken:
        raise SlugTaken(slug)
    return None


def _create(actor: Viewer, games: Sequence[PlayedGame], game: str, *, slug: str, name: str, is_public: bool) -> None:
    draft = drafts.begin(game)
    try:
        addition = imported.gather(draft, games)
        with transaction.atomic():
            imported.finish_adding(addition)
            try:
                drafts.publish(draft, slug=slug, name=name, is_public=is_public)
            except IntegrityError:
                raise SlugTaken(slug) from None
            if actor.user_id:
                draft.competition.organisers.add(actor.user_id)
            notify.competition_changed(slug)
    finally:
        drafts.discard(draft)


def _extend(competition_id: int, games: Sequence[PlayedGame], amend: bool) -> imported.Difference | None:
    """None, and nothing is stored, if a ruling or another import changed the competition meanwhile."""
    before = _fingerprint(competition_id)
    competition = Competition.objects.get(pk=competition_id)
    if competition.archived_at:
        raise Invalid(f"{competition.name} is archived, so its results cannot change.")
    stage = competition.stages.get(number=1)
    difference = imported.compare(stage, games)
    _check_difference(competition, difference, amend)
    amendment = imported.amend(stage, difference.changed)
    draft = drafts.begin(competition.game)
    try:
        addition = imported.gather(stage, difference.new, draft)
        with transaction.atomic():
            lock_competition(competition_id)
            if _fingerprint(competition_id) != before:
                return None
            imported.finish_adding(addition)
            imported.finish_amending(amendment)
            notify.competition_changed(competition.slug)
    finally:
        drafts.discard(draft)
    return difference


def _fingerprint(competition_id: int) -> object:
    """Every result that appears, changes or goes moves the feed on."""
    competition = Competition.objects.get(pk=competition_id)
    disqualified = set(competition.entrants.exclude(disqualified_by=None).values_list("pk", flat=True))
    return competition.feed_position, competition.archived_at, disqualified


def _check_difference(competition: Competition, difference: imported.Difference, amend: bool) -> None:
    if difference.missing and (difference.new or difference.changed):
        raise Invalid(
            f"This is not a longer copy of the file that {competition.name} came from: it lacks "
            f"{len(difference.missing):,} of its games, such as {_described(difference.missing[0])}. "
            "Import it under another slug."
        )
    if difference.changed and not amend:
        first = next(iter(difference.changed.values()))
        raise Invalid(
            f"{first.place}: The result of {_described(first)} is not the one imported before "
            f"({len(difference.changed):,} differ in all). To replace them, import again with the amend option."
        )


def _described(game: PlayedGame) -> str:
    return f"{' against '.join(seat.bot for seat in game.seats)} on {game.map} in round {game.round}"
