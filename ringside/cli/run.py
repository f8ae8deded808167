"""`ringside run`."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer

from ringside.cli.options import Data, Json, Slots, choose_data, print_json, start_django
from ringside.cli.output import remark
from ringside.config import environment


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A competition file, in TOML.")],
    slots: Slots = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The site's port.", show_default="any free one")] = 0,
    skip_broken: Annotated[bool, typer.Option("--skip-broken", help="Play without bots that do not build.")] = False,
    reason: Annotated[
        str,
        typer.Option(
            metavar="TEXT",
            help="Why the game, options or limits of a competition that has begun are changed. It goes on record.",
        ),
    ] = "",
    json: Json = False,
    data: Data = None,
) -> None:
    """Play a competition file to its end, or resume it.

    If a site is already running, it plays there.

    Examples:
    ringside run examples/spring-cup/competition.toml --slots 4
    """
    from ringside.stack import claims
    from ringside.stack.running import Stack, claimed, worker_token

    folder = choose_data(data)
    # This is local play, unless a site is already running: that keeps its own setting.
    os.environ.setdefault("RINGSIDE_PACKAGES", "on")
    os.environ.setdefault("RINGSIDE_PACKAGES_WAIT", "off")
    stack: Stack | None
    started = False
    with ExitStack() as held:

        def claim() -> Stack | None:
            with suppress(claims.FolderInUse):
                return held.enter_context(claimed(folder, "127.0.0.1", port))
            return None

        def is_deployed() -> bool:
            return bool(environment.text("RINGSIDE_REDIS_URL")) and coordinator_is_alive()

        def start() -> bool:
            """False while `ringside up`, or the coordinator of a deployment, is doing the work."""
            nonlocal stack, started
            if not is_deployed() and (stack := stack or claim()):
                stack.start(slots, worker_token())
                started = True
            return started

        def tend() -> None:
            if stack and started:
                stack.supervisor.revive()
            elif start():
                typer.echo("The Ringside that was playing has stopped. Carrying on here.", err=True)

        stack = claim()
        start_django(data)
        from orchestrator.access import SYSTEM
        from orchestrator.commands.from_file import retry_failed
        from orchestrator.infra.health import coordinator_is_alive
        from orchestrator.reads.competitions import header
        from ringside.competition_files import following, plan, results, storing
        from workers.local import ensure_runtime

        planned = plan.read_plan(file)
        if planned.game.engine and not is_deployed():
            planned.game.engine.version()
        ensure_runtime(None, planned.game, remark)
        slug = planned.slug
        is_new = storing.store(planned, reason, remark)
        verb = "Playing" if is_new else "Resuming"
        del planned  # It holds every bot's files.
        if (competition := header(SYSTEM, slug)).state != "finished":
            retry_failed(SYSTEM, slug)
            start()
            page = f"{claims.holder(folder)[1]}/c/{slug}/"  # reverse() would load every view.
            typer.echo(f"{verb} {competition.name}. Watch it at {page}", err=True)
            try:
                following.follow(slug, tend, skip_broken)
            except KeyboardInterrupt:
                typer.echo("Stopped. The same command resumes it.", err=True)
                raise typer.Exit(1) from None
    (print_json if json else results.print_table)(results.results_of(slug))
