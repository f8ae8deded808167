from typing import Any

from django import forms

from orchestrator.reads.students import COLUMN_LABELS, MAX_MB, Preview
from workers.contract import MB


class RosterFileForm(forms.Form):
    file = forms.FileField(
        label="Roster file",
        widget=forms.FileInput(attrs={"accept": ".csv,.tsv,.txt,.xlsx"}),
        help_text="CSV or XLSX: Canvas’s gradebook or groups, Moodle’s participants or grades, or a sheet of your own "
        "with the columns id, name, email, team and section.",
    )

    def clean_file(self) -> tuple[str, bytes]:
        file = self.cleaned_data["file"]
        # One byte more than the limit is enough for the file to be refused.
        return file.name, file.read(MAX_MB * MB + 1)


class ColumnsForm(forms.Form):
    """Shows which column each field is read from. The preview checks the choice."""

    def __init__(self, preview: Preview, **options: Any) -> None:
        super().__init__(initial=preview.columns, **options)
        choices = [("", "None"), *((heading, heading) for heading in preview.headings)]
        for name, label in COLUMN_LABELS.items():
            self.fields[name] = forms.ChoiceField(label=label, choices=choices, required=False)
