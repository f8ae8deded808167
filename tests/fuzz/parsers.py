"""The parsers that we wrote, each with good samples, and a seeded way to spoil them."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import openpyxl

from games.errors import HostFailure, InputError
from games.folder import protocol
from games.folder.manifest import parse_manifest
from games.interface import GameMap, Match
from games.matches.replays import read_replay, write_replay
from games.planet_wars.maps import check_map
from games.registry import find_game
from games.robocode import battlefields
from games.text import decode_text
from orchestrator.courses.roster_file import read_roster
from orchestrator.importing.result_files import read_results
from ringside.competition_files import document
from workers.building.archives import unpack
from workers.building.languages import load_languages
from workers.building.uploads import read_source
from workers.contract import Limits

PROJECT = Path(__file__).parents[2]
LIMITS = Limits(unpacked_mb=5)
LANGUAGES = load_languages()
FILES = {"bot/MyBot.py": b"print('go')\n" * 20, "bot/data/book.txt": b"e4\n", "bot/bot.toml": b'entry = "MyBot.py"\n'}
AWKWARD = (
    *(b"\0", b"\xff", b"\n", b"\r", b'"', b"'", b"\\", b"[", b"{", b"]", b"}", b",", b";", b".", b"=", b" ", b"#"),
    *(b"-1", b"0", b"1e999", b"nan", b"inf", b"true", b"null", b"[]", b"{}", b'""', b"0x" + b"f" * 5000, b"9" * 5000),
    *(b"9" * 25, b"\\ud800", b"\\u0000", "²".encode(), "٣".encode(), "İ".encode(), "\u2028".encode(), b"[" * 400),
    *(b"0001-01-01T00:00:00+23:00", b"9999-12-31T23:59:59-23:00", b"\xff\xff\xff\xff", b"../"),
)


@dataclass(frozen=True)
class Parser:
    read: object
    samples: list
    refusal: type = InputError


def spoil(sample, random):
    content = bytearray(sample)
    for _ in range(random.choice((1, 1, 2, 4))):
        start = random.randrange(len(content) + 1)
        end = start + random.choice((0, 1, 1, 2, 8, 40))
        if random.random() < 0.5:
            # A whole word, so that what is around it still parses.
            while start and content[start - 1 : start].isalnum():
                start -= 1
            end = start
            while content[end : end + 1].isalnum():
                end += 1
        other = random.randrange(len(content) + 1)
        replacements = (random.choice(AWKWARD), random.choice(AWKWARD), random.randbytes(1), content[other:][:30], b"")
        content[start:end] = random.choice(replacements)
    return bytes(content)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return content.getvalue()


def tarred(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()[:4096]


class ScriptedReferee:
    """Stands for the referee's process, its machine and its bots."""

    relays = ()
    name = "bot"
    options = None
    charged = 0.0

    def __init__(self, lines):
        self.lines = iter(lines)

    def start_referee(self, referee):
        return self

    def read(self, patience):
        return next(self.lines, None)

    def receive(self, seconds, until, until_prefix, lines):
        return ["north"]

    def write(self, data):
        self.heard = data

    send = write

    def faults(self):
        return {}

    def post_mortem(self):
        return "It ended."


def play_script(lines):
    """Returns the replay of a match whose referee writes these lines."""
    referee = ScriptedReferee(lines)
    match = Match(
        seats=[referee, referee], map=GameMap("m", ""), seed=1, turn_seconds=1, max_turns=10**6, machine=referee
    )
    return write_replay("test", "m", 1, ["a", "b"], protocol.play(None, 1, match))


def read_bot_toml(content):
    return read_source(zipped({"MyBot.py": b"pass\n", "bot.toml": content}), "bot.zip", LIMITS, LANGUAGES)


def read_manifest(content):
    """The first byte picks its kind. The sources beside it leave the choice of entry to it."""
    name = list(PROJECTS)[sum(content[:1]) % len(PROJECTS)]
    return read_source(zipped({name: content[1:], **PROJECTS[name]}), "bot.zip", LIMITS, LANGUAGES)


JAVA = {f"src/main/java/{name}.java": b"class A { static void main() {} }" for name in "AB"}
PROJECTS = {
    "pom.xml": JAVA,
    "build.gradle": JAVA,
    "Cargo.toml": {"src/a.rs": b"", "src/b.rs": b""},
    "go.mod": {"a.go": b"package main\nfunc main() {}"},
    "package.json": {"a.js": b"", "b.js": b""},
    "a.csproj": {"Program.cs": b"", "B.cs": b""},
    "pyproject.toml": {"a.py": b"", "b.py": b""},
    "requirements.txt": {"main.py": b""},
}
MANIFESTS = [
    b"<project><properties><a>A</a></properties><mainClass>${a}</mainClass><dependencies><dependency>"
    b"<artifactId>x</artifactId></dependency></dependencies></project>",
    b"mainClass = 'A'\njava.srcDirs = ['src']\nimplementation 'a:b:1'\n",
    b'[workspace]\nmembers = ["."]\n[[bin]]\nname = "a"\npath = "src/a.rs"\n[dependencies]\nb = { path = "b" }\n',
    b"module a\nrequire b v1.0.0\nreplace b => ./b\n",
    b'{"main": "a.js", "scripts": {"start": "node b.js"}, "dependencies": {"c": "1"}}',
    b'<Project Sdk="a"><PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>'
    b'<ItemGroup><Compile Remove="B*"/><Using Include="A"/></ItemGroup></Project>',
    b'[project]\ndependencies = ["c>=1"]\nscripts.bot = "a:go"\n',
    b"numpy==2.0  # fast\n-r more.txt\n",
]
CONVERSATION = [
    {"do": "send", "seat": 0, "text": "3 4\n"},
    {"do": "receive", "seat": 1, "seconds": 2, "until": "go"},
    {"do": "frame", "frame": {"board": [[1, 2], [3, 4]], "note": "x"}},
    {
        "do": "finish",
        "seats": [{"rank": 1, "score": 2, "places": [1]}, {"rank": 2, "fault": "illegal", "detail": "left"}],
        "ending": "{0} won",
        "turns": 1,
        "setup": {"size": 2},
        "graph": {"Length": [[1], [2]]},
    },
]
TABLE = b"id,round,map,bot1,bot2,winner,score1,score2,turns,fault2\n1,1,m,hawk,dove,hawk,1.5,0,112,crash\n"
REPORT = b"0 0 Alpha Beta - Beta (2)M.scx 200 NORMAL 5 4 0 0 0 0 0 0 a b 2020-10-01T12:00:00Z 2020-10-01T12:09:00Z\n"
GAME = {"gameID": 0, "round": 0, "map": "m", "gameEndType": "NORMAL", "duration": "00:01:00", "bots": ["a", "b"]}
GAME |= {"scores": [1, 2], "host": 0, "winner": 1, "crash": -1, "timeout": -1, "finish": "20170901_120000"}
CUP = b"""name = "Cup"
game = "planet-wars"
seed = 1
bots = ["a/*", { path = "house:rush", eligible = false }]
[[stages]]
format = "ladder"
rounds = 2
deadline = 2030-04-01T18:00:00+02:00
[limits]
turn_seconds = 0.5
"""


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    file = io.BytesIO()
    book.save(file)
    with zipfile.ZipFile(file) as saved:
        return {name: saved.read(name) for name in saved.namelist() if name != "docProps/core.xml"}


SHEET = "xl/worksheets/sheet1.xml"
WORKBOOK = workbook([["id", "name"], [12, "Bo"]])

PARSERS = {
    "rosters": Parser(
        read_roster, [b'Name,ID,SIS Login ID,Team\n"Birch, Bo",12,bo@example.edu,Owls\n', zipped(WORKBOOK)]
    ),
    "rosters' sheets": Parser(lambda content: read_roster(zipped(WORKBOOK | {SHEET: content})), [WORKBOOK[SHEET]]),
    "archives": Parser(
        lambda content: unpack(content, "bot", LIMITS),
        [
            *(zipped(FILES), zipped(FILES, zipfile.ZIP_STORED), tarred(FILES)),
            *(gzip.compress(tarred(FILES), mtime=0), bz2.compress(tarred(FILES)), lzma.compress(tarred(FILES))),
        ],
    ),
    "planet-wars maps": Parser(
        lambda content: check_map(decode_text(content)), [b"P 0 0 1 10 5\nP 3.5 4 2 10 5 # home\nF 1 5 0 1 6 2\n"]
    ),
    "battlefields": Parser(
        lambda content: battlefields.check_map(decode_text(content)), [find_game("robocode").maps()[0].text.encode()]
    ),
    "results": Parser(
        read_results,
        [TABLE, TABLE.replace(b",", b";"), REPORT, gzip.compress(TABLE, mtime=0), json.dumps([GAME]).encode()],
    ),
    "bot.toml": Parser(read_bot_toml, [b'entry = "MyBot.py"\nlanguage = "python"\nrun = "python3 MyBot.py"\n']),
    "projects' manifests": Parser(read_manifest, [bytes([kind]) + text for kind, text in enumerate(MANIFESTS)]),
    "game.toml": Parser(
        lambda content: parse_manifest(decode_text(content)),
        [(PROJECT / "examples/light-cycles/game.toml").read_bytes()],
    ),
    "competition files": Parser(lambda content: document.parse(decode_text(content), "cup.toml"), [CUP]),
    "the referee protocol": Parser(
        lambda content: read_replay(play_script(content.split(b"\n"))),
        ["\n".join(map(json.dumps, CONVERSATION)).encode()],
        HostFailure,
    ),
}
