from typing import Any

from django import forms

from reviews.rules.changes.criteria import ticket_name


class TicketField(forms.CharField):
    """A ticket's number, or its key in a tracker."""

    def clean(self, value: Any) -> int | str | None:
        try:
            return ticket_name(typed) if (typed := super().clean(value)) else None
        except ValueError as error:
            raise forms.ValidationError(f"{error}.") from None
