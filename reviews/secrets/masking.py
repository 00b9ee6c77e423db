"""Recognising a secret in text, and masking it."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

from reviews.rules.changes.files import ChangedFile, FileKind
from reviews.rules.record.report import Observation
from reviews.rules.text import shorten

# Only the patterns of detect-secrets are used: its own scan may call the provider, and obeys comments in the change.
_DETECTORS = (
    "aws.AWSKeyDetector azure_storage_key.AzureStorageKeyDetector discord.DiscordBotTokenDetector "
    "github_token.GitHubTokenDetector gitlab_token.GitLabTokenDetector mailchimp.MailchimpDetector "
    "openai.OpenAIDetector pypi_token.PypiTokenDetector sendgrid.SendGridDetector slack.SlackDetector "
    "square_oauth.SquareOAuthDetector stripe.StripeDetector telegram_token.TelegramBotTokenDetector"
)
_MORE_TOKENS = {
    "Anthropic API key": r"sk-ant-[a-z]+\d\d-[\w-]{40,}",
    "AWS secret key": r"(?i:aws_?secret_?(?:access_?)?key)\W{1,6}(?P<value>[A-Za-z0-9/+]{40})\b",
    "GitHub token": r"github_pat_\w{60,}",
    "Google API key": r"AIza[\w-]{35}",
    "Hugging Face token": r"\bhf_[A-Za-z0-9]{34}\b",
    "npm token": r"\bnpm_[A-Za-z0-9]{36}\b",
    "OpenAI token": r"\bsk-(?:proj|svcacct|admin)-[\w-]{40,}",
}
_SECRET_NAME = r"(?:pass(?:word|wd|phrase)|[_.-]pass|secret|token|(?:api|secret|access|private|signing|auth)[_-]?key)"
_QUOTED = re.compile(
    rf"""{_SECRET_NAME}["'\]]{{0,2}}\s*(?::\s*\w+\s*)?(?::=|=>|==?|:)\s*[bur]?(["'`])(?P<value>[^\s"'`]{{6,}})\1""",
    re.IGNORECASE,
)
_UNQUOTED = re.compile(rf"""{_SECRET_NAME}\s*[=:]\s*(?P<value>[^\s"'`]{{6,}})\s*(?:\s#.*)?$""", re.IGNORECASE)
_AS_DEFAULT = re.compile(
    rf"""{_SECRET_NAME}(?:["']\s*,\s*(?:default=)?| *(?:\|\||\?\?) *)["'](?P<value>[^\s"']{{6,}})["'] *[);]""",
    re.IGNORECASE,
)
_IN_URL = re.compile(r"""://[^\s:/@"']*:(?P<value>[^\s/@"']{4,})@""")
_BEARER = re.compile(r"\b(?:Bearer|Basic|Token) (?P<value>[\w.+/=-]{20,})")
_OPAQUE = re.compile(r"""(["'`])(?=[\w+/=.-]*\d)(?=[\w+/=.-]*[A-Za-z])(?P<value>[\w+/=.-]{12,})\1""")
_SUSPECT = (_QUOTED, _AS_DEFAULT, _IN_URL, _BEARER, _OPAQUE)
_KEY_HEADER = re.compile(r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----")
_KEY_BODY = re.compile(r"[A-Za-z0-9+/]{40,}")
_INSIDE_BASE64 = re.compile(r"[A-Za-z0-9+/]{11}[A-Za-z0-9+]$")
_TOKEN_TAIL = re.compile(r"[\w-]*")
_PLACEHOLDER = re.compile(
    r"example|sample|dummy|fake|placeholder|change.?(me|this|it)|your|redacted|xxxx|\*\*\*|\.\.\.|0{8}", re.IGNORECASE
)
_NOT_A_VALUE = re.compile(
    r"^[$%<{/~(\[\\]|\$[{(]|\{\w*\}|\{\{|%\(?\w*\)?s|://|^\w+(\.[A-Za-z_]\w*)+$|\\[dswx]|^[\d.^~<>=]+$"
)
_AZURE_EMULATOR_KEY = "AccountKey=Eby8vdM02x"  # published, and the same for everyone
_WINDOW = 2_000  # some patterns take quadratic time on one endless line
_MASK = "********"


class Secret(NamedTuple):
    kind: str
    value: str
    certain: bool  # it has a provider's own format


def secret_at(lines: dict[int, str], number: int, file: ChangedFile) -> Secret | None:
    return _private_key(lines, number) or next(filter(_looks_real, _candidates(lines[number], file)), None)


def masked(observation: Observation) -> Observation:
    """Hides whatever might be a secret, also where it was not worth reporting."""
    values = {secret.value for text in (observation.evidence, observation.title) for secret in _candidates(text)}
    texts = {}
    for name, limit in (("title", 200), ("detail", 1_000), ("evidence", 200), ("fix", 500)):
        # Outside the quote, a plain word is more likely one of ours.
        hidden = values if name == "evidence" else {value for value in values if not value.isalpha()}
        text = _hidden(getattr(observation, name), hidden)
        if name == "evidence" and (header := _KEY_HEADER.search(text)):
            text = text[: header.end()] + _MASK
        texts[name] = shorten(text, limit)
    return observation.model_copy(update={name: text for name, text in texts.items() if text})


def masked_line(line: str, *, suspect: bool = False) -> str:
    """A line to show to people. On a `suspect` one, which a security finding names, less is taken on trust."""
    plain = line.replace('\\"', '"')  # as code is quoted inside JSON
    values = {secret.value for secret in _candidates(plain) if _looks_real(secret) and "(" not in secret.value}
    if suspect:
        values |= {found["value"] for pattern in _SUSPECT for found in pattern.finditer(plain[: 2 * _WINDOW])}
    return _hidden(line, values)


def _hidden(text: str, values: set[str]) -> str:
    for value in sorted(values, key=len, reverse=True):
        text = text.replace(value, value[:4] + _MASK if len(value) >= 20 else _MASK)
    return _KEY_BODY.sub(lambda found: _MASK if _entropy(found[0]) > 4.4 else found[0], text)


@cache
def _token_patterns() -> list[tuple[str, re.Pattern[str]]]:
    patterns = [(kind, re.compile(pattern)) for kind, pattern in _MORE_TOKENS.items()]
    for name in _DETECTORS.split():
        module, _, class_name = name.partition(".")
        detector = getattr(import_module(f"detect_secrets.plugins.{module}"), class_name)
        patterns += [(detector.secret_type, pattern) for pattern in detector.denylist]
    return patterns


def _candidates(line: str, file: ChangedFile | None = None) -> Iterator[Secret]:
    # In code, an unquoted value is a name.
    unquoted = not file or file.kind is FileKind.CONFIGURATION or file.path.endswith((".sh", ".bash"))
    for start in range(0, len(line), _WINDOW):
        window = line[start : start + 2 * _WINDOW]
        if re.search(r"[\w/+.:-]{20}", window):
            for kind, pattern in _token_patterns():
                for found in pattern.finditer(window):
                    if not _INSIDE_BASE64.search(window[max(0, found.start() - 12) : found.start()]):
                        yield Secret(kind, _token(found), certain=True)
        for kind, pattern in (("password in a URL", _IN_URL), ("authorization header", _BEARER)):
            yield from (Secret(kind, found["value"], certain=False) for found in pattern.finditer(window))
        for pattern in (_QUOTED, *[_UNQUOTED] * unquoted, *[_AS_DEFAULT] * ("env" in window)):
            for found in pattern.finditer(window):
                kind = "password" if "pass" in found[0][:8].lower() else "key or token"
                yield Secret(f"hard-coded {kind}", found["value"], certain=False)


def _token(found: re.Match[str]) -> str:
    """A pattern may match the name before a token, or only the start of one."""
    if len(found[found.lastindex or 0]) == 40:
        return found[found.lastindex or 0]
    tail = _TOKEN_TAIL.match(found.string, found.end())
    return found[0] + (tail[0] if tail else "")


def _private_key(lines: dict[int, str], number: int) -> Secret | None:
    """A header alone is code that handles keys."""
    if not (header := _KEY_HEADER.search(lines[number])):
        return None
    following = [lines[number][header.end() :], *(lines.get(number + step, "") for step in range(1, 5))]
    body = _KEY_BODY.search("\n".join(following))
    return Secret("private key", body[0], certain=True) if body else None


def _looks_real(secret: Secret) -> bool:
    value = secret.value
    if _PLACEHOLDER.search(value) or value.startswith(_AZURE_EMULATOR_KEY):
        return False
    if secret.certain:
        return _entropy(value) > 3
    if _NOT_A_VALUE.search(value) or not (re.search(r"\d", value) and re.search(r"[A-Za-z]", value)):
        return False
    return "password" in secret.kind or (len(value) >= 12 and _entropy(value) > 3)


def _entropy(value: str) -> float:
    return -sum(count / len(value) * math.log2(count / len(value)) for count in Counter(value).values())
