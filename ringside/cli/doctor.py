"""`ringside doctor`."""

import shutil
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from games.errors import HostFailure, InputError
from games.plurals import counted
from ringside.cli.options import Json, print_json
from ringside.cli.output import say_finding

if TYPE_CHECKING:
    from workers.diagnosis import Finding


def command(json: Json = False) -> None:
    """Check that this machine can run bots safely and fairly.

    It gives the fix for each problem, and then exits with 1.

    Examples:
    ringside doctor
    """
    findings = []
    for finding in _findings():
        findings.append(finding)
        if not json:
            say_finding(finding.verdict, f"{finding.subject:13} {finding.detail}")
            if finding.fix:
                # Several lines are left flush, so that they can be pasted.
                typer.echo(f"\n{finding.fix}\n" if "\n" in finding.fix else f"{'':23}Fix: {finding.fix}")
    problems = sum(finding.verdict == "problem" for finding in findings)
    if json:
        print_json({"ok": not problems, "findings": [asdict(finding) for finding in findings]})
    else:
        typer.echo(f"\n{counted(problems, 'problem')} to fix." if problems else "\nThis machine is ready.")
    raise typer.Exit(1 if problems else 0)


def _findings() -> Iterator["Finding"]:
    from workers.diagnosis import Finding

    for subject, examine in (("Workers", _bots), ("Redis", _redis)):
        try:
            yield from examine()
        except InputError as error:
            yield Finding("Settings", "problem", str(error))
        except Exception as error:
            yield Finding(subject, "problem", f"This check could not finish. {type(error).__name__}: {error}")


def _bots() -> Iterator["Finding"]:
    from ringside.local.build_host import bubblewrap
    from workers.diagnosis import examine, why_no_sandbox
    from workers.local import open_build_host

    bwrap = None
    try:
        bwrap = bubblewrap()
        yield from examine(open_build_host(bwrap))
    except HostFailure as error:
        yield why_no_sandbox(str(error), bwrap or "bwrap")


def _redis() -> Iterator["Finding"]:
    from ringside.stack.programs import OLDEST_REDIS, redis_version
    from workers.diagnosis import Finding

    fetched = "`ringside up` fetches it from conda-forge."
    if not (redis := shutil.which("redis-server")):
        yield Finding("Redis", "note", f"redis-server is not installed. {fetched}", "sudo apt install redis-server")
    elif (version := redis_version(redis)) < OLDEST_REDIS:
        yield Finding("Redis", "note", f"{redis} is not version {_dotted(OLDEST_REDIS)} or later. {fetched}")
    else:
        yield Finding("Redis", "ok", f"{redis}, version {_dotted(version)}")


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
