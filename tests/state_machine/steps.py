"""Everything that can happen to a competition, through the real commands. A refusal is one of the right outcomes."""

from contextlib import contextmanager, nullcontext, suppress
from copy import deepcopy
from datetime import timedelta
from functools import partial
from random import Random

import pytest
from django.core.cache import cache
from django.db import transaction
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from games.errors import InputError
from games.registry import find_game
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import (
    accounts,
    archiving,
    bot_settings,
    competitions,
    embargo,
    entering,
    membership,
    rulings,
    secret_maps,
    stages,
    teams,
)
from orchestrator.competitions.rulings import MatchFilter
from orchestrator.errors import Forbidden, Invalid
from orchestrator.matches import lifecycle
from orchestrator.matches.leases import StaleAttempt
from orchestrator.models import Attempt, Bot, Match, Stage, Team, User
from tests import events, factories
from tests.state_machine.observations import archived_record, everything
from tests.state_machine.recount import Decision, Owners, Record

NAMES = ("alice", "bob", "carol", "dave", "erin")
FORMATS = {
    "round-robin": {"rounds": 2},
    "groups": {"rounds": 2, "seats": 3},
    "ladder": {"format": "ladder", "rounds": 4},
    "single-elimination": {"format": "single-elimination", "best_of": 3},
    "double-elimination": {"format": "double-elimination"},
    "swiss": {"format": "swiss"},
    "gauntlet": {"format": "gauntlet", "against": ["house:rush"], "rounds": 2},
    "continuous": {"format": "solo", "rounds": 2, "continuous": True},
}
GAMES = {"groups": "robocode", "continuous": "toys/alone"}
ABILITIES = factories.ABILITIES | {"game:robocode": "1", "game:toys": "1"}

names = st.sampled_from(NAMES)
picks = st.integers(0, 1000)
kinds = st.sampled_from(["rerun", "void", "disqualify"])
scopes = st.sampled_from(["match", "bot", "map", "stage"])
team_changes = st.lists(
    st.tuples(st.sampled_from(["share", "join", "take", "remove"]), names, picks), min_size=2, max_size=6
)


@contextmanager
def unless_refused():
    with suppress(InputError):
        yield


def pick(rows, index):
    rows = list(rows)
    return rows[index % len(rows)] if rows else None


def owner(name):
    return viewer_of(User.objects.get(username=name))


def is_active(bot):
    return Bot.objects.get(name=bot).retired_at is None


def change_bot(person, bot, **changes):
    row = Bot.objects.get(name=bot)
    settings = {"name": bot, "description": "", "is_public": True, "team": row.team.public_id if row.team else ""}
    bot_settings.change_bot(owner(person), row.public_id, **settings | changes)


class Steps(RuleBasedStateMachine):
    format = ""

    def __init__(self):
        super().__init__()
        self.example = transaction.atomic()
        self.example.__enter__()
        cache.clear()
        self.record = Record()
        self.held = []
        self.chosen = dict.fromkeys(NAMES, 1)
        self.chosen_by_deadline = None
        self.late = set()
        self.released_through = {1: 0, 2: 0}
        self.owners = Owners(NAMES)
        self.archived = None
        self.owners_when_archived = None

    def teardown(self):
        transaction.set_rollback(True)
        self.example.__exit__(None, None, None)

    @initialize(hidden=st.booleans(), learning=st.booleans(), final=st.booleans(), started=st.booleans(), seed=picks)
    def announce(self, hidden, learning, final, started, seed):
        self.chance = Random(seed)
        game = GAMES.get(self.format, "planet-wars")
        competitions.create_competition(SYSTEM, "Cup", game)
        competitions.add_maps(SYSTEM, "cup", find_game(game).maps()[:2])
        for name in NAMES:
            user = User.objects.create(username=name)
            entering.enter_bot(viewer_of(user), "cup", factories.make_bot(name, user, game).public_id)
        first = FORMATS[self.format] | {"hidden": hidden, "learning": learning, "deadline": events.in_an_hour()}
        events.add_stage(**first, follows_on=True)
        factories.make_ready()
        if seed % 2 and game == "planet-wars":
            secret_maps.add_secret_maps(SYSTEM, "cup", 1, [find_game(game).generate_map(10**6 + seed)])
        if final and game == "toys/alone":
            events.add_stage(format="solo", take=3, hidden=not hidden, follows_on=True)
        elif final:
            events.add_stage(format="single-elimination", take=3, hidden=not hidden, follows_on=True, seats=2)
        if self.format in ("ladder", "continuous"):
            self.tick()
        elif started:
            self.pass_the_deadline()
            self.play(6)

    # Authors

    @rule(name=names)
    def upload(self, name):
        with unless_refused():
            self.chosen[name] = events.upload(name).number

    @rule(name=names, index=picks)
    def roll_back(self, name, index):
        bot = Bot.objects.get(name=name)
        number = pick(bot.versions.order_by("number"), index).number
        with unless_refused():
            bot_settings.select_version(owner(name), bot.public_id, number)
            self.chosen[name] = number

    @rule(plan=team_changes)
    def change_teams(self, plan):
        """Each change is allowed exactly when the plain record says so."""
        for change, name, index in plan:
            team = pick(sorted(self.owners.members), index)
            if team is None or change == "share":
                self._share(name)
            elif change == "join":
                self._join(name, team)
            elif change == "take":
                self._take(pick(self.owners.members[team], self.chance.randrange(60)), team)
            else:
                members = self.owners.members[team]
                self._remove(self.chance.choice(members), self.chance.choice(members), team)

    def _share(self, name):
        """They found a team, with someone else in it, and give it their bot."""
        team = f"{name}'s"
        if team not in self.owners.members:
            teams.create_team(owner(name), team)
            self.owners.members[team] = [name]
            self._join(self.chance.choice(NAMES), team)
        for member in self.owners.members[team]:
            if self.owners.team_of[member] is None and self.owners.author[member] == member and is_active(member):
                change_bot(member, member, team=Team.objects.get(name=team).public_id)
                self.owners.team_of[member] = team

    def _join(self, name, team):
        teams.join_team(owner(name), Team.objects.get(name=team).join_code)
        if name not in self.owners.members[team]:
            self.owners.members[team].append(name)

    def _take(self, name, team):
        if bot := next((bot for bot in NAMES if self.owners.team_of[bot] == team and is_active(bot)), None):
            allowed = self.owners.may_take(name, bot)
            with nullcontext() if allowed else pytest.raises(Forbidden):
                change_bot(name, bot, team="")
                self.owners.take(name, bot)

    def _remove(self, name, member, team):
        row = Team.objects.get(name=team)
        allowed = self.owners.may_remove(name, member, team)
        with nullcontext() if allowed else pytest.raises(Forbidden):
            teams.remove_from_team(owner(name), row.public_id, member)
        if allowed:
            self.owners.remove(name, member, team)
            with pytest.raises(Invalid, match="No team has that code"):
                teams.join_team(owner(member), row.join_code)

    @rule()
    def retire(self):
        with unless_refused():
            bot_settings.retire_bot(owner("erin"), Bot.objects.get(name="erin").public_id)

    # Time and workers

    @precondition(lambda self: self.chosen_by_deadline is None)
    @rule()
    def pass_the_deadline(self):
        self.chosen_by_deadline = dict(self.chosen)
        events.two_hours_pass()

    @rule()
    def tick(self):
        factories.make_worker(abilities=ABILITIES)
        factories.tick()

    @rule(count=st.integers(1, 8))
    def play_some(self, count):
        self.play(count)

    def play(self, count):
        """Returns how many were played."""
        played = 0
        idle = 0
        while played < count and idle < 3:
            self.tick()
            ready = list(Match.objects.filter(state="ready").order_by("pk")[: count - played])
            for match in ready:
                self._report(match, self._claim(match))
            played += len(ready)
            idle = 0 if ready else idle + 1
        return played

    @rule(index=picks)
    def begin_a_match(self, index):
        self.tick()
        if match := pick(Match.objects.filter(state="ready").order_by("pk"), index):
            self.held.append((match, self._claim(match)))

    @precondition(lambda self: self.held)
    @rule(index=picks)
    def end_a_match(self, index):
        """Perhaps long after its lease was lost, or a ruling took it away."""
        with suppress(StaleAttempt):
            self._report(*self.held.pop(index % len(self.held)))

    @precondition(lambda self: self.held)
    @rule()
    def lose_the_leases(self):
        Attempt.objects.filter(state="running").update(lease_until=timezone.now() - timedelta(seconds=1))
        lifecycle.expire_leases()

    @rule(index=picks)
    def fail_for_good(self, index):
        if match := pick(Match.objects.filter(state="ready").order_by("pk"), index):
            while Match.objects.filter(pk=match.pk, state="ready").exists():
                order = self._claim(match)
                lifecycle.fail(factories.make_worker(abilities=ABILITIES), order.attempt, "The referee crashed.")

    def _claim(self, match):
        return lifecycle.claim(factories.make_worker(abilities=ABILITIES), match.public_id)

    def _report(self, match, order):
        points = [self.chance.randrange(4) for _ in order.seats]
        ranks = [1 + sum(other > own for other in points) for own in points]
        writes = [{"games": order.attempt.encode()} if seat.keep_writes else {} for seat in order.seats]
        factories.report(order, ranks, writes=writes)
        if self.chosen_by_deadline and match.stage.format == "ladder" and not self.record.reports[match.public_id]:
            self.late.add(match.public_id)
        seated = match.seats.values_list("bot__name", flat=True)
        self.record.reports[match.public_id].append(dict(zip(seated, ranks, strict=True)))

    # Organisers

    @rule(kind=kinds, scope=scopes, index=picks)
    def make_a_ruling(self, kind, scope, index):
        self._rule(kind, scope, index)

    def _rule(self, kind, scope, index):
        """Returns its id, if it can be undone."""
        match = pick(Match.objects.filter(kind="stage").order_by("pk"), index)
        if match is None:
            return None
        name = pick(match.seats.all(), index).bot.name
        wanted, lookup = {
            "match": (MatchFilter(match=match.public_id), {"pk": match.pk}),
            "bot": (MatchFilter(bot=name), {"seats__bot__name": name}),
            "map": (MatchFilter(map=match.map.name), {"map": match.map}),
            "stage": (MatchFilter(stage=match.stage.number), {"stage": match.stage}),
        }[scope]
        fitting = Match.objects.filter(kind="stage", **lookup)
        if kind == "rerun":
            done = fitting.filter(state="done").exclude(seats__bot__retired_at__isnull=False)
            decision = Decision(struck={one.public_id: len(self.record.reports[one.public_id]) for one in done})
        elif kind == "void":
            decision = Decision(voided={one.public_id for one in fitting})
        else:
            decision = Decision(disqualified=name)
        with unless_refused():
            if kind == "disqualify":
                ruling = rulings.disqualify(SYSTEM, "cup", name, "Because.")
            else:
                ruling = rulings.rule_on_matches(SYSTEM, "cup", kind, wanted, "Because.")
            if decision != Decision():
                self.record.decisions[ruling] = decision
                return ruling
        return None

    @precondition(lambda self: self.record.decisions and not self.archived)
    @rule(index=picks)
    def undo_a_ruling(self, index):
        self._undo(pick(self.record.decisions, index))

    @precondition(lambda self: not self.archived)
    @rule(memory_mb=st.integers(64, 66), number=st.sampled_from([None, 1, 2]), regret=st.booleans())
    def change_the_terms(self, memory_mb, number, regret):
        """It changes no result, and its undo gives every stage its terms back."""
        factories.change_settings(limits={"memory_mb": memory_mb})
        before = list(Stage.objects.values_list("terms"))
        with unless_refused():
            ruling = rulings.update_terms(SYSTEM, "cup", "Why.", stage=number)
            if regret:
                rulings.undo_ruling(SYSTEM, "cup", ruling)
                assert list(Stage.objects.values_list("terms")) == before

    def _undo(self, ruling):
        rulings.undo_ruling(SYSTEM, "cup", ruling)
        del self.record.decisions[ruling]

    @precondition(lambda self: not self.archived)
    @rule(plan=st.lists(st.tuples(kinds, scopes, picks, st.integers(0, 12)), min_size=1, max_size=3))
    def rule_and_regret(self, plan):
        """Once all is over, rulings that are undone, in any order, leave no trace in any result."""
        self.finish()
        if Stage.objects.exclude(state="finished").exists():
            return
        before = everything()
        made = []
        for kind, scope, index, games in plan:
            made.append(self._rule(kind, scope, index))
            self.play(games)
        self.chance.shuffle(made)
        for ruling in filter(None, made):
            self._undo(ruling)
        assert self.play(100) == 0
        assert everything() == before

    @rule(number=st.sampled_from([1, 2]))
    def release_a_round(self, number):
        with unless_refused():
            self.released_through[number] = embargo.release_round(SYSTEM, "cup", number)

    @rule()
    def archive_or_reopen(self):
        if not self.archived:
            self.finish()
            for number in (1, 2):
                with unless_refused():
                    embargo.lift_embargo(SYSTEM, "cup", number)
        with unless_refused():
            archiving.set_archived(SYSTEM, "cup", not self.archived)
            self.archived = None if self.archived else archived_record()
            self.owners_when_archived = deepcopy(self.owners) if self.archived else None

    @rule(name=names, plan=team_changes)
    def archive_and_move_on(self, name, plan):
        """What belongs to the competition is refused. What belongs to its people goes ahead, and must not show."""
        if not self.archived:
            self.archive_or_reopen()
        if not self.archived:
            return
        bot_id = Bot.objects.get(name=name).public_id
        person = min(self.owners.of(name))
        changes = [
            partial(entering.withdraw_bot, owner(person), "cup", bot_id),
            partial(membership.remove_member, SYSTEM, "cup", name),
            partial(rulings.disqualify, SYSTEM, "cup", name, "Because."),
        ]
        if is_active(name):
            changes.append(partial(change_bot, person, name, name="renamed"))
        for change in changes:
            with pytest.raises(Invalid, match="is archived"):
                change()
        self.change_teams(plan)
        accounts.update_profile(owner(name), organisation=f"School {self.chance.random()}", country="Peru")
        self.upload(name)
        self.retire()
        assert archived_record() == self.archived
        self.archive_or_reopen()

    @precondition(lambda self: not self.archived)
    @rule()
    def finish(self):
        """Nothing is left stuck: given working workers and a ruling on what failed, every stage comes to its end."""
        if self.chosen_by_deadline is None:
            self.pass_the_deadline()
        self.lose_the_leases()
        with unless_refused():
            rulings.rule_on_matches(SYSTEM, "cup", "rerun", MatchFilter(fault="failed"), "Mended.")
        while self.play(500) or self._release_what_holds_a_bracket():
            pass
        assert not Match.objects.filter(kind="stage", state__in=[*Match.OPEN, "failed"]).exists()
        for stage in Stage.objects.exclude(state="finished"):
            with unless_refused():
                stages.start_stage(SYSTEM, "cup", stage.number)
                raise AssertionError(f"Nothing kept {stage} from starting.")
            assert stage.state == "pending"

    def _release_what_holds_a_bracket(self):
        """A released game that is yet to be played waits for the release of the hidden games that lead to it."""
        waiting = Match.objects.filter(stage__state="running", round__released=True, superseded=True, accepted=None)
        for stage in Stage.objects.filter(hidden=True, pk__in=waiting.values("stage")):
            embargo.lift_embargo(SYSTEM, "cup", stage.number)
            return True
        return False
