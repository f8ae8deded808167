from typing import Any

from django import forms

from dashboard.forms.long_choices import MAX_LISTED, TypedName
from orchestrator.reads.rulings import MAX_REASON_LENGTH, OUR_FAILURE, Choices, MatchFilter

FAULTS = [
    (OUR_FAILURE, "Could not be played"),
    ("timeout", "Timeout"),
    ("crash", "Crash"),
    ("illegal", "Illegal move"),
    ("memory", "Memory overrun"),
]
ACTIONS = [
    ("rerun", "Rerun matches"),
    ("void", "Void matches"),
    ("disqualify", "Disqualify a bot"),
    ("update", "Update the game, options and limits"),
]


class RulingForm(forms.Form):
    """Sent by GET: it leads to a preview, and changes nothing."""

    action = forms.ChoiceField(label="Ruling", choices=ACTIONS, widget=forms.RadioSelect, initial="rerun")
    fault = forms.ChoiceField(choices=[("", "Any"), *FAULTS], required=False)
    match = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *arguments: Any, choices: Choices, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name in ("bot", "stage", "map", "worker"):
            listed = getattr(choices, f"{name}s")
            if len(listed) > MAX_LISTED:
                self.fields[name] = TypedName(listed, name, name.capitalize(), required=False)
                self.fields[name].widget.attrs["placeholder"] = "Any, or type a name"
            else:
                self.fields[name] = forms.ChoiceField(choices=[("", "Any"), *listed], required=False)

    def wanted(self) -> MatchFilter:
        given = {name: value for name, value in self.cleaned_data.items() if name != "action"}
        given["stage"] = int(given["stage"]) if given["stage"] else None
        return MatchFilter(**given)


class ReasonForm(forms.Form):
    reason = forms.CharField(
        max_length=MAX_REASON_LENGTH,
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text="It goes on record, for the organisers to see.",
    )
