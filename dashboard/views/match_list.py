"""The matches behind any number on a stage's pages."""

from collections.abc import Callable, Sequence
from html import escape
from operator import attrgetter

from django.http import HttpResponseBase

from dashboard import filters
from dashboard.analysis import columns
from dashboard.analysis.columns import game_score
from dashboard.analysis.links import Links
from dashboard.analysis.pages import download, respond
from dashboard.analysis.tables import Column, Table, Value
from dashboard.live.pages import live
from dashboard.middleware import Request
from games.plurals import counted
from orchestrator.reads import matches
from orchestrator.reads.competitions import Player, Scope
from orchestrator.reads.matches import ANY_FAULT, FAULTS, MAX_TURNS, RESULTS, MatchLine, SeatLine, Selection
from orchestrator.reads.records import joined_kind

PAGE = 50
SEATS_NAMED = 3
LINKED_FILTERS = {"rank": "Rank", "place": "Place in a round", "min_turns": "Turns, at least", "max_turns": "at most"}
"""Other pages' counts link to these. Each has a control only while it is in use."""


@live
def page(request: Request, slug: str) -> HttpResponseBase:
    scope = filters.scope(request, slug)
    wanted = _selection(request, scope)
    if filters.choice(request, "csv", ["matches"]):
        return download(scope.competition.slug, "matches", _table(scope, wanted, []).csv(matches.every(scope, wanted)))
    found = matches.page(scope, wanted, PAGE, request.GET.get("before", ""))
    names = scope.seat_names or [str(seat) for seat in range(1, scope.stage.seats + 1)]
    seats = [(str(seat), name) for seat, name in enumerate(names, start=1)]
    controls = [
        filters.bot_picker(request, scope, "bot", "Bot", "Any"),
        filters.bot_picker(request, scope, "opponent", "Against", "Anyone"),
        filters.map_picker(request, scope),
        filters.picker(request, "result", "Result", "Any", ((name, name.capitalize()) for name in RESULTS)),
        filters.picker(request, "fault", "Fault", "–", ((name, name.capitalize()) for name in (ANY_FAULT, *FAULTS))),
        filters.picker(request, "seat", "Seat", "Any", seats),
        filters.box(request, "from", "From round", 1),
        filters.box(request, "to", "to"),
        *(filters.box(request, name, label) for name, label in LINKED_FILTERS.items() if request.GET.get(name)),
    ]
    if scope.stage.is_solo:
        controls = [control for control in controls if control.name not in ("opponent", "result", "seat")]
    if wanted.since:
        controls.append(filters.picker(request, "since", "Matches", "All", [(wanted.since, "Only the latest")]))
    pair = ""
    if wanted.bot and wanted.opponent:
        pair = Links(scope).pairing(_named(request, "bot", wanted.bot), _named(request, "opponent", wanted.opponent))
    title = _title(scope, wanted, found, is_first_page=not request.GET.get("before"))
    tables = [_table(scope, wanted, found.matches)]
    context = {"found": found, "controls": controls, "pair": pair, "title": title, "records": joined_kind(scope)}
    return respond(request, "analysis/matches.html", scope, tables, **context)


def _named(request: Request, name: str, entries: Sequence[Player]) -> str:
    """One version of the bot, if that was asked for, and otherwise all."""
    return entries[0].key if request.GET[name] == entries[0].key else entries[0].handle


def _title(scope: Scope, wanted: Selection, found: matches.Page, is_first_page: bool) -> str:
    total = found.total
    if total is None and scope.is_large and wanted.describes_a_seat and not (wanted.bot or wanted.opponent):
        # Counting would walk through most of the stage.
        if found.older or not is_first_page:
            return "Matches"
        total = len(found.matches)
    if total is None:
        total = matches.count(scope, wanted)
    return f"More than {matches.MAX_COUNTED:,} matches" if total is None else counted(total, "match", "matches")


def _selection(request: Request, scope: Scope) -> Selection:
    bot = filters.entries(request, scope, "bot")
    opponent = filters.entries(request, scope, "opponent")
    seat = filters.number(request, "seat", most=scope.stage.seats)
    return Selection(
        bot=bot,
        opponent=opponent,
        map=filters.game_map(request, scope),
        first_round=filters.number(request, "from"),
        last_round=filters.number(request, "to"),
        result=filters.choice(request, "result", RESULTS),
        fault=filters.choice(request, "fault", [ANY_FAULT, *FAULTS]),
        seat=seat - 1 if seat else None,
        rank=filters.number(request, "rank", most=scope.stage.seats),
        place=filters.number(request, "place", most=scope.stage.seats),
        min_turns=filters.number(request, "min_turns", most=MAX_TURNS),
        max_turns=filters.number(request, "max_turns", most=MAX_TURNS),
        since=request.GET.get("since", ""),
    )


def _table(scope: Scope, wanted: Selection, rows: Sequence[MatchLine]) -> Table[MatchLine]:
    links = Links(scope)
    named = {player.entry_id for player in (*wanted.bot, *wanted.opponent)}

    def side(match: MatchLine, seat: SeatLine) -> str:
        html = f"<small>{seat.rank}.</small>" if scope.stage.is_free_for_all else ""
        html += columns.chip(seat)
        if seat.fault:
            html += f'<span class="badge bad">{escape(seat.fault)}</span>'
        if scope.stage.is_solo:
            html += f'<span class="verdict">scored {game_score(seat.score)}</span>'
        classes = "side" if seat.rank == 1 else "side beaten"
        return f'<span class="{classes}">{html}</span>'

    def outcome(match: MatchLine) -> str:
        html = ""
        for at, seats in enumerate(placed := match.placed_sides):
            if at >= SEATS_NAMED and not any(seat.entry_id in named for seat in seats):
                continue
            if at and not scope.stage.is_free_for_all:
                verdict = "drew with" if seats[0].rank == placed[at - 1][0].rank else "beat"
                html += f'<span class="verdict">{verdict}</span>'
            html += '<span class="verdict">and</span>'.join(side(match, seat) for seat in seats)
        return f'<a class="outcome" href="{links.match(match.id)}">{html}</a>'

    def of_seat(position: int, field: str) -> Callable[[MatchLine], Value]:
        return lambda match: getattr(match.seats[position], field) if position < len(match.seats) else None

    shown: list[Column[MatchLine]] = [
        Column("Match", attrgetter("id"), None),
        Column("Round", attrgetter("round"), classes="rank"),
        Column("Result", None, outcome, classes="text"),
        Column("Map", attrgetter("map"), "{}" if scope.competition.has_maps else None, classes="map-name wide-only"),
        columns.turns("Length", scope.competition.game, attrgetter("turns"), "num wide-only"),
        Column("Winner", lambda match: " and ".join(seat.name for seat in match.winning_side), None),
        Column(
            "Watch",
            None,
            lambda match: "Replay" if match.has_replay else "Details",
            lambda match: links.match(match.id),
            '<span class="visually-hidden">Watch</span>',
            "actions wide-only",
        ),
    ]
    for position in range(scope.stage.seats):
        for title, field in (("Bot", "name"), ("Rank", "rank"), ("Score", "score"), ("Fault", "fault")):
            shown.append(Column(f"{title} {position + 1}", of_seat(position, field), None))
        if scope.stage.has_sides:
            shown.append(Column(f"Side {position + 1}", of_seat(position, "side"), None))
    return Table("matches", "Matches", shown, rows, identify=lambda match: (match.id, 0))
