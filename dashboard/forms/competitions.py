from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.html import format_html

from dashboard.forms.files import ManyFilesField, keep_files, kept_files
from dashboard.forms.stages import USED_BY, StageForm, check_continuous_rounds
from dashboard.templatetags.ui import code_spans
from games.interface import GameMap
from games.matches.map_files import MAX_BOOK_MB, MAX_MAPS
from orchestrator.commands.setup import MAX_GENERATED, gather_maps
from orchestrator.commands.stages import StageSettings
from orchestrator.reads.kits import GameKit
from workers.contract import MB, Limits

REGISTRATIONS = [
    ("open", "Anyone who can see it"),
    ("code", "People with the join code"),
    ("closed", "Only people you add"),
]
FORMATS = [("round-robin", "Round robin"), ("ladder", "Ladder"), ("gauntlet", "Gauntlet")]
MAPS_MB = 20
SINGLE_MAPS = "One text file a map, up to 100 at a time."
BOOKS = f"A file may hold many maps: up to {MAX_MAPS:,} in all, and {MAX_BOOK_MB} MB a file."
LIMIT_LABELS = {
    "turn_seconds": "Time a turn (s)",
    "max_turns": "Turns a match",
    "match_seconds": "Time a match (s)",
    "memory_mb": "Memory (MB)",
    "processes": "Processes and threads",
    "scratch_mb": "Scratch space (MB)",
    "output_kb": "Output a turn (kB)",
    "log_kb": "Log kept (kB)",
    "upload_mb": "Upload, packed (MB)",
    "unpacked_mb": "Upload, unpacked (MB)",
    "upload_files": "Files in an upload",
    "build_seconds": "Build time (s)",
    "build_memory_mb": "Build memory (MB)",
    "learning_mb": "Learning data (MB)",
    "learning_files": "Learning files",
}


class MapsForm(forms.Form):
    kept_token = ""
    kept_names: Sequence[str] = ()

    def __init__(
        self, *arguments: Any, game: GameKit, taken: frozenset[str] = frozenset(), user_id: int = 0, **options: Any
    ) -> None:
        super().__init__(*arguments, **options)
        self.game = game
        self.user_id = user_id
        self._own_files: list[tuple[str, bytes]] = []
        if names := [name for name in game.maps if name not in taken]:
            self.fields["bundled"] = forms.MultipleChoiceField(
                label="Bundled maps",
                choices=[(name, name) for name in names],
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
        if game.generates_maps:
            self.fields["generated"] = forms.IntegerField(
                label="Fresh maps to generate",
                min_value=0,
                max_value=MAX_GENERATED,
                required=False,
                help_text="Nobody has seen these, so no bot is tuned to them.",
            )
        self.fields["files"] = ManyFilesField(
            label="Your own maps",
            max_mb=MAPS_MB,
            required=False,
            help_text=f"{BOOKS if game.splits_maps else SINGLE_MAPS} They come before the generated and bundled ones.",
        )

    def clean_files(self) -> list[tuple[str, bytes]]:
        """Those that were kept from a refused attempt and are still ticked, then those just chosen."""
        self._own_files = self.cleaned_data["files"]
        ticked = forms.SelectMultiple().value_from_datadict(self.data, self.files, "kept") or []
        wanted = set(ticked) - {name for name, _ in self._own_files}
        if not wanted:
            return self._own_files
        kept = kept_files(self.user_id, self.data.get("kept_token", ""))
        if kept is None:
            raise forms.ValidationError("The files that you chose earlier are no longer held. Choose them again.")
        files = [(name, content) for name, content in kept if name in wanted] + self._own_files
        if sum(len(content) for _, content in files) > MAPS_MB * MB:
            raise forms.ValidationError(f"With those that you chose earlier, that is over the limit of {MAPS_MB} MB.")
        self._own_files = files
        return files

    def keep_own_maps(self) -> None:
        """Call before showing the form again."""
        if self._own_files:
            self.kept_token = keep_files(self.user_id, self._own_files)
            self.kept_names = [name for name, _ in self._own_files]

    def maps(self) -> list[GameMap]:
        """Uploaded, then generated, then bundled: a short stage plays only the first few."""
        chosen = self.cleaned_data
        generated = chosen.get("generated") or 0
        bundled = set(chosen.get("bundled", []))
        maps = gather_maps(self.game.address, list(bundled), generated, chosen["files"])
        first_generated = sum(name in bundled for name in self.game.maps)
        first_uploaded = first_generated + generated
        return maps[first_uploaded:] + maps[first_generated:first_uploaded] + maps[:first_generated]


class FirstStageForm(forms.Form):
    """A gauntlet's references are the house bots that are ticked."""

    format = forms.ChoiceField(choices=FORMATS, required=False, widget=forms.RadioSelect)
    rounds = StageForm.base_fields["rounds"]
    continuous = StageForm.base_fields["continuous"]
    learning = StageForm.base_fields["learning"]

    def clean(self) -> None:
        chosen = self.cleaned_data
        chosen["format"] = chosen.get("format") or self.initial["format"]
        if chosen["format"] == "gauntlet" and chosen.get("house_bots") == []:
            self.add_error("house_bots", "Choose at least one bot for the entrants to play.")
        check_continuous_rounds(self)

    def stage(self) -> StageSettings:
        chosen = self.cleaned_data
        return StageSettings(
            format=chosen["format"],
            rounds=chosen["rounds"],
            learning=chosen["learning"],
            continuous=chosen["continuous"] and chosen["format"] in USED_BY["continuous"],
            against=[f"house:{name}" for name in chosen["house_bots"] if chosen["format"] == "gauntlet"],
        )

    def house_entrants(self) -> list[str]:
        return [] if self.cleaned_data["format"] == "gauntlet" else list(self.cleaned_data["house_bots"])


class AccessForm(forms.Form):
    registration = forms.ChoiceField(label="Who may enter", choices=REGISTRATIONS, widget=forms.RadioSelect)
    is_public = forms.BooleanField(
        label="Anyone may watch",
        required=False,
        help_text="Otherwise it is private: only those who joined can find it.",
    )


class NewCompetitionForm(MapsForm, FirstStageForm, AccessForm):
    name = forms.CharField(max_length=100)
    slug = forms.SlugField(
        label="Address", max_length=60, required=False, help_text="Empty: from its name, as in /c/spring-cup/."
    )

    def __init__(self, *arguments: Any, game: GameKit, user_id: int = 0) -> None:
        super().__init__(
            *arguments,
            game=game,
            user_id=user_id,
            initial={"bundled": game.maps, "format": "round-robin", "registration": "open", "is_public": True},
        )
        if list(game.seat_counts) == [1]:
            self.initial["format"] = "solo"
            self.fields["format"] = forms.ChoiceField(
                choices=[("solo", "Solo")], required=False, widget=forms.HiddenInput
            )
        elif not game.house_bots:
            self.fields["format"].choices = FORMATS[:2]  # type: ignore[attr-defined]
        self.fields["house_bots"] = forms.MultipleChoiceField(
            label="They play, but cannot win",
            choices=[(name, _described(name, summary)) for name, summary in game.house_bots.items()],
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )


def _described(name: str, summary: str) -> str:
    return format_html("<span><b>{}</b><small>{}</small></span>", name, code_spans(summary))


class SettingsForm(AccessForm):
    name = forms.CharField(max_length=100)
    description = forms.CharField(
        label="Your own words",
        max_length=50_000,
        required=False,
        widget=forms.Textarea({"rows": 8}),
        help_text="Markdown, shown first on the Rules page: the story, the prizes, whom to ask.",
    )
    bots_per_owner = forms.IntegerField(
        label="Bots an owner may enter",
        min_value=1,
        max_value=1000,
        required=False,
        widget=forms.NumberInput({"placeholder": "Any number"}),
    )
    use_aliases = forms.BooleanField(
        label="Hide opponents’ names from bots",
        required=False,
        help_text="Each opponent gets a stable alias, so a bot can learn about it but cannot be written against it.",
    )


class LimitsForm(forms.Form):
    """A field for each of `Limits`, with its bounds. An empty one means the default."""

    def __init__(self, *arguments: Any, defaults: Limits, **options: Any) -> None:
        super().__init__(*arguments, **options)
        properties = Limits.model_json_schema()["properties"]
        for name, label in LIMIT_LABELS.items():
            schema = properties[name].get("anyOf", [properties[name]])[0]
            kind = forms.IntegerField if schema["type"] == "integer" else forms.FloatField
            default = getattr(defaults, name)
            self.fields[name] = kind(
                label=label,
                min_value=schema.get("minimum", 0.001),
                max_value=schema["maximum"],
                required=False,
                widget=forms.NumberInput({"placeholder": f"{default:g}" if default else ""}),
            )

    def limits(self) -> dict[str, float]:
        return {name: value for name, value in self.cleaned_data.items() if value is not None}


class MembersForm(forms.Form):
    usernames = forms.CharField(
        max_length=50_000, widget=forms.Textarea({"rows": 3}), help_text="Paste a list. They need to have signed up."
    )


class OrganiserForm(forms.Form):
    organiser = forms.CharField(
        label="Username", max_length=150, help_text="An organiser sees hidden results, and every bot’s source and logs."
    )
