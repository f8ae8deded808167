"""Matches a second through the whole local stack, where their CPU goes, and whether memory stays flat.

.venv/bin/python benchmarks/throughput.py                  10,000 matches
.venv/bin/python benchmarks/throughput.py --matches 1000

Five C bots that think for no time play 200-turn games on two slots. The first tenth is a warm-up. Run it on an idle
machine.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import local_stack

BOTS = 5
MATCHES_A_ROUND = 10
LIMIT_MB = 600


@dataclass(frozen=True)
class Sample:
    at: float
    matches: int
    cpu: dict[str, float]
    machine_cpu: float
    pss: float
    rss: float


def sample(root: int, matches: int) -> Sample:
    processes = list(local_stack.processes(root))
    cpu = defaultdict[str, float](float)
    for role, pid in processes:
        own, children = local_stack.cpu_seconds(pid)
        cpu[role] += own
        cpu["bots and sandboxes"] += children
    pss, rss = (sum(local_stack.memory_mb(pid, measure) for _, pid in processes) for measure in ("Pss", "Rss"))
    return Sample(time.monotonic(), matches, cpu, local_stack.machine_cpu_seconds(), pss, rss)


def measure(folder: Path, matches: int, slots: int) -> list[Sample]:
    # Enough more that the stack is still at work when the last sample is taken.
    file = local_stack.competition_file(folder, [local_stack.BOT.read_text()] * BOTS, matches // MATCHES_A_ROUND + 50)
    samples: list[Sample] = []
    with local_stack.ringside("run", file, "--data", folder / "data", "--slots", slots) as run:
        for tenth in range(1, 11):
            while (done := local_stack.played(folder / "data")) < matches * tenth // 10:
                if run.poll() is not None:
                    raise SystemExit("The competition stopped early.")
                time.sleep(0.5)
            samples.append(sample(run.pid, done))
    if local_stack.query(folder / "data", "SELECT 1 FROM orchestrator_seat WHERE fault != ''"):
        raise SystemExit("A bot faulted, so the games were not whole.")
    return samples


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--matches", type=int, default=10_000)
    parser.add_argument("--slots", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        samples = measure(Path(folder), options.matches, options.slots)

    first = samples[0]
    last = samples[-1]
    matches = last.matches - first.matches
    cpu = {role: last.cpu[role] - first.cpu[role] for role in last.cpu}
    cpu["rest of the machine"] = last.machine_cpu - first.machine_cpu - sum(cpu.values())
    print(f"{matches / (last.at - first.at):.1f} matches a second on {options.slots} slots")
    print("CPU a match: " + ", ".join(f"{role} {1000 * seconds / matches:.1f} ms" for role, seconds in cpu.items()))
    for each in samples:
        print(f"{each.matches:>7,} matches: {each.pss:4.0f} MB proportional, {each.rss:4.0f} MB resident summed")
    return int(max(each.pss for each in samples) >= LIMIT_MB)


if __name__ == "__main__":
    raise SystemExit(main())
