from collections.abc import Sequence
from itertools import chain, count
from typing import Any

from django import forms

from orchestrator.commands.stages import MAX_CONTINUOUS_ROUNDS, MAX_REFERENCES, MAX_ROUNDS, StageSettings
from orchestrator.reads.stages import Seats

FORMATS = [
    ("round-robin", "Round robin"),
    ("ladder", "Ladder"),
    ("single-elimination", "Single elimination"),
    ("double-elimination", "Double elimination"),
    ("swiss", "Swiss"),
    ("gauntlet", "Gauntlet"),
    ("solo", "Solo"),
]
USED_BY = {
    "rounds": {"round-robin", "ladder", "swiss", "gauntlet", "solo"},
    "seats": {"round-robin", "ladder", "gauntlet"},
    "best_of": {"single-elimination", "double-elimination"},
    "ends_at": {"ladder"},
    "against": {"gauntlet"},
    "continuous": {"gauntlet", "solo"},
}
"""The fields that only some formats have."""


def _moment(label: str, help_text: str) -> forms.DateTimeField:
    widget = forms.DateTimeInput(format="%Y-%m-%dT%H:%M", attrs={"type": "datetime-local"})
    return forms.DateTimeField(label=label, help_text=help_text, required=False, widget=widget)


def check_continuous_rounds(form: forms.Form) -> None:
    chosen = form.cleaned_data
    is_continuous = chosen.get("continuous") and chosen.get("format") in USED_BY["continuous"]
    if is_continuous and (chosen.get("rounds") or 0) > MAX_CONTINUOUS_ROUNDS:
        form.add_error("rounds", f"A continuous stage has at most {MAX_CONTINUOUS_ROUNDS:,} rounds.")


class TimesForm(forms.Form):
    deadline = _moment("Deadline", "Uploads received later do not count.")
    starts_at = _moment("Start by itself at", "Empty: you start it.")
    ends_at = _moment("Close the ladder at", "Empty: at the deadline.")

    def clean(self) -> None:
        for name in TimesForm.base_fields:
            # Years near either end of the calendar overflow when they are moved to another zone.
            if (moment := self.cleaned_data.get(name)) and not 2000 <= moment.year <= 2999:
                self.add_error(name, "Check the year.")


class RescheduleForm(TimesForm):
    reason = forms.CharField(required=False, max_length=2000, help_text="The change goes on record, with this.")


class StageForm(TimesForm):
    format = forms.ChoiceField(choices=FORMATS, widget=forms.RadioSelect, initial="round-robin")
    name = forms.CharField(max_length=100, required=False, help_text="Empty: named after its format.")
    rounds = forms.IntegerField(
        min_value=1,
        max_value=MAX_ROUNDS,
        required=False,
        help_text="Empty: the format’s usual number.",
    )
    best_of = forms.IntegerField(
        label="Best of", min_value=1, max_value=999, required=False, help_text="Games in each series."
    )
    against = forms.MultipleChoiceField(
        label="References",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="To use a private bot of your own, upload it under My bots first. Its source stays yours.",
    )
    continuous = forms.BooleanField(label="Score each new version as it arrives, until the deadline", required=False)
    take = forms.IntegerField(
        label="Take the best",
        min_value=2,
        max_value=100_000,
        required=False,
        help_text="So many go on from the stage before. Empty: every entered bot plays, even one that is out by then.",
    )
    one_per_owner = forms.BooleanField(label="Only the best bot of each owner or team", required=False)
    eligible_only = forms.BooleanField(label="Leave out house bots and others that cannot win", required=False)
    learning = forms.BooleanField(label="Bots keep what they learn from round to round", required=False)
    hidden = forms.BooleanField(label="Hide the results until I release them", required=False)
    follows_on = forms.BooleanField(
        label="Start by itself as soon as the deadline has passed and any earlier stage has finished", required=False
    )

    def __init__(
        self,
        *arguments: Any,
        seats: Seats,
        is_first: bool,
        references: Sequence[tuple[str, str]] = (),
        other_names: Sequence[str] = (),
        **options: Any,
    ) -> None:
        super().__init__(*arguments, **options)
        self.other_names = other_names
        formats = [name for name, _ in FORMATS if name != "solo"] if seats.least > 1 else []
        formats += ["solo"] if seats.alone else []
        self.fields["format"].choices = [row for row in FORMATS if row[0] in formats]  # type: ignore[attr-defined]
        self.fields["format"].initial = formats[0]
        self.fields["against"].choices = references  # type: ignore[attr-defined]
        if self.initial and self.initial["name"] == self._usual_name(self.initial["format"]):
            self.initial["name"] = ""
        if is_first:
            del self.fields["take"]
        if seats.most > seats.least:
            self.fields["seats"] = forms.IntegerField(
                label="Bots in a match",
                min_value=seats.least,
                max_value=seats.most,
                initial=seats.usual,
                help_text=f"The game takes {seats.counts}.",
            )

    def clean(self) -> None:
        super().clean()
        chosen = self.cleaned_data
        if chosen.get("format") == "gauntlet" and chosen.get("against") == []:
            self.add_error("against", "Choose at least one bot for the entrants to play.")
        if len(chosen.get("against", ())) > MAX_REFERENCES:
            self.add_error("against", f"Choose at most {MAX_REFERENCES}.")
        check_continuous_rounds(self)

    def settings(self, options: dict[str, Any] | None = None) -> StageSettings:
        """Fields of other formats are out of sight, so what they hold is dropped."""
        given = {name: value for name, value in self.cleaned_data.items() if value is not None}
        dropped = {name for name, formats in USED_BY.items() if given["format"] not in formats}
        # A format's name may be that of the format that the stage had before.
        if given["name"] in ("", *dict(FORMATS).values()):
            given["name"] = self._usual_name(given["format"])
        kept = {name: value for name, value in given.items() if name not in dropped}
        return StageSettings(**kept, options=options or {})

    def _usual_name(self, format_slug: str) -> str:
        """Its format's, with a number if another stage has that: pages and exports tell stages apart by name."""
        label = dict(FORMATS)[format_slug]
        names = chain([label], (f"{label} {number}" for number in count(2)))
        return next(name for name in names if name not in self.other_names)


class LengthForm(forms.Form):
    rounds = forms.IntegerField(label="Rounds in all", min_value=1, max_value=MAX_ROUNDS)
