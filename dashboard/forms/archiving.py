from django import forms

from orchestrator.commands.archiving import MAX_DAYS


def _days(label: str) -> forms.IntegerField:
    widget = forms.NumberInput(attrs={"placeholder": "For ever"})
    return forms.IntegerField(label=label, min_value=1, max_value=MAX_DAYS, required=False, widget=widget)


class PruningForm(forms.Form):
    replays_days = _days("Days to keep replays")
    logs_days = _days("Days to keep bots’ logs")


class CloneForm(forms.Form):
    name = forms.CharField(label="Name of the new competition", max_length=100)
    new_slug = forms.SlugField(label="Its address", max_length=60, required=False, help_text="Empty: from its name.")
    carry_over = forms.BooleanField(label="Carry the bots over: they play again, but cannot win", required=False)
