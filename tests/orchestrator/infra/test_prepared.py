import pytest

from orchestrator.infra import prepared
from orchestrator.models import Map, Round
from tests.factories import make_competition

pytestmark = pytest.mark.django_db


def test_a_prepared_query_answers_each_call_with_its_own_arguments_as_text():
    competition = make_competition(start=False).competition
    named = prepared.select(lambda key, name: Map.objects.filter(name=name, competition=key).values_list("name"))

    answers = [named(competition.pk, name) for name in ("map1", "map2", "' OR ''='")]

    assert answers == [[("map1",)], [("map2",)], []]
    assert named(competition.pk + 1, "map1") == []


def test_a_query_that_computes_with_an_argument_is_refused_rather_than_frozen():
    after = prepared.select(lambda number: Round.objects.filter(number=number + 1))

    with pytest.raises(TypeError, match="Argument 1"):
        after(1)


def test_an_update_says_whether_its_condition_held():
    round_ = make_competition().round_set.first()

    assert not prepared.update(Round, {"id": round_.pk, "released": False}, label="no")
    assert prepared.update(Round, {"id": round_.pk, "released": True}, label="yes")
    assert prepared.add(Round, round_.pk, "void", 2) == 2
    assert list(Round.objects.values_list("label", "void")) == [("yes", 2), ("", 0)]
