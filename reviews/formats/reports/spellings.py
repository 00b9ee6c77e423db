"""The words that reviewers use for the ledger's closed choices."""

import re
from enum import StrEnum
from functools import lru_cache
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


FINDINGS_KEYS = (
    "findings",
    "issues",
    "concerns",
    "observations",
    "problems",
    "comments",
    "violations",
    "semantic_findings",
    "mechanical_failures",
)
CRITERIA_KEYS = ("criteria", "per_exit_criterion", "exit_criteria", "acceptance_criteria", "spec_adherence")
ANSWER_KEYS = (*FINDINGS_KEYS, "scores", "rulings", *CRITERIA_KEYS, "audit")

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
    revise="request_changes changes_requested needs_changes needs_work needs_revision fail failed concerns"
    " major major_revision major_revisions reroll",
    reject="rejected block blocked",
)
ESCALATIONS = ("escalate", "escalated", "uncertain")
# "comment" is the forges' word for casting no vote. A referee's "minor" neither objects nor votes to merge.
NO_VOTES = ("comment", "commented", "abstain", "none", "minor", "minor_revision", "minor_revisions")
TAGS = _words(Tag, nofollow="no_follow")
CLASSES = _words(FindingClass, spec="specification", arch="architecture architectural", tech="technical")
BACK_IN_SCOPE = _words(BackInScope)
RULINGS = _words(RulingKind, valid="confirmed upheld", unfounded="invalid false_positive", uncertain="unsure unclear")
STATUSES = _words(
    CriterionStatus,
    met="pass passed satisfied addressed yes true",
    partial="partially_met partly_met partially partially_satisfied partially_addressed",
    missing="unmet not_met not_satisfied unsatisfied not_addressed unaddressed fail failed no false",
)
CONFIDENCES = {"high": 9, "medium": 6, "low": 3}

_SECURITY = re.compile(
    r"(?<![a-z])(?<!no[nt][_ -])(?:"
    r"(?:app|info|cyber)?sec(?:urity)?|(?:in)?secure|vuln[a-z]*|exploit[a-z]*|cwe|cve|ghsa|owasp|taint[a-z]*|red_team"
    r"|xss|[cx]srf|ssrf|ssti|xxe|sqli|rce|[lr]fi|idor|bola|cors|csp|jwt|tls|ssl|re_?dos|d?dos|pii|privacy|mitm|toctou"
    r"|(?<!dependency[_ -])injections?|cross_site|(?:code|command)_execution|(?:path|directory)_traversal|zip_slip"
    r"|o?auth[nz]?|(?:un)?auth(?:ori[sz]|enticat)[a-z]*|access_control|permissions?|privileges?|session_(?:fix|hijack)[a-z]*"
    r"|crypto[a-z]*|(?:un)?encrypt[a-z]*|weak_(?:hash|cipher|random)[a-z]*|timing_attack|certificate_validation"
    r"|secrets?|credentials?|passwords?|(?:hard_?coded|leaked|exposed)_(?:token|key|api_key)s?|sensitive_(?:data|info[a-z]*)"
    r"|(?:data|info|information|token|key)_(?:leak[a-z]*|exposure|disclosure)|deseriali[sz]ation|(?:un)?saniti[sz][a-z]*"
    r"|open_redirect|prototype_pollution|mass_assignment|clickjacking|request_(?:forgery|smuggling)|denial_of_service"
    r"|buffer_overflow|use_after_free|memory_(?:safety|corruption)|supply_chain|backdoor|malware|sandbox_escape"
    r")(?![a-z])"
)


@lru_cache(maxsize=1024)
def _is_security(name: str) -> bool:
    return bool(_SECURITY.search(spelling(name)) or _SECURITY.search(name.lower()))


def category(text: str) -> str:
    return SECURITY if _is_security(text[:100]) else text[:100].lower()


def severity_of_list(key: str) -> Severity | None:
    """What a name such as `blockers` or `minor_issues` says of the findings under it."""
    if key in ("blockers", "mechanical_failures"):
        return Severity.BLOCKER
    return SEVERITIES.get(key) or SEVERITIES.get(key.rpartition("_")[0])
