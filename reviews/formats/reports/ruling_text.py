"""An adjudicator's reply in plain text: pairs of `CONCERN:` and `FINDING:`, and then `ADJUDICATION:`."""

import re
from typing import Any

from reviews.errors import MalformedReport
from reviews.formats.reports.syntax import check_count
from reviews.formats.reports.verdict_text import word_and_reason
from reviews.rules.limits import Limits

_KEY = re.compile(
    r"^[-#*_> \t]{0,12}(?:\d{1,3}[.)] [*_]{0,2})?(concern|finding|adjudication)(?: #?\d{1,3})?[*_ ]{0,4}:[*_]{0,2}",
    re.I | re.M,
)


def as_native(text: str, limits: Limits) -> dict[str, Any] | None:
    """None for a text that has none of the keys."""
    check_count(text.count("\n") // 20, limits)
    _, *parts = _KEY.split(re.sub(r"^(?:```\w*|-{3,})[ \t]*$", "", text, flags=re.M))
    keys, values = [key.lower() for key in parts[::2]], [value.strip() for value in parts[1::2]]
    if not keys:
        return None
    if keys.count("adjudication") != 1:
        raise MalformedReport(
            "The text needs exactly one ADJUDICATION line: MERGE, BLOCK or UNCERTAIN. It may be cut off."
        )
    conclusion, _, remarks = values.pop(keys.index("adjudication")).partition("\n")
    keys.remove("adjudication")
    if not keys or keys != ["concern", "finding"] * (len(keys) // 2):
        raise MalformedReport(
            "Each CONCERN line needs one FINDING line after it: VALID or UNFOUNDED, and the evidence."
        )
    rulings = []
    for concern, finding in zip(values[::2], values[1::2], strict=True):
        first, _, rest = finding.partition("\n")
        ruling, evidence = word_and_reason(first)
        rulings.append({"finding": concern, "ruling": ruling, "evidence": f"{evidence}\n{rest}"})
    word, reason = word_and_reason(conclusion)
    if not word:
        raise MalformedReport("The ADJUDICATION line is cut off.")
    return {"adjudication": word, "summary": f"{reason}\n{remarks}", "rulings": rulings}
