from typing import Any

from django import forms
from pydantic import ValidationError

from orchestrator.reads.grades import MAX_POINTS, MAX_RULES, MarkedStage, MarkRule, Scheme

AGAINST = "against:"
BLANK_RULES = 3


def _plain(number: float | None) -> str | None:
    return None if number is None else f"{number:.15g}"


class WeightForm(forms.Form):
    weight = forms.FloatField(
        label="The stage is worth",
        required=False,
        min_value=0.01,
        max_value=MAX_POINTS,
        widget=forms.NumberInput(attrs={"step": "any"}),
        help_text="So many marks, for all the points. Empty: a point is a mark.",
    )


class RuleForm(forms.Form):
    """A row without points is no rule."""

    points = forms.FloatField(required=False)
    measure = forms.ChoiceField(label="For", initial="score")
    target = forms.FloatField(label="Reaching", required=False)
    zero_at = forms.FloatField(label="Falling to none at", required=False)

    def __init__(self, *arguments: Any, stage: MarkedStage, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["measure"].choices = [  # type: ignore[attr-defined]
            ("score", "Mean score" if stage.is_solo else "Score, in %"),
            *((AGAINST + key, f"Score against {name}, in %") for key, name in stage.references),
            ("place", "Place"),
        ]

    def clean(self) -> None:
        given = self.cleaned_data
        if self.errors:
            return
        if given["points"] is None:
            if given["target"] is not None and not self.initial:
                self.add_error("points", "Give its points.")
        elif given["target"] is None:
            self.add_error("target", "Give the score or place to reach.")
        else:
            measure = given["measure"]
            rule = {"place" if measure == "place" else "score": given["target"]}
            against = measure.removeprefix(AGAINST) if measure.startswith(AGAINST) else ""
            try:
                given["rule"] = MarkRule(points=given["points"], against=against, zero_at=given["zero_at"], **rule)
            except ValidationError as error:
                problem = error.errors()[0]
                name = str(problem["loc"][0]) if problem["loc"] else "zero_at"
                self.add_error(name if name in self.fields else "target", problem["msg"].removeprefix("Value error, "))


class SchemeForms:
    def __init__(self, data: Any, stage: MarkedStage) -> None:
        scheme = stage.scheme
        self.weight = WeightForm(data, initial={"weight": _plain(scheme.weight if scheme else None)})
        blank = max(BLANK_RULES, 0 if scheme else len(stage.references) + 1)
        factory = forms.formset_factory(RuleForm, extra=blank, max_num=MAX_RULES, absolute_max=MAX_RULES)
        initial = [_initial(rule) for rule in scheme.rules] if scheme else []
        self.rules = factory(data, initial=initial, form_kwargs={"stage": stage})

    def scheme(self) -> Scheme | None:
        """None unless all is valid."""
        if not (self.weight.is_valid() and self.rules.is_valid()):
            return None
        rules = [form.cleaned_data["rule"] for form in self.rules if "rule" in form.cleaned_data]
        if not rules:
            self.weight.add_error(None, "Give at least one rule.")
            return None
        return Scheme(rules=rules, weight=self.weight.cleaned_data["weight"])


def _initial(rule: MarkRule) -> dict[str, Any]:
    score = AGAINST + rule.against if rule.against else "score"
    return {
        "points": _plain(rule.points),
        "measure": "place" if rule.place else score,
        "target": _plain(rule.place or rule.score),
        "zero_at": _plain(rule.zero_at),
    }


class OverrideForm(forms.Form):
    mark = forms.FloatField(min_value=0, max_value=MAX_POINTS, help_text="No penalty is taken from it.")
    reason = forms.CharField(max_length=2000, help_text="They see it with their mark.")
