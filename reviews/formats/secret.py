"""A leaked secret, in every spelling that stored text gives it."""

import json
import re
from typing import Any
from urllib.parse import quote

from reviews.errors import Refusal
from reviews.formats import markup

MARK = "[redacted]"
_SHORTEST = 8
_ARMOUR = re.compile(r"-----(BEGIN|END) [\w ]+-----")
_JSON_VALUE = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*')


class Secret:
    """Each of its lines is taken out on its own: a diff puts a sign before each, and line numbers must not shift."""

    def __init__(self, text: str) -> None:
        lines = {line.strip() for line in text.splitlines()}
        lines = {line for line in lines if len(line) >= _SHORTEST and not _ARMOUR.fullmatch(line)}
        if not lines or any(line in MARK for line in lines):
            message = f"A secret needs a line of at least {_SHORTEST} characters: a shorter one matches innocent text."
            raise Refusal("bad_secret", message)
        # No escaping changes a run of letters and digits, so the database can search for these.
        self.needles = {max(re.findall("[A-Za-z0-9]*", line), key=len)[:64] for line in lines}
        spellings = sorted({one for line in lines for one in _spellings(line)}, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, spellings)))

    def is_in(self, text: str) -> bool:
        return self.scrubbed(text) != text

    def scrubbed(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.scrubbed(key): self.scrubbed(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.scrubbed(inner) for inner in value]
        if not isinstance(value, str) or not any(needle in value for needle in self.needles):
            return value
        return _JSON_VALUE.sub(self._scrubbed_json, value) if _is_json(value) else self._pattern.sub(MARK, value)

    def _scrubbed_json(self, found: re.Match[str]) -> str:
        """JSON stays JSON, and all but the secret stays as it was written."""
        old = json.loads(found[0]) if found[0].startswith('"') else found[0]
        new = self.scrubbed(old)
        return found[0] if new == old else json.dumps(new, ensure_ascii=found[0].isascii())


def _spellings(line: str) -> set[str]:
    found = {line, quote(line, safe=""), markup.text(line, len(line))}
    for _ in range(2):
        found |= {json.dumps(one, ensure_ascii=plain)[1:-1] for one in found for plain in (True, False)}
    # As PHP and Go write JSON.
    escaped = json.dumps(line)[1:-1]
    return found | {escaped.replace("/", "\\/"), re.sub("[<>&]", lambda char: f"\\u{ord(char[0]):04x}", escaped)}


def _is_json(text: str) -> bool:
    try:
        return text.lstrip()[:1] in ("{", "[") and json.loads(text) is not None
    except (ValueError, RecursionError):
        return False
