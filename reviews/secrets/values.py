"""Masking the secrets in every text of a value."""

from collections.abc import Collection
from typing import TypeVar

from reviews.rules.values import Value
from reviews.secrets.masking import mask

Masked = TypeVar("Masked", bound=Value)


def without_secrets(value: Masked, known: Collection[str] = ()) -> Masked:
    text = value.model_dump_json()
    hidden = mask(text, known)
    return value if hidden == text else type(value).model_validate_json(hidden)
