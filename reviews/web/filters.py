"""A list's filters, which live in its address."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest

from reviews.access import visible_repositories
from reviews.models import Repository
from reviews.web.actors import actor_of


def options(values: Iterable[str]) -> dict[str, str]:
    return {"": "Any"} | {str(value): value.replace("_", " ") for value in values}


class Filters(forms.Form):
    """Every field is optional. A subclass places the field `repository`, which is filled here."""

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET)
        self.visible = visible_repositories(actor_of(request))
        names = self.visible.order_by("name").values_list("name", flat=True)
        self.fields["repository"] = forms.ChoiceField(choices={"": "Any"} | {name: name for name in names})
        for field in self.fields.values():
            field.required = False

    def chosen(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value} if self.is_valid() else {}

    def repositories(self) -> QuerySet[Repository]:
        if not self.is_valid():
            return self.visible.none()
        name = self.cleaned_data["repository"]
        return self.visible.filter(name=name) if name else self.visible
