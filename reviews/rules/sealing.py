"""The hashes that tie entries into a chain, and a round record to its entry."""

from typing import Any

from reviews.rules.text import canonical, digest

# These describe the present, or are the proof itself.
_UNSEALED = ("stale", "checkpoint")


def link(previous: str, text: str) -> str:
    return digest(f"{previous}\n{text}")


def sealed_text(record: dict[str, Any]) -> str:
    """What a seal covers. A raw reply is covered through its digest."""
    body = {key: value for key, value in record.items() if key not in _UNSEALED}
    body["assignments"] = [{key: value for key, value in a.items() if key != "raw"} for a in record["assignments"]]
    return canonical(body)
