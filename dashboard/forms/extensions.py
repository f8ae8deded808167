from typing import Any

from django import forms

from dashboard.forms.long_choices import MAX_LISTED, TypedName
from orchestrator.reads.extensions import MAX_DAYS, Candidates


class ExtensionForm(forms.Form):
    holder = forms.ChoiceField(label="For", help_text="A person’s extension covers their team’s bots too.")
    until = forms.DateTimeField(
        label="Their deadline", widget=forms.DateTimeInput(format="%Y-%m-%dT%H:%M", attrs={"type": "datetime-local"})
    )
    reason = forms.CharField(required=False, max_length=2000, help_text="Other entrants do not see it.")

    def __init__(self, *arguments: Any, candidates: Candidates, **options: Any) -> None:
        super().__init__(*arguments, **options)
        people = [(f"username:{key}", f"{name} ({key})" if name else key) for key, name in candidates.people]
        teams = [(f"team:{name}", name) for name in candidates.teams]
        if len(people) + len(teams) > MAX_LISTED:
            usernames = [(f"username:{key}", key) for key, _ in candidates.people]
            self.fields["holder"] = TypedName([*teams, *usernames], "person or team", "For", required=True)
            self.fields["holder"].help_text = "A username, or a team’s name. A person’s covers their team’s bots too."
            return
        groups = [group for group in (("Teams", teams), ("People", people)) if group[1]]
        self.fields["holder"].choices = [("", "Choose…" if groups else "Nobody has joined yet"), *groups]  # type: ignore[attr-defined]

    def arguments(self) -> dict[str, Any]:
        kind, _, name = self.cleaned_data["holder"].partition(":")
        return {kind: name, "until": self.cleaned_data["until"], "reason": self.cleaned_data["reason"]}


class LatePolicyForm(forms.Form):
    days = forms.IntegerField(
        label="Late window, in days", min_value=0, max_value=MAX_DAYS, help_text="0: late uploads do not count."
    )
    penalty = forms.FloatField(
        label="Penalty a day, in %", min_value=0, max_value=100, help_text="Of the stage’s marks, for each day begun."
    )
