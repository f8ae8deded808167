"""Seeing a stored competition through to its end, with a progress bar on standard error."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from games.errors import HostFailure, InputError
from orchestrator.access import SYSTEM
from orchestrator.commands import entering
from orchestrator.commands.from_file import start_next
from orchestrator.reads import competitions, from_file
from orchestrator.reads.progress import progress

PAUSE = 0.4
LONG_PAUSE = 1.0
LONG_WAIT = timedelta(seconds=3)
"""Looking takes CPU from the matches, so it is done less often while the end is still some way off."""
PLAIN_SECONDS = 10
"""Where there is no terminal for a bar, a line is printed this often."""
STUCK_SECONDS = 5
"""Long enough for the coordinator to plan or unblock whatever can still be played."""
LATECOMERS = "{} still takes late work, so these results may change. Latecomers play only while `ringside up` runs."


@dataclass
class _Display:
    bar: Progress
    printed_at: float = 0
    notices: set[str] = field(default_factory=set)

    def show(self, label: str, done: int, total: int | None, left: timedelta | None = None) -> None:
        note = f"{timedelta(seconds=round(left.total_seconds()))} left" if left else ""
        if not self.bar.tasks or self.bar.tasks[-1].description != label:
            for task in self.bar.task_ids:
                self.bar.remove_task(task)
            self.bar.add_task(label, total=total, note=note)
            self.printed_at = 0
        self.bar.update(self.bar.task_ids[-1], completed=done, total=total, note=note)
        if self.bar.disable and time.monotonic() - self.printed_at > PLAIN_SECONDS:
            self.printed_at = time.monotonic()
            line = f"{label}: {done}"
            if total:
                line += f" of {total}"
            if note:
                line += f", {note}"
            self.bar.console.out(line)

    def notify(self, notices: list[str]) -> None:
        """Each is printed once for as long as it holds."""
        for notice in notices:
            if notice not in self.notices:
                self.bar.console.out(notice)
        self.notices = set(notices)


def follow(slug: str, tend: Callable[[], object], skip_broken: bool) -> None:
    """`tend` is called on every pass, to keep the stack alive."""
    console = Console(stderr=True, highlight=False)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), "{task.fields[note]}")
    with Progress(
        *columns, console=console, auto_refresh=False, transient=True, disable=not console.is_terminal
    ) as bar:
        display = _Display(bar)
        display.notify([f"Warning: {warning}" for warning in from_file.size_warnings(SYSTEM, slug)])
        moving_at = time.monotonic()
        built = False
        due: datetime | None = None
        while (scope := competitions.scope_of(SYSTEM, slug)).competition.state != "finished":
            tend()
            trouble = from_file.trouble(SYSTEM, slug)
            paused = ["It is paused on the site."] if scope.competition.paused else []
            early = [f"The next stage starts at {due.astimezone():%Y-%m-%d %H:%M:%S %Z}."] if due else []
            display.notify([f"Waiting: {reason}" for reason in (*paused, *early, *trouble.waiting_for)])
            due = None
            pause = PAUSE
            if not built:
                built = _check_builds(slug, display, skip_broken)
            elif scope.competition.state in ("upcoming", "between"):
                due = start_next(SYSTEM, slug)
            elif scope.stage.begun:
                so_far = progress(scope)
                display.show(scope.stage.name, so_far.done, so_far.total, so_far.time_left)
                if so_far.time_left and so_far.time_left > LONG_WAIT:
                    pause = LONG_PAUSE
            if not trouble.stuck:
                moving_at = time.monotonic()
            elif time.monotonic() - moving_at > STUCK_SECONDS:
                raise HostFailure(
                    f"{trouble.failed} matches could not be played, through no fault of their bots. The last error: "
                    f"{trouble.last_error}\nRun this command again to retry them. `ringside doctor` checks the host."
                )
            bar.refresh()
            time.sleep(pause)
        display.notify([LATECOMERS.format(name) for name in from_file.open_to_latecomers(SYSTEM, slug)])


def _check_builds(slug: str, display: _Display, skip_broken: bool) -> bool:
    """True once every bot has been built or left out."""
    builds = from_file.builds(SYSTEM, slug)
    if builds.pending:
        display.show("Building bots", builds.total - builds.pending, builds.total)
        return False
    reasons = "\n".join(f"{bot.name} cannot play. {bot.reason}" for bot in builds.broken)
    reasons = "\n".join("".join(filter(str.isprintable, line)) for line in reasons.expandtabs().splitlines())
    if builds.broken and not skip_broken:
        raise InputError(f"{reasons}\nFix or remove it and run this again, or leave it out with --skip-broken.")
    if builds.broken:
        display.bar.console.out(reasons)
    for bot in builds.broken:
        entering.withdraw_bot(SYSTEM, slug, bot.id)
    return True
