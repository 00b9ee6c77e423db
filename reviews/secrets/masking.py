"""Masking secrets in all text that leaves the ledger."""

import json
import re
from collections.abc import Collection, Iterator

from reviews.secrets.providers import Span
from reviews.secrets.recognition import entropy, recognise, secrets_in

__all__ = ["mask", "masked_line", "secrets_in"]

_MASK = "********"
_SHORTEST_KNOWN = 6  # anything shorter would be found all over ordinary text
_OWN_TOKEN = re.compile(r"rl_[0-9a-f]{64}|whsec_[A-Za-z0-9+/]{43}=")  # printed once, for the one who made it
_LINE_OF_KEY = re.compile(r"""[\s"'+-]*(?P<value>[A-Za-z0-9+/]{60,76}={0,2})(?:\\[rn]|[\s"'+,;\\])*""")
_SUSPECT = re.compile(
    r"""(?<=["'`])(?=[\w+/=.-]*\d)(?=[\w+/=.-]*[A-Za-z])[\w+/=.-]{12,}(?=\\?["'`])"""
    r"""|(?:pass|pwd|secret|token|key)\w{0,9}\W{1,9}?["'`](?P<named>[^\s"'`\\]{6,})\\?["'`]"""
    r"""|://[^\s:/@]{0,99}:(?P<in_url>[^\s/@]{4,})@""",
    re.IGNORECASE,
)


def mask(text: str, known: Collection[str] = ()) -> str:
    """Hides each secret that is recognised or `known`. Lines keep their numbers, and JSON stays valid."""
    spans = [span for secret in recognise(text) for span in secret.spans if not _OWN_TOKEN.fullmatch(text, *span)]
    # A password that is recognised beside its name may be repeated without it.
    repeated = {text[start:end] for start, end in spans[:200]}
    return _hidden(text, [*spans, *_places(text, {*known, *repeated})])


def masked_line(line: str, *, suspect: bool = False) -> str:
    """A line shown without its neighbours. On a `suspect` one, which a security finding names, less is trusted."""
    spans = [found.span(found.lastindex or 0) for found in _SUSPECT.finditer(line)] if suspect else []
    if (found := _LINE_OF_KEY.fullmatch(line)) and entropy(found["value"]) > 4.4:
        spans.append(found.span("value"))
    return mask(_hidden(line, spans))


def _places(text: str, values: set[str]) -> Iterator[Span]:
    lines = {line.strip() for value in values for line in value.splitlines()}
    forms = {json.dumps(line, ensure_ascii=escaped)[1:-1] for line in lines for escaped in (True, False)}
    for value in lines | forms:
        start = text.find(value) if len(value) >= _SHORTEST_KNOWN else -1
        while start >= 0:
            end = start + len(value)
            before = text[max(0, start - 8) : start]
            splits_escape = (len(before) - len(before.rstrip("\\"))) % 2 and value[0] in 'bfnrtu"\\/'
            # A short value inside a longer word, such as a commit's id, is a coincidence.
            in_word = len(value) < 16 and (re.search(r"(?<!\\)[^\W_]\Z", before) or text[end : end + 1].isalnum())
            if not (splits_escape or in_word):
                yield start, end
            start = text.find(value, end)


def _hidden(text: str, spans: list[Span]) -> str:
    pieces, position = [], 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= position:
            # The first characters of a long token say whose it is.
            hint = text[start : start + 4] if re.fullmatch(r"[\w-]{20,}", text[start:end]) else ""
            pieces += [text[position:start], hint, _MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]
