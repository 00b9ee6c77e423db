"""What a report answers to the ledger's questions: audits, criteria, scores and rulings."""

import re

from reviews.errors import MalformedReport
from reviews.formats.reports import spellings
from reviews.formats.reports.confidence import Scale
from reviews.formats.reports.entry import Entry
from reviews.formats.reports.observations import TITLE, read_place
from reviews.rules.record.report import AuditAnswer, CriterionAnswer, Evidence, Ruling, Score
from reviews.rules.vocabulary import RulingKind

_FINDING = ("finding", "id", "finding_id")
_ID = re.compile(r"(?<![\w-])([isv]\d{1,6})-F(\d{1,6})\b", re.I)
_NUMBERED = re.compile(r"\W{0,4}(?:(?:criterion|ac|ec|c)[ #_-]{0,2}(\d{1,4})\b|(\d{1,4})(?:\W*$|[.):]\W))", re.I)
_CITED = {
    "commit": re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,40}\b"),
    "test": re.compile(r"[\w./-]{1,300}::[\w:]+|(?<![\w/])test_\w+\b(?![./]\w)"),
}
_CITED_PLACE = re.compile(r"([\w./-]{1,300}\.\w{1,10}):([1-9]\d{0,7})\b")


def audit_answer(entry: Entry) -> AuditAnswer:
    if (accepted := entry.flag("accepted")) is None:
        raise entry.lacks("accepted")
    return AuditAnswer(finding=entry.required_text(*_FINDING), accepted=accepted, note=entry.text("note", "reason"))


def criteria(entries: list[Entry]) -> list[CriterionAnswer]:
    """Criteria that are named by their words are numbered in the order given."""
    numbers = [_number(entry) for entry in entries]
    if None in numbers and any(number not in (None, at) for at, number in enumerate(numbers, 1)):
        raise MalformedReport("Some criteria are answered by number and some by their words. Number them all.")
    return [
        _criterion(entry, at if number is None else number, "" if number is not None else entry.text("criterion"))
        for at, (entry, number) in enumerate(zip(entries, numbers, strict=True), 1)
    ]


def scores(entries: list[Entry]) -> list[Score]:
    scale, read = Scale(entries), []
    for entry in entries:
        if (confidence := scale.read(entry)) is None:
            raise entry.lacks("confidence")
        read.append(Score(finding=_subject(entry), confidence=confidence, reason=entry.text("reason", "rationale")))
    return read


def rulings(entries: list[Entry], *, clears_the_change: bool) -> list[Ruling]:
    """An adjudicator that finds every concern unfounded, and still would not merge, has settled nothing."""
    read = [
        Ruling(
            finding=_subject(entry),
            ruling=entry.required_choice(spellings.RULINGS, "ruling", "verdict"),
            evidence=entry.text("evidence", "reason"),
        )
        for entry in entries
    ]
    if clears_the_change or any(one.ruling is not RulingKind.UNFOUNDED for one in read):
        return read
    doubt = "Ruled unfounded, but the adjudicator's conclusion was not to merge."
    return [
        Ruling(finding=one.finding, ruling=RulingKind.UNCERTAIN, evidence=f"{doubt} {one.evidence}".strip())
        for one in read
    ]


def _subject(entry: Entry) -> str:
    """The id of the finding that is meant. Where none is named, the words that describe it, after its place."""
    words = entry.required_text(*_FINDING, *TITLE)
    ids = {f"{round_.lower()}-F{number}" for round_, number in _ID.findall(words)}
    if len(ids) == 1:
        return ids.pop()
    if entry.get(*_FINDING) and not entry.get(*TITLE):
        return words
    path, line, _ = read_place(entry)
    place = f"{path}:{line}" if path and line else path or ""
    return f"{place} {entry.text(*TITLE)}".strip()


def _number(entry: Entry) -> int | None:
    keys = ("number", "criterion", "id")
    if isinstance(entry.get(*keys), str) and (entry.key(*keys) != "number"):
        found = _NUMBERED.match(entry.text(*keys))
        return int(found[1] or found[2]) if found else None
    if (number := entry.whole_number(*keys)) is None:
        raise entry.lacks("number")
    return number


def _criterion(entry: Entry, number: int, words: str) -> CriterionAnswer:
    if isinstance(entry.get("evidence"), dict):
        cited = entry.child("evidence")
        path, line, _ = read_place(cited)
        texts = {key: cited.text(key) for key in ("commit", "test", "rationale")}
        evidence, note = Evidence(path=path or "", line=line, **texts), entry.text("note", "reason")
    else:
        evidence, note = _cited_in(entry.text("evidence")[:1000]), entry.text("note", "reason", "evidence")
    status = entry.required_choice(spellings.STATUSES, "status")
    return CriterionAnswer(number=number, status=status, evidence=evidence, note=": ".join(filter(None, (words, note))))


def _cited_in(prose: str) -> Evidence:
    """Only what the ledger can look up. As a rationale, loose prose would let "tests pass" count as evidence."""
    texts = {key: found[0] for key, pattern in _CITED.items() if (found := pattern.search(prose))}
    place = _CITED_PLACE.search(prose)
    return Evidence(path=place[1] if place else "", line=int(place[2]) if place else None, **texts)
