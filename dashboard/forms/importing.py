from django import forms

from orchestrator.commands.importing import MAX_MB
from workers.contract import MB


class ResultsFileForm(forms.Form):
    file = forms.FileField(
        label="Results file",
        help_text=f"detailed_results.txt, detailed_results_json.js or CSV; gzipped or not; up to {MAX_MB} MB.",
    )

    def clean_file(self) -> bytes:
        # One byte more than the limit is enough for the file to be refused.
        return bytes(self.cleaned_data["file"].read(MAX_MB * MB + 1))


class FirstImportForm(ResultsFileForm):
    name = forms.CharField(max_length=100)
    slug = forms.SlugField(label="Address", max_length=60, required=False, help_text="Made from the name if empty.")
    game = forms.CharField(max_length=60, required=False, help_text="For a CSV file: what was played.")
    is_public = forms.BooleanField(label="Anyone may watch", required=False, initial=True)


class LongerCopyForm(ResultsFileForm):
    amend = forms.BooleanField(
        label="Amend results that differ",
        required=False,
        help_text="Without this, a file that contradicts an earlier import is refused.",
    )
