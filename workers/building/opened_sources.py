"""An upload's files, as a source job reads them."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from games.errors import InputError
from workers.building.archives import unpack
from workers.building.languages import Language
from workers.building.repairs import clean_text, unwrapped
from workers.contract.sources import SourceRef


@dataclass(frozen=True)
class OpenedSource:
    key: str
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Its sources and scripts are UTF-8 with Unix line ends, as a build would make them."""
    folder: str = ""
    error: str = ""


def opened(source: SourceRef, read: Callable[[str], bytes], languages: Mapping[str, Language]) -> OpenedSource:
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
