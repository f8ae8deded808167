"""Fills a data folder with a large ladder of made-up results, for large_ladder.py. It heeds DATABASE_URL.

.venv/bin/python benchmarks/ladder_season.py DIR        10,000 bots, 50,000 versions and a million results

Every bot plays once a round, against a bot near it in strength. The ladder is left running, between two rounds.
Rows are inserted in bulk, and the tallies summed in SQL. The recorded ratings are made up too.
"""

import argparse
import base64
import random
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from games.planet_wars.game import GAME
from ringside.cli.options import start_django

SLUG = "ladder"
ORGANISER = "organiser"
PLAYED = """
    FROM orchestrator_seat own
    JOIN orchestrator_seat other ON other.match_id = own.match_id AND other.position = 1 - own.position
    JOIN orchestrator_match played ON played.id = own.match_id
    JOIN orchestrator_round round ON round.id = played.round_id"""
WINS = "SUM(CASE WHEN own.rank < other.rank THEN 1 ELSE 0 END)"
DRAWS = "SUM(CASE WHEN own.rank = other.rank THEN 1 ELSE 0 END)"
LOSSES = "SUM(CASE WHEN own.rank > other.rank THEN 1 ELSE 0 END)"
POINTS = f"2 * {WINS} + {DRAWS}"


def build(bots: int = 10_000, rounds: int = 200, versions: int = 5) -> None:
    """Call with Django set up, on an empty database."""
    from django.core.management.color import no_style
    from django.db import connection, transaction

    from orchestrator import models

    if models.Competition.objects.filter(slug=SLUG).exists():
        return
    rng = np.random.default_rng(1)
    with connection.cursor() as cursor, connection.constraint_checks_disabled():
        is_sqlite = connection.vendor == "sqlite"
        cursor.execute("PRAGMA cache_size = -3000000" if is_sqlite else "SET work_mem = '500MB'")
        if not is_sqlite:
            # Checking ten million foreign keys would take longer than all the rest.
            cursor.execute("SET session_replication_role = replica")
        with transaction.atomic():
            stage = _stage(rounds)
            _entries(stage, bots, versions, rng)
            _results(stage, bots, rounds, versions, rng)
            for statement in _tallies(stage.pk):
                cursor.execute(statement)
            filled = [models.User, models.Bot, models.Version, models.Entrant, models.Entry, models.Round]
            for statement in connection.ops.sequence_reset_sql(no_style(), [*filled, models.Match, models.Attempt]):
                cursor.execute(statement)
        # PostgreSQL would soon do this by itself. SQLite gathers no statistics unasked.
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)" if is_sqlite else "VACUUM ANALYZE")
    connection.close()


def _stage(rounds: int) -> Any:
    from django.utils import timezone

    from orchestrator.matches import terms
    from orchestrator.models import Competition, Map, User

    competition = Competition.objects.create(slug=SLUG, name="Large ladder", game=GAME.slug)
    competition.organisers.add(User.objects.create(username=ORGANISER, is_superuser=True))
    maps = [Map.objects.create(competition=competition, name=each.name, text=each.text) for each in GAME.maps()]
    stage = competition.stages.create(number=1, name="Ladder", format="ladder", planned_rounds=rounds)
    stage.state = stage.public_state = "running"
    stage.started_at = timezone.now() - timedelta(hours=rounds)
    stage.map_ids = [each.pk for each in maps]
    stage.terms = terms.stored(terms.due_for(stage))
    stage.save()
    return stage


def _entries(stage: Any, bots: int, versions: int, rng: np.random.Generator) -> None:
    """Bot n has the key n, and belongs to user-n. Its versions and their entries follow one another from 1."""
    from orchestrator.models import Bot, Entrant, Entry, Membership, Selection, User, Version

    keys = np.arange(1, bots + 1)
    users = keys + User.objects.get().pk
    names = [f"bot-{key}" for key in keys]
    _fill(
        User(password="!"),
        id=users,
        username=[f"user-{key}" for key in keys],
        country=rng.choice(["Canada", "Japan", "Norway", "Kenya", "Chile"], bots),
        organisation=[f"University {number}" for number in rng.integers(1, bots // 10 + 2, bots)],
    )
    _fill(Membership(competition=stage.competition), user_id=users)
    _fill(
        Bot(game=GAME.slug),
        id=keys,
        public_id=_public_ids(bots),
        name=names,
        hue=rng.integers(0, 72, bots) * 5,
        owner_id=users,
        current_id=keys * versions,
    )
    _fill(Entrant(competition=stage.competition), id=keys, bot_id=keys, handle=names, alias=_public_ids(bots))
    entries = np.arange(1, bots * versions + 1)
    owners = keys.repeat(versions)
    numbers = np.tile(np.arange(1, versions + 1), bots)
    program = {"artifact": "0" * 64, "language": "python", "runtime": "3", "command": "python", "launch": {}}
    _fill(
        Version(source="0" * 64, size=1000, filename="MyBot.py", state="ready", program=program),
        id=entries,
        public_id=_public_ids(len(entries)),
        bot_id=owners,
        number=numbers,
        language=rng.choice(["python", "cpp", "java"], bots).repeat(versions),
    )
    _fill(Selection(at=stage.started_at), bot_id=owners, version_id=entries)
    _fill(
        Entry(stage=stage),
        id=entries,
        entrant_id=owners,
        version_id=entries,
        seeding=owners,
        active=numbers == versions,
    )


def _results(stage: Any, bots: int, rounds: int, versions: int, rng: np.random.Generator) -> None:
    from orchestrator.models import Attempt, Competition, Match, RatingPoint, Round, Seat

    strength = rng.normal(0, 1.2, (bots, 1)) + rng.normal(0.1, 0.2, (bots, versions)).cumsum(axis=1)
    uploads = np.sort(rng.integers(2, max(rounds - 3, 3), (bots, versions - 1)), axis=1)
    each = bots // 2
    numbers = np.arange(1, rounds + 1)
    _fill(Round(stage=stage, released=True, matches=each, done=each), id=numbers, number=numbers)
    for number in range(1, rounds + 1):
        at = stage.started_at + timedelta(hours=number)
        version = (uploads <= number).sum(axis=1)
        entries = np.arange(bots) * versions + version + 1
        form = strength[np.arange(bots), version]
        guess = form + rng.normal(0, 0.25 + 2 / number, bots)
        pairs = rng.permuted(np.argsort(guess)[: 2 * each].reshape(each, 2), axis=1)
        won = rng.random(each) < 1 / (1 + np.exp(form[pairs[:, 1]] - form[pairs[:, 0]]))
        ranks = np.where(rng.random((each, 1)) < 0.01, 1, np.column_stack([2 - won, 1 + won])).ravel()
        keys = np.arange(each) + (number - 1) * each + 1
        played = Match(game=GAME.slug, competition=stage.competition, stage=stage, round_id=number, state="done")
        played.finished_at = at
        _fill(
            played,
            id=keys,
            public_id=_public_ids(each),
            map_id=[stage.map_ids[(number - 1) % len(stage.map_ids)]] * each,
            seed=keys,
            ordinal=np.arange(each),
            accepted_id=keys,
            turns=rng.integers(40, 200, each),
            feed_position=keys,
        )
        result = {"turns": 100, "ending": "", "seats": [{}, {}]}
        attempt = Attempt(state="reported", started_at=at, lease_until=at, ended_at=at, result=result)
        _fill(attempt, id=keys, public_id=_public_ids(each), match_id=keys)
        _fill(
            Seat(mean_ms=1, max_ms=5),
            match_id=keys.repeat(2),
            position=np.tile([0, 1], each),
            bot_id=pairs.ravel() + 1,
            version_id=entries[pairs.ravel()],
            entry_id=entries[pairs.ravel()],
            rank=ranks,
            score=300.0 - 100 * ranks,
            fault=np.where((ranks == 2) & (rng.random(2 * each) < 0.01), "crash", ""),
        )
        _fill(RatingPoint(round_id=number, at=at, margin=100), entry_id=entries, rating=1500 + 174 * guess)
    Competition.objects.update(feed_position=rounds * each)


def _tallies(stage: int) -> list[str]:
    def summed(table: str, keys: dict[str, str], sums: dict[str, str], released: bool = True) -> str:
        values = {"stage_id": str(stage), **keys, **sums} | ({"released": "TRUE"} if released else {})
        grouped = ", ".join(dict.fromkeys(keys.values()))
        return (
            f"INSERT INTO orchestrator_{table} ({', '.join(values)}) "
            f"SELECT {', '.join(values.values())} {PLAYED} GROUP BY {grouped}"
        )

    entry = {"entry_id": "own.entry_id"}
    opponent = {"opponent_id": "other.entry_id"}
    on = {"map_id": "played.map_id"}
    block = {"block": "(round.number - 1) / 10"}
    results = {"wins": WINS, "draws": DRAWS, "losses": LOSSES}
    score = {"points": POINTS, "pairs": "COUNT(*)"}
    games = {"games": "COUNT(*)", **score}
    rest = {
        "crashes": "SUM(CASE WHEN own.fault = 'crash' THEN 1 ELSE 0 END)",
        "turns": "SUM(played.turns)",
        "mean_turn_us": "1000 * COUNT(*)",
        "longest_turn_us": "5000 * COUNT(*)",
        **dict.fromkeys(["timeouts", "illegals", "memory_overruns", "rounds_first", "rounds_played"], "0"),
    }
    share = {"share": f"666667 * {WINS} + 500000 * {DRAWS} + 333333 * {LOSSES}"}
    return [
        summed("pairtally", entry | opponent | on, results | share),
        summed("entrytally", entry | on | {"position": "own.position"}, games | results | rest),
        summed("roundtally", entry | {"round_id": "round.id"} | on | {"place": "own.rank"}, games, released=False),
        summed("blocktally", entry | opponent | block, score),
        summed("blocktally", entry | {"opponent_id": "own.entry_id"} | block, score),
    ]


def _fill(pattern: Any, **columns: Any) -> None:
    """Inserts rows that differ from `pattern`, an unsaved one, in these columns."""
    from django.db import connection

    count = len(next(iter(columns.values())))
    values = {name: np.asarray(column).tolist() for name, column in columns.items()}
    for field in pattern._meta.concrete_fields:
        if field.attname not in values and not field.primary_key:
            values[field.attname] = [field.get_db_prep_save(getattr(pattern, field.attname), connection)] * count
    table = f"{pattern._meta.db_table} ({', '.join(map(connection.ops.quote_name, values))})"
    rows = zip(*values.values(), strict=True)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(values))})", rows)
            return
        with cursor.copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


def _public_ids(count: int) -> list[str]:
    text = base64.b32encode(random.randbytes(10 * count)).decode().lower()
    return [text[start : start + 14] for start in range(0, len(text), 16)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--bots", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--versions", type=int, default=5, help="of each bot")
    options = parser.parse_args()
    start_django(options.data)
    build(options.bots, options.rounds, options.versions)
