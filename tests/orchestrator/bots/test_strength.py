import pytest

from orchestrator.access import viewer_of
from orchestrator.bots import strength
from orchestrator.commands.bot_settings import retire_bot
from orchestrator.commands.bots import upload_version
from orchestrator.commands.starting_data import set_starting_data
from orchestrator.commands.strength import start_test, stop_test
from orchestrator.errors import Invalid, NotFound, TooMany
from orchestrator.models import Match, StrengthTest
from orchestrator.reads.strength import report
from orchestrator.stats.sprt import Bounds
from tests.factories import claim, make_bot, make_ready, make_user, play, play_all, tick

pytestmark = pytest.mark.django_db


class Author:
    """Of a bot with two versions."""

    def __init__(self):
        self.bot = make_bot("mine")
        self.viewer = viewer_of(self.bot.owner)
        upload_version(self.viewer, self.bot.public_id, "MyBot.py", b"# second")
        make_ready()
        self.new = self.bot.versions.get(number=2).program["artifact"]

    def start(self, **terms):
        self.test = start_test(self.viewer, self.bot.public_id, f"{self.bot.public_id}@1", **terms)
        tick()

    def new_wins(self, order):
        return [1 if seat.program.artifact == self.new else 2 for seat in order.seats]

    @property
    def report(self):
        return report(self.viewer, self.test)


@pytest.fixture
def author():
    return Author()


def test_a_better_version_is_found_stronger_and_the_rest_is_not_played(author):
    author.start(bounds=Bounds(0, 300))
    play_all(author.new_wins)

    found = author.report
    assert (found.test.verdict, found.record.games, found.lost_games) == ("stronger", 12, [])
    assert found.summary.startswith("mine v2 is stronger than mine v1: at least +")
    assert not Match.objects.filter(state__in=Match.OPEN).exists()
    assert Match.objects.count() <= 20


def test_where_the_seat_decides_neither_is_stronger_and_the_losses_are_listed(author):
    author.start(bounds=Bounds(0, 300))
    play_all((1, 2))

    found = author.report
    assert (found.test.verdict, found.elo, found.pairs) == ("not stronger", 0, (0, 0, 3, 0, 0))
    assert [(game.game, game.seat) for game in found.lost_games] == [(2, 2), (4, 2), (6, 2)]
    assert len({game.map for game in found.lost_games}) == 3


def test_it_is_undecided_at_its_cap(author):
    author.start(max_games=5)

    assert play_all(author.new_wins) == 4
    assert author.report.test.verdict == "undecided"


def test_a_pair_counts_only_once_those_before_it_have_ended(author):
    author.start()
    first, *rest = Match.objects.order_by("ordinal")
    for match in rest:
        play(match, author.new_wins)
    assert author.report.record.games == 0

    play(first, author.new_wins)

    assert author.report.record.games == 1 + len(rest)


def test_a_pair_that_the_site_could_not_play_is_nobodys_loss(author):
    author.start(max_games=4)
    Match.objects.filter(ordinal=0).update(state="failed")
    play_all(author.new_wins)

    found = author.report
    assert (found.test.verdict, found.record.wins, found.record.losses, found.spoilt_pairs) == ("undecided", 2, 0, 1)


def test_learning_data_is_frozen_when_the_test_begins(author):
    set_starting_data(author.viewer, author.bot.public_id, [("before.txt", b"1")])
    author.start()
    set_starting_data(author.viewer, author.bot.public_id, [("after.txt", b"2")])

    order = claim(Match.objects.earliest("pk"))

    assert [(list(seat.read), seat.keep_writes) for seat in order.seats] == [(["before.txt"], False)] * 2


def test_a_second_coordinator_with_an_old_view_plans_nothing_twice(author):
    author.start()
    planned = Match.objects.count()

    strength._plan(StrengthTest.objects.get(), strength.TestProgress(None, {}, planned=0, open=0, spoilt=0))

    assert Match.objects.count() == planned


def test_one_test_runs_at_a_time_within_a_daily_quota_and_only_its_owner_stops_it(author, settings):
    settings.STRENGTH_TESTS_PER_DAY = 2
    author.start()
    with pytest.raises(TooMany, match="still running"):
        author.start()
    with pytest.raises(NotFound):
        stop_test(viewer_of(make_user()), author.test)

    stop_test(author.viewer, author.test)
    assert (author.report.test.verdict, play_all()) == ("undecided", 0)
    author.start()
    stop_test(author.viewer, author.test)

    with pytest.raises(TooMany, match="quota of 2"):
        author.start()


def test_retiring_the_bot_ends_its_test(author):
    author.start()
    retire_bot(author.viewer, author.bot.public_id)

    assert (play_all(), author.report.test.verdict) == (0, "undecided")


def test_a_version_is_not_tested_against_itself(author):
    with pytest.raises(Invalid, match="same version on both sides"):
        start_test(author.viewer, author.bot.public_id, "self")
