"""What happens around a competition: announcements, notices, the audit log, and people who delete their accounts."""

from django.core.cache import cache
from django.db import transaction
from hypothesis.stateful import rule

from orchestrator.access import SYSTEM
from orchestrator.commands import brand, exports, notices, own_account
from orchestrator.models import AuditEntry, Delivery, Notice, Round, Ruling, Seat, Stage, User, Webhook
from orchestrator.notices import occasions
from orchestrator.reads import sources
from orchestrator.reads.marks import mark_sheet
from tests.state_machine.observations import mirror, tables
from tests.state_machine.steps import Steps, names, owner, unless_refused


def results_without_names():
    totals = {number: {row.player.entry_id: row.totals for row in table.rows} for number, table in tables().items()}
    return totals, {key: [(seat.rank, seat.score) for seat in result.seats] for key, result in mirror().items()}


class SiteSteps(Steps):
    @rule()
    def tell_people(self):
        """Nothing is sent here. What is queued must follow from what is public, and be queued once."""
        if not Webhook.objects.exists():
            notices.set_webhook(SYSTEM, "cup", "http://127.0.0.1:9/")
        with unless_refused():
            notices.announce(SYSTEM, "cup", "Hello.")
        queued = []
        for _ in range(2):
            occasions.warn_of_deadlines()
            occasions.warn_of_crashes()
            occasions.post_milestones()
            queued.append((Notice.objects.count(), Delivery.objects.count()))
        assert queued[0] == queued[1]
        for stage in Stage.objects.all():
            if not Round.objects.filter(stage=stage, released=True).exists():
                assert not Notice.objects.filter(key__startswith=f"release:{stage.pk}:").exists()
            if stage.public_state == "pending":
                assert not Delivery.objects.filter(key__startswith=f"stage:{stage.pk}:").exists()

    @rule()
    def read_the_audit_log(self):
        logged = "\n".join(AuditEntry.objects.values_list("summary", flat=True))
        assert all(ruling.summary in logged for ruling in Ruling.objects.filter(made_by=None))

    @rule()
    def download_the_source(self):
        """Once a stage has begun, it is that of versions that the stage has, and of one for each bot."""
        for stage in Stage.objects.filter(state__in=["running", "finished"]):
            bundle = sources.bundle(SYSTEM, "cup", stage.number)
            versions = {source.version_id for source, content in bundle.contents if content}
            assert versions <= set(stage.entries.values_list("version__public_id", flat=True))
            assert len(versions) == len({source.bot_id for source in bundle.sources})

    @rule()
    def dress_the_site_and_ask_for_an_export(self):
        before = results_without_names()
        brand.set_brand(SYSTEM, name="Arena")
        exports.start_export(SYSTEM, "cup")
        exports.discard_export(SYSTEM, "cup")
        assert results_without_names() == before

    @rule(name=names)
    def delete_an_account(self, name):
        """It is then taken back, since the plain record goes by names."""
        results = list(Seat.objects.filter(match__state="done").order_by("pk").values_list("pk", "rank"))
        before = results_without_names()
        with transaction.atomic():
            User.objects.filter(username=name).update(password="!unusable")
            own_account.delete_account(owner(name), name)
            assert list(Seat.objects.filter(match__state="done").order_by("pk").values_list("pk", "rank")) == results
            if self.archived:
                assert results_without_names() == before
            assert name not in {mark.username for mark in mark_sheet(SYSTEM, "cup").marks}
            assert name not in {row.player.author for table in tables().values() for row in table.rows}
            transaction.set_rollback(True)
        cache.clear()
