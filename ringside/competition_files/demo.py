"""The tournaments of house bots that `ringside up --demo` shows."""

from itertools import count
from pathlib import Path

from django.db import transaction

from orchestrator.access import SYSTEM
from orchestrator.commands.stages import start_stage
from orchestrator.reads.competitions import header
from orchestrator.reads.from_file import slugs
from ringside.competition_files.document import parse
from ringside.competition_files.plan import plan_of
from ringside.competition_files.storing import store

FILE = Path(__file__).with_name("demo.toml")
SECOND_FILE = FILE.with_name("demo-cup.toml")


@transaction.atomic
def start_demo(file: Path = FILE) -> str:
    """Resume the last demo, or begin the next if it has finished. Returns its slug."""
    document = parse(file.read_text(), file.name)
    known = slugs(SYSTEM)
    suffixes = ("" if number == 1 else f"-{number}" for number in count(1))
    suffix = next(
        suffix
        for suffix in suffixes
        if document.slug + suffix not in known or header(SYSTEM, document.slug + suffix).state != "finished"
    )
    slug = document.slug + suffix
    if slug not in known:
        name = document.name + suffix.replace("-", " ")
        store(plan_of(document.model_copy(update={"slug": slug, "name": name}), file.parent))
        start_stage(SYSTEM, slug)
    return slug
