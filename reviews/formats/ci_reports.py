"""A round's findings as CI services show them beside the code."""

import json
from collections.abc import Iterable, Iterator

from reviews.rules.record.record import RoundRecord
from reviews.rules.record.todo import Item, blocking
from reviews.rules.text import digest
from reviews.rules.vocabulary import Route, Severity


def _items(record: RoundRecord) -> list[tuple[Item, bool]]:
    """Each with whether it blocks. A round that does not pass is never an empty list."""
    found = [(item, True) for item in blocking(record)]
    if not (record.passes or found):
        why = " ".join(reason.message for reason in record.reasons) or f"Its state is {record.state}."
        found = [(Item(id="verdict", severity=Severity.BLOCKER, title="The change is not approved", detail=why), True)]
    small = [finding for finding in record.findings if finding.route not in (Route.FEATURE, Route.DROP)]
    return found + [(Item.model_validate(finding, from_attributes=True), False) for finding in small]


def annotations(record: RoundRecord) -> Iterator[str]:
    """The workflow commands of GitHub Actions."""
    for item, blocks in _items(record):
        about = {"file": item.path, "line": item.line, "title": f"{item.id} ({item.severity})"}
        named = (f"{key}={_escaped(str(value), ':,')}" for key, value in about.items() if value)
        text = "\n".join(filter(None, [item.title, item.detail, item.fix and f"Fix: {item.fix}"]))
        yield f"::{'error' if blocks else 'warning'} {','.join(named)}::{_escaped(text)}"


def _escaped(text: str, more: str = "") -> str:
    return text.translate({ord(sign): f"%{ord(sign):02X}" for sign in f"%\r\n{more}"})


def code_climate(records: Iterable[RoundRecord]) -> str:
    """GitLab's code quality report. A finding keeps its fingerprint from round to round."""
    issues = [
        {
            "type": "issue",
            "check_name": item.id,
            "description": f"{item.title}. {item.detail}".strip(),
            "fingerprint": digest(f"{record.repository} {record.seat} {item.id}"),
            "severity": "info" if item.severity is Severity.NIT else item.severity,
            "location": {"path": item.path or ".", "lines": {"begin": item.line or 1}},
        }
        for record in records
        for item, _ in _items(record)
    ]
    return json.dumps(issues, indent=2) + "\n"
