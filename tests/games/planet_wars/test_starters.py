import pytest

from games import bundles
from games.planet_wars.game import GAME


def play_starter(arena, language):
    starter = arena.build("starter", bundles.files_in(GAME.starters[language]))
    assert starter.program.language == language
    assert "warning" not in starter.log.lower()
    return arena.play(starter, arena.house("random"), GAME.maps()[0])


@pytest.fixture(scope="module")
def in_python(arena):
    return play_starter(arena, "python")


def test_the_python_starter_beats_the_random_bot(in_python):
    assert [seat.rank for seat in in_python.report.seats] == [1, 2]


@pytest.mark.parametrize("language", ["cpp", "java", "javascript", "rust", "go"])
def test_a_starter_builds_cleanly_and_plays_the_same_game_as_the_python_one(arena, in_python, language):
    played = play_starter(arena, language)

    assert played.files[played.report.replay] == in_python.files[in_python.report.replay]
