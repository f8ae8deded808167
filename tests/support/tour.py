"""A site with something on every page, and a way to find those pages by following links."""

import html
import re
from urllib.parse import urljoin, urlsplit

from django.urls import resolve

from games.matches.replays import write_replay
from orchestrator.access import viewer_of
from orchestrator.commands import bots, starting_data, teams
from orchestrator.commands.competitions import set_paused
from orchestrator.models import Competition, Match, Version
from tests.factories import build, by_name, make_bot, make_competition, make_user, play, tick
from tests.games.planet_wars import seats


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


def pages_reached(client, start="/"):
    """Route name -> one address, for every page that links lead to. A link that is broken fails the test."""
    found, seen, waiting = {}, set(), [start]
    while waiting:
        address = waiting.pop(0)
        route = resolve(urlsplit(address).path)
        # Each competition is followed, since a ladder and a bracket lead to different pages.
        if (key := (route.view_name, route.kwargs.get("slug"))) in seen:
            continue
        seen.add(key)
        response = client.get(address)
        assert response.status_code in (200, 302), f"{address} answers {response.status_code}"
        if response.status_code == 302:
            waiting.append(urljoin(address, response.url))
        elif response["Content-Type"].startswith("text/html"):
            found.setdefault(route.view_name, address)
            links = re.findall(r'<a\s[^>]*?href="([/?][^"#]*)', response.text)
            waiting += [urljoin(address, html.unescape(link)) for link in links if not link.startswith("/static/")]
    return found
