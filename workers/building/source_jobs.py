"""What a worker computes from uploads that it has unpacked. Nothing in them is run."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from games.errors import InputError
from workers.building.archives import unpack
from workers.building.languages import Language
from workers.building.repairs import clean_text, unwrapped
from workers.contract import Message, digest_of
from workers.contract.sources import FILES, SourceFile, SourceFiles, SourceOrder, SourceRef, SourceReport

Answer = tuple[Message, Mapping[str, bytes]]
"""With the files that go in its parcel, by digest."""


@dataclass(frozen=True)
class OpenedSource:
    key: str
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Its sources and scripts are UTF-8 with Unix line ends, as a build would make them."""
    folder: str = ""
    error: str = ""


def answer_order(
    order: SourceOrder, read: Callable[[str], bytes], languages: Mapping[str, Language]
) -> tuple[SourceReport, Mapping[str, bytes]]:
    """The sources are unpacked one at a time, as the purpose asks for them."""
    opened = (_opened(source, read, languages) for source in order.sources)
    answer, files = PURPOSES[order.purpose](opened, order.settings)
    return SourceReport(answer=answer.model_dump(mode="json")), files


def _opened(source: SourceRef, read: Callable[[str], bytes], languages: Mapping[str, Language]) -> OpenedSource:
    if source.digest is None:
        return OpenedSource(source.key, error=f"{source.filename} is missing from the site’s storage, or is damaged.")
    content = read(source.digest)
    try:
        files = unpack(content, source.filename, source.limits).files
    except InputError as error:
        return OpenedSource(source.key, error=str(error))
    folder = ""
    unwrapping = unwrapped(files)
    # Unwrapping would lose what lies beside the wrapper, such as a README.
    if not unwrapping.outside:
        files = unwrapping.files
        folder = unwrapping.folder.rstrip("/")
    for path in files:
        single = {path: files[path]}
        with suppress(InputError):
            clean_text(single, languages, [])
        files[path] = single[path]
    return OpenedSource(source.key, files, folder)


def _files(sources: Iterator[OpenedSource], settings: Mapping[str, Any]) -> Answer:
    source = next(sources)
    listed = [SourceFile(path=path, digest=digest_of(content)) for path, content in source.files.items()]
    contents = {file.digest: source.files[file.path] for file in listed}
    return SourceFiles(folder=source.folder, files=listed, error=source.error), contents


PURPOSES: Mapping[str, Callable[[Iterator[OpenedSource], Mapping[str, Any]], Answer]] = {FILES: _files}
