import secrets
from typing import Any

from django import forms
from django.core.cache import cache
from django.core.files.uploadedfile import UploadedFile

from workers.contract import MB

KEPT_SECONDS = 3600


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    """Cleans to a list of (name, content), once the sizes show that all of it may be held in memory."""

    widget = ManyFilesInput

    def __init__(self, *, max_mb: int, **options: Any) -> None:
        super().__init__(**options)
        self.max_mb = max_mb

    def clean(self, data: list[UploadedFile] | None, initial: Any = None) -> list[tuple[str, bytes]]:
        if not data and self.required:
            raise forms.ValidationError("Choose at least one file.")
        if (size := sum(file.size or 0 for file in data or [])) > self.max_mb * MB:
            raise forms.ValidationError(f"That is {size:,} bytes, and the limit is {self.max_mb} MB.")
        return [(file.name or "", file.read()) for file in data or []]


def keep_files(user_id: int, files: list[tuple[str, bytes]]) -> str:
    """Holds a refused form's files, which a browser would not send again. Returns the token that fetches them.

    Each person has one set at a time, which bounds the memory that they take.
    """
    token = secrets.token_urlsafe(12)
    cache.set(f"kept-files:{user_id}", (token, files), KEPT_SECONDS)
    return token


def kept_files(user_id: int, token: str) -> list[tuple[str, bytes]] | None:
    """None once they have expired or been replaced."""
    held, files = cache.get(f"kept-files:{user_id}", (None, None))
    return files if held == token else None
