"""What the senders of deliveries share."""

from typing import NamedTuple


class Sent(NamedTuple):
    note: str
    url: str = ""


class Overtaken(Exception):
    """There is nothing left to send."""


def without_secrets(text: str) -> str:
    """A reviewer may quote a secret that it found, and GitHub mails every comment to its watchers."""
    from reviews.secrets.masking import masked_line  # slow to load

    return "\n".join(map(masked_line, text.split("\n")))
