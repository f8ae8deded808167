"""Taking a seat against bots."""

from typing import Any

from django import forms

from orchestrator.reads.kits import GameKit
from orchestrator.reads.playing import Table
from orchestrator.reads.practice import MAX_CHOICES

ANY_SEAT = "any"


class PlayForm(forms.Form):
    """Every field may be left out, so that one button can start a game."""

    opponent = forms.CharField(required=False, max_length=200)
    seats = forms.TypedChoiceField(coerce=int, required=False, empty_value=None, label="Players")
    seat = forms.ChoiceField(required=False, label="Your seat")
    map = forms.ChoiceField(required=False)

    def __init__(self, *arguments: Any, game: GameKit, table: Table, **options: Any) -> None:
        super().__init__(*arguments, **options)
        groups = [("House bots", table.house_bots), ("Your bots", table.own_bots), ("Other bots", table.other_bots)]
        self.fields["opponent"].widget = forms.Select(choices=[group for group in groups if group[1]])
        self.fields["opponent"].initial = table.usual_opponent
        self.fields["seats"].initial = table.usual_seats
        self.fields["map"].initial = table.usual_map
        most = max(game.seat_counts)
        names = [*game.seat_names, *(f"Seat {seat + 1}" for seat in range(len(game.seat_names), most))]
        self._offer("seats", [(count, count) for count in game.seat_counts])
        self._offer("seat", [*enumerate(names[:most]), (ANY_SEAT, "Drawn by lot")] if most > 1 else [])
        self._offer("map", [(name, name) for name in game.maps[:MAX_CHOICES]])
        if most > 2:
            self.fields["opponent"].help_text = "It takes every other seat."
        if most == 1:
            del self.fields["opponent"]

    def _offer(self, name: str, choices: list[tuple[Any, Any]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices
        if len(choices) < 2:
            del self.fields[name]

    def arguments(self) -> dict[str, Any]:
        asked = self.cleaned_data
        return {
            "opponents": [asked["opponent"]] if asked.get("opponent") else [],
            "seat": None if asked.get("seat") == ANY_SEAT else int(asked.get("seat") or 0),
            "seats": asked.get("seats"),
            "game_map": asked.get("map", ""),
        }
