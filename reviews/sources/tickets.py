"""Tickets that are files in the repository."""

import re
from dataclasses import dataclass

from reviews.errors import Refusal
from reviews.rules.text import decode
from reviews.sources.git import Git

_LARGEST = 200_000
_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---\n", re.DOTALL)


@dataclass(frozen=True)
class TicketFile:
    title: str
    body: str


def ticket_file(git: Git, revision: str, path: str) -> TicketFile | None:
    """None where the revision has no such file."""
    data = git.read_files(revision, [path]).get(path)
    if data is None:
        return None
    if len(data) > _LARGEST:
        raise Refusal("unreadable_ticket", f"{path} has over {_LARGEST:,} bytes.")
    text = decode(data).replace("\r\n", "\n")
    front = _FRONT_MATTER.match(text)
    body = text[front.end() if front else 0 :].strip()
    titled = front and re.search(r"^title:\s*(.+)", front[1], re.MULTILINE | re.IGNORECASE)
    return TicketFile(titled[1].strip("\"' ") if titled else body.split("\n", 1)[0].lstrip("# "), body)
