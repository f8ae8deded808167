"""An administrator's choice of which packages bots and referees may have installed."""

import re

from django import forms


class PackagesForm(forms.Form):
    enabled = forms.BooleanField(required=False, label="Install what a requirements.txt asks for")
    allowed = forms.CharField(
        required=False,
        max_length=100_000,
        label="Allow-list",
        help_text="Names, with spaces, commas or new lines between them. What they depend on comes with them. "
        "Leave it empty to allow any package.",
        widget=forms.Textarea(attrs={"rows": 3, "spellcheck": "false", "autocapitalize": "none"}),
    )

    def clean_allowed(self) -> list[str]:
        return re.findall(r"[^\s,;]+", self.cleaned_data["allowed"])
