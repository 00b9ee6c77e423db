"""A form that edits something which a colleague may edit too.

Each field goes out with a digest of what it showed. So a post changes only what its sender changed, and where a
colleague has changed the same field meanwhile, the form comes back with both texts.
"""

from typing import Any

from django import forms
from django.http import QueryDict

from reviews.rules.text import digest

SHOWN = "shown:"


class Edit:
    def __init__(self, form: forms.Form, present: dict[str, Any]) -> None:
        """`present` holds what is stored now, by the names of the form's fields."""
        self.form = form
        self.present = {name: value for name, value in present.items() if name in form.fields}
        for name, value in self.present.items():
            form.initial[name] = value
            form.fields[SHOWN + name] = forms.CharField(widget=forms.HiddenInput, required=False, initial=_mark(value))

    def changes(self) -> dict[str, Any] | None:
        """What this person changed. None if the form is not valid, or clashes with a colleague's edit."""
        form = self.form
        if not form.is_valid():
            return None
        changes, data = {}, QueryDict(mutable=True)
        data.update(form.data)
        for name, theirs in self.present.items():
            mine, shown = form.cleaned_data[name], form.cleaned_data[SHOWN + name] or _mark(theirs)
            if _mark(mine) in (shown, _mark(theirs)):
                data[name] = _text(theirs)
            elif shown == _mark(theirs):
                changes[name] = _text(mine) if isinstance(mine, str) else mine
            else:
                form.add_error(name, "Somebody has changed this since you opened it. Save again to replace theirs.")
                form[name].theirs = _text(theirs) or "(empty)"  # type: ignore[attr-defined]
            # If the form comes back, it shows the colleague's edits, so sending it again is a knowing choice.
            data[SHOWN + name] = _mark(theirs)
        form.data = data
        return None if form.errors else changes


def _text(value: object) -> str:
    """A browser sends line breaks as CRLF, and Django strips a field's ends."""
    return str("" if value is None else value).replace("\r\n", "\n").replace("\r", "\n").strip()


def _mark(value: object) -> str:
    return digest(_text(value))[:16]
