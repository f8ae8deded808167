"""What the editor's page sends: JSON from its script, and ordinary forms for whatever leaves the page."""

from typing import Annotated, Literal

from django import forms
from pydantic import BaseModel, Field

MAX_NUMBER = 2**31 - 1
Revision = Annotated[int, Field(ge=0, le=MAX_NUMBER)]


class FileChange(BaseModel):
    action: Literal["save", "rename", "delete"]
    path: str = Field(max_length=1000)
    revision: Revision
    text: str = ""
    new_path: str = Field("", max_length=1000)


class TryRequest(BaseModel):
    opponent: str = Field("", max_length=200)
    map: str = Field("", max_length=300)


def _number(required: bool = False) -> forms.IntegerField:
    return forms.IntegerField(min_value=0, max_value=MAX_NUMBER, required=required)


class SinceForm(forms.Form):
    since = _number()


class OpenForm(forms.Form):
    number = _number()
    replace = _number()


class RevisionForm(forms.Form):
    revision = _number(required=True)


class SubmitForm(RevisionForm):
    latest = _number()
    name = forms.CharField(required=False)
    team = forms.CharField(required=False)
    enter = forms.BooleanField(required=False)
