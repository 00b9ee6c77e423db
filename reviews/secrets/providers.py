"""Tokens that their provider marks with a format of its own, and private keys."""

import re
from collections.abc import Iterator

# Each pattern starts with fixed text, which lets the search skip through megabytes.
_TOKENS = [
    (provider, re.compile(pattern, re.ASCII))
    for provider, pattern in (
        ("age secret key", r"AGE-SECRET-KEY-1[0-9A-Z]{58}"),
        ("Anthropic API key", r"sk-ant-[a-z]+\d\d-[\w-]{40,}"),
        ("AWS access key", r"A(?:KIA|SIA|BIA|CCA)(?<![A-Za-z0-9+/]{16})[0-9A-Z]{16}(?![0-9A-Za-z])"),
        ("Azure storage key", r"AccountKey=(?!Eby8vdM02x)(?P<value>[A-Za-z0-9+/=]{88})"),  # not the emulator's
        ("DigitalOcean token", r"do[por]_v1_[0-9a-f]{64}"),
        ("Discord bot token", r"[MNO](?<![\w-]{2})[\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}"),
        ("Docker Hub token", r"dckr_pat_[\w-]{27,}"),
        ("GitHub token", r"gh[pousr]_\w{36,}"),
        ("GitHub token", r"github_pat_\w{60,}"),
        ("GitLab token", r"gl(?<![a-z]{3})(?:pat|dt|ft|soat|rt|cbt|imt|ptt|agent|oas)-(?![a-z-]{20})[\w-]{20,}"),
        ("GitLab token", r"GR1348941[\w-]{20,}"),
        ("Google API key", r"AIza(?<![A-Za-z0-9+/]{16})[\w-]{35,}"),
        ("Google client secret", r"GOCSPX-[\w-]{28,}"),
        ("Hugging Face token", r"hf_[A-Za-z0-9]{34}\b"),
        ("Mailchimp key", r"-us(?<=(?P<value>[0-9a-f]{32})-us)\d\d?\b"),
        ("npm token", r"npm_[A-Za-z0-9]{36}\b"),
        ("OpenAI token", r"sk-(?:(?:proj|svcacct|admin)-[\w-]{40,}|[\w-]{20,99}T3BlbkFJ[\w-]{20,})"),
        ("PyPI token", r"pypi-AgE(?:IcHlwaS5vcmc|NdGVzdC5weXBpLm9yZw)[\w-]{70,}"),
        ("SendGrid API key", r"SG\.[\w-]{22}\.[\w-]{43}"),
        ("Shopify token", r"shp(?:at|ca|pa|ss)_[0-9a-f]{32}"),
        ("Slack token", r"xox[abposr]-(?:\d+-){1,4}[A-Za-z0-9]{10,}"),
        ("Slack webhook", r"hooks\.slack\.com/services/T\w+/B\w+/(?P<value>\w+)"),
        ("Square secret", r"sq0csp-[\w-]{43}"),
        ("Stripe key", r"sk_live_[A-Za-z0-9]{24,}"),
        ("Stripe key", r"rk_live_[A-Za-z0-9]{24,}"),
        ("Telegram bot token", r":(?<=\d{8}:)(?P<value>AA[\w-]{33})(?![\w-])"),
    )
]
# A header alone is code that handles keys. Lines such as `Proc-Type:` may stand between it and the body.
_KEY_START = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----|\*{8}).){0,200}?"
    r"(?<!\\)(?=[A-Za-z0-9][A-Za-z0-9+/]{39})(?=[A-Za-z+/]{0,63}\d)(?=[a-z0-9+/]{0,39}[A-Z])",
    re.DOTALL,
)
# Between two lines of a key may stand quotes, escapes, a diff's signs and line numbers.
_KEY_LINE = re.compile(
    r"""(?:\\+[rnt]|\d{1,6}(?=[\s:|])|b(?=["'])|(?!-----)[^A-Za-z0-9]){0,80}+"""
    r"(?P<value>[A-Za-z0-9](?:[A-Za-z0-9+/]|\\+/)*=*)"
)
# The same key as Kubernetes stores it: `-----BEGIN … PRIVATE KEY` in base64, at each of its three alignments.
_ENCODED_KEY = re.compile(r"LS0tLS1CRUdJTi[A-Za-z0-9+/]{0,20}(?:UFJJVkFURSBL|BSSVZBVEUgS0|QUklWQVRFIEtF)[\w+/]{80,}=*")

Span = tuple[int, int]


def tokens(text: str) -> Iterator[tuple[str, Span]]:
    for provider, pattern in _TOKENS:
        yield from ((provider, found.span(found.lastindex or 0)) for found in pattern.finditer(text))


def private_keys(text: str) -> Iterator[tuple[int, list[Span]]]:
    """Where each key starts, and each line of its body."""
    for header in _KEY_START.finditer(text):
        body, position = [], header.end()
        while line := _KEY_LINE.match(text, position):
            value, position = line["value"], line.end()
            is_full = len(value) >= 40 and not value.islower()
            if not (is_full or value.endswith("=") or "-----END" in text[position : position + 60]):
                break
            body.append(line.span("value"))
        if body:
            yield header.start(), body
    yield from ((found.start(), [found.span()]) for found in _ENCODED_KEY.finditer(text))
