"""Pins the newest packages that fit each runtime's `specs`. Usage: lock_runtimes.py LOCK [NAME…]"""

import json
import sys
import tomllib
from dataclasses import asdict
from pathlib import Path

from games.runtimes import conda

HEADER = "# Edit `specs`, `platforms` and `links`. `make lock-runtimes` writes `packages`.\n"


def inline(table: dict) -> str:
    pairs = [
        f"{key if key.isalnum() else json.dumps(key)} = {json.dumps(value)}" for key, value in table.items() if value
    ]
    return f"{{ {', '.join(pairs)} }}"


def rewrite(lock: Path, names: list[str]) -> None:
    lines = [HEADER]
    for name, table in tomllib.loads(lock.read_text()).items():
        lines += [f"[{name}]", f"specs = {json.dumps(table['specs'])}", f"platforms = {json.dumps(table['platforms'])}"]
        if "links" in table:
            lines.append(f"links = {inline(table['links'])}")
        for platform in table["platforms"]:
            if name in names or not names:
                rows = [asdict(package) for package in conda.solve(table["specs"], platform)]
            else:
                rows = table["packages"][platform]
            lines += [f"packages.{platform} = [", *(f"    {inline(row)}," for row in rows), "]"]
        lines.append("")
    lock.write_text("\n".join(lines))


if __name__ == "__main__":
    rewrite(Path(sys.argv[1]), sys.argv[2:])
