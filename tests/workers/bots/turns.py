"""What the test bots share. Each bot's name starts with its verdict, unless it should go unpunished."""

import sys


def turns(answering=True):
    """Yields each turn's number, and then ends that turn if it is `answering`."""
    number = 0
    for line in sys.stdin:
        if line.strip() == "go":
            number += 1
            yield number
            if answering:
                print("go", flush=True)


def idle():
    for _ in turns():
        pass


def log(*words):
    print(*words, file=sys.stderr, flush=True)


def works(action):
    try:
        action()
    except OSError:
        return False
    return True
