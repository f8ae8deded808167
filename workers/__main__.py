"""`python -m workers`: a worker, without the cost of the command line's imports."""

import argparse
import os
import sys
from pathlib import Path

import platformdirs

from games.errors import HostFailure, InputError
from workers.sandbox.cores import core_count
from workers.sandbox.host import NoSandbox
from workers.service.celery_app import Settings, serve


def main() -> int:
    parser = argparse.ArgumentParser("python -m workers", epilog="The token is read from RINGSIDE_WORKER_TOKEN.")
    parser.add_argument("--server", required=True, metavar="URL")
    parser.add_argument("--broker", default=os.environ.get("RINGSIDE_BROKER_URL", ""), metavar="URL")
    parser.add_argument("--name")
    parser.add_argument("--verbose", action="store_true")
    parser.add_argument("--slots", type=int, default=core_count(), metavar="N")
    parser.add_argument(
        "--cache", type=Path, default=platformdirs.user_cache_path("ringside") / "worker", metavar="DIR"
    )
    arguments = parser.parse_args()
    if not (token := os.environ.get("RINGSIDE_WORKER_TOKEN", "").strip()):
        parser.error("RINGSIDE_WORKER_TOKEN is not set.")
    if arguments.slots < 1:
        parser.error("--slots must be at least 1.")
    try:
        serve(Settings(token=token, **vars(arguments)))
    except (InputError, HostFailure) as error:
        print(error, file=sys.stderr)
        if isinstance(error, NoSandbox):
            print("Run `ringside doctor` for the fix.", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
