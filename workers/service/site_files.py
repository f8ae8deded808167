"""Runtimes and packages as a worker gets them: from the site, by digest, so that it needs no other way out."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from games.errors import HostFailure, Outage
from games.runtimes.pins import Distribution, Package, Pin, check_c_library, this_platform
from workers.cache import Cache, cached_only
from workers.contract import PackageQuery, PackageRules, Packages, Recalled, SharedPackages
from workers.contract.parcels import parcel_parts
from workers.service.client import Client, Refused

if TYPE_CHECKING:
    from games.runtimes.index import Listed

OUTAGE_SECONDS = 60.0
"""How long an attempt waits for an index that is down, before it gives its slot to other work."""
RETRY_SECONDS = 2.0


def pin_from(client: Client, runtime_id: str) -> Pin:
    """Raises HostFailure, also if the runtime cannot work on this machine."""
    answer = orjson.loads(client.get(f"runtimes/{runtime_id}"))
    try:
        pin = Pin.from_json(answer["pin"])
    except (KeyError, TypeError):
        raise HostFailure("The site describes it in a way that this worker does not know. Upgrade it.") from None
    if pin.id != runtime_id:
        raise HostFailure("The site's description of it does not match its digest.")
    if not pin.is_portable:
        if answer["platform"] != this_platform():
            raise HostFailure(f"It is for {answer['platform']}, and this worker is {this_platform()}.")
        check_c_library()
    return pin


def download_from(client: Client, wanted: Package | Distribution, target: Path) -> None:
    target.write_bytes(client.get(f"runtime-files/{wanted.sha256}"))


@dataclass(frozen=True)
class SiteSource:
    """A PackageSource for one attempt."""

    client: Client
    attempt: str
    cache: Cache
    check: Callable[[], None]
    """Raises once the attempt has been lost."""
    say: Callable[[str], None]
    """To the build's log."""

    def rules(self) -> PackageRules:
        try:
            return PackageRules.model_validate_json(self._ask("rules", PackageQuery()))
        except Refused as refusal:
            if refusal.status != HTTPStatus.NOT_FOUND:
                raise
            # The site is older than this worker.
            return PackageRules(enabled=False)

    def files_of(self, name: str) -> "list[Listed]":
        from games.runtimes.index import Listed

        return [Listed(**row) for row in orjson.loads(self._ask("list", PackageQuery(name=name)))]

    def download(self, name: str, listed: "Listed") -> bytes:
        from games.runtimes.unpacking import TooLarge

        try:
            return self._ask("download", PackageQuery(name=name, file=listed.file))
        except Refused as refusal:
            if refusal.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
                raise TooLarge from None
            raise

    def recall(self, key: str) -> Recalled:
        recalled = Recalled.model_validate_json(self._ask("recall", PackageQuery(key=key)))
        if recalled.packages:
            self.cache.tree(recalled.packages.digest, self.client.fetch)
        return recalled

    def keep(self, key: str, packages: Packages) -> Packages:
        files = {packages.digest: self.cache.read(packages.digest, cached_only)}
        parcel = parcel_parts(SharedPackages(key=key, packages=packages), files)
        kept = Packages.model_validate_json(self.client.post(f"packages/{self.attempt}/keep", parcel))
        self.cache.tree(kept.digest, self.client.fetch)
        return kept

    def _ask(self, verb: str, query: PackageQuery) -> bytes:
        deadline = time.monotonic() + OUTAGE_SECONDS
        has_said = False
        while True:
            try:
                return self.client.post(f"packages/{self.attempt}/{verb}", query)
            except Outage as outage:
                if time.monotonic() > deadline or not self.rules().waits:
                    raise
                if not has_said:
                    self.say(f"{outage} That is no fault of this upload, which keeps its receipt time and waits.")
                    has_said = True
            time.sleep(RETRY_SECONDS)
            self.check()
