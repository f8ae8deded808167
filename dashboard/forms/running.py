from django import forms

from orchestrator.commands.brand import MAX_LOGO_KB, MAX_NAME


class BrandForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME, required=False, help_text="In the header, page titles and mail.")
    colour = forms.CharField(
        max_length=20,
        required=False,
        widget=forms.TextInput({"placeholder": "#005a9c"}),
        help_text="It is made darker or lighter where text must stay readable. Empty: Ringside’s own.",
    )
    logo = forms.FileField(
        required=False,
        widget=forms.FileInput({"accept": "image/png,image/jpeg,image/webp"}),
        help_text=f"PNG, JPEG or WebP, up to {MAX_LOGO_KB} kB. It is shown 30 pixels high, on a dark background.",
    )
    remove_logo = forms.BooleanField(label="Go back to Ringside’s logo", required=False)

    def chosen_logo(self) -> bytes | None:
        if file := self.cleaned_data["logo"]:
            return bytes(file.read())
        return b"" if self.cleaned_data["remove_logo"] else None


class DeleteAccountForm(forms.Form):
    confirmation = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )


class DeleteAccountByNameForm(forms.Form):
    """For an account that signs in elsewhere, and has no password."""

    confirmation = forms.CharField(label="Your username", widget=forms.TextInput({"autocomplete": "off"}))
