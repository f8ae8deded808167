"""Every game, against OpenSpiel itself."""

import pytest

from games.errors import InputError
from games.openspiel.catalogue import entries
from games.openspiel.family import members
from games.registry import find_game

LEFT_OUT = {
    *("players", "numPlayers", "rng_seed", "instances_file", "boards_file", "calcOddsNumSims", "handReaches"),
    *("ansi_color_output", "egocentric_obs_tensor", "plain_obs_tensor", "string_rep"),
}


def test_the_catalogue_has_every_competitive_game_with_its_parameters(in_runtime):
    theirs = in_runtime("describe.py", None)

    assert entries().keys() == theirs.keys()
    for name, entry in entries().items():
        parameters = {key: value for key, value in theirs[name]["parameters"].items() if key not in LEFT_OUT}
        assert (entry.parameters, entry.search) == (parameters, theirs[name]["search"]), name
        assert find_game(f"openspiel/{name}").usual_seats == theirs[name]["players"]


def test_about_twenty_come_first_and_all_have_a_picture():
    assert 18 <= sum(member.featured for member in members()) <= 24
    assert all(member.picture.is_file() and member.summary for member in members())


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [("connect_four", "rows", "0"), ("go", "board_size", "20"), ("negotiation", "num_items", "0")],
)
def test_a_wrong_parameter_is_refused_with_no_runtime(name, option, value):
    with pytest.raises(InputError, match=f"`{option}` cannot be '{value}'"):
        find_game(f"openspiel/{name}").checked_options({option: value})


@pytest.mark.heavy
def test_no_seat_is_told_more_than_its_own_information(in_runtime):
    wanted = {name: entry.withheld for name, entry in entries().items()}
    # Its solver takes seconds over each deal.
    wanted["bridge(use_double_dummy_result=False)"] = wanted.pop("bridge")
    wanted |= {"goofspiel(imp_info=True)": "", "laser_tag(fully_obs=False)": ""}

    found = in_runtime("probe_views.py", wanted)

    for name, facts in found.items():
        assert facts["keys"] == sorted(["seat", "observation", "legal", *(["history"] if facts["open"] else [])]), name
    assert {name: facts["example"] for name, facts in found.items() if facts.get("leaks")} == {}
    # In these two the whole deal is one step, and every action is public, so no change can go unseen.
    assert {name for name, facts in found.items() if facts.get("hidden") == 0} <= {"bargaining", "tarok"}


def test_the_probe_finds_the_cards_that_go_fish_would_show(in_runtime):
    assert in_runtime("probe_views.py", {"go_fish": ""})["go_fish"]["leaks"] > 0


@pytest.mark.heavy
@pytest.mark.parametrize("group", sorted({entry.group for entry in entries().values()}))
def test_every_game_plays_with_its_fewest_and_its_most_seats(play, group):
    for name, entry in entries().items():
        for seats in {min(entry.seats), max(entry.seats)} if entry.group == group else ():
            report, replay = play(name, *["house:random"] * seats, hands=1, swap_seats=False)

            assert [seat.fault for seat in report.seats] == [None] * seats, name
            assert len(replay["frames"]) > 1, name


def test_only_a_game_with_a_deal_describes_its_options_by_hands_and_deals():
    def described(name):
        return " ".join(option.description for option in entries()[name].options)

    assert "hands" in described("kuhn_poker")
    assert "deals" in described("kuhn_poker")
    assert "hands" not in described("connect_four")
    assert "deals" not in described("connect_four")
