"""`ringside languages`, and its `install` and `remove`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from games.errors import HostFailure, InputError
from ringside.cli.options import Json, print_json
from ringside.cli.output import remark, say

if TYPE_CHECKING:
    from games.runtimes.pins import Pin
    from games.runtimes.store import Runtime
    from workers.building.build_host import BuildHost, Toolchain

command = typer.Typer()


@command.callback(invoke_without_command=True)
def show(context: typer.Context, json: Json = False) -> None:
    """List the languages that this machine runs, or add others.

    Examples:
    ringside languages
    """
    if context.invoked_subcommand:
        return
    from games.runtimes.store import runtimes_folder
    from ringside.local.build_host import local_build_host
    from ringside.local.tables import table_lines

    build_host = local_build_host()
    languages = [_described(build_host, slug, found) for slug, found in build_host.survey().items()]
    runtimes = [{"id": one.id, "summary": one.summary, "folder": str(one.folder)} for one in build_host.runtimes]
    if json:
        print_json({"languages": languages, "runtimes": runtimes})
        return
    rows = []
    for language in languages:
        source = "runtime" if language["runtime"] else "system"
        rows.append(
            [language["slug"], source if language["version"] else "missing", language["version"] or language["problem"]]
        )
        if language["install"]:
            rows.append(
                ["", "", f"{'For a current one' if language['version'] else 'To add it'}: {language['install']}"]
            )
    headings = ["Language", "From", "Version"]
    say("\n".join(table_lines(headings, rows, words=headings)))
    typer.echo(f"\nRuntimes in {runtimes_folder()}:{'' if runtimes else ' none'}")
    for runtime in runtimes:
        typer.echo(f"  {runtime['id']:28} {runtime['summary']}")


def _described(build_host: "BuildHost", slug: str, found: "Toolchain | str") -> dict[str, Any]:
    from workers.building.runtimes import install_command, pinned_runtimes

    language = build_host.languages[slug]
    row = {"slug": slug, "title": language.title}
    if isinstance(found, str):
        missing = {"problem": found, "install": install_command(language) or None}
        return row | {"version": None, "runtime": None, "libraries": []} | missing
    runtime = next((one.id for one in build_host.runtimes if one.id in found.runtimes), None)
    pin = pinned_runtimes().get(language.runtime)
    return row | {
        "version": found.version,
        "runtime": runtime,
        "libraries": build_host.libraries(found),
        "problem": None,
        "install": install_command(language) if pin and pin.id != runtime else None,
    }


@command.command()
def install(
    names: Annotated[list[str], typer.Argument(metavar="NAME", help="Such as go, rust or kotlin.")],
    no_test: Annotated[
        bool, typer.Option("--no-test", help="Leave out the self-tests, as in an image's build.")
    ] = False,
) -> None:
    """Fetch current toolchains from conda-forge.

    It needs no root, and changes nothing outside its own folder.

    Examples:
    ringside languages install go rust
    """
    from games.runtimes import pins, store

    wanted = {pin.id: pin for pin in map(_pin_for, names)}
    pins.check_c_library()
    runtimes = store.install(wanted.values(), remark)
    for runtime in runtimes:
        typer.echo(f"{runtime.name} is installed: {runtime.summary}, in {runtime.folder}")
    if not no_test:
        _test(runtimes)
    typer.echo("A worker that is running here picks it up within seconds.")


def _pin_for(name: str) -> "Pin":
    from games.runtimes.pins import this_platform
    from ringside.cli.new import SPELLINGS
    from workers.building.languages import load_languages
    from workers.building.runtimes import install_command, pinned_runtimes

    pins = pinned_runtimes()
    slug = SPELLINGS.get(name.lower(), name.lower())
    language = load_languages().get(slug)
    if pin := pins.get(language.runtime if language and language.runtime else slug):
        return pin
    problem = f"There is no runtime for {name}. There are: {', '.join(pins)}."
    if not pins:
        problem = f"No runtimes are pinned for {this_platform()}, so {name} must come from the system's packages."
    if language and (instead := install_command(language)):
        problem += f" Get {language.title} with: {instead}"
    raise InputError(problem)


def _test(runtimes: "list[Runtime]") -> None:
    """A pass is remembered, so the next worker starts without waiting for it."""
    from dataclasses import replace

    from ringside.local.build_host import local_build_host

    try:
        build_host = local_build_host()
    except HostFailure:
        remark("Nothing was tested, as this machine has no sandbox yet. `ringside doctor` gives the fix.")
        return
    remark("Testing in the sandbox.")
    for runtime, found in replace(build_host, runtimes=runtimes).survey_runtimes().items():
        if isinstance(found, str):
            raise HostFailure(
                f"{runtime} is installed, but will not be used: {found}\n"
                f"If its files are damaged, run `ringside languages remove {runtime}` and install it again."
            )


@command.command()
def remove(
    names: Annotated[list[str], typer.Argument(metavar="NAME", help="A name such as go, or one runtime's id.")],
) -> None:
    """Delete runtimes.

    Bots that were built with one wait for a worker that has it, or has its successor.

    Examples:
    ringside languages remove go
    """
    from games.runtimes import store

    runtimes = store.installed()
    if unknown := [name for name in names if not any(name in (one.name, one.id) for one in runtimes)]:
        there = ", ".join(runtime.id for runtime in runtimes) or "none"
        raise InputError(f"No runtime called {unknown[0]} is installed. {store.runtimes_folder()} has: {there}.")
    for runtime in runtimes:
        if runtime.name in names or runtime.id in names:
            store.remove(runtime, remark)
            typer.echo(f"Removed {runtime.id}.")
