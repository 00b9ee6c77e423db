"""The hashes that tie entries into a chain, and a round record to its entry."""

import json
from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple

from reviews.rules.text import canonical, digest

# These describe the present, or are the proof itself.
_UNSEALED = ("stale", "checkpoint", "digest")
_ITEMS_AT_ONCE = 500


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
    return text_of_parts(sealed_parts(record))


def sealed_parts(record: dict[str, Any]) -> dict[str, str]:
    """The text of each key's value."""
    body = {key: value for key, value in record.items() if key not in _UNSEALED}
    body["assignments"] = [{key: value for key, value in a.items() if key != "raw"} for a in record["assignments"]]
    return {key: _portable(value) for key, value in body.items()}


def text_of_parts(parts: dict[str, str]) -> str:
    pieces = [piece for key in sorted(parts) for piece in (",", canonical(key), ":", parts[key])]
    return "".join(["{", *pieces[1:], "}"])


def content_digest(document: dict[str, Any], parts: Iterable[str] = ()) -> str:
    """Of an export. One that holds rounds covers them through their own digests, given as `parts`."""
    own = {key: value for key, value in document.items() if key not in ("digest", "rounds")}
    return reduce(link, parts, digest(_portable(own)))


def _portable(data: Any) -> str:
    """JavaScript and jq write 15.0 as 15, and a record that passed through them is still the same record."""
    if not _is_bulky(data):
        return canonical(json.loads(json.dumps(data), parse_float=_whole_if_possible))
    # In pieces, since a copy of the whole takes ten times the memory of its text.
    if isinstance(data, dict):
        return text_of_parts({key: _portable(value) for key, value in data.items()})
    if len(data) <= _ITEMS_AT_ONCE:
        return f"[{','.join(map(_portable, data))}]"
    pieces = (data[start : start + _ITEMS_AT_ONCE] for start in range(0, len(data), _ITEMS_AT_ONCE))
    return f"[{','.join(_portable(piece)[1:-1] for piece in pieces)}]"


def _is_bulky(data: Any, depth: int = 4) -> bool:
    """Whether it holds a long list, as deep down as a record has its observations."""
    if isinstance(data, list) and len(data) > _ITEMS_AT_ONCE:
        return True
    inner = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return depth > 0 and any(_is_bulky(one, depth - 1) for one in inner if isinstance(one, dict | list))


def _whole_if_possible(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number
