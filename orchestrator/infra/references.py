"""Which blobs the database names. Whatever stores a new kind of blob adds it here."""

from collections.abc import Iterator

from django.db.models import F

from orchestrator.models import (
    Attempt,
    Bot,
    Brand,
    DraftFile,
    GameBundle,
    PackageSet,
    Snapshot,
    StrengthTest,
    Terms,
    Version,
)


def blobs() -> Iterator[tuple[str, str]]:
    """Each digest with what it is, in words, and perhaps more than once. Writes yet to be sealed are not among them."""
    # The files of an erased bot have been pruned once its versions name no source.
    versions = Version.objects.exclude(source="").values_list("bot__name", "number", "source", "program__artifact")
    for bot, number, source, artifact in versions.iterator():
        yield source, f"the source of {bot} v{number}"
        if artifact:
            yield artifact, f"the build of {bot} v{number}"
    with_packages = Version.objects.filter(program__packages__digest__isnull=False)
    for bot, number, digest in with_packages.values_list("bot__name", "number", "program__packages__digest"):
        yield digest, f"the packages of {bot} v{number}"
    for path, digest in DraftFile.objects.exclude(blob="").values_list("path", "blob").iterator():
        yield digest, f"the file {path} of a draft"
    for packages in PackageSet.objects.all():
        yield packages.digest, f"the packages {packages}"
    for slug, digest in GameBundle.objects.values_list("slug", "digest"):
        yield digest, f"the game {slug}"
    for digest in Brand.objects.exclude(logo="").values_list("logo", flat=True):
        yield digest, "the site’s logo"
    for terms in Terms.objects.only("game"):
        if terms.bundle:
            yield terms.bundle, f"the game {terms.game['slug']}"
    for bot, files in _learning_data():
        for path, (digest, _) in files.items():
            yield digest, f"the learning file {path} of {bot}"


def unsealed_writes() -> Iterator[str]:
    """The digests that a snapshot may yet be made of. Undoing a ruling can bring back any attempt's result."""
    attempts = Attempt.objects.filter(
        match__stage__learning=True,
        match__seats__entry__learned_through__lt=F("match__round__number"),
    )
    for result in attempts.values_list("result", flat=True).iterator(200):
        for seat in result["seats"] if result else ():
            yield from (digest for digest, _ in seat["writes"].values())


def _learning_data() -> Iterator[tuple[str, dict[str, list]]]:
    yield from Bot.objects.values_list("name", "starting_data").iterator()
    yield from Snapshot.objects.values_list("entry__entrant__bot__name", "files").iterator(200)
    for bot, by_bot in StrengthTest.objects.values_list("new__bot__name", "learning").iterator():
        yield from ((bot, files) for files in by_bot.values())
