"""A bot whose runtime has given way to another, as after an upgrade, is built again when it is next due to play."""

from collections import defaultdict

from orchestrator.infra.guard import UNGUARDED, Guard
from orchestrator.matches import claims, terms
from orchestrator.matches.runtimes import runtimes_in, successors
from orchestrator.models import Match, Seat, Version

from . import lost_files

MATCHES_A_PASS = 2000


def rebuild_for_waiting_matches(guard: Guard = UNGUARDED) -> None:
    ready = Match.objects.filter(state=Match.State.READY, needs__contains="runtime:")
    kinds = {needs: runtimes_in(needs.split(",")) for needs in ready.values_list("needs", flat=True).distinct()}
    replaced = set(successors(runtime for runtimes in kinds.values() for runtime in runtimes))
    if not replaced:
        return
    stuck = ready.filter(needs__in=[needs for needs, runtimes in kinds.items() if runtimes & replaced])
    seated = Version.objects.filter(pk__in=Seat.objects.filter(match__in=stuck).values("version"))
    outdated = [version for version in seated.select_related("bot").defer("log") if replaced & set(version.runtimes)]
    guard.each("Building again", outdated, lost_files.rebuild)
    # The others wait only because their needs were written before their bots were built again.
    others = stuck.exclude(seats__version__in=outdated).select_related("terms", "stage__terms")
    _renew_needs(list(others.order_by("pk")[:MATCHES_A_PASS]), replaced)


def _renew_needs(matches: list[Match], replaced: set[str]) -> None:
    seated = defaultdict(list)
    for seat in Seat.objects.filter(match__in=matches).select_related("version").defer("version__log"):
        if seat.version:
            seated[seat.match_id].append(seat.version)
    by_needs = defaultdict(list)
    for match in matches:
        pinned = terms.of_match(match)
        features = {need for need in match.needs.split(",") if need.startswith("feature:")}
        if match.stage is None:
            # A stage keeps its game's runtime until a ruling moves it. Nobody rules on any other match.
            if pinned.runtime in replaced:
                pinned = terms.renewed(pinned)
                Match.objects.filter(pk=match.pk).update(terms=pinned)
            features |= terms.needs_of(pinned)
        needs = terms.seating_needs(pinned, map(terms.bot_needs, seated[match.pk]))
        by_needs[claims.with_features(needs, features)].append(match.pk)
    for needs, keys in by_needs.items():
        Match.objects.filter(pk__in=keys, state=Match.State.READY).update(needs=needs, offered_at=None)
