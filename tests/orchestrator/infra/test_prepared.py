import pytest

from orchestrator.infra import prepared
from orchestrator.models import Attempt, Map, Match, Round
from tests.factories import claim, make_competition

pytestmark = pytest.mark.django_db


def test_a_select_answers_each_call_with_its_own_arguments_as_text():
    competition = make_competition(start=False).competition

    def named(key, name):
        return [row.name for row in prepared.select(Map, {"competition": key, "name": name}, ("name",))]

    answers = [named(competition.pk, name) for name in ("map1", "map2", "' OR ''='")]

    assert answers == [["map1"], ["map2"], []]
    assert named(competition.pk + 1, "map1") == []


def test_a_select_reads_what_the_orm_reads_with_its_relations_in_one_query(django_assert_num_queries):
    make_competition()
    claim(Match.objects.filter(state="ready").first())
    expected = Attempt.objects.get()
    only = ("lease_until", "files", "match__round__released", "match__competition__slug", "match__bot__name")

    with django_assert_num_queries(1):
        [attempt] = prepared.select(Attempt, {"public_id": expected.public_id}, only)
        assert attempt.lease_until == expected.lease_until
        assert attempt.files == expected.files
        assert attempt.match.round.released is True
        assert attempt.match.competition.slug == "cup"
        assert attempt.match.bot is None


def test_an_update_says_whether_its_condition_held():
    round_ = make_competition().round_set.first()

    assert not prepared.update(Round, {"id": round_.pk, "released": False}, label="no")
    assert prepared.update(Round, {"id": round_.pk, "released": True}, label="yes")
    assert prepared.add(Round, round_.pk, "void", 2) == 2
    assert list(Round.objects.values_list("label", "void")) == [("yes", 2), ("", 0)]
