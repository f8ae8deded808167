from django import forms

from orchestrator.commands.importing import MAX_MB
from workers.contract import MB


class ResultsFileForm(forms.Form):
    file = forms.FileField(
        label="Results file",
        help_text=f"Detailed results, CSV, or a game’s own records such as PGN; gzipped or not; up to {MAX_MB} MB.",
    )

    filename = ""

    def clean_file(self) -> bytes:
        self.filename = self.cleaned_data["file"].name
        # One byte more than the limit is enough for the file to be refused.
        return bytes(self.cleaned_data["file"].read(MAX_MB * MB + 1))


class FirstImportForm(ResultsFileForm):
    name = forms.CharField(max_length=100)
    slug = forms.SlugField(label="Address", max_length=60, required=False, help_text="Made from the name if empty.")
    game = forms.CharField(max_length=60, required=False, help_text="What was played, if the file does not tell.")
    is_public = forms.BooleanField(label="Anyone may watch", required=False, initial=True)


class LongerCopyForm(ResultsFileForm):
    amend = forms.BooleanField(
        label="Amend results that differ",
        required=False,
        help_text="Without this, a file that contradicts an earlier import is refused.",
    )
