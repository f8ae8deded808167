"""A site with something on every page, and a way to find those pages by following links."""

import html
import re
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from django.conf import settings
from django.urls import resolve

from games.matches.replays import write_replay
from games.registry import find_game
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.commands import bots, editor, notices, practice, sources, stages, starting_data, strength, teams
from orchestrator.commands.competitions import set_paused
from orchestrator.models import Bot, Competition, Match, Version
from tests.courses import accept, extend, load, mark_by
from tests.events import add_stage, in_an_hour
from tests.factories import build, by_name, make_bot, make_competition, make_ready, make_user, play, tick
from tests.games.planet_wars import seats
from tests.support.source_jobs import do_source_jobs


def play_in_full(match, ranks=by_name):
    """With a replay that plays, logs, turn times and learning files."""
    outcome, _ = seats.play(match.map.text, [seats.reply([(1, 0, 50)])], [seats.reply([(2, 1, 20)])], 12)
    names = [seat.bot.name for seat in match.seats.all()]
    own = {"log": "looking for a weak planet\n" * 3, "turn_ms": [310, 42, 57, 61, 220, 48, 75, 90, 66, 51, 83, 40]}
    play(
        match,
        ranks,
        turns=12,
        seats=[own] * len(names),
        writes=[{"results.txt": match.public_id.encode()}] * len(names),
        replay=write_replay(match.game, match.map.name, 1, names, outcome),
    )


def play_some(count, ranks=by_name):
    ready = Match.objects.filter(state="ready").exclude(competition__paused=True).order_by("pk")
    for _ in range(count):
        if not ready.exists():
            tick(), tick()
        if match := ready.first():
            play_in_full(match, ranks)


def furnish(names=("alice", "bob", "carol"), title="Cup", matches=7):
    """Returns someone who runs the site, organises its competitions and owns the first bot."""
    host = make_user("olga", is_superuser=True, organisation="Northern University", country="Norway")
    actor, bot = viewer_of(host), make_bot(names[0], host)
    teams.create_team(actor, "Night Owls")
    starting_data.set_starting_data(actor, bot.public_id, [("book.txt", b"rush: wait, then strike\n")])
    build(Version.objects.get(public_id=bots.upload_version(actor, bot.public_id, "MyBot.py", b"# two").version))
    tick()
    for house in Version.objects.filter(state="queued"):
        build(house)
    play_some(1)
    tick()
    make_competition(names, name=f"Next {title}", organiser=host, start=False)
    make_competition(names, name=f"Knock-out {title}", organiser=host, format="double-elimination")
    play_some(len(names))
    set_paused(actor, Competition.objects.latest("pk").slug, True)
    make_competition(names, name=title, organiser=host, rounds=4, learning=True)
    play_some(matches)
    return host


def furnish_workbench(host):
    """The host's own bot gets a draft, a practice match and a strength test."""
    actor = viewer_of(host)
    bot = Bot.objects.get(owner=host).public_id
    editor.open_version(actor, bot)
    do_source_jobs()
    practice.start_practice(actor, bot, ["self"])
    strength.start_test(actor, bot, "house:rush")
    make_ready()
    tick()
    for match in Match.objects.filter(state="ready", competition=None)[:3]:
        play_in_full(match)


def furnish_course(host):
    """The competition `cup`: a roster, marks, an extension, news, and two bots with the same source."""
    names = [Bot.objects.get(owner=host).name, "dora", "emil"]
    make_competition(names, organiser=host, start=False)
    code = find_game("planet-wars").house_bots["greedy"].all_files()["MyBot.py"]
    for bot in Bot.objects.filter(name__in=names[1:]):
        bots.upload_version(viewer_of(bot.owner), bot.public_id, "MyBot.py", code)
    make_ready()
    add_stage(format="gauntlet", against=["house:rush"], rounds=2, deadline=in_an_hour(), hidden=True)
    load("id,name,section\n1,Dora,A\n2,Emil,B\n")
    accept("dora", "1")
    extend(1, number=2, username="dora", reason="Illness")
    mark_by({"points": 1, "place": 1})
    notices.announce(SYSTEM, "cup", "Welcome.")
    sources.compare_sources(SYSTEM, "cup", 1)
    do_source_jobs()
    stages.start_stage(SYSTEM, "cup")
    tick()
    for match in Match.objects.filter(state="ready", competition__slug="cup")[:2]:
        play_in_full(match)


def page_templates():
    """Each of ours that fills in a frame. The admin's look is Django's own."""
    folder = Path(settings.TEMPLATES[0]["DIRS"][0])
    framed = (path for path in folder.rglob("*.html") if "{% extends" in path.read_text())
    return {name for path in framed if not (name := str(path.relative_to(folder))).startswith("admin/")}


class Tour:
    """Keeps one address for each route, and another whenever it shows a template that none has shown yet."""

    def __init__(self):
        self.shown = set()

    def is_news(self, response):
        parts = {template.name for template in response.templates} | {response.resolver_match.view_name}
        is_news = not parts <= self.shown
        self.shown |= parts
        return is_news

    def follow_links(self, client, *starts):
        """The new pages that links lead to. A link that is broken fails the test."""
        found = []
        seen = set()
        waiting = list(starts)
        while waiting:
            address = waiting.pop(0)
            route = resolve(urlsplit(address).path)
            # Each competition and stage is followed, since a ladder and a bracket lead to different pages.
            key = (route.view_name, route.kwargs.get("slug"), route.kwargs.get("number"))
            if route.namespace == "admin" or key in seen:
                continue
            seen.add(key)
            response = client.get(address)
            assert response.status_code in (200, 302), f"{address} answers {response.status_code}"
            if response.status_code == 302:
                waiting.append(urljoin(address, response.url))
            elif response["Content-Type"].startswith("text/html"):
                if self.is_news(response):
                    found.append(address)
                links = re.findall(r'<a\s[^>]*?href="([/?][^"#]*)', response.text)
                links = [link for link in links if not link.startswith("/static/")]
                waiting += [urljoin(address, html.unescape(link)) for link in links]
        return found
