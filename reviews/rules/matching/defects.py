"""Kinds of defect. Reviewers give one by its name, by a CWE or by a rule, and all of those mean the same."""

import re
from collections.abc import Iterable
from functools import lru_cache

# Each name, with its other names, its CWEs, and the rules that stand for it (Bandit's are ruff's, with B for S).
_KINDS = {
    "null-dereference": "null-pointer null-pointer-dereference nil-dereference none-dereference npe cwe-476 cwe-690",
    "out-of-bounds": "off-by-one index-out-of-bounds index-out-of-range cwe-193 cwe-125 cwe-787 cwe-129",
    "division-by-zero": "divide-by-zero zero-division cwe-369",
    "integer-overflow": "cwe-190",
    "undefined-name": "undefined-variable name-error F821 no-undef",
    "wrong-condition": "inverted-condition incorrect-condition",
    "missing-await": "unawaited-promise floating-promise",
    "missing-timeout": "no-timeout cwe-1088 S113",
    "resource-leak": "unclosed-resource cwe-772 cwe-775 cwe-404",
    "race-condition": "race data-race toctou cwe-362 cwe-367",
    "deadlock": "cwe-833",
    "infinite-loop": "cwe-835",
    "ignored-error": "swallowed-error swallowed-exception unchecked-error cwe-252 cwe-390",
    "unhandled-error": "uncaught-exception unhandled-exception cwe-248",
    "mutable-default": "mutable-default-argument B006",
    "missing-validation": "input-validation improper-input-validation cwe-20",
    "missing-authorization": "missing-authorisation broken-access-control idor cwe-862 cwe-863 cwe-285 cwe-639",
    "missing-authentication": "cwe-306 cwe-287",
    "sql-injection": "sqli cwe-89 S608",
    "command-injection": "shell-injection os-command-injection cwe-78 cwe-77 S602 S605",
    "code-injection": "eval-injection cwe-94 cwe-95 S102 S307 no-eval",
    "cross-site-scripting": "xss cwe-79 S701",
    "path-traversal": "directory-traversal cwe-22 cwe-23 S202",
    "request-forgery": "ssrf server-side-request-forgery cwe-918",
    "open-redirect": "cwe-601",
    "unsafe-deserialization": "unsafe-deserialisation insecure-deserialization cwe-502 S301 S302 S506",
    "hard-coded-secret": "hardcoded-secret hard-coded-credential hardcoded-credentials cwe-798 cwe-259",
    "sensitive-data-in-log": "secret-in-log cwe-532",
    "weak-cryptography": "weak-crypto weak-hash weak-cipher cwe-327 cwe-328 cwe-326 S303 S324 S304 S305",
    "weak-randomness": "insecure-randomness cwe-330 cwe-338 S311",
    "unverified-tls": "tls-verification-disabled cwe-295 S501 S323",
    "n-plus-one-query": "n-1-query n-1 n-plus-one",
    "unused-code": "dead-code unreachable-code cwe-561",
    "duplicated-code": "code-duplication duplicate-code cwe-1041",
    "missing-test": "missing-tests untested-code",
}
NAMES = list(_KINDS)
_BY_ALIAS = {alias: name for name, aliases in _KINDS.items() for alias in (name, *aliases.split())}
# These say no more than a category does.
_VAGUE = {"", "none", "null", "n-a", "other", "unknown", "bug", "defect", "logic-error", "correctness", "security"}
_CWE = re.compile(r"\bcwe\W?0*(\d+)", re.IGNORECASE)


@lru_cache(maxsize=1024)
def kind_of(defect: str) -> str:
    """One spelling for each kind. Empty where the reviewer named none."""
    cwe = _CWE.search(defect)
    name = f"cwe-{cwe[1]}" if cwe else "-".join(re.findall(r"[^\W_]+", defect.casefold()))
    return "" if name in _VAGUE else _BY_ALIAS.get(name, name)


def of_analyser(rule: str, tags: Iterable[str] = ()) -> str:
    """What its rule stands for, else the first CWE among its tags, preferring one that has a name."""
    if known := _BY_ALIAS.get(re.sub(r"^B(?=[1-7]\d\d$)", "S", rule)):
        return known
    cwes = [kind_of(tag) for tag in tags if _CWE.search(tag)]
    return min(cwes, key=lambda kind: kind not in _KINDS, default="")


def differ(kind: str, other: str) -> bool:
    """A CWE that has no name here may well mean the other's name, so only their wording can tell."""
    return bool(kind and other) and kind != other and kind.startswith("cwe-") == other.startswith("cwe-")
