"""What a worker computes from uploads that it has unpacked. Nothing in them is run."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from workers.building.languages import Language
from workers.building.opened_sources import OpenedSource, opened
from workers.contract import Message, digest_of
from workers.contract.similarity import SIMILARITY, SimilaritySettings
from workers.contract.sources import FILES, SourceFile, SourceFiles, SourceOrder, SourceReport

Answer = tuple[Message, Mapping[str, bytes]]
"""With the files that go in its parcel, by digest."""
Languages = Mapping[str, Language]
Purpose = Callable[[Iterator[OpenedSource], Mapping[str, Any], Languages], Answer]


def answer_order(
    order: SourceOrder, read: Callable[[str], bytes], languages: Languages
) -> tuple[SourceReport, Mapping[str, bytes]]:
    """The sources are unpacked one at a time, as the purpose asks for them."""
    sources = (opened(source, read, languages) for source in order.sources)
    answer, files = PURPOSES[order.purpose](sources, order.settings, languages)
    return SourceReport(answer=answer.model_dump(mode="json")), files


def _files(sources: Iterator[OpenedSource], settings: Mapping[str, Any], languages: Languages) -> Answer:
    source = next(sources)
    listed = [SourceFile(path=path, digest=digest_of(content)) for path, content in source.files.items()]
    contents = {file.digest: source.files[file.path] for file in listed}
    return SourceFiles(folder=source.folder, files=listed, error=source.error), contents


def _similarity(sources: Iterator[OpenedSource], settings: Mapping[str, Any], languages: Languages) -> Answer:
    # Imported here, since copydetect takes a second and loads matplotlib, and most slots never need it.
    from workers.building.similarity import compare

    extensions = {each for language in languages.values() for each in language.extensions + language.other_extensions}
    return compare(sources, SimilaritySettings.model_validate(settings), extensions), {}


PURPOSES: Mapping[str, Purpose] = {FILES: _files, SIMILARITY: _similarity}
