"""Asking for practice matches."""

from functools import partial
from typing import Any

from django import forms

from orchestrator.access import Viewer
from orchestrator.commands.practice import GENERATED, MAX_WAITING
from orchestrator.reads.bots import BotDetail
from orchestrator.reads.practice import Choices, opponent_named

FILLING = "Opponents repeat to fill the seats. Copies of itself make a full match."


class SparringForm(forms.Form):
    version = forms.TypedChoiceField(coerce=int)
    opponent = forms.ChoiceField()
    named = forms.CharField(
        label="Or any bot, by name", required=False, max_length=100, help_text="The list has only the newest."
    )

    def __init__(self, *arguments: Any, viewer: Viewer, detail: BotDetail, choices: Choices, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._find = partial(opponent_named, viewer, detail.bot.id)
        if not choices.has_more_bots or choices.max_seats == 1:
            del self.fields["named"]
        self.own_versions = [
            (f"{detail.bot.id}@{number}", f"{detail.bot.name} v{number}") for number in choices.versions
        ]
        self.offer("version", [(number, f"Version {number}") for number in choices.versions])
        self.fields["version"].initial = detail.current and detail.current.number

    def clean_named(self) -> str:
        """It takes the place of the opponent that the list shows."""
        name: str = self.cleaned_data["named"]
        if name:
            if (found := self._find(name)) is None:
                raise forms.ValidationError(f"No bot that you can play is called “{name}”.")
            self.cleaned_data["opponent"] = found
        return name

    def offer(self, name: str, choices: list[tuple[Any, Any]]) -> None:
        """Groups with nothing in them are left out."""
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [(value, label) for value, label in choices if label]


class PracticeForm(SparringForm):
    others = forms.MultipleChoiceField(
        label="More opponents", required=False, help_text="Optional. Hold Ctrl or ⌘ to choose several."
    )
    seats = forms.IntegerField(required=False)
    map = forms.ChoiceField(required=False)
    matches = forms.IntegerField(min_value=1, max_value=MAX_WAITING, initial=1, help_text="Seats change each time.")
    seed = forms.IntegerField(required=False, min_value=0, max_value=2**52, help_text="Optional. Repeats a match.")

    def __init__(self, *arguments: Any, choices: Choices, **options: Any) -> None:
        super().__init__(*arguments, choices=choices, **options)
        others = [("House bots", choices.house_bots), ("Other bots", choices.bots)]
        copies = [("self", "Copies of itself" if choices.max_seats > 2 else "A copy of itself")]
        self.offer("opponent", [*others, ("This bot", copies + self.own_versions)])
        self.offer("others", others)
        maps = [("", "Any of the game’s own")]
        if choices.generates_maps:
            maps.append((GENERATED, "A newly generated map"))
        self.offer("map", [*maps, *choices.maps.items()])
        self.fields["seats"].widget.attrs |= {"min": choices.min_seats, "max": choices.max_seats}
        filling = "Your bot fills one side, and opponents repeat to fill the rest." if choices.has_sides else FILLING
        self.fields["seats"].help_text = f"Optional. The game takes {choices.seat_counts}. {filling}"
        if choices.max_seats <= 2:
            del self.fields["others"]
        if choices.min_seats == choices.max_seats <= 2:
            del self.fields["seats"]
        if choices.max_seats == 1:
            del self.fields["opponent"]
            self.fields["matches"].help_text = ""
        if not choices.generates_maps and len({name for group in choices.maps.values() for _, name in group}) == 1:
            self.fields["map"].widget = forms.HiddenInput()
