import pytest
from django.urls import reverse
from django.utils import timezone

from orchestrator.access import SYSTEM
from orchestrator.commands.stages import start_stage
from orchestrator.competitions.stranded import RESTART, stranded_on
from orchestrator.matches import lifecycle
from orchestrator.models import Match, Version, Worker
from tests.events import FOUR
from tests.factories import ABILITIES, make_competition, make_user, make_worker, play, report, tick

pytestmark = pytest.mark.django_db

WITH_JAVA = ABILITIES | {"language:java": "17"}


def play_without_java(passes):
    for _ in range(passes):
        tick()
        for match in Match.objects.filter(state="ready").exclude(needs__contains="java"):
            play(match)


def names_in(matches):
    return set(matches.values_list("seats__bot__name", flat=True))


@pytest.mark.parametrize("learning", [False, True])
def test_a_ladder_goes_on_while_one_bots_worker_is_gone_and_takes_it_back_afterwards(learning):
    ladder = make_competition(FOUR, format="ladder", learning=learning, start=False)
    Version.objects.filter(bot__name="dave").update(language="java")
    java = make_worker("java", abilities=WITH_JAVA)
    start_stage(SYSTEM, "cup")
    play_without_java(3)
    assert ladder.round_set.count() == 1

    Worker.objects.filter(pk=java.pk).update(seen_at=java.seen_at - RESTART)
    play_without_java(8)

    assert [(one.name, one.language) for one in stranded_on(ladder)] == [("dave", "java")]
    assert names_in(Match.objects.filter(state="done", round__number__gt=1)) == {"alice", "bob", "carol"}

    latest = ladder.round_set.count()
    for _ in range(4):
        for match in Match.objects.filter(state="ready"):
            java = make_worker("java", abilities=WITH_JAVA)
            report(lifecycle.claim(java, match.public_id), (1, 2), "java")
        make_worker("java", abilities=WITH_JAVA)
        tick()
    assert "dave" in names_in(Match.objects.filter(round__number__gt=latest))


@pytest.mark.parametrize("trouble", [{"problem": "The disk is full."}, {"suspended_until": timezone.now()}])
def test_a_worker_that_takes_no_work_strands_its_bots_and_operations_names_them(client, trouble):
    organiser = make_user(is_organiser=True)
    make_competition(FOUR, format="ladder", organiser=organiser, start=False)
    Version.objects.filter(bot__name="dave").update(language="java")
    java = make_worker("java", abilities=WITH_JAVA)
    start_stage(SYSTEM, "cup")
    tick()
    client.force_login(organiser)
    page = reverse("manage-operations", args=["cup"])
    assert "Left out of the ladder" not in client.get(page).text

    Worker.objects.filter(pk=java.pk).update(**trouble)
    play_without_java(4)

    assert names_in(Match.objects.filter(state="done", round__number__gt=1)) == {"alice", "bob", "carol"}
    assert "No worker that is taking work has java." in client.get(page).text
    assert client.get("/api/v1/competitions/cup/operations").json()["stranded"] == [
        {"name": "dave", "language": "java", "runtime": ""}
    ]
