from collections.abc import Sequence
from typing import Any

from django import forms

from dashboard.forms.files import ManyFilesField
from orchestrator.reads.accounts import OwnTeam
from workers.contract import MB, Limits

OWNER_HELP = "Every member of a team can upload versions and read the logs."


class UploadForm(forms.Form):
    file = forms.FileField(allow_empty_file=True, error_messages={"required": "Choose a file to upload."})

    def __init__(self, *arguments: Any, limits: Limits, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.limits = limits

    def clean_file(self) -> tuple[str, bytes]:
        file = self.cleaned_data["file"]
        max_mb = self.limits.upload_mb
        if file.size > max_mb * MB:
            raise forms.ValidationError(f"{file.name} is {file.size:,} bytes, and the upload limit is {max_mb} MB.")
        return file.name, file.read()


class NewBotForm(UploadForm):
    name = forms.CharField(label="Bot name", max_length=60, help_text="Shown in the standings.")
    team = forms.ChoiceField(label="Owner", required=False, help_text=OWNER_HELP)

    def __init__(self, *arguments: Any, teams: Sequence[OwnTeam], **options: Any) -> None:
        super().__init__(*arguments, **options)
        _offer_teams(self, teams)
        if len(teams) == 1:
            # Forgetting to choose the team would leave the teammates without an entry.
            self.initial.setdefault("team", teams[0].id)


class BotSettingsForm(forms.Form):
    name = forms.CharField(max_length=60)
    description = forms.CharField(max_length=2000, required=False, widget=forms.Textarea({"rows": 3}))
    team = forms.ChoiceField(label="Owner", required=False, help_text=OWNER_HELP)
    is_public = forms.BooleanField(
        label="Let others practise against it", required=False, help_text="Its source and logs stay private either way."
    )

    def __init__(self, *arguments: Any, teams: Sequence[OwnTeam], **options: Any) -> None:
        super().__init__(*arguments, **options)
        _offer_teams(self, teams)
        if "team" in self.fields and self.initial.get("team"):
            self.fields["team"].help_text = "Only the bot’s author or the team’s founder can take it out of the team."


class StartingDataForm(forms.Form):
    def __init__(self, *arguments: Any, limits: Limits, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["files"] = ManyFilesField(
            label="Files, or one zip of them",
            max_mb=limits.learning_mb + 1,  # Room for a zip's own headers; the quota itself is checked unpacked.
            help_text=f"At most {limits.learning_mb} MB in {limits.learning_files:,} files. They replace what is here. "
            "If all of a zip is in one folder, that folder is left out: to keep it, put it inside another.",
        )


def _titled(team: str) -> str:
    """A roster's teams are often called Team 1, Team 2 and so on."""
    return team if team.casefold().startswith("team") else f"Team {team}"


def _offer_teams(form: forms.Form, teams: Sequence[OwnTeam]) -> None:
    """Without a team to choose, the form has no such field."""
    field = form.fields["team"]
    if teams and isinstance(field, forms.ChoiceField):
        field.choices = [("", "Only me"), *((team.id, _titled(team.name)) for team in teams)]
    else:
        del form.fields["team"]
