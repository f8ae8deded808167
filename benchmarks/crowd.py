"""Thousands of spectators' sockets in one process, at as little cost as Python allows. sockets.py runs it.

It is plain epoll, and understands a message once however many sockets receive it.
"""

import gc
import re
import select
import socket
import time
import zlib
from array import array
from dataclasses import dataclass, field
from multiprocessing.connection import Connection

import orjson

from dashboard.live import patches

BINARY = 2
PING = 9
CONNECTING_AT_ONCE = 1000


@dataclass(frozen=True)
class Plan:
    ports: list[int]
    path: str
    sockets: int
    stalled: int
    patched: bool
    cookies: list[str]


@dataclass(eq=False)
class Spectator:
    line: socket.socket
    stalls: bool
    unread: bytes = b""
    is_upgraded: bool = False
    overview: str = ""
    counts: array = field(default_factory=lambda: array("l"))
    """The count of matches that each message showed."""
    times: array = field(default_factory=lambda: array("d"))


class Crowd:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.poll = select.epoll()
        self.spectators: dict[int, Spectator] = {}
        self.understood: dict[tuple[str, bytes], tuple[str, int]] = {}
        self.overviews: dict[str, str] = {}
        self.greeted = 0
        self.received = 0

    def connect(self) -> None:
        plan = self.plan
        for number in range(plan.sockets):
            while number - self.greeted >= CONNECTING_AT_ONCE:
                self.hear()
            line = socket.socket()
            if stalls := number < plan.stalled:
                line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
            line.connect(("127.0.0.1", plan.ports[number % len(plan.ports)]))
            line.sendall(self.handshake(number))
            self.spectators[line.fileno()] = Spectator(line, stalls)
            self.poll.register(line, select.EPOLLIN)
        while self.greeted < plan.sockets:
            self.hear()

    def handshake(self, number: int) -> bytes:
        lines = [f"GET {self.plan.path} HTTP/1.1", "Host: localhost", "Origin: http://localhost"]
        lines += ["Upgrade: websocket", "Connection: Upgrade", "Sec-WebSocket-Version: 13"]
        lines.append("Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==")
        lines.append("Sec-WebSocket-Extensions: permessage-deflate; client_max_window_bits")
        if self.plan.patched:
            lines.append(f"Sec-WebSocket-Protocol: {patches.SUBPROTOCOL}")
        if self.plan.cookies:
            lines.append(f"Cookie: {self.plan.cookies[number]}")
        return "\r\n".join([*lines, "", ""]).encode()

    def hear(self) -> None:
        for descriptor, _ in self.poll.poll(0.05):
            spectator = self.spectators[descriptor]
            if not (data := spectator.line.recv(65536)):
                raise ConnectionError("The site closed a socket.")
            self.received += len(data)
            spectator.unread = self.read(spectator, spectator.unread + data)
        # Waking for each message would cost the site and this process more than sending it.
        time.sleep(0.002)

    def read(self, spectator: Spectator, data: bytes) -> bytes:
        """Returns what is left over."""
        if not spectator.is_upgraded:
            _, spectator.is_upgraded, rest = data.partition(b"\r\n\r\n")
            if not spectator.is_upgraded:
                return data
            data = rest
        while len(data) >= 2:
            start = {126: 4, 127: 10}.get(data[1], 2)
            end = start + (data[1] if start == 2 else int.from_bytes(data[2:start]))
            if len(data) < end:
                break
            self.take(spectator, data[0] & 15, data[start:end])
            data = data[end:]
        return data

    def take(self, spectator: Spectator, kind: int, message: bytes) -> None:
        if kind == PING:
            spectator.line.send(bytes([0x8A, 0x80 | len(message), 0, 0, 0, 0]) + message)
            return
        if kind != BINARY:
            raise ConnectionError(f"The site refused a socket: {message!r}")
        key = (spectator.overview, message[-16:])  # It ends with a checksum.
        if key not in self.understood:
            self.understood[key] = self.understand(spectator.overview, message)
        spectator.overview, count = self.understood[key]
        if not spectator.counts:
            self.greeted += 1
            if spectator.stalls:
                self.poll.unregister(spectator.line)
        spectator.counts.append(count)
        spectator.times.append(time.monotonic())

    def understand(self, before: str, message: bytes) -> tuple[str, int]:
        region = orjson.loads(zlib.decompress(message)).get("overview", before)
        overview = region if isinstance(region, str) else patches.apply(before, region)
        count = re.search(r"Matches played</dt><dd>([\d,]+)", overview)[1]
        return self.overviews.setdefault(overview, overview), int(count.replace(",", ""))


def run(plan: Plan, pipe: Connection) -> None:
    """Tells when all are connected, listens until it is told the last count, and then tells what each heard."""
    gc.disable()  # A pause here would be counted against the site.
    crowd = Crowd(plan)
    crowd.connect()
    pipe.send(None)
    crowd.received = 0
    while not pipe.poll():
        crowd.hear()
    last = pipe.recv()
    listeners = [each for each in crowd.spectators.values() if not each.stalls]
    give_up = time.monotonic() + 30
    behind = list(listeners)
    while behind and time.monotonic() < give_up:
        crowd.hear()
        while behind and behind[-1].counts[-1] >= last:
            behind.pop()
    pipe.send(([(each.counts, each.times) for each in listeners], crowd.received))
