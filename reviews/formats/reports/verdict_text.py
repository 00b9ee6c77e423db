"""Reports in plain text: a `VERDICT:` line and a `CONCERNS:` list, with or without grades."""

import re
from typing import Any

from reviews.errors import MalformedReport
from reviews.formats.reports import spellings
from reviews.formats.reports.entry import spelling
from reviews.formats.reports.syntax import check_count
from reviews.rules.limits import Limits
from reviews.rules.text import shorten
from reviews.rules.vocabulary import SECURITY, Vote

_VERDICT = re.compile(r"^[#*_> ]{0,8}verdict[*_ ]{0,4}:[*_ \t]*+(.*)", re.I | re.M)
_HEADING = re.compile(r"[#*_>]{0,6} ?[*_]{0,2}([A-Za-z][A-Za-z2 _()-]{2,40}?)[*_]{0,2} ?:[*_]{0,2}\s*+(.*)")
_SECTIONS = {
    **{name: name for name in ("verdict", "confidence", "reviewer", "revision", "test_quality", "coverage_plausible")},
    **dict.fromkeys(("concerns", "findings", "issues", "problems"), "concerns"),
    **dict.fromkeys(("blockers", "blocking_issues", "critical_issues"), "blockers"),
    **dict.fromkeys(spellings.CRITERIA_KEYS, "criteria"),
    **dict.fromkeys(("one_line_recommendation", "recommendation"), "recommendation"),
    **dict.fromkeys(("summary", "reason", "reasoning", "rationale", "notes"), "summary"),
    **dict.fromkeys(("code_quality", "scope_creep", "coverage"), "remarks"),
}
_LAYER = re.compile(r"(?:tests?_quality_)?\(?(unit|integration|e2e|end_to_end)\)?(?:_tests?)?(?:_quality)?")
_REASON = re.compile(r"\s[-–—(]|[–—]|[.,;:]\s")
_STATUS = "|".join(word.replace("_", "[ _-]") for word in sorted(spellings.STATUSES, key=len, reverse=True))
_GRADE = re.compile(
    rf"(?::|\s[-–—]|(?<=\d)[.)]|(?<=\d)(?= ))[\s*_`\[✅❌⚠️]*+({_STATUS})[*_`\]]*+(?:\.?$|\s*[-–—:,.(]+\s*)", re.I
)
_BULLET = re.compile(r"(?:[-*•+]|\d{1,5}[.)])(?:\s+|$)")
_NONE = re.compile(r"[(\[*_]*(none|n/a|nothing|no (concerns|issues))( found| identified| noted)?[.)\]*_]*|\[\]", re.I)
_LABEL = re.compile(r"\**(?:[\[(]([\w -]{1,20})[\])]\**:?|([\w-]{1,20})(?:\**:\**| [-–—] |\*\*))\s*")
_LABELS = {"severity": set(spellings.SEVERITIES), "tag": set(spellings.TAGS), "class": set(spellings.CLASSES)}
_PLACE = re.compile(
    r"(?<![^\s(`\[])((?:[A-Za-z]:)?[\w./\\@+-]{1,300}\.[A-Za-z]\w{0,9}):(\d{1,9})(?:[-–](\d{1,9}))?(?::\d+)?"
)


def stated_vote(text: str) -> Vote | None:
    """The vote of the `VERDICT:` lines, which have to agree."""
    return spellings.VOTES.get(_verdict(text))


def has_verdict(text: str) -> bool:
    return bool(_VERDICT.search(text))


def word_and_reason(said: str) -> tuple[str, str]:
    """`**VALID** — it leaks` is `valid` and `it leaks`. "merge | reject" and "merge after fixing" stay whole."""
    said = said.strip("_ ✅❌⚠️")
    word, *rest = _REASON.split(said, maxsplit=1)
    return spelling(word[:80].strip("_ ✅❌⚠️")), "".join(rest).lstrip("-–— ").strip()


def as_native(text: str, limits: Limits) -> dict[str, Any]:
    verdict, sections = _verdict(text), _sections(text, limits)
    if "concerns" not in sections:
        raise MalformedReport("The text has a VERDICT but no CONCERNS. It may be cut off; write 'CONCERNS: none'.")
    concerns = _items(sections["concerns"])
    if not concerns or not concerns[-1]:
        raise MalformedReport("The CONCERNS list is cut off. If there are none, write 'CONCERNS: none'.")
    if len(concerns) == 1 and "none".startswith(concerns[0].lower()) and len(concerns[0]) < 4:
        raise MalformedReport("The CONCERNS list is cut off in its first word.")
    check_count(len(concerns), limits)
    # What follows "CONCERNS: none" or a one-line field is no concern, but it was said.
    loose = [line for key in ("verdict", "confidence", "coverage_plausible") for line in sections.get(key, [])[1:]]
    loose += sections["concerns"][1:] if concerns == sections["concerns"][:1] and _NONE.fullmatch(concerns[0]) else []
    said = [line for key in ("recommendation", "summary", "remarks") for line in sections.get(key, [])]
    said = said or list(filter(None, [word_and_reason(sections.get("verdict", [""])[0])[1]]))
    plausible = word_and_reason(sections.get("coverage_plausible", [""])[0])[0]
    return {
        **{key: sections[key][0] for key in ("reviewer", "revision") if sections.get(key)},
        "vote": verdict,
        "confidence": _REASON.split(sections.get("confidence", [""])[0])[0].strip("*_` "),
        "coverage_plausible": None if plausible in ("n/a", "unknown", "unclear", "uncertain") else plausible,
        "summary": "\n".join([*said, *loose]),
        "concerns": [_observation(concern) for concern in concerns if _is_said(concern)],
        "blockers": [_observation(item) for item in _items(sections.get("blockers", [])) if _is_said(item)],
        "criteria": [
            _criterion(item) for item in _items(sections.get("criteria", []), numbered=True) if _is_said(item)
        ],
        "test_quality": _test_quality(sections.get("test_quality", [])),
    }


def _verdict(text: str) -> str:
    words = {}
    for said in sorted({match[1][:200] for match in _VERDICT.finditer(text)}):
        word = word_and_reason(said)[0]
        if word not in spellings.VOTES and word not in spellings.NO_VOTES:
            raise MalformedReport(f"VERDICT: expected one of merge, revise, reject, found {shorten(said, 40)!r}.")
        words[spellings.VOTES.get(word)] = word
    if len(words) > 1:
        raise MalformedReport("The output has VERDICT lines that contradict each other.")
    return next(iter(words.values()), "")


def _sections(text: str, limits: Limits) -> dict[str, list[str]]:
    """The lines under each key. A key that has none is left out, but for CONCERNS, where that means a cut."""
    check_count(text.count("\n") // 20, limits)
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in text.split("\n"):
        target = lines
        heading = _HEADING.match(f"{line.rstrip()}:" if line.startswith("#") and ":" not in line else line)
        key = spelling(heading[1]) if heading and not _BULLET.match(line) else ""
        in_concerns = lines is sections.get("concerns")
        name = _SECTIONS.get(key) or ("test_quality" if _LAYER.fullmatch(key) and not in_concerns else "")
        if heading and name:
            target = sections.setdefault(name, [])
            line = line if name == "remarks" or name != _SECTIONS.get(key) else heading[2]
            # A one-line field between two concerns does not end their list.
            if not (heading[2] and in_concerns and name not in ("criteria", "recommendation")):
                lines = target
        elif _BULLET.match(line) and lines is sections.get("recommendation") and "concerns" in sections and lines:
            target = lines = sections["concerns"]
        if line.strip(" \t-_*=") or (line.strip() == "-" and in_concerns):
            target += [] if line.startswith(("```", "~~~")) else [line.rstrip()]
    return {name: lines for name, lines in sections.items() if lines or name == "concerns"}


def _is_said(item: str) -> bool:
    return bool(item) and not _NONE.fullmatch(item)


def _criterion(item: str) -> dict[str, str]:
    """A criterion's own words may hold a colon and a word such as "pass", so a grade in capitals goes first."""
    grades = list(_GRADE.finditer(item.partition("\n")[0][:2000]))
    grades = [grade for grade in grades if grade[1].isupper()] or grades
    if len({spellings.STATUSES.get(spelling(grade[1])) for grade in grades}) != 1:
        expected = "'criterion: SATISFIED', PARTIAL or NOT_SATISFIED, and a reason after a dash"
        raise MalformedReport(f"Among the criteria: expected {expected}, found {shorten(item, 80)!r}.")
    grade = grades[0]
    return {"criterion": item[: grade.start()].strip("*_` "), "status": grade[1], "note": item[grade.end() :]}


def _test_quality(lines: list[str]) -> dict[str, str]:
    grades: dict[str, str] = {}
    for line in lines:
        text = line.strip()
        heading = _HEADING.match(text[bullet.end() :] if (bullet := _BULLET.match(text)) else text)
        if heading and (layer := _LAYER.fullmatch(spelling(heading[1]))):
            key, text = layer[1].replace("e2e", "end_to_end"), heading[2]
        else:
            key = next(reversed(grades), "overall")
        grades[key] = f"{grades.get(key, '')} {text}".strip()
    return grades


def _items(lines: list[str], *, numbered: bool = False) -> list[str]:
    """A bullet at the list's own depth starts an item. Without bullets, each line is one. `numbered` keeps "2."."""
    if lines and _NONE.fullmatch(lines[0].strip()) and not any(_BULLET.match(line.strip()) for line in lines):
        return lines[:1]
    depth = next((len(line) - len(line.lstrip()) for line in lines if _BULLET.match(line.lstrip())), None)
    items: list[list[str]] = []
    for line in lines:
        text = line.lstrip()
        bullet = _BULLET.match(text) if len(line) - len(text) <= (depth or 0) else None
        if bullet or not items or (depth is None and text == line):
            items.append([text[bullet.end() :] if bullet and not (numbered and text[0].isdigit()) else text])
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
        if not keys and ("category" in fields or not (label[1] or word in (SECURITY, "dissent"))):
            break
        fields |= dict.fromkeys(keys or ["category"], word)
        title = title[label.end() :]
    return title
