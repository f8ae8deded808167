"""What Maven and Gradle both say of a module."""

from collections.abc import Sequence
from dataclasses import dataclass

SOURCE_FOLDERS = ("src/main/java", "src/main/kotlin")
RESOURCE_FOLDER = "src/main/resources"


@dataclass(frozen=True)
class Module:
    """Paths are from the top of the upload."""

    name: str
    """What other modules of the project call it."""
    source_folders: Sequence[str]
    resource_folders: Sequence[str]
    main_classes: Sequence[str]
    dependencies: Sequence[str]
    """Each is `group:name`, or just the name. Those of tests are left out."""
    jars: Sequence[str]
