from django import forms

from orchestrator.commands.notices import MAX_ANNOUNCEMENT, MAX_URL


class AnnouncementForm(forms.Form):
    text = forms.CharField(
        label="Announcement",
        widget=forms.Textarea({"rows": 4, "maxlength": MAX_ANNOUNCEMENT}),
        help_text="Markdown. Whoever can see the competition can read it, so say nothing of hidden results.",
    )


class WebhookForm(forms.Form):
    """The command checks the address, after it has checked who is asking."""

    url = forms.CharField(
        label="Address",
        required=False,
        widget=forms.URLInput({"autocomplete": "off", "required": True, "maxlength": MAX_URL}),
        help_text="An incoming webhook of Slack or Discord, or a receiver of your own.",
    )
