"""Where a build gets its packages: straight from the index for local play, or else through the site."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from games.errors import HostFailure, Outage
from workers.cache import Cache, cached_only
from workers.contract import PackageRules, Packages, Recalled

if TYPE_CHECKING:
    from games.runtimes.index import Index, Listed


class PackageSource(Protocol):
    """Each call raises Outage if the index is down, and HostFailure if it fails in another way."""

    def rules(self) -> PackageRules: ...

    def files_of(self, name: str) -> "list[Listed]":
        """Empty if there is no such package."""

    def download(self, name: str, listed: "Listed") -> bytes:
        """Raises TooLarge."""

    def recall(self, key: str) -> Recalled:
        """What was installed for the same requirements before. Its files are then in the cache."""

    def keep(self, key: str, packages: Packages) -> Packages:
        """Shares packages that are in the cache. Returns those that count, which may be a quicker worker's."""


@dataclass(frozen=True)
class DirectSource:
    cache: Cache
    limits: PackageRules

    @cached_property
    def _index(self) -> "Index":
        # Only a bot with requirements pays for importing an HTTP client.
        from games.runtimes.index import configured_index

        return configured_index()

    def rules(self) -> PackageRules:
        return self.limits

    def files_of(self, name: str) -> "list[Listed]":
        try:
            return self._index.files_of(name)
        except Outage:
            raise
        except HostFailure as failure:
            raise HostFailure(f"{failure} To play without installing packages, set RINGSIDE_PACKAGES=off.") from None

    def download(self, name: str, listed: "Listed") -> bytes:
        with self.cache.scratch() as folder:
            self._index.download(listed, folder / "file", self.limits.max_bytes, self.limits.seconds)
            return (folder / "file").read_bytes()

    def recall(self, key: str) -> Recalled:
        packages = None
        with suppress(ValueError, FileNotFoundError):
            packages = Packages.model_validate_json(self.cache.recall(self._note(key)) or b"")
            self.cache.tree(packages.digest, cached_only)
            return Recalled(packages=packages)
        return Recalled(versions=packages.versions if packages else {})

    def keep(self, key: str, packages: Packages) -> Packages:
        self.cache.remember(self._note(key), packages.model_dump_json().encode())
        return packages

    def _note(self, key: str) -> str:
        return f"packages {key} {self._index}"
