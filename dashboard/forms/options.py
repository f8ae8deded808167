"""A field for each of a game's options."""

from typing import Any

from django import forms

from games.errors import InputError
from games.interface import Option, OptionType
from games.matches.options import as_text, checked_value
from orchestrator.reads.terms import Settable

FEW = 12
"""More than so many are folded away until one is set."""


class OptionField(forms.CharField):
    """Cleans to the option's own type. Empty is None, and leaves the option as it would be anyway."""

    def __init__(self, option: Option, otherwise: Any, own: Any) -> None:
        super().__init__(
            label=option.name,
            help_text=" ".join(filter(None, [option.description, _range_of(option)])),
            required=False,
            initial=as_text(own),
            widget=_widget(option, otherwise, own),
        )
        self.option = option

    def clean(self, value: Any) -> Any:
        text = super().clean(value).replace("\r\n", "\n")
        try:
            return checked_value(self.option, text) if text else None
        except InputError as error:
            raise forms.ValidationError(str(error).replace("`", "")) from None


class OptionsForm(forms.Form):
    prefix = "option"

    def __init__(self, *arguments: Any, settable: Settable) -> None:
        super().__init__(*arguments)
        self.settable = settable
        for option in settable.declared:
            otherwise = settable.inherited.get(option.name, option.default)
            self.fields[option.name] = OptionField(option, otherwise, settable.own.get(option.name))

    def is_any_set(self) -> bool:
        return any(field.value() for field in self)

    def is_unfolded(self) -> bool:
        return len(self.fields) <= FEW or self.is_any_set()

    def chosen(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value is not None}


def _widget(option: Option, otherwise: Any, own: Any) -> forms.Widget:
    usual = "" if otherwise is None else as_text(otherwise)
    if option.type is OptionType.BOOLEAN or option.choices:
        choices = [(as_text(choice), _label(choice)) for choice in option.choices or (True, False)]
        blank = "Not set" if otherwise is None else f"Default: {_label(otherwise)}"
        return forms.Select(choices=[("", blank), *choices])
    if option.type in (OptionType.INTEGER, OptionType.NUMBER):
        bounds = {"min": option.minimum, "max": option.maximum}
        attributes = {name: f"{bound:.15g}" for name, bound in bounds.items() if bound is not None}
        step = "1" if option.type is OptionType.INTEGER else "any"
        return forms.NumberInput({"placeholder": usual, "step": step, **attributes})
    if option.type is OptionType.JSON or "\n" in usual + as_text(own):
        return forms.Textarea({"placeholder": usual, "rows": 2, "spellcheck": "false"})
    return forms.TextInput({"placeholder": usual, "spellcheck": "false"})


def _label(choice: Any) -> str:
    if isinstance(choice, bool):
        return "Yes" if choice else "No"
    return as_text(choice)


def _range_of(option: Option) -> str:
    if option.minimum is not None and option.maximum is not None:
        return f"From {option.minimum:,.15g} to {option.maximum:,.15g}."
    if option.minimum is not None:
        return f"At least {option.minimum:,.15g}."
    if option.maximum is not None:
        return f"At most {option.maximum:,.15g}."
    return "As JSON." if option.type is OptionType.JSON else ""
