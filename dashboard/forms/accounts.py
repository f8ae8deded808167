from typing import Any

from django import forms

from orchestrator.commands.accounts import Role


def country_choices() -> list[tuple[str, str]]:
    from django_countries import countries

    return [("", "Not shown"), *((name, name) for _, name in countries)]


class ProfileForm(forms.Form):
    organisation = forms.CharField(max_length=100, required=False, help_text="Your school, company or club.")
    country = forms.ChoiceField(required=False, choices=country_choices)


class NewPasswordForm(forms.Form):
    password = forms.CharField(
        label="New password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 8 characters, and not a common password.",
    )
    again = forms.CharField(
        label="New password (again)", strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def clean_again(self) -> Any:
        if self.cleaned_data["again"] != self.cleaned_data.get("password"):
            raise forms.ValidationError("The two passwords differ.")
        return self.cleaned_data["again"]


class NewTeamForm(forms.Form):
    name = forms.CharField(label="Team name", max_length=60)


class JoinTeamForm(forms.Form):
    code = forms.CharField(label="Team code", max_length=40, widget=forms.TextInput({"autocomplete": "off"}))


class RoleForm(forms.Form):
    username = forms.CharField()
    role = forms.TypedChoiceField(choices=[(role.value, role.title()) for role in Role], coerce=Role)
