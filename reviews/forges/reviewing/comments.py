"""A review bot's or a person's comment as an observation, without its badges and boilerplate."""

import re
from typing import Literal

from reviews.formats.reports import spellings
from reviews.rules.record.report import Observation
from reviews.rules.text import shorten
from reviews.rules.vocabulary import SECURITY, Severity, highest

_LONGEST = 20_000
_FLAGS = re.IGNORECASE | re.DOTALL
_FENCED = re.compile(r"^ {0,3}(`{3,})([^\n`]*)\n(.*?)^ {0,3}\1[ \t]*$", re.MULTILINE | re.DOTALL)
_CODE = re.compile(r"`[^`\n]+`")
_HELD = re.compile("\0(\\d+)\0")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", _FLAGS)
_FOLD = re.compile(r"<(/?)details\b[^>]{0,200}>", _FLAGS)
_IMAGE = re.compile(
    r"""\[?!\[([^\]\n]{0,100})\]\([^)\s]*\)(?:\]\([^)\s]*\))?|<img\b[^<>]*?alt=["']([^"'<>]*)[^<>]*>""", _FLAGS
)
_TAG_NAMES = "a|b|i|p|br|hr|div|span|sub|sup|img|picture|source|strong|em|summary|blockquote|dl|dd|h6"
_TAG = re.compile(rf"</?(?:{_TAG_NAMES})\b[^<>]*>", _FLAGS)
_FOOTER = re.compile(
    r"^[^\w\n]*(?:copilot review overview|useful\? react|was this helpful|did we get this right|"
    r"fix in (?:cursor|web)|copilot uses ai|"
    r"(?:please )?react with|powered by|generated (?:by|with)|reviewed by .{0,80} for commit|spotted by).*$",
    re.IGNORECASE | re.MULTILINE,
)
# A line of nothing but labels, such as `_Potential issue_ | _Major_`, `Security · Critical` or `**High Severity**`.
_LABEL = r"[^\w\n|·]*+(?:\w[\w&/-]*+[^\w\n|·]*+){1,4}+"
_LABEL_LINE = re.compile(
    rf"^(?:_[^_\n]{{1,40}}_|{_LABEL}(?:[|·]{_LABEL})+|[^\w\n]*(?:\w+ severity|severity[^\w\n]+\w+)[^\w\n]*)$",
    re.IGNORECASE | re.MULTILINE,
)
_PREFIX = re.compile(r"[\s*_]*(?:\[([\w -]{1,20})\]|([\w-]{1,20}(?: \([\w ,-]{1,30}\))?)[*_]*:)[*_]*\s+(?=\S)")
_KINDS = {
    "issue",
    "bug",
    "bug_risk",
    "logic",
    "syntax",
    "question",
    "todo",
    "thought",
    "performance",
    "security",
    "praise",
}
_CELL_EDGE = re.compile("[|·]")
_GRADE_WORDS = ("severity", "priority", "badge")
_WALKTHROUGH = re.compile(r"^#+ *Walkthrough\b", re.MULTILINE)
_HEADLINE = re.compile(
    r"^#+ \W*(?:(?P<clean>approval recommended|approved|looks good)|changes recommended|needs a closer look)\W*$",
    re.IGNORECASE | re.MULTILINE,
)
_RESERVATION = re.compile(r"\b(?:but|except|apart)\b", re.IGNORECASE)
_NOTICES: dict[Literal["waiting", "failed", "clean"], re.Pattern[str]] = {
    "waiting": re.compile(r"review in progress|currently processing|is (?:now )?reviewing|will review", _FLAGS),
    "failed": re.compile(
        r"(?:rate|usage|review|quota) limits? (?:exceeded|reached|have been)|"
        r"reached (?:your|their|the) [\w ]{0,30}limit|"
        r"review (?:was )?(?:skipped|failed)|encountered an error|(?:unable|n.t able|not able) to review",
        _FLAGS,
    ),
    "clean": re.compile(
        r"\bno (?:new |major |actionable )?(?:issues|bugs|comments|findings|problems)\b|n.t find any|\blgtm\b|"
        r"comments posted: 0\b",
        _FLAGS,
    ),
}


def observed(body: str, *, by_bot: bool = False) -> Observation | None:
    """None where nothing is claimed. A person who gives no severity means a minor; a bot's is unknown."""
    held: list[str] = []
    fixes: list[str] = []

    def hold(code: re.Match[str]) -> str:
        held.append(code[0])
        return f"\0{len(held) - 1}\0"

    def restored(text: str) -> str:
        return _HELD.sub(lambda place: held[int(place[1])], text)

    text = _CODE.sub(hold, _FENCED.sub(hold, body[:_LONGEST].replace("\0", "")))
    text = _HIDDEN.sub("", text)
    text = _unfolded(text) if _TAG.sub("", _IMAGE.sub("", _unfolded(text))).strip() else _FOLD.sub("", text)
    labels = [found[1] or found[2] or "" for found in _IMAGE.finditer(text)]
    text = _FOOTER.sub("", _TAG.sub("", _IMAGE.sub("", text)))
    first = text.strip().partition("\n")[0].strip()
    labels += [line for line in _LABEL_LINE.findall(text) if _gives_labels(line, is_first=line.strip() == first)]
    text = "\n".join(line for line in text.split("\n") if line not in labels).strip()
    if (prefix := _PREFIX.match(text)) and _is_label(label := prefix[1] or prefix[2]):
        labels, text = [*labels, label], text[prefix.end() :]

    def suggestion(block: re.Match[str]) -> str:
        if block[2].strip() != "suggestion":
            return block[0]
        fixes.append(f"```\n{block[3]}```")
        return ""

    text = re.sub(r"\n{3,}", "\n\n", _FENCED.sub(suggestion, restored(text))).strip().removesuffix("---").strip()
    if "praise" in " ".join(labels).lower() or not (fixes or any(char.isalnum() for char in text)):
        return None
    title, detail = _titled(text) if text else ("Suggests a change to these lines", "")
    security = any(spellings.category(cell) == SECURITY for label in labels for cell in _CELL_EDGE.split(label))
    return Observation(
        title=title,
        detail=detail,
        fix="\n\n".join(fixes),
        severity=_severity(labels) or Severity.MINOR,
        severity_unknown=by_bot and _severity(labels) is None,
        category=SECURITY if security else "",
    )


def notice(body: str) -> Literal["waiting", "failed", "clean"] | None:
    """What a bot's message says of its own review, going by its start."""
    start = _WALKTHROUGH.split(_visible(body))[0][:400]
    return next((kind for kind, pattern in _NOTICES.items() if pattern.search(start)), None)


def says_clean(body: str, *, by_bot: bool) -> bool:
    """Without a reservation. Some bots describe the change first, and those lines are passed over."""
    text = _visible(body)
    if by_bot and (headline := _HEADLINE.search(text)):
        return bool(headline["clean"])
    all_clear = _NOTICES["clean"].search(text)
    return bool(
        all_clear and not _RESERVATION.search(text, text.rfind("\n", 0, all_clear.start()) + 1 if by_bot else 0)
    )


def _visible(body: str) -> str:
    return _TAG.sub("", _IMAGE.sub("", _unfolded(_HIDDEN.sub("", body)[:_LONGEST]))).strip()


def _unfolded(text: str) -> str:
    """Without what is folded away: prompts for agents, tool output and tips."""
    kept, depth, done = [], 0, 0
    for tag in _FOLD.finditer(text):
        if not depth:
            kept.append(text[done : tag.start()])
        depth, done = max(0, depth + (-1 if tag[1] else 1)), tag.end()
    return "".join(kept) + ("" if depth else text[done:])


def _words(label: str) -> list[str]:
    joined = re.sub(r"\b(non|must|should)[- ](?=blocking|fix)", r"\1_", label.lower().replace("_", " "))
    return re.findall(r"[a-z0-9_]+", joined)


def _gives_labels(line: str, *, is_first: bool) -> bool:
    """Further down, words between bars are more likely a table's row."""
    if re.search("[|·]", line):
        return (is_first and line.strip()[0] in "_*") or (
            bool(_severity([line])) and (is_first or "_" in line or "**" in line)
        )
    return bool(_severity([line])) or "issue" in line.lower()


def _is_label(label: str) -> bool:
    return any(word in _KINDS or word in spellings.SEVERITIES for word in _words(label)[:1])


def _severity(labels: list[str]) -> Severity | None:
    found = [severity for label in labels for severity in _grades(label)]
    return highest(found) if found else None


def _grades(label: str) -> list[Severity]:
    """Among cells, only a whole one is a grade: `Low value` and `Error handling` are none.

    In a single label the last word that is one decides, as in `suggestion (blocking)`.
    """
    cells = [[word for word in _words(cell) if word not in _GRADE_WORDS] for cell in _CELL_EDGE.split(label)]
    words = cells[0] if len(cells) == 1 else [cell[0] for cell in cells if len(cell) == 1]
    grades = [spellings.SEVERITIES[word] for word in words if word in spellings.SEVERITIES]
    return grades[-1:] if len(cells) == 1 else grades


def _titled(text: str) -> tuple[str, str]:
    first, _, rest = text.partition("\n")
    if heading := re.fullmatch(r"#{1,6} +(.+)|\*\* *([^*].*?)\*\*", first.strip()):
        return shorten(heading[1] or heading[2], 200).strip(), rest.strip()
    sentence = re.split(r"(?<=[.?!]) (?=[A-Z`])", " ".join(text.split("\n\n")[0].replace("**", "").split()))[0]
    return shorten(sentence, 200), "" if sentence == text and len(text) <= 200 else text
