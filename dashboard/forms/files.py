from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from workers.contract import MB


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
