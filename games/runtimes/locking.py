"""Writing a lock file: the newest packages that fit what each of its runtimes asks for.

[name]
specs = ["python 3.11.*"]           from conda-forge, with their dependencies
requirements = ["numpy>=2"]         from the index of Python packages, without their dependencies
platforms = ["linux-64"]            or ["any"], for a runtime with no conda package and no compiled wheel
unpack = { dice = { dice = "site-packages/dice" } }         for a requirement that is only unpacked
links = { "bin/dotnet" = "lib/dotnet/dotnet" }
"""

import json
import re
import tempfile
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from packaging import tags
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from games.errors import InputError
from games.runtimes import conda
from games.runtimes.index import best_first, configured_index
from games.runtimes.pins import ANY_PLATFORM, OLDEST_GLIBC, Distribution, Package

HEADER = "# Edit all but `packages` and `files`, which `make lock-runtimes` writes.\n"
WRITTEN = ("packages", "files")
MACHINES = {"linux-64": "x86_64", "linux-aarch64": "aarch64"}
OLD_MANYLINUX = {17: "manylinux2014", 12: "manylinux2010", 5: "manylinux1"}
MAX_FILE_BYTES = 2**31


def relock(lock: Path, names: Collection[str] = ()) -> None:
    """With `names`, the other runtimes stay as they are. Raises InputError or HostFailure."""
    lines = [HEADER]
    for name, table in tomllib.loads(lock.read_text(encoding="utf-8")).items():
        lines.append(f"[{name}]")
        lines += [f"{key} = {_toml(value)}" for key, value in table.items() if key not in WRITTEN]
        for platform in table["platforms"]:
            if name in names or not names:
                pinned = _solved(table, platform)
            else:
                pinned = {key: table.get(key, {}).get(platform, []) for key in WRITTEN}
            for key, rows in pinned.items():
                if rows:
                    lines += [f"{key}.{platform} = [", *(f"    {_toml(row)}," for row in rows), "]"]
        lines.append("")
    lock.write_text("\n".join(lines), encoding="utf-8")


def _solved(table: Mapping[str, Any], platform: str) -> dict[str, list[dict[str, Any]]]:
    if table.get("specs") and platform == ANY_PLATFORM:
        raise InputError("A runtime with conda packages must name its platforms, such as linux-64.")
    packages = conda.solve(table["specs"], platform) if table.get("specs") else ()
    unpacked = set(map(canonicalize_name, table.get("unpack", {})))
    files = [_newest(Requirement(line), packages, platform, unpacked) for line in table.get("requirements", [])]
    return {"packages": list(map(asdict, packages)), "files": list(map(asdict, files))}


def _newest(wanted: Requirement, packages: Sequence[Package], platform: str, unpacked: Collection[str]) -> Distribution:
    name = canonicalize_name(wanted.name)
    python = next((package.version for package in packages if package.name == "python"), "")
    index = configured_index()
    # What is only unpacked may be meant for another Python, or for none.
    fitting = best_first(
        index.files_of(name), wanted.specifier, _tags(python, platform), "" if name in unpacked else python
    )
    for version, listed in fitting:
        if listed.is_wheel or name in unpacked:
            with tempfile.TemporaryDirectory() as folder:
                copy = Path(folder, "file")
                digest = index.download(listed, copy, MAX_FILE_BYTES, 3600)
                return Distribution(name, str(version), listed.file, copy.stat().st_size, digest)
    raise InputError(
        f"The index has no wheel of {wanted} for {platform}. A compiled wheel needs a `python` among the `specs`, "
        "and a source archive needs an entry in `unpack`."
    )


def _tags(python: str, platform: str) -> list[tags.Tag]:
    """The wheels that the runtime's own Python takes on the oldest system. Without one, those that any Python takes."""
    if not python:
        return [tags.Tag("py3", "none", "any")]
    major, minor = map(int, python.split(".")[:2])
    systems = []
    for glibc in range(int(OLDEST_GLIBC.split(".")[1]), 4, -1):
        systems.append(f"manylinux_2_{glibc}_{MACHINES[platform]}")
        if glibc in OLD_MANYLINUX:
            systems.append(f"{OLD_MANYLINUX[glibc]}_{MACHINES[platform]}")
    own = f"cp{major}{minor}"
    return [*tags.cpython_tags((major, minor), [own], systems), *tags.compatible_tags((major, minor), own, systems)]


def _toml(value: Any) -> str:
    if not isinstance(value, dict):
        return json.dumps(value)
    pairs = [f"{_key(key)} = {_toml(inner)}" for key, inner in value.items() if inner]
    return f"{{ {', '.join(pairs)} }}"


def _key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else json.dumps(key)
