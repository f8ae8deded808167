"""Answers at once until turn 50, and then does what its file `deed` names."""

import ctypes
import os
import time
from pathlib import Path

from turns import log, turns


def say(text):
    os.write(1, text)


def spin():
    while True:
        pass


def say_and_sleep(text):
    say(text)
    time.sleep(120)


def say_in_pieces():
    for piece in (b" ", b"\ng", b"o\r"):
        say(piece)
        time.sleep(0.05)
    say(b"\n")


def ponder():
    say(b"go\n")
    for _ in range(20):
        log(time.monotonic())
        time.sleep(0.005)


DEEDS = {
    "spins": spin,
    "sleeps": lambda: time.sleep(120),
    "leaves half a line": lambda: say_and_sleep(b"go"),
    "ends another line with go": lambda: say_and_sleep(b"ergo\n"),
    "crashes": lambda: ctypes.string_at(0),
    "exits": lambda: os._exit(0),
    "floods": lambda: say(b"\n" * 1025 + b"go\n"),
    "writes binary": lambda: say(b"\xff\x00\ngo\n"),
    "hogs memory": lambda: [b"x" * 2**20 for _ in range(200)] and time.sleep(120),
    "answers in pieces": say_in_pieces,
    "answers two turns at once": lambda: say(b" GO \nnonsense\ngo\n"),
    "logs": lambda: (log("turn 50"), say(b"go\n")),
    "ponders": ponder,
}
deed = DEEDS[Path("deed").read_text()]
for turn in turns(answering=False):
    if turn == 50:
        deed()
    else:
        say(b"go\n")
