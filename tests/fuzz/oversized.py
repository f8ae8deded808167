"""Input that is past a limit, each with its parser and the words of the right refusal."""

import gzip
import zlib

from tests.fuzz.parsers import PARSERS, play_script

MB = 2**20


def packed(header, row, megabytes):
    packer = zlib.compressobj(wbits=31)
    block = row * (MB // len(row))
    return b"".join([packer.compress(header), *(packer.compress(block) for _ in range(megabytes)), packer.flush()])


def frames(megabytes, cells=10_000):
    frame = b'{"do": "frame", "frame": [%s[]]}' % (b"[1,2]," * cells)
    for _ in range(megabytes * MB // len(frame)):
        yield frame
    yield b'{"do": "finish", "seats": [{"rank": 1}, {"rank": 2}]}'


def nested(depth):
    return [b'{"do": "frame", "frame": %s}' % (b"[" * depth + b"]" * depth), *frames(0)]


results = PARSERS["results"].read
archives = PARSERS["archives"].read
bot_toml = PARSERS["bot.toml"].read
cup = PARSERS["competition files"].read
EMPTY_GZIP = gzip.compress(b"", mtime=0)

CASES = {
    "a key of 30,000 parts": (bot_toml, lambda: b"a." * 30_000 + b"a=1", "more than 8 dotted parts"),
    "a table of 30,000 quoted parts": (bot_toml, lambda: b"[" + b'"a" . ' * 30_000 + b"a]", "more than 8 dotted parts"),
    "an inline key of 30,000 parts": (cup, lambda: b"a = {" + b"a." * 30_000 + b"a=1}", "more than 8 dotted parts"),
    "40,000 dotted tables": (
        cup,
        lambda: b"".join(b"[k%d.a.a.a.a.a.a.a]\n" % number for number in range(40_000)),
        "more than 10,000 dotted keys",
    ),
    "a bot.toml of 1 MB": (bot_toml, lambda: b"#" * MB, "larger than the limit of 256 kB"),
    "5,000 digits in bot.toml": (bot_toml, lambda: b"a = " + b"9" * 5000, "more than 100 digits"),
    "5,000 digits in game.toml": (PARSERS["game.toml"].read, lambda: b"a = [#\n%s]" % (b"9" * 5000), "100 digits"),
    "5,000 digits in a competition file": (cup, lambda: b"seed = 0x" + b"f" * 5000, "more than 100 digits"),
    "99 MB of short rows": (results, lambda: packed(b"winner,loser\n", b"a,b\n", 99), "more than 5,000,000 lines"),
    "a million rows": (results, lambda: packed(b"winner,loser\n", b"a,b\n", 4), "more than 500,000 games"),
    "a row of 99 MB": (results, lambda: packed(b"winner,loser\n", b"a,", 99), "limit of 100,000 characters"),
    "a quoted row of 2 MB": (results, lambda: packed(b'winner,loser\n"', b'\n",a,a,"', 2), "100,000 characters"),
    "a JSON game of 99 MB": (results, lambda: packed(b'[{"a": [', b"[],", 99), "limit of 100,000 characters"),
    "results in 200,000 empty gzip members": (results, lambda: EMPTY_GZIP * 200_000, "more than 100,000 parts"),
    "an upload in 2,000,000 empty gzip members": (archives, lambda: EMPTY_GZIP * 2_000_000, "more than 70,000 parts"),
    "an upload of gzip padding": (archives, lambda: EMPTY_GZIP + bytes(40 * MB) + b"x", "padding"),
    "a frame nested 300 deep": (play_script, lambda: nested(300), "deeper than the limit of 250"),
    "300 MB of frames": (play_script, lambda: frames(300), "passed the limit of 256 MB"),
}
