"""The columns that many tables share. Each takes functions that find its figure, and its matches, in a row."""

from collections.abc import Callable
from dataclasses import replace
from html import escape

from dashboard.analysis.links import Links
from dashboard.analysis.pictures import score_bar
from dashboard.analysis.tables import MISSING, Column, Row
from orchestrator.reads.competitions import MapName, Player
from orchestrator.reads.matches import SeatLine
from orchestrator.reads.standings import Totals
from orchestrator.stats.scores import Record

LONG_NAME = 20
TAIL = 4
FRAMES_A_SECOND = {"starcraft": 24}
"""The real-time games whose results can be imported. Their turns are frames."""

Matches = Callable[..., str]
"""Takes a row and more filters, and gives the address of those matches."""


def abbreviation(short: str, meaning: str) -> str:
    return f'<abbr title="{escape(meaning)}">{escape(short)}</abbr>'


def chip(bot: Player | SeatLine, address: str = "") -> str:
    """Like the `bot_chip` tag, at a fraction of the cost."""
    name = escape(bot.name)
    tag, href = ("a", f' href="{escape(address)}"') if address else ("span", "")
    text = f"<span>{name}</span>"
    # Long names often differ only at the end, so they are cut in the middle. Plain ASCII splits safely anywhere.
    if len(bot.name) > LONG_NAME and bot.name[-TAIL - 1 :].isascii():
        text = f'<span>{escape(bot.name[:-TAIL])}</span><span class="tail">{escape(bot.name[-TAIL:])}</span>'
    return f'<{tag} class="bot hue-{bot.hue}"{href} title="{name}">{text}</{tag}>'


def rank(find: Callable[[Row], int | None]) -> Column[Row]:
    return Column("Rank", find, "{}", heading=abbreviation("#", "Rank"), classes="rank")


def bot(links: Links, find: Callable[[Row], Player], title: str = "Bot", classes: str = "name") -> Column[Row]:
    return Column(title, lambda row: find(row).name, lambda row: chip(find(row), links.bot(find(row))), classes=classes)


def game_map(links: Links, find: Callable[[Row], MapName]) -> Column[Row]:
    return Column("Map", lambda row: find(row).name, "{}", lambda row: links.map(find(row)), classes="name map-name")


def percentage(
    title: str, find: Callable[[Row], float | None], link: Callable[[Row], str] | None = None, classes: str = "num"
) -> Column[Row]:
    """For a share from 0 to 1."""

    def value(row: Row) -> float | None:
        return None if (share := find(row)) is None else 100.0 * share

    return Column(f"{title} %", value, "{:.1f}%", link, escape(title), classes)


def score(find: Callable[[Row], Totals | Record], matches: Callable[[Row], str]) -> list[Column[Row]]:
    def end(which: int) -> Callable[[Row], float | None]:
        return lambda row: 100 * interval[which] if (interval := find(row).interval) else None

    return [
        percentage("Score", lambda row: find(row).score, matches, "num strong"),
        Column("95% interval", None, lambda row: score_bar(find(row)), classes="wide-only bar"),
        Column("Score low %", end(0), None),
        Column("Score high %", end(1), None),
    ]


def game_score(score: float | None) -> str:
    """A game's own score, or a mean of them, which may be of any size."""
    if score is None:
        return "–"
    return f"{score:,.2f}".removesuffix(".00") if 1 <= abs(score) < 1e15 else f"{score:.4g}"


def points(
    title: str, find: Callable[[Row], float | None], link: Callable[[Row], str] | None = None, classes: str = "num"
) -> Column[Row]:
    """For a game's own scores."""
    return Column(title, find, lambda row: game_score(find(row)), link, classes=classes)


def games(find: Callable[[Row], Totals | Record], matches: Matches, classes: str = "num") -> Column[Row]:
    return Column("Games", lambda row: find(row).games, link=matches, heading="Matches", classes=classes)


def results(find: Callable[[Row], Totals | Record], matches: Matches) -> list[Column[Row]]:
    def column(title: str, result: str, classes: str = "num") -> Column[Row]:
        return Column(
            title,
            lambda row: getattr(find(row), title.lower()),
            link=lambda row: matches(row, result=result),
            heading=abbreviation(title[0], title),
            classes=classes,
        )

    return [column("Wins", "win"), column("Draws", "draw", "num wide-only"), column("Losses", "loss")]


def faults(
    find: Callable[[Row], Totals], matches: Matches, title: str = "Faults", kind: str = "any", classes: str = "num"
) -> Column[Row]:
    """`title` is the name of the figure in `Totals`, capitalised."""
    figure = title.lower().replace(" ", "_")
    return Column(
        title, lambda row: getattr(find(row), figure), link=lambda row: matches(row, fault=kind), classes=classes
    )


def clock_time(turns: float, game: str) -> str:
    """A length as minutes and seconds. Empty for a game that is measured in turns."""
    if game not in FRAMES_A_SECOND:
        return ""
    minutes, seconds = divmod(int(turns / FRAMES_A_SECOND[game]), 60)
    return f"{minutes}:{seconds:02}"


def turns(title: str, game: str, find: Callable[[Row], float | None], classes: str = "num") -> Column[Row]:
    def draw(row: Row) -> str:
        if (count := find(row)) is None:
            return MISSING
        return clock_time(count, game) or f"{count:,.0f}"

    def as_time(row: Row) -> str | None:
        return None if find(row) is None else draw(row)

    heading = abbreviation("Length", f"{title}, in {'minutes and seconds' if game in FRAMES_A_SECOND else 'turns'}")
    also = [Column(f"{title} (m:ss)", as_time)] if game in FRAMES_A_SECOND else []
    return Column(title, find, draw, heading=heading, classes=classes, also=also)


def length(game: str, find: Callable[[Row], Totals], matches: Matches, classes: str = "num") -> Column[Row]:
    return replace(turns("Mean length", game, lambda row: find(row).mean_turns, classes), link=matches)
