"""What the coordinator's process does beside its pass, in a real site."""

import zipfile

from tests.support.stack import python_in
from tests.support.waiting import eventually


def test_a_running_site_makes_an_export_and_posts_to_a_webhook(stack, receiver):
    python_in(
        stack.environment,
        f"""
        from orchestrator.access import SYSTEM
        from orchestrator.commands import competitions, exports, notices, stages
        from orchestrator.infra import notify
        competitions.create_competition(SYSTEM, "Cup", "planet-wars")
        stages.add_stage(SYSTEM, "cup", stages.StageSettings())
        notices.set_webhook(SYSTEM, "cup", {receiver.url!r})
        exports.start_export(SYSTEM, "cup")
        notify.flush()
        """,
    )

    eventually(lambda: stack.count("export", state="done") or stack.count("export", state="failed"), what="the export")

    (packed,) = (stack.data / "files/exports").iterdir()
    assert b"Cup" in zipfile.ZipFile(packed).read("cup/index.html")
    assert b"News from Cup" in eventually(lambda: receiver.received)[0].body
