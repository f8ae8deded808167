"""Turns a running stage's format into stored rounds: a few ahead of play, or one at a time if results decide them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from itertools import groupby, permutations
from math import ceil, comb
from operator import itemgetter

from django.db import transaction
from django.db.models import F, Q, Sum
from django.utils import timezone

from games.interface import Game, Scoring
from games.matches.sides import usual_layouts
from games.seeds import derive_seed
from orchestrator.access import SYSTEM
from orchestrator.bots.seating import known_layout
from orchestrator.formats.bracket import next_games
from orchestrator.formats.fixtures import Fixture
from orchestrator.formats.groups import LARGE_FIELD, Meetings, groups
from orchestrator.formats.ladder import ladder
from orchestrator.formats.swiss import swiss
from orchestrator.formats.teams import take_sides
from orchestrator.infra.locks import lock_competition
from orchestrator.matches import corrections, learning, terms
from orchestrator.models import Attempt, Match, PairTally, PartialRound, RatingPoint, Round, Seat, Stage

from . import bracket_results, gauntlets, ladders, pinning, rounds, rulings, superseding, swiss_results
from .embargo import rounds_of
from .rounds import UNPLAYED, store_piece, store_round, store_round_robin
from .scope import scope_of
from .standings import standings
from .stranded import stranded_on

ROUNDS_AHEAD = 3
MATCHES_AHEAD = 200
"""Small rounds are planned further ahead, so that many workers stay fed."""
SETTLED_GAMES = 200
REST = timedelta(minutes=5)
"""An open-ended ladder on which every version has settled rests this long between rounds, to spare the disk."""

SEATINGS_KEPT = 5000
"""A game of teams, and any large field, evens out who meets whom over so many of the stage's latest matches."""


def plan(stage: Stage) -> bool:
    """Plan what is due. Returns whether the stage has rounds still to be planned."""
    match stage.format:
        case Stage.Format.ROUND_ROBIN:
            return _plan_round_robin(stage)
        case Stage.Format.LADDER:
            return _plan_ladder(stage)
        case Stage.Format.GAUNTLET | Stage.Format.SOLO:
            return _plan_gauntlet(stage)
        case Stage.Format.SWISS:
            return _plan_swiss(stage)
        case _:
            return _plan_bracket(stage)


def _plan_round_robin(stage: Stage) -> bool:
    if rest := PartialRound.objects.filter(round__stage=stage).defer("entries").select_related("round").first():
        if rest.round.matches - rest.round.done - rest.round.void <= rounds.PIECE // 2:
            store_piece(stage)
        return True
    while stage.planned_rounds < rounds_of(stage):
        left = _left_in_rounds(stage)
        if _is_far_enough_ahead(left):
            return True
        with transaction.atomic():
            lock_competition(stage.competition_id)
            present = stage.entries.filter(entrant__bot__retired_at=None)
            playing = list(present.filter(entrant__disqualified_by=None).values_list("pk", flat=True))
            game = terms.game_of_stage(stage)
            if len(playing) < game.fewest_seats:
                return False
            maps = rulings.maps_in_play(stage)
            if stage.seats > 2 and game.seats_within(min(stage.seats, len(playing))) != 2:
                is_stored = store_round(stage, _drawn(groups, playing, stage, game, maps))
            else:
                entries = list(present.values_list("pk", flat=True)) if stage.seats == 2 else playing
                size = comb(len(entries), 2)
                wanted = max(ROUNDS_AHEAD - len(left), ceil((MATCHES_AHEAD - sum(left)) / size))
                wanted = min(wanted, rounds_of(stage) - stage.planned_rounds)
                is_stored = store_round_robin(stage, entries, maps, wanted)
                if size > rounds.PIECE:
                    return True
            if not is_stored:
                return True
    return False


def _left_in_rounds(stage: Stage) -> list[int]:
    """How many matches each unfinished round has yet to play."""
    unfinished = Round.objects.filter(stage=stage, matches__gt=F("done") + F("void"))
    return [matches - done - void for matches, done, void in unfinished.values_list("matches", "done", "void")]


def _is_far_enough_ahead(left: Sequence[int]) -> bool:
    return (len(left) >= ROUNDS_AHEAD and sum(left) >= MATCHES_AHEAD) or sum(left) >= rounds.PIECE


def _plan_gauntlet(stage: Stage) -> bool:
    """A solo stage too, which is a gauntlet without references."""
    # A stage that a ruling has reopened keeps the entries that it finished with.
    is_open = stage.continuous and stage.finished_at is None
    # Asked first, so that a build that ends meanwhile is either waited for or admitted.
    awaits_versions = is_open and gauntlets.awaits_versions(stage)
    if is_open and gauntlets.changes_due(stage):
        with transaction.atomic():
            lock_competition(stage.competition_id)
            gauntlets.update_entries(stage)
    while stage.planned_rounds < rounds_of(stage):
        if _is_far_enough_ahead(_left_in_rounds(stage)):
            return True
        with transaction.atomic():
            lock_competition(stage.competition_id)
            entries = gauntlets.entries_to_play(stage)
            if not entries:
                break
            if not store_round(stage, gauntlets.fixtures(stage, entries, stage.planned_rounds + 1)):
                return True
    return awaits_versions


def _plan_swiss(stage: Stage) -> bool:
    """A round is paired from the results of all before it. A later ruling changes points, and never a pairing."""
    if stage.planned_rounds >= rounds_of(stage):
        return False
    unplayed = Match.objects.filter(stage=stage, state__in=UNPLAYED)
    if unplayed.exists():
        return True
    table = standings(scope_of(SYSTEM, stage.competition.slug, stage.number))
    scores = {row.player.entry_id: row.swiss for row in table.rows if row.swiss}
    entries = swiss_results.entries_to_pair(stage, scores)
    if len(entries) < 2:
        return False
    # Outside the lock: a large field takes a second to pair.
    drawn = swiss(entries, rulings.maps_in_play(stage), stage.planned_rounds + 1)
    with transaction.atomic():
        lock_competition(stage.competition_id)
        if not unplayed.exists():
            store_round(stage, drawn.fixtures, bye=drawn.bye)
    return True


def _plan_ladder(stage: Stage) -> bool:
    closing = pinning.closing_of(stage)
    if closing and closing <= timezone.now():
        # Once only: a match that an organiser reruns afterwards does count.
        if stage.finished_at is None:
            with transaction.atomic():
                lock_competition(stage.competition_id)
                if not ladders.close(stage, closing):
                    return True
            # Outside the lock: a large ladder takes seconds to fit.
            ladders.rate(stage, has_closed=True)
        return False
    if _round_is_in_play(stage):
        return True
    ladders.rate(stage)
    if stage.rounds is not None and stage.planned_rounds >= stage.rounds:
        return False
    if stage.learning:
        learning.seal(stage)
    if changes := ladders.changes_due(stage):
        with transaction.atomic():
            lock_competition(stage.competition_id)
            if Stage.objects.filter(pk=stage.pk, planned_rounds=stage.planned_rounds).exists():
                ladders.update_entries(stage, among=changes.keys())
    stranded = {one.entry for one in stranded_on(stage)}
    players = [player for player in ladders.available_entries(stage) if player.entry not in stranded]
    game = terms.game_of_stage(stage)
    if len(players) < game.fewest_seats:
        return True
    if stage.rounds is None and min(player.games for player in players) >= SETTLED_GAMES and _rated_lately(stage):
        return True
    store_round(stage, _drawn(ladder, players, stage, game, rulings.maps_in_play(stage)))
    return True


def _drawn(
    draw: Callable[..., Iterator[Fixture]], players: Sequence[object], stage: Stage, game: Game, maps: Sequence[int]
) -> Iterator[Fixture]:
    """The next round. With too few players for the stage's seats, it has the largest matches that the game takes."""
    seats = game.seats_within(min(stage.seats, len(players)))
    number = stage.planned_rounds + 1
    seed = _draw_seed(stage)
    if game.scoring_for(seats) is not Scoring.TEAMS:
        met = _meetings(stage) if len(players) <= LARGE_FIELD else _meetings_in(_latest_seatings(stage))
        return draw(players, seats, maps, number, met, seed)
    if not stage.has_sides:  # Its game has been updated since the stage was set up.
        Stage.objects.filter(pk=stage.pk).update(has_sides=True)
    earlier = _latest_seatings(stage)
    known = known_layout(game, seats)
    layouts = [known] if known else usual_layouts(seats)
    return take_sides(draw(players, seats, maps, number, _meetings_in(earlier), seed), layouts, earlier, seed)


def _meetings_in(fixtures: Sequence[Fixture]) -> Meetings:
    return Counter(pair for fixture in fixtures for pair in permutations(fixture.seats, 2))


def _latest_seatings(stage: Stage) -> list[Fixture]:
    """Played or waiting to be. The tallies would not do, since they hold nothing about partners."""
    newest_first = stage.round_set.order_by("-number").values_list("pk", "matches")
    enough = []
    count = 0
    for key, matches in newest_first[:SEATINGS_KEPT]:
        enough.append(key)
        if (count := count + matches) >= SEATINGS_KEPT:
            break
    latest = Match.objects.filter(round__in=enough).order_by("-pk").values("pk")[:SEATINGS_KEPT]
    seats = Seat.objects.filter(match__in=latest).exclude(match__state=Match.State.VOID).order_by("match", "position")
    rows = seats.values_list("match", "match__map", "entry")
    return [
        Fixture(0, map_id, tuple(entry for _, _, entry in seated))
        for (_, map_id), seated in groupby(rows, itemgetter(0, 1))
    ]


def _round_is_in_play(stage: Stage) -> bool:
    """A match that has failed or that no worker can play must not hold up everyone else, nor must any that waits for
    its learning data."""
    unplayed = Match.objects.filter(stage=stage, state__in=UNPLAYED)
    if not unplayed.exists():
        return False
    if unplayed.filter(state=Match.State.RUNNING).exists():
        return True
    stranded = {one.entry for one in stranded_on(stage)}
    stuck = unplayed.filter(Q(state=Match.State.FAILED) | Q(state=Match.State.READY, seats__entry__in=stranded))
    if stranded and stage.learning:
        # Its opponent could learn nothing more, and so not play, until it was over.
        never_played = stuck.filter(state=Match.State.READY).exclude(attempts__state=Attempt.State.REPORTED)
        corrections.void(never_played, None)
    if not stuck.exists():
        return unplayed.exists()
    return unplayed.exclude(pk__in=stuck.values("pk")).exclude(state=Match.State.BLOCKED).exists()


def _rated_lately(stage: Stage) -> bool:
    latest = RatingPoint.objects.filter(round__stage=stage, round__number=stage.planned_rounds)
    return latest.filter(at__gt=timezone.now() - REST).exists()


def _plan_bracket(stage: Stage) -> bool:
    """A round is one game of each series of a wave, so bots can learn, and a show can reveal, game by game."""
    matches = Match.objects.filter(stage=stage)
    if matches.filter(state__in=UNPLAYED).exists():
        return True
    with transaction.atomic():
        lock_competition(stage.competition_id)
        if matches.filter(state__in=UNPLAYED).exists():
            return True
        superseding.reconcile(stage)
        seeds = bracket_results.seeds_of(stage)
        games = bracket_results.games_of(matches)
        drawn = bracket_results.draw(stage, seeds, games, bracket_results.absentees(stage))
        # A game that was scheduled before a ruling has got its place back, and is yet to be played.
        if any(len(bracket_results.games_in(series, games)) > len(series.games) for series in drawn):
            return True
        maps = rulings.maps_in_play(stage)
        fixtures = list(next_games(drawn, seeds, maps[stage.planned_rounds % len(maps)]))
        if not fixtures:
            return False
        due_keys = {fixture.series for fixture in fixtures}
        due = [series for series in drawn if series.slot.key in due_keys]
        label = " and ".join(dict.fromkeys(series.slot.title for series in due))
        game = 1 + max(len(series.games) for series in due)
        store_round(stage, fixtures, f"{label}, game {game}" if stage.best_of > 1 or game > 1 else label)
    return True


def _meetings(stage: Stage) -> Meetings:
    """Played or waiting to be: the sum does not depend on how far the workers have got."""
    tallies = PairTally.objects.filter(stage=stage, entry__active=True, opponent__active=True)
    played = tallies.values_list("entry", "opponent").annotate(games=Sum(F("wins") + F("draws") + F("losses")))
    met = Counter({(entry, opponent): games for entry, opponent, games in played})
    waiting = defaultdict(list)
    for match, entry in Seat.objects.filter(match__stage=stage, match__state__in=UNPLAYED).values_list(
        "match", "entry"
    ):
        waiting[match].append(entry)
    met.update(pair for entries in waiting.values() for pair in permutations(entries, 2))
    return met


def _draw_seed(stage: Stage) -> int:
    return derive_seed(stage.seed, "draw", stage.planned_rounds + 1)
