"""Stored files in an S3-compatible bucket."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from storages.backends.s3 import S3Storage

from games.errors import HostFailure


class Bucket(S3Storage):
    """One request for each file, and failures as OSError, as from a disk."""

    def __init__(self, **options: Any) -> None:
        config = Config(
            connect_timeout=5,
            read_timeout=30,
            retries={"mode": "standard", "total_max_attempts": 3},
            # Many servers that are not Amazon's refuse the checksums that boto3 now sends unasked.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        super().__init__(client_config=config, **options)

    def _open(self, name: str, mode: str = "rb") -> File[bytes]:
        with _as_os_error():
            return ContentFile(self.bucket.Object(self._normalize_name(name)).get()["Body"].read())

    def _save(self, name: str, content: File[bytes]) -> str:
        # django-storages would label a replay as gzip-encoded, and some servers then send it unpacked.
        with _as_os_error():
            self.bucket.put_object(Key=self._normalize_name(name), Body=content.read())
        return name

    def exists(self, name: str) -> bool:
        with _as_os_error():
            return bool(super().exists(name))

    def delete(self, name: str) -> None:
        with _as_os_error():
            super().delete(name)

    def size(self, name: str) -> int:
        with _as_os_error():
            return int(super().size(name))

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with _as_os_error():
            return super().listdir(name)


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        missing = isinstance(error, ClientError) and error.response.get("Error", {}).get("Code") == "NoSuchKey"
        raise (FileNotFoundError if missing else OSError)(str(error)) from error


def check_bucket() -> None:
    try:
        default_storage.listdir("")
    except OSError as error:
        raise HostFailure(
            f"Cannot use the bucket {settings.S3_BUCKET} that RINGSIDE_S3_BUCKET names: {error}"
        ) from None
