"""Whether this site installs a requirements.txt: as its settings say, until an administrator chooses."""

from django.conf import settings

from orchestrator.models import PackageChoice
from workers.contract import PackageRules


def package_rules() -> PackageRules:
    rules: PackageRules = settings.PACKAGE_RULES
    choice = PackageChoice.objects.values("enabled", "allowed").first()
    return rules.model_copy(update=choice) if choice else rules
