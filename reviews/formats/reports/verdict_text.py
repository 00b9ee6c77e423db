"""Reports in plain text: a `VERDICT:` line and a `CONCERNS:` list."""

import re
from typing import Any

from reviews.errors import MalformedReport
from reviews.formats.reports import spellings
from reviews.formats.reports.entry import spelling
from reviews.formats.reports.syntax import check_count
from reviews.rules.limits import Limits
from reviews.rules.text import shorten
from reviews.rules.vocabulary import SECURITY, Vote

_VERDICT = re.compile(r"^[#*_> ]{0,8}verdict[*_ ]{0,4}:[*_ \t\xa0]*+(.*)", re.I | re.M)
_HEADING = re.compile(r"[#*_>]{0,6} ?[*_]{0,2}([A-Za-z][A-Za-z _]{2,30}?)[*_]{0,2}:[*_]{0,2}\s*+(.*)")
_SECTIONS = ("verdict", "concerns", "summary", "confidence", "criteria", "reviewer", "revision")
_REMARKS = ("reason", "reasoning", "rationale", "notes", "test_quality", "code_quality", "scope_creep", "coverage")
_BULLET = re.compile(r"(?:[-*•+]|\d{1,5}[.)])(?:\s+|$)")
_NONE = re.compile(r"[(\[*_]*(none|n/a|nothing|no (concerns|issues))( found| identified| noted)?[.)\]*_]*|\[\]", re.I)
_LABEL = re.compile(r"\**(?:[\[(]([\w -]{1,20})[\])]\**:?|([\w-]{1,20})(?:\**:\**| [-–—] |\*\*))\s*")
_LABELS = {"severity": set(spellings.SEVERITIES), "tag": set(spellings.TAGS), "class": set(spellings.CLASSES)}
_PLACE = re.compile(
    r"(?<![^\s(`\[])((?:[A-Za-z]:)?[\w./\\@+-]{1,300}\.[A-Za-z]\w{0,9}):(\d{1,9})(?:[-–](\d{1,9}))?(?::\d+)?"
)
_CRITERION = re.compile(r"\D{0,12}(\d{1,4})\W+(not met|partially met|\w+)\W*(.*)", re.I)


def stated_vote(text: str) -> Vote | None:
    """The vote of the `VERDICT:` lines, which have to agree."""
    votes = {_vote(said) for said in {match[1][:200] for match in _VERDICT.finditer(text)}}
    if len(votes) > 1:
        raise MalformedReport("The output has VERDICT lines that contradict each other.")
    return votes.pop() if votes else None


def has_verdict(text: str) -> bool:
    return bool(_VERDICT.search(text))


def as_native(text: str, limits: Limits) -> dict[str, Any]:
    text = text.replace("\xa0", " ")
    vote, sections = stated_vote(text), _sections(text, limits)
    if "concerns" not in sections:
        raise MalformedReport("The text has a VERDICT but no CONCERNS. It may be cut off; write 'CONCERNS: none'.")
    concerns = _items(sections["concerns"])
    if not concerns or not concerns[-1]:
        raise MalformedReport("The CONCERNS list is cut off. If there are none, write 'CONCERNS: none'.")
    if len(concerns) == 1 and "none".startswith(concerns[0].lower()) and len(concerns[0]) < 4:
        raise MalformedReport("The CONCERNS list is cut off in its first word.")
    check_count(len(concerns), limits)
    criteria = filter(None, (_CRITERION.match(line) for line in sections.get("criteria", [])))
    return {
        **{key: sections[key][0] for key in ("reviewer", "revision", "confidence") if sections.get(key)},
        "vote": vote,
        "summary": "\n".join(line for key in ("summary", *_REMARKS) for line in sections.get(key, [])),
        "findings": [_observation(concern) for concern in concerns if concern and not _NONE.fullmatch(concern)],
        "criteria": [{"number": match[1], "status": match[2], "note": match[3]} for match in criteria],
    }


def _vote(said: str) -> Vote:
    # "merge | revise | reject" is the template echoed back, and "merge after fixing" is no plain merge.
    word = spelling(re.split(r"\s[-–—(]|[.,;]\s", said)[0].strip("_ ✅❌⚠️"))
    if word not in spellings.VOTES:
        raise MalformedReport(f"VERDICT: expected one of merge, revise, reject, found {shorten(said, 40)!r}.")
    return spellings.VOTES[word]


def _sections(text: str, limits: Limits) -> dict[str, list[str]]:
    check_count(text.count("\n") // 20, limits)
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in text.split("\n"):
        target = lines
        heading = _HEADING.match(f"{line.rstrip()}:" if line.startswith("#") and ":" not in line else line)
        if heading and (name := spelling(heading[1])) in (*_SECTIONS, *_REMARKS):
            target, line = sections.setdefault(name, []), heading[2]
            # A one-line field between two concerns does not end their list.
            if not (line and lines is sections.get("concerns")):
                lines = target
        if line.strip() and not line.startswith("```"):
            target.append(line.rstrip())
    return sections


def _items(lines: list[str]) -> list[str]:
    """A bullet at the list's own depth starts an item. Without bullets, each line is one."""
    if lines and _NONE.fullmatch(lines[0].strip()) and not any(_BULLET.match(line.strip()) for line in lines):
        return lines[:1]
    depth = next((len(line) - len(line.lstrip()) for line in lines if _BULLET.match(line.lstrip())), None)
    items: list[list[str]] = []
    for line in lines:
        text = line.lstrip()
        bullet = _BULLET.match(text) if len(line) - len(text) <= (depth or 0) else None
        if bullet or not items or (depth is None and text == line):
            items.append([text[bullet.end() :] if bullet else text])
        else:
            items[-1].append(text)
    return ["\n".join(item) for item in items]


def _observation(concern: str) -> dict[str, Any]:
    title, _, detail = concern.partition("\n")
    fields: dict[str, Any] = {"detail": detail}
    title = _take_labels(title, fields)
    if place := _PLACE.search(title, 0, 1000):
        fields |= {"path": place[1], "line": place[2], "end_line": place[3]}
        if place.start() <= 1:
            title = _take_labels(title[place.end() :].lstrip("`)]:-–— "), fields)
    return fields | {"title": title or detail or concern}


def _take_labels(title: str, fields: dict[str, Any]) -> str:
    """Move a leading `[major]`, `security:` or `(verifiable)` into its field."""
    while label := _LABEL.match(title):
        word = spelling(label[1] or label[2])
        keys = [key for key, words in _LABELS.items() if word in words and key not in fields]
        if not keys and ("category" in fields or not (label[1] or word == SECURITY)):
            break
        fields |= dict.fromkeys(keys or ["category"], word)
        title = title[label.end() :]
    return title
