"""What a sender of one kind of delivery hands back."""

from typing import NamedTuple


class Sent(NamedTuple):
    note: str
    url: str = ""


class Overtaken(Exception):
    """There is nothing left to send."""
