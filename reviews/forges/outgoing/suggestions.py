"""A fix as a suggestion, which a click commits. So it has to be certain that it replaces exactly these lines."""

import re

from reviews.rules.markdown import read_markdown
from reviews.rules.record.record import FindingRecord

_LONGEST = 3_000
# Masked text would be committed as it is, and a line like the ledger's own could be taken for one.
_UNFIT = re.compile(r"\*{8}|<!-- review-ledger|seat:|# Verdict:", re.IGNORECASE)


def replacement(finding: FindingRecord, lines: list[str]) -> str | None:
    """The code that takes the place of `lines`, which are the finding's own. Empty to delete them."""
    fix = read_markdown(finding.fix)
    if len(fix.fences) != 1 or not (fence := fix.fences[0]).closed or finding.misquoted:
        return None
    new: list[str] | None = fence.text.splitlines()
    if fence.language == "diff":
        new = _patched(fence.text.splitlines(), lines)
    elif fence.language != "suggestion":
        # Plain code may be an example. It is a replacement if it stands alone, and answers a quote of whole lines.
        quoted = [line.strip() for line in finding.quote.strip().split("\n")] == [line.strip() for line in lines]
        aligned = _indent(fence.text) == _indent(lines[0]) and not re.search(r"(?m)^\W*(\.\.\.|…)", fence.text)
        new = new if quoted and aligned and not any(fix.lines) else None
    if new is None or new == lines:
        return None
    text = "".join(f"{line}\n" for line in new)
    is_plain = all(line.replace("\t", " ").isprintable() for line in fence.text.split("\n"))
    return text if is_plain and len(text) <= _LONGEST and not _UNFIT.search(text) else None


def suggestion(code: str) -> str:
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{ticks}suggestion\n{code}{ticks}"


def _patched(diff: list[str], lines: list[str]) -> list[str] | None:
    if any(line[:1] not in " +-" for line in diff) or [line[1:] for line in diff if line[:1] != "+"] != lines:
        return None
    return [line[1:] for line in diff if line[:1] != "-"]


def _indent(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]
