"""The hashes that tie entries into a chain, and a round record to its entry."""

import json
from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple

from reviews.rules.text import canonical, digest

# These describe the present, or are the proof itself.
_UNSEALED = ("stale", "checkpoint", "digest")


class ChainMark(NamedTuple):
    """A checkpoint as one line. Kept outside the database, it vouches for its entry and all before it."""

    repository: str
    sequence: int
    hash: str

    def __str__(self) -> str:
        return f"{self.repository}:{self.sequence}:{self.hash}"


class Problem(NamedTuple):
    """Something that a verification found."""

    code: str
    message: str

    def __str__(self) -> str:
        return self.message


def link(previous: str, text: str) -> str:
    return digest(f"{previous}\n{text}")


def sealed_text(record: dict[str, Any]) -> str:
    """What a seal covers. A raw reply is covered through its digest."""
    body = {key: value for key, value in record.items() if key not in _UNSEALED}
    body["assignments"] = [{key: value for key, value in a.items() if key != "raw"} for a in record["assignments"]]
    return _portable(body)


def content_digest(document: dict[str, Any], parts: Iterable[str] = ()) -> str:
    """Of an export. One that holds rounds covers them through their own digests, given as `parts`."""
    own = {key: value for key, value in document.items() if key not in ("digest", "rounds")}
    return reduce(link, parts, digest(_portable(own)))


def _portable(data: Any) -> str:
    """JavaScript and jq write 15.0 as 15, and a record that passed through them is still the same record."""
    return canonical(json.loads(json.dumps(data), parse_float=_whole_if_possible))


def _whole_if_possible(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number
