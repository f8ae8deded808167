"""What the driver reports during a battle, made into frames, places and ranks.

Each report is a JSON array that starts with its kind; driver/Recorder.java writes them.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from games.interface import Fault, HostFailure, Match, Outcome, SeatOutcome
from games.plurals import counted, enumerated
from games.robocode.battlefields import Battlefield

SURVIVAL_POINTS = 50
LAST_SURVIVOR_POINTS = 10
MB = 1024 * 1024
ROUTINE = re.compile(r"(?m)^(={25}|Round \d+ of \d+|SYSTEM: (Bonus for|Ram bonus|.* has died$|.* wins the round).*)\n")
"""What the engine tells every robot in every round. The replay shows it better."""
THROWN = re.compile(r"(?m)^(?:(?:[\w$]{1,60}[.$]){1,12}([A-Z]\w{0,60})(?::.*)?\n\tat |SYSTEM: Robot (disabled))")
"""Only an exception's name is public. Its message is for the author's log."""
FAULTS = {
    "threw": (Fault.CRASH, "threw {}"),
    "start": (Fault.CRASH, "could not be started"),
    "skipped": (Fault.TIMEOUT, "skipped too many turns"),
    "stuck": (Fault.TIMEOUT, "stopped taking turns"),
    "security": (Fault.ILLEGAL, "broke Robocode's security rules"),
    "disabled": (Fault.ILLEGAL, "was disabled by Robocode"),
}


@dataclass
class Round:
    start: int
    """Its first frame."""
    deaths: dict[int, int] = field(default_factory=dict)
    """Seat -> the first frame without it."""
    decided: int | None = None

    def place(self, seat: int, seats: int) -> int:
        """Robots that fall in the same turn share a place. A winner may be killed afterwards by a stray bullet."""
        fell = {each: turn for each, turn in self.deaths.items() if self.decided is None or turn <= self.decided}
        return 1 + sum(fell.get(other, 2**62) > fell.get(seat, 2**62) for other in range(seats))


class Record:
    def __init__(self, match: Match, battlefield: Battlefield, barred: Mapping[int, tuple[Fault, str]]) -> None:
        self.finished = self.out_of_memory = False
        self._match = match
        self._field = battlefield
        self._count = len(match.guests)
        self._absent = dict(barred)
        self._misdeeds: dict[int, tuple[str, int]] = {}
        self._thrown: dict[tuple[int, int], str] = {}
        self._frames: list[list[Any]] = []
        self._micros: list[list[int]] = []
        self._rounds: list[Round] = []
        self._shots: list[list[float]] = []
        self._scores = [0] * self._count
        self._running_scores: list[list[int]] = []
        self._allocated = [0] * self._count
        self._false_starts: list[set[int]] = [set() for _ in match.guests]
        self._rounds_ended = 0
        self._cut_short = False

    def add(self, report: list[Any]) -> None:
        turn = len(self._frames)
        match report:
            case ["turn", robots, micros]:
                self._frames.append(robots)
                self._micros.append(micros)
                self._running_scores.append(self._scores)
                current = self._rounds[-1]
                if robots.count(0) > len(current.deaths):
                    current.deaths = {seat: current.deaths.get(seat, turn) for seat, at in enumerate(robots) if not at}
                if current.decided is None and len(current.deaths) >= self._count - 1:
                    current.decided = turn
            case ["scores", scores]:
                self._scores = [round(score) for score in scores]
            case ["round"]:
                self._rounds.append(Round(turn, dict.fromkeys(self._absent, turn - 1)))
            case ["round ended"]:
                self._rounds_ended += 1
            case ["shot", *shot]:
                self._shots.append(shot)
            case ["log", seat, said] if text := ROUTINE.sub("", said):
                self._match.guests[seat].log(text, max(turn, 1))
                for found in THROWN.finditer(text):
                    self._thrown[seat, len(self._rounds)] = found[1] or found[2]
            case ["absent", seat]:
                self._absent[seat] = Fault.CRASH, "could not be loaded by Robocode"
            case ["fault", seat, kind]:
                self._note_fault(seat, kind)
            case ["allocated", seat, size]:
                self._allocated[seat] = size
            case ["memory"]:
                self.out_of_memory = True
            case ["end", scores, cut_short]:
                if not cut_short:
                    self._check_rounds()
                self._scores = scores
                self._cut_short = cut_short
                self.finished = True

    def _check_rounds(self) -> None:
        """The engine can give up on a battle and still announce its results."""
        if self._rounds_ended < self._field.rounds and len(self._absent) < self._count:
            raise HostFailure(f"It finished only {self._rounds_ended} of {counted(self._field.rounds, 'round')}.")

    def _note_fault(self, seat: int, kind: str) -> None:
        number = max(len(self._rounds), 1)
        self._misdeeds.setdefault(seat, (kind, number))
        if len(self._frames) - self._rounds[-1].start <= 3:
            self._false_starts[seat].add(number)

    def _fault(self, seat: int) -> tuple[Fault | None, str]:
        if seat in self._absent or seat not in self._misdeeds:
            return self._absent.get(seat, (None, ""))
        kind, number = self._misdeeds[seat]
        thrown = self._thrown.get((seat, number), "an exception")
        fault, words = FAULTS["disabled" if kind == "threw" and thrown == "disabled" else kind]
        return fault, f"{words.format(thrown)} in round {number}"

    def memory_hog(self) -> int:
        """All robots share one heap, so one is blamed only if the others together cannot have filled much of it."""
        heap = self._match.memory_mb * MB
        hog = self._allocated.index(max(self._allocated))
        if (
            hog in self._absent
            or self._allocated[hog] < heap / 2
            or sum(self._allocated) - self._allocated[hog] > heap / 4
        ):
            raise HostFailure(f"The robots' {heap // MB} MB of memory ran out, and no one robot is clearly to blame.")
        return hog

    def outcome(self) -> Outcome:
        count = self._count
        frames = self._frames
        rounds = self._rounds
        places = [[each.place(seat, count) for each in rounds if each.decided is not None] for seat in range(count)]
        # The engine never saw the absent, so these are the points that it gives for outliving a robot.
        walkover = [SURVIVAL_POINTS * len(each) + LAST_SURVIVOR_POINTS * each.count(1) for each in places]
        scores = [
            0 if seat in self._absent else round(score) + walkover[seat] * len(self._absent)
            for seat, score in enumerate(self._scores)
        ]
        standing = [(score, seat not in self._absent) for seat, score in enumerate(scores)]
        seats = []
        for seat, guest in enumerate(self._match.guests):
            guest.turn_ms = [round(micros[seat] / 1000, 2) for micros in self._micros[1:]]
            if seat in self._absent or len(self._false_starts[seat]) >= len(rounds):
                del guest.turn_ms[1:]  # It never got going, which is what a trial game looks for.
            rank = 1 + sum(other > standing[seat] for other in standing)
            fault, detail = self._fault(seat)
            seats.append(SeatOutcome(rank, scores[seat], fault, detail, places[seat]))
        setup = {
            "width": self._field.width,
            "height": self._field.height,
            "shots": self._shots,
            "rounds": [{"start": r.start, "decided": r.decided, "deaths": list(r.deaths.items())} for r in rounds],
            "chapters": [{"title": f"Round {number}", "turn": r.start} for number, r in enumerate(rounds, start=1)],
        }
        graph = {
            "Score": [[scores[seat] for scores in self._running_scores] for seat in range(count)],
            "Energy": [[frame[seat][5] if frame[seat] else 0 for frame in frames] for seat in range(count)],
        }
        return Outcome(seats, max(len(frames) - 1, 0), self._ending(seats), frames, setup, graph)

    def _ending(self, seats: list[SeatOutcome]) -> str:
        best = [seat for seat, result in enumerate(seats) if result.rank == 1]
        first = seats[best[0]]
        names = [f"{{{seat}}}" for seat in best]
        if len(best) > 1:
            sentences = [f"{enumerated(names)} drew with {first.score:,} points each."]
        else:
            rounds = f"{list(first.places).count(1)} of {counted(len(first.places), 'round')}"
            survival = f", and was the last standing in {rounds}" if first.places else ""
            sentences = [f"{names[0]} won with {first.score:,} points{survival}."]
        if self._cut_short:
            sentences.append(f"The battle was stopped at the limit of {self._match.max_turns:,} turns.")
        return " ".join([*sentences, *(f"{{{seat}}} {each.detail}." for seat, each in enumerate(seats) if each.fault)])
