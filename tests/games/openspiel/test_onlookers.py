"""What onlookers and a person are shown while a match runs."""

import json
import random

import pytest

from tests.support.streams import Onlooker

RANDOM = "house:random"


def test_onlookers_see_no_card_until_the_replay(play, monkeypatch):
    onlooker = Onlooker(monkeypatch)

    _, replay = play("leduc_poker", RANDOM, RANDOM, hands=4)

    _, frames = onlooker.seen()
    assert len(frames) == len(replay["frames"])
    assert {card for frame in frames for card in frame["cards"]} == {"?"}
    assert "?" not in {card for frame in replay["frames"] for card in frame["cards"]}


def test_a_person_sees_their_own_card_and_the_others_only_at_a_showdown(play, monkeypatch):
    onlooker = Onlooker(monkeypatch, lambda question: question.choices[-1], seat=1)

    _, replay = play("leduc_poker", RANDOM, RANDOM, hands=6, swap_seats=False)

    for seen, whole in zip(onlooker.seen()[1], replay["frames"], strict=True):
        own = whole["seats"].index(1)
        is_showdown = "returns" in whole and not any(whole["folded"])
        assert seen["cards"][own] == whole["cards"][own]
        assert seen["cards"][1 - own] == (whole["cards"][1 - own] if is_showdown else "?")


def test_of_a_hidden_game_with_no_board_onlookers_are_not_shown_the_state(play, monkeypatch):
    onlooker = Onlooker(monkeypatch)

    _, replay = play("liars_dice", RANDOM, RANDOM, hands=2)

    shown = json.dumps(onlooker.seen()[1])
    states = set(replay["frames"])
    assert states
    assert not any(json.dumps(state) in shown for state in states)


def test_a_person_is_told_how_the_last_hand_ended_while_they_play_the_next(play, monkeypatch):
    onlooker = Onlooker(monkeypatch, lambda question: question.choices[-1])

    play("liars_dice", RANDOM, RANDOM, hands=2, swap_seats=False)

    frames = onlooker.seen()[1]
    assert "In the last hand" not in frames[0]
    assert "In the last hand you got" in next(frame for frame in frames if frame.startswith("Hand 2"))


@pytest.mark.parametrize("name", ["tic_tac_toe", "connect_four", "othello", "breakthrough", "checkers", "hex", "go"])
def test_every_move_on_a_drawn_board_has_places_of_its_own(play, monkeypatch, name):
    chance = random.Random(1)
    onlooker = Onlooker(monkeypatch, lambda question: chance.choice(question.choices))

    play(name, RANDOM, RANDOM, max_turns=16, hands=1, swap_seats=False)

    assert onlooker.questions
    for question in onlooker.questions:
        places = [str(choice.at) for choice in question.choices if "pass" not in choice.name.lower()]
        assert "[]" not in places
        assert len(set(places)) == len(places)
