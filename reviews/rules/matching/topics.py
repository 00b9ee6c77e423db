"""Textbook kinds of defect and families of categories, under the names that reviewers give them.

Words alone cannot tell that "hangs" and "no timeout" are one complaint, or that "token is logged" and "token is not
validated" are two.
"""

import re
from functools import lru_cache

_SECRET = r"(?:secret|password|key|token|credential)s?"
_TOPICS = {
    "a timeout": r"time[- ]?outs?|times out|hangs?|hanging|deadline|forever|indefinitely",
    "a null value": r"null|nil|none(?! of)|nonetype|npe|nullpointer\w*|(?:is|be) undefined",
    "SQL injection": r"sql[- ]?i(?:njection)?|parameteri[sz]ed|bound parameters?",
    "cross-site scripting": r"xss|cross-site scripting|html injection|unescaped",
    "command injection": r"(?:command|shell) injection|shell ?= ?true",
    "a hard-coded secret": rf"hard-?\s?coded (?:\w+ )?{_SECRET}|{_SECRET} (?:is |are )?(?:hard-?\s?coded|committed)",
    "what is logged": r"(?<!not )(?<!never )(?:logged|printed)(?! in\b(?! (?:plain|clear))| out\b)"
    r"|(?:logs|logging|prints) the|(?:to|in|into) (?:the )?logs?",
    "concurrency": r"races?|racy|concurren\w+|thread[- ]safe\w*|unsynchroni[sz]ed|toctou|deadlocks?|mutex|locks?",
    "an unreleased resource": r"(?:memory|resource|handle|descriptor|connection) leaks?|unclosed"
    r"|(?:not|never) (?:closed|released|freed)",
    "unused code": r"unused|unreachable|dead code|(?:not|never) (?:used|read|called)",
    "duplication": r"duplicat\w+|copy-?\s?past\w+",
    "validation": r"(?:un)?validat\w+",
    "access control": r"(?:un)?authori[sz]\w+|(?:un)?authenticat\w+|permissions?|access control|privileges?",
    "bounds": r"off[- ]by[- ]one|out[- ]of[- ](?:bounds|range)|indexerror|past the end|overflows?",
    "division by zero": r"divi\w+ by (?:zero|0)|zerodivision\w*",
    "error handling": r"swallow\w*|unhandled|uncaught|(?:bare|broad|blind) except\w*|except\W+pass|error handling"
    r"|(?:errors?|exceptions?) (?:is |are )?(?:silently )?ignored",
    "speed": r"slow\w*|quadratic|n\s?\+\s?1|inefficien\w+|performance",
    "documentation": r"docstrings?|(?:un)?document(?:ed|ation)|javadoc|jsdoc|readme",
    "test coverage": r"untested|not tested|(?:no|missing|add|lacks) (?:a |unit )*tests?|coverage",
    "naming": r"naming|renamed?|misnamed|typos?|misspel\w+|(?:unclear|misleading|vague|poor) name",
    "cryptography": r"md5|sha-?1|(?:weak|insecure) (?:hash|cipher|random)\w*",
    "transport security": r"tls|ssl|certificates?",
    "path traversal": r"(?:path|directory) traversal",
}
# Defects that each variable or function has on its own.
TOPICS_OF_ONE_NAME = frozenset({"a null value", "unused code", "validation", "documentation", "test coverage"})
_NAMES = list(_TOPICS)
_TOPIC = re.compile(r"\b(?:" + "|".join(f"({pattern})" for pattern in _TOPICS.values()) + r")\b")

# Correctness is not here: any defect may be filed under it, so it is compatible with all.
_FAMILIES = {
    "security": r"secur|vulnerab",
    "performance": r"perf|efficien",
    "tests": r"test|coverage",
    "style": r"style|format|naming|readab|clean|maintainab|convention|doc|comment",
}
_NO_TOPICS: frozenset[str] = frozenset()


def topics_of(text: str) -> frozenset[str]:
    found = {_NAMES[match.lastindex - 1] for match in _TOPIC.finditer(text.lower()) if match.lastindex}
    return frozenset(found) if found else _NO_TOPICS


@lru_cache(maxsize=1024)
def family_of(category: str) -> str:
    """Empty for a category that is compatible with every other."""
    return next((name for name, start in _FAMILIES.items() if re.search(rf"(?<![a-z])(?:{start})", category)), "")
