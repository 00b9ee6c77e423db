"""Recognising secrets in text: by a provider's format, or by a name such as `password` beside a value that is real."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from reviews.secrets.providers import Span, private_keys, tokens

PRIVATE_KEY = "private key"

_NAME = (
    r"(?=[pstakc_.-])(?P<name>pass(?:word|wd|phrase)|[_.-](?:pass|pwd)|secret(?:_key_base)?|token|credentials?"
    r"|(?:api|app|secret|access|private|signing|auth|encryption|master)[_.-]?key)"
)
_QUOTE = r"""\\*["'`]"""  # escaped where code is quoted inside JSON
_VALUE = r"""(?P<value>[^\s"'`\\]{6,512}+)"""
_BEFORE_VALUE = (
    rf"(?:{_QUOTE})?\]?[ \t]*+(?::[ \t]*\w+[ \t]*)?(?::=|=>|==?|:|\|\||\?\?)[ \t]*[bur]?{_QUOTE}",  # assigned
    rf"{_QUOTE}[ \t]*,[ \t]*(?:default=)?{_QUOTE}(?=[^\s\"']{{6,512}}{_QUOTE}\))",  # a variable's default
    r"""["']?\r?\n[+ -]?[ \t]*value:[ \t]*["']?""",  # a container's environment
    r"(?P<bare>[ \t]*+[=:][ \t]*)",
)
_NAMED = re.compile(
    rf"{_NAME}(?:{'|'.join(_BEFORE_VALUE)}){_VALUE}(?=[ \t\r]*$|[ \t]+#|\\+[rn]|[ \t]\\|{_QUOTE})",
    re.IGNORECASE | re.MULTILINE,
)
_ELSEWHERE = (
    ("password in a URL", re.compile(r"""://[^\s:/@"'\\]{0,99}:(?P<value>[^\s/@"'\\]{4,512})@""")),
    ("authorization header", re.compile(r"(?:Bearer|Basic|Token) (?P<value>[\w.+/=-]{20,})")),
    ("hard-coded password", re.compile(r""";[ ]?(?:Password|Pwd|PWD|password)=(?P<value>[^\s;"'\\]{6,512})""")),
    ("hard-coded password", re.compile(r"""<[\w.-]{0,30}[pP]assword>(?P<value>[^\s<"\\]{6,512})</""")),
)
_PLACEHOLDER = re.compile(
    r"example|sample|dummy|fake|placeholder|change.?(me|this|it)|your|redacted|xxxx|\*\*\*|\.\.\.|0{8}", re.IGNORECASE
)
# Variables, templates, paths, patterns, versions, hashes of passwords, and what a vault has encrypted.
_NOT_A_VALUE = re.compile(
    r"^[$%<{~(\[*&]|^\.*/[a-z_.]+/|\$[{(]|\{\w*\}|\{\{|%\(?\w*\)?s|://|^\w+(\.[A-Za-z_]\w*)+$|^[\d.^~<>=]+$"
    r"|^(ENC[\[(]|arn:|vault:|encrypted:|pbkdf2|argon2|Ag[A-D][A-Za-z0-9+/]{300})"
)
_WORD = r"(?:[A-Z]?[a-z]{2,15}+|[A-Z]{2,15}+(?![a-z]))"
_WORDS = re.compile(rf"_*{_WORD}(?:[_./:-]*+(?:{_WORD}|[vV]?\d{{1,4}}+|[ks][38]s?)){{0,9}}")
_RESOURCE = re.compile(r"[a-z]{2,15}(-[a-z]{2,15})+-[a-z0-9]{1,10}")  # Kubernetes ends a name with a hash
_CODE = re.compile(r"[\w.]+[(\[].*|.*[,;)]")


class Secret(NamedTuple):
    kind: str
    start: int
    spans: list[Span]  # a private key has one for each line
    certain: bool = False  # it has a provider's own format
    bare: bool = False  # it has no quotes, so in code it would be a variable

    def values(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.spans]


def recognise(text: str) -> Iterator[Secret]:
    """The certain ones come first. One value may be recognised in more than one way."""
    yield from (Secret(PRIVATE_KEY, start, body, certain=True) for start, body in private_keys(text))
    for provider, (start, end) in tokens(text):
        if not _PLACEHOLDER.search(value := text[start:end]) and entropy(value) > 3:
            yield Secret(provider, start, [(start, end)], certain=True)
    for kind, pattern in _ELSEWHERE:
        for found in pattern.finditer(text):
            if _is_real(found["value"], is_password="password" in kind):
                yield Secret(kind, found.start("value"), [found.span("value")])
    for found in _NAMED.finditer(text):
        if secret := _named(found):
            yield secret


def secrets_in(text: str) -> set[str]:
    """The recognised values, to be masked wherever somebody quotes them."""
    return {
        value
        for secret in recognise(text)
        for value in secret.values(text)
        if secret.kind != PRIVATE_KEY or len(value) >= 16
    }


def entropy(value: str) -> float:
    return -sum(count / len(value) * math.log2(count / len(value)) for count in Counter(value).values())


def _named(found: re.Match[str]) -> Secret | None:
    value, is_bare = found["value"], bool(found["bare"])
    before = found.string[max(0, found.start() - 60) : found.end("name")]
    is_password = bool(re.search("pass|pwd", found["name"], re.IGNORECASE))
    if re.fullmatch(r"[A-Za-z0-9/+]{40}", value) and re.search(r"(?i)aws_?secret\w*$", before) and _is_real(value):
        return Secret("AWS secret key", found.start("value"), [found.span("value")], certain=True)
    # The token in a link to a shared document is part of its address.
    if is_bare and (_CODE.fullmatch(value) or re.search(r"[?&][\w-]*$", before)):
        return None
    if not _is_real(value, is_password):
        return None
    kind = "hard-coded password" if is_password else "hard-coded key or token"
    return Secret(kind, found.start("value"), [found.span("value")], bare=is_bare)


def _is_real(value: str, is_password: bool = False) -> bool:
    """People make passwords of words. A key is random, so words beside `secret` only name where one is kept."""
    if _PLACEHOLDER.search(value) or _NOT_A_VALUE.search(value) or not re.search("[A-Za-z]", value):
        return False
    is_mixed = bool(re.search("[A-Z]", value) and re.search("[a-z]", value))
    if is_password:
        is_variable = re.fullmatch(r"[a-z_]*_[a-z_]*\d?|password[12]", value, re.IGNORECASE)
        is_random = is_mixed and (re.search("[!#@%^&]", value) or (len(value) >= 16 and not _WORDS.fullmatch(value)))
        return bool(re.search(r"\d", value) or is_random) and not is_variable
    is_name = _WORDS.fullmatch(value) or _RESOURCE.fullmatch(value)
    is_random = re.search(r"\d", value) or (is_mixed and len(value) >= 20 and value.isalpha())
    return bool(is_random) and len(value) >= 12 and entropy(value) > 3 and not is_name
