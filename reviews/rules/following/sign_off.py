"""Telling a lead's sign-off from an override, by the verdict that it let pass."""

from reviews.rules.record import stored
from reviews.rules.record.record import needs_only_sign_off


def is_sign_off(verdict: str | None) -> bool:
    """Of a verdict as it is stored."""
    return bool(verdict and needs_only_sign_off(reason["rule"] for reason in stored.verdict(verdict)["reasons"]))
