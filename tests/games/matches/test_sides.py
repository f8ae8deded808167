from dataclasses import replace

import pytest

from games.errors import HostFailure, InputError
from games.folder.manifest import parse_manifest
from games.interface import Outcome, Scoring, SeatOutcome
from games.matches.sides import check_sides, layout_of
from tests.support.toy_family import toy

TEAMS = toy("teams", 2, 4, scoring=Scoring.TEAMS)


def outcome(ranks, sides):
    return Outcome([SeatOutcome(rank, 0, side=side) for rank, side in zip(ranks, sides, strict=True)], 1, "", [])


@pytest.mark.parametrize(
    ("game", "ranks", "sides", "problem"),
    [
        (TEAMS, (1, 1, 3, 3), [None] * 4, "gave seat 0 no `side`"),
        (TEAMS, (1, 1, 3, 3), (0, 0, 1, None), "gave seat 3 no `side`"),
        (TEAMS, (1, 2, 3, 3), (0, 0, 1, 1), "seats 0 and 1 the same side but different ranks"),
        (TEAMS, (1, 1, 1, 1), (0, 0, 0, 0), "every seat on one side"),
        (replace(TEAMS, sides=[(0, 1, 0, 1)]), (1, 1, 3, 3), (0, 0, 1, 1), r"declares `sides = \[0, 1, 0, 1\]`"),
        (replace(TEAMS, scoring=None), (1, 1, 3, 3), (0, 0, 1, 1), 'does not declare `scoring = "teams"`'),
    ],
)
def test_wrong_sides_are_the_referees_failure(game, ranks, sides, problem):
    check_sides(TEAMS, outcome((3, 1, 3, 1), (7, 2, 7, 2)))
    check_sides(TEAMS, outcome((1, 2), (None, None)))

    with pytest.raises(HostFailure, match=problem):
        check_sides(game, outcome(ranks, sides))


def test_sides_are_numbered_as_they_first_sit():
    assert layout_of([7, 2, 7, 2]) == (0, 1, 0, 1)
    assert layout_of([None, None, None]) == (0, 1, 2)


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ("seats = 4\nsides = [0, 1, 0, 1]", "is for a game with"),
        ('seats = 4\nscoring = "teams"\nsides = [0, 1, 0]', "a list for 3 seats"),
        ('seats = 4\nscoring = "teams"\nsides = [1, 1, 1, 1]', "two different sides"),
        ('seats = 4\nscoring = "teams"\nsides = "pairs"', "gives each seat's side"),
    ],
)
def test_a_manifest_with_wrong_sides_is_refused(keys, problem):
    referee = '\n[referee]\nlanguage = "python"\nentry = "referee.py"'
    right = parse_manifest('name = "T"\nseats = 4\nscoring = "teams"\nsides = [0, 1, 0, 1]' + referee)
    assert right.sides == ((0, 1, 0, 1),)

    with pytest.raises(InputError, match=problem):
        parse_manifest(f'name = "T"\n{keys}{referee}')


def test_seat_counts_are_kept_to_and_named():
    game = toy("crowd", 1, 4, seat_counts=(4, 1, 2))

    assert [game.seats_within(most) for most in (1, 2, 3, 4, 9)] == [1, 2, 2, 4, 4]
    assert [game.scoring_for(seats) for seats in (1, 2, 4)] == ["solo", "duel", "free-for-all"]
    with pytest.raises(InputError, match=r"Crowd is played by 1, 2 or 4 bots, not 3\."):
        game.check_seats(3)
    with pytest.raises(InputError, match=r"Alone is played by 1 bot, not 2\."):
        toy("alone", 1, 1).check_seats(2)
