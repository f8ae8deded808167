"""A choice among too many to list."""

from collections.abc import Sequence

from django import forms

MAX_LISTED = 300


class TypedName(forms.CharField):
    """Takes a choice's value, or its label in any case, and gives the value."""

    def __init__(self, choices: Sequence[tuple[str, str]], what: str, label: str, required: bool) -> None:
        super().__init__(label=label, required=required, widget=forms.TextInput(attrs={"autocomplete": "off"}))
        self._choices = choices
        self._what = what

    def clean(self, value: object) -> str:
        text: str = super().clean(value)
        if not text or any(key == text for key, _ in self._choices):
            return text
        found = [key for key, label in self._choices if label.casefold() == text.casefold()]
        if not found:
            raise forms.ValidationError(f"No {self._what} here is called “{text}”.")
        if len(found) > 1:
            raise forms.ValidationError(f"More than one has that name. Type one of: {', '.join(found)}.")
        return found[0]
