"""The words that reviewers use for the ledger's closed choices."""

import re
from enum import StrEnum
from typing import TypeVar

from reviews.formats.reports.entry import spelling
from reviews.rules.vocabulary import (
    SECURITY,
    BackInScope,
    CriterionStatus,
    FindingClass,
    RulingKind,
    Severity,
    Tag,
    Vote,
)

E = TypeVar("E", bound=StrEnum)


def _words(choices: type[E], **others: str) -> dict[str, E]:
    return {word: choice for choice in choices for word in (choice.value, *others.get(choice.value, "").split())}


FINDINGS_KEYS = ("findings", "issues", "concerns", "observations", "problems", "comments", "violations")
ANSWER_KEYS = (*FINDINGS_KEYS, "scores", "rulings", "criteria", "audit")

SEVERITIES = _words(
    Severity,
    blocker="blocking block critical fatal must_fix p0",
    major="high should_fix important error severe serious p1",
    minor="medium moderate consider warning warn suggestion non_blocking p2",
    nit="low nitpick note info informational trivial style hint optional p3",
)
VOTES = _words(
    Vote,
    merge="approve approved accept accepted pass passed lgtm",
    revise="request_changes changes_requested needs_changes needs_work needs_revision fail failed concerns",
    reject="rejected block blocked",
)
TAGS = _words(Tag, nofollow="no_follow")
CLASSES = _words(FindingClass, spec="specification", arch="architecture architectural", tech="technical")
BACK_IN_SCOPE = _words(BackInScope)
RULINGS = _words(RulingKind, valid="confirmed upheld", unfounded="invalid false_positive", uncertain="unsure unclear")
STATUSES = _words(
    CriterionStatus,
    met="pass passed satisfied yes true",
    partial="partially_met partly_met partially",
    missing="unmet not_met fail failed no false",
)
CONFIDENCES = {"high": 9, "medium": 6, "low": 3}

_SECURITY = re.compile(
    r"(?<![a-z])(?<!non_)(security|sec|vuln[a-z]*|cwe|owasp|secrets?|xss|csrf|ssrf|injection)(?![a-z])"
)


def category(text: str) -> str:
    return SECURITY if _SECURITY.search(spelling(text[:100])) else text[:100].lower()
