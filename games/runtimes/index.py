"""The configured index of Python packages: what it lists, and its files. Nothing that it serves is run here."""

import configparser
import hashlib
import json
import os
import re
import ssl
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx
import truststore
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.tags import Tag
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from games.errors import HostFailure, Outage
from games.runtimes.unpacking import TooLarge

INDEX_VARIABLE = "RINGSIDE_PACKAGE_INDEX"
MAX_PAGE_BYTES = 64 * 2**20
PAGE_SECONDS = 120
ACCEPT = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"


class IndexFailure(HostFailure):
    """The index failed, or served something wrong. The message holds no address, since one may hold a password."""


class IndexDown(IndexFailure, Outage):
    pass


@dataclass(frozen=True)
class Listed:
    """A wheel or a source archive, as an index lists it."""

    file: str
    sha256: str = ""
    """Empty if the index does not say."""
    size: int = 0
    """0 if the index does not say."""
    requires_python: str = ""
    yanked: bool = False
    url: str = ""

    @property
    def is_wheel(self) -> bool:
        return self.file.endswith(".whl")


def release_of(file: str) -> tuple[str, Version] | None:
    """The package and version that a wheel or a source archive holds, by its name."""
    if not re.fullmatch(r"[\w.+!-]{1,200}", file, re.ASCII):
        return None
    try:
        return parse_wheel_filename(file)[:2] if file.endswith(".whl") else parse_sdist_filename(file)
    except ValueError:
        return None


def best_first(
    files: Iterable[Listed], wanted: SpecifierSet, tags: Sequence[Tag], python: str
) -> list[tuple[Version, Listed]]:
    """For each version that fits, newest first: its best wheel for these tags, or else its source archive.

    As with pip, a yanked file is taken only for an exact version, and a pre-release only if asked for or alone.
    """
    places = {tag: place for place, tag in enumerate(tags)}
    is_exact = any(each.operator in ("==", "===") and "*" not in each.version for each in wanted)
    ranked = []
    for listed in files:
        release = release_of(listed.file)
        if release is None or (listed.yanked and not is_exact) or not takes_python(listed.requires_python, python):
            continue
        if not listed.is_wheel:
            ranked.append((len(places), release[1], listed))
        elif own := [places[tag] for tag in parse_wheel_filename(listed.file)[3] if tag in places]:
            ranked.append((min(own), release[1], listed))
    best: dict[Version, Listed] = {}
    for _, version, listed in sorted(ranked, key=lambda row: row[0]):
        best.setdefault(version, listed)
    return [(version, best[version]) for version in sorted(wanted.filter(best), reverse=True)]


def takes_python(requires_python: str, python: str) -> bool:
    try:
        return not python or SpecifierSet(requires_python).contains(python, prereleases=True)
    except InvalidSpecifier:
        return True


@dataclass(frozen=True)
class Index:
    addresses: tuple[str, ...]
    """Of simple repositories. As with pip, a package may come from any of them."""
    find_links: tuple[str, ...] = ()
    """Folders or pages that list the files of many packages."""
    certificates: str = ""

    def files_of(self, name: str) -> list[Listed]:
        """Empty if there is no such package. Raises IndexFailure."""
        name = canonicalize_name(name, validate=True)
        found: dict[str, Listed] = {}
        for page in (*(f"{address.rstrip('/')}/{name}/" for address in self.addresses), *self.find_links):
            for listed in self._page(name, page):
                if (release := release_of(listed.file)) and release[0] == name:
                    found.setdefault(listed.file, listed)
        return list(found.values())

    def download(
        self,
        listed: Listed,
        target: Path,
        max_bytes: int,
        seconds: float,
        on_bytes: Callable[[int], None] | None = None,
    ) -> str:
        """Returns the file's SHA-256. Raises TooLarge or IndexFailure."""
        if listed.size > max_bytes:
            raise TooLarge
        digest = hashlib.sha256()
        with target.open("wb") as file, self._opened(listed.url, listed.file, max_bytes, seconds) as answer:
            if answer is None:
                raise IndexFailure(f"The package index lists {listed.file}, but does not serve it.")
            for chunk in answer.chunks:
                digest.update(chunk)
                file.write(chunk)
                if on_bytes:
                    on_bytes(len(chunk))
        if listed.sha256 and digest.hexdigest() != listed.sha256:
            raise IndexFailure(f"The package index served a {listed.file} that does not match its checksum.")
        return digest.hexdigest()

    def _page(self, name: str, address: str) -> list[Listed]:
        # It takes a fifth of a second to import.
        from pypi_simple import ProjectPage, UnsupportedRepoVersionError

        if (folder := _local(address)) and folder.is_dir():
            if not (folder / "index.html").exists():
                return [Listed(path.name, url=path.absolute().as_uri()) for path in sorted(folder.iterdir())]
            address = (folder / "index.html").absolute().as_uri()
        try:
            with self._opened(address, f"the page of {name}", MAX_PAGE_BYTES, PAGE_SECONDS, ACCEPT) as answer:
                if answer is None:
                    return []
                body = b"".join(answer.chunks)
            if "json" in answer.content_type:
                page = ProjectPage.from_json_data(json.loads(body), answer.url)
            else:
                page = ProjectPage.from_html(name, body, answer.url)
        except (ValueError, TooLarge, UnsupportedRepoVersionError):
            raise IndexFailure(f"The package index's page of {name} cannot be read.") from None
        return [
            Listed(
                file=each.filename,
                sha256=_checksum(each.digests.get("sha256", "")),
                size=each.size or 0,
                requires_python=each.requires_python or "",
                yanked=each.is_yanked,
                url=each.url,
            )
            for each in page.packages
            # A page on the network must not make us read a file of this machine.
            if folder or not _local(each.url)
        ]

    @contextmanager
    def _opened(
        self, address: str, what: str, max_bytes: int, seconds: float, accept: str = "*/*"
    ) -> Iterator["_Answer | None"]:
        """None if there is no such thing."""
        if path := _local(address):
            if not path.is_file():
                yield None
                return
            with path.open("rb") as file:
                yield _Answer(address, "", _limited(iter(lambda: file.read(2**20), b""), what, max_bytes, seconds))
            return
        # Some servers mark a .tar.gz as encoded, and its checksum is of the file as it is.
        headers = {"Accept": accept} if accept == ACCEPT else {"Accept-Encoding": "identity"}
        try:
            with (
                httpx.Client(verify=self._trust(), follow_redirects=True, timeout=30) as client,
                client.stream("GET", address, headers=headers, auth=self._login(address)) as response,
            ):
                if response.status_code in (404, 410):
                    yield None
                elif not response.is_success:
                    is_down = response.is_server_error or response.status_code in (401, 429)
                    failure = IndexDown if is_down else IndexFailure
                    raise failure(f"The package index answered {response.status_code} for {what}.")
                else:
                    chunks = response.iter_bytes() if accept == ACCEPT else response.iter_raw()
                    kind = response.headers.get("Content-Type", "")
                    yield _Answer(str(response.url), kind, _limited(chunks, what, max_bytes, seconds))
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            reason = str(error) if isinstance(error, httpx.NetworkError) else type(error).__name__
            raise IndexDown(f"The package index cannot be reached for {what}: {reason}.") from None

    def _trust(self) -> ssl.SSLContext:
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if self.certificates:
            try:
                context.load_verify_locations(self.certificates)
            except OSError:
                raise IndexFailure("The certificates that pip's `cert` setting names cannot be read.") from None
        return context

    def _login(self, address: str) -> tuple[str, str] | None:
        """An index's password also opens the files that the same server holds."""
        wanted = httpx.URL(address)
        for known in map(httpx.URL, self.addresses):
            if known.username and (known.scheme, known.netloc) == (wanted.scheme, wanted.netloc):
                return known.username, known.password
        return None


@dataclass(frozen=True)
class _Answer:
    url: str
    content_type: str
    chunks: Iterator[bytes]


def _limited(chunks: Iterator[bytes], what: str, max_bytes: int, seconds: float) -> Iterator[bytes]:
    deadline = time.monotonic() + seconds
    for chunk in chunks:
        max_bytes -= len(chunk)
        if max_bytes < 0:
            raise TooLarge
        if time.monotonic() > deadline:
            raise IndexFailure(f"The package index took more than {seconds:.0f} s to send {what}.")
        yield chunk


def _checksum(written: str) -> str:
    """It will name a file in a cache."""
    return written.lower() if re.fullmatch("[0-9a-fA-F]{64}", written) else ""


def _local(address: str) -> Path | None:
    parts = urlsplit(address)
    if parts.scheme == "file":
        return Path(url2pathname(parts.path))
    return None if parts.scheme else Path(address).expanduser()


def configured_index() -> Index:
    """Ringside's own setting, or else what pip would use."""
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    pip = _pip_settings()
    certificates = os.path.expanduser(pip.get("cert", ""))
    if own := _own_setting().split():
        if not all(address.startswith(("http://", "https://", "file://", "/")) for address in own):
            raise IndexFailure(f"{INDEX_VARIABLE} must start with https://, http:// or file://.")
        return Index(tuple(own), certificates=certificates)
    addresses = [pip.get("index-url") or PYPI_SIMPLE_ENDPOINT, *pip.get("extra-index-url", "").split()]
    if pip.get("no-index", "").lower() in ("1", "y", "yes", "true", "on"):
        addresses = []
    return Index(tuple(addresses), tuple(pip.get("find-links", "").split()), certificates)


def _own_setting() -> str:
    """It may hold a password, so it may come in a file, as the site's other secrets do."""
    if (value := os.environ.get(INDEX_VARIABLE, "").strip()) or not os.environ.get(f"{INDEX_VARIABLE}_FILE"):
        return value
    try:
        return Path(os.environ[f"{INDEX_VARIABLE}_FILE"]).read_text()
    except OSError as error:
        raise IndexFailure(f"The file that {INDEX_VARIABLE}_FILE names cannot be read: {error.strerror}.") from None


def _pip_settings() -> dict[str, str]:
    """As pip's manual has it: a later file wins, `[install]` wins over `[global]`, and the environment over all."""
    named = os.environ.get("PIP_CONFIG_FILE", "")
    shared = (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")
    files = [*(f"{folder}/pip/pip.conf" for folder in shared), "/etc/pip.conf"]
    if not os.path.exists(named):
        own = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
        files += ["~/.pip/pip.conf", f"{own}/pip/pip.conf", "~/Library/Application Support/pip/pip.conf"]
    files += [f"{sys.prefix}/pip.conf", named]
    parser = configparser.RawConfigParser()
    try:
        parser.read([] if named == os.devnull else list(map(os.path.expanduser, files)), encoding="utf-8")
    except (configparser.Error, UnicodeDecodeError):
        raise IndexFailure("pip's configuration cannot be read. `pip config list` says why.") from None
    pairs = [pair for section in ("global", "install") if section in parser for pair in parser.items(section)]
    pairs += [(name.removeprefix("PIP_"), value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {name.lower().replace("_", "-"): value.strip() for name, value in pairs if value.strip()}
