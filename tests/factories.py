"""Builds competitions through the real commands, and plays them through the real lifecycle, with no worker process."""

import gzip
import itertools

from django.utils import timezone

from games.interface import GameMap
from games.registry import find_game
from orchestrator import coordinator
from orchestrator.access import SYSTEM, viewer_of
from orchestrator.bots import builds, versions
from orchestrator.commands import bots, competitions, entering, setup, stages
from orchestrator.matches import lifecycle
from orchestrator.matches.offers import Offers
from orchestrator.models import Bot, Competition, Match, Stage, User, Version, Worker, WorkerToken
from orchestrator.reads import manage
from workers.contract import FEATURES, PROTOCOL, BuildReport, MatchReport, Program, SeatReport, digest_of, queue_for

ABILITIES = {"game:planet-wars": "1", "language:python": "3"} | dict.fromkeys(FEATURES, "1")
_numbers = itertools.count(1)


def make_user(name=None, **fields):
    """`viewer_of(user)` is the actor. The password is "correct horse"."""
    return User.objects.create_user(name or f"user{next(_numbers)}", password="correct horse", **fields)


def make_worker(name="worker", slots=2, abilities=ABILITIES):
    """It has just said hello, and is not suspended."""
    token, _ = WorkerToken.objects.get_or_create(secret_hash=digest_of(name.encode()), defaults={"name": name})
    fields = {"slots": slots, "abilities": abilities, "queue": queue_for(abilities), "seen_at": timezone.now()}
    fields |= {"protocol": PROTOCOL, "suspended_until": None}
    return Worker.objects.update_or_create(token=token, name=name, defaults=fields)[0]


def tick():
    """One pass of the coordinator. Returns what it sent: (task, public id, queue, priority)."""
    sent = []
    if errors := coordinator.tick(Offers(lambda *message: sent.append(message))):
        raise errors[0]
    return sent


def build(version, language="python", worker=None):
    worker = worker or make_worker()
    Version.objects.filter(pk=version.pk).update(failed_on=None)
    order = builds.claim(worker, version.public_id)
    artifact = version.source.encode()
    program = Program(
        artifact=digest_of(artifact), language=language, runtime="Python 3", command="python3 MyBot.py", launch={}
    )
    builds.report(worker, order.attempt, BuildReport(status="built", program=program), {program.artifact: artifact})


def make_ready():
    """Build every queued version, and pass it without a trial game."""
    for version in Version.objects.filter(state="queued"):
        build(version)
    for version in Version.objects.filter(state="trying"):
        versions.settle(version, Version.State.READY)


def make_bot(name=None, owner=None, game="planet-wars", ready=True):
    name = name or f"bot{next(_numbers)}"
    receipt = bots.create_bot(viewer_of(owner or make_user()), game, name, "MyBot.py", f"# {name}".encode())
    if ready:
        make_ready()
    return Bot.objects.get(public_id=receipt.bot)


def make_competition(names=("alice", "bob", "carol"), *, name="Cup", maps=2, organiser=None, start=True, **stage):
    """A competition with one stage; each bot has an owner of its own name. Returns the stage."""
    actor = viewer_of(organiser) if organiser else SYSTEM
    slug = competitions.create_competition(actor, name, "planet-wars")
    shipped = find_game("planet-wars").maps()
    competitions.add_maps(actor, slug, [GameMap(f"map{n + 1}", shipped[n % 10].text) for n in range(maps)])
    for bot_name in names:
        bot = Bot.objects.filter(name=bot_name).first() or make_bot(bot_name, make_user(bot_name))
        entering.enter_bot(viewer_of(bot.owner), slug, bot.public_id)
    settings = stages.StageSettings(**({"rounds": 2} | stage if "format" not in stage else stage))
    stages.add_stage(actor, slug, settings, seed=1)
    if start:
        stages.start_stage(actor, slug)
        tick()
    return Stage.objects.get(competition=Competition.objects.get(slug=slug), number=1)


def change_settings(slug="cup", **changes):
    before = manage.settings(SYSTEM, slug)
    names = ("name", "description", "is_public", "registration", "bots_per_owner", "use_aliases", "limits")
    setup.change_settings(SYSTEM, slug, **{name: getattr(before, name) for name in names} | changes)


def claim(match, worker="worker"):
    """Even by a worker that has just failed at it."""
    Match.objects.filter(pk=match.pk).exclude(failed_on=None).update(failed_on=None)
    return lifecycle.claim(make_worker(worker), match.public_id)


def report(order, ranks, worker="worker", *, turns=50, seats=(), writes=(), replay=None, record=None):
    """`seats` holds more SeatReport fields for each seat, and `writes` a {path: bytes} for each."""
    replay = replay or gzip.compress(b'{"format": 1, "frames": []}')
    files, reports = {digest_of(replay): replay}, []
    for rank, extra, written in itertools.zip_longest(ranks, seats, writes, fillvalue={}):
        files |= {digest_of(content): content for content in written.values()}
        paths = {path: digest_of(content) for path, content in written.items()}
        defaults = {"rank": rank, "score": 100 * (len(ranks) - rank), "turn_ms": [1.0, 3.0], "writes": paths}
        reports.append(SeatReport(**defaults | extra))
    ending = f"{{{list(ranks).index(min(ranks))}}} came first."
    named = {"replay": digest_of(replay)}
    if record is not None:
        packed = gzip.compress(record, mtime=0)
        named["record"] = digest_of(packed)
        files[named["record"]] = packed
    result = MatchReport(seats=reports, turns=turns, ending=ending, isolation="test", **named)
    lifecycle.report(make_worker(worker), order.attempt, result, files)


def by_name(order):
    """The bot whose name comes first in the alphabet wins."""
    names = [seat.name for seat in order.seats]
    return [1 + sum(other < name for other in names) for name in names]


def play(match, ranks=by_name, **details):
    order = claim(match)
    report(order, ranks(order) if callable(ranks) else ranks, **details)
    match.refresh_from_db()


def play_all(ranks=by_name, limit=10_000):
    """Play whatever is or becomes ready, up to `limit` matches. Returns how many were played."""
    played = idle = 0
    while idle < 3 and played < limit:
        tick()
        ready = list(Match.objects.filter(state="ready").exclude(competition__paused=True).order_by("pk"))
        for match in ready[: limit - played]:
            play(match, ranks)
            played += 1
        idle = 0 if ready else idle + 1
    return played
