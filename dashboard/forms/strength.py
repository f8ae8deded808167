"""Asking for a strength test."""

from typing import Any

from django import forms

from dashboard.forms.practice import SparringForm
from orchestrator.commands.strength import MAX_GAMES, USUAL_GAMES
from orchestrator.reads.practice import Choices
from orchestrator.stats.sprt import MAX_BOUND, Bounds


class StrengthForm(SparringForm):
    elo1 = forms.IntegerField(
        label="Smallest gain to detect, in Elo",
        min_value=1,
        max_value=MAX_BOUND,
        initial=round(Bounds().elo1),
        help_text="50 Elo is a 57% score. Half the gain takes four times the games.",
    )
    max_games = forms.IntegerField(label="Most games", min_value=2, max_value=MAX_GAMES, initial=USUAL_GAMES)

    def __init__(self, *arguments: Any, choices: Choices, **options: Any) -> None:
        super().__init__(*arguments, choices=choices, **options)
        groups = [("This bot", self.own_versions), ("House bots", choices.house_bots), ("Other bots", choices.bots)]
        self.offer("opponent", groups)
        self.fields["version"].label = "Is this version"
        self.fields["opponent"].label = "stronger than"
        self.fields["version"].initial = next(iter(choices.versions), None)
        self.fields["opponent"].initial = next((key for key, _ in self.own_versions[1:] + choices.house_bots), None)
