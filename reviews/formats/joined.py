"""The batch that `join` prints, for programs and for people."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from reviews.rules.matching.join import Claim, Group, Member, argues_against
from reviews.rules.record.phrases import place
from reviews.rules.record.report import Observation, Report, Skipped
from reviews.rules.text import counted, inert, shorten
from reviews.rules.vocabulary import Severity

_INDENT = "    "
_WIDTH = 100


@dataclass(frozen=True)
class Batch:
    reports: Sequence[tuple[str, Report]]  # By file.
    groups: Sequence[Group]
    # The file and the position in it, by the index that each observation was joined under.
    origins: Sequence[tuple[str, int]]
    dissents: Sequence[Claim] = ()

    def against(self, group: Group) -> list[Claim]:
        raisers, concerns = {one.reviewer for one in group.members}, [one.observation for one in group.members]
        return [
            one for one in self.dissents if one.reviewer not in raisers and argues_against(one.observation, concerns)
        ]

    @property
    def reviewers(self) -> list[str]:
        return sorted({report.reviewer for _, report in self.reports})


def as_json(batch: Batch) -> dict[str, Any]:
    return {
        "reviewers": batch.reviewers,
        "findings": [_finding(f"F{number}", group, batch) for number, group in enumerate(batch.groups, 1)],
        "skipped": [
            {"reviewer": report.reviewer, "file": file, **skipped.model_dump(exclude={"in_source"})}
            for file, report in batch.reports
            for skipped in (*report.skipped, *map(_dissent, report.dissents))
        ],
    }


def _dissent(said: Observation) -> Skipped:
    return Skipped(index=said.index, title=said.title, reason="it argues against a concern, and raises none")


def _finding(name: str, group: Group, batch: Batch) -> dict[str, Any]:
    lead = group.lead.observation
    fields: tuple[str, ...] = (
        "title",
        "detail",
        "evidence",
        "fix",
        "path",
        "line",
        "end_line",
        "category",
        "rule",
        "confidence",
    )
    fields += ("defect", "quote")
    return {
        "id": name,
        **{field: getattr(lead, field) for field in fields},
        "severity": group.severity,
        "agreement": group.agreement,
        "alert": any(member.observation.is_security_blocker for member in group.members),
        "sources": [_source(member, *batch.origins[member.observation.index]) for member in group.members],
        "dissents": [
            {"reviewer": name, "title": said.title, "detail": said.detail} for name, said in batch.against(group)
        ],
    }


def _source(member: Member, file: str, index: int) -> dict[str, Any]:
    said = {
        field: getattr(member.observation, field) for field in ("title", "detail", "fix", "path", "line", "severity")
    }
    return {"reviewer": member.reviewer, "index": index, "file": file, **said, "reason": member.reason}


def as_lines(batch: Batch) -> Iterator[str]:
    reviewers = batch.reviewers
    for number, group in enumerate(batch.groups, 1):
        lead = group.lead.observation
        mildest = max((member.observation.severity for member in group.members), key=lambda each: each.rank)
        severity = group.severity if mildest is group.severity else f"{group.severity} (down to {mildest})"
        where = inert(place(lead)) if lead.path else ""
        yield f"F{number}  {severity}  {group.agreement} of {len(reviewers)}  {where}".rstrip()
        yield from _wrapped(f"{group.lead.reviewer}: {lead.title}" + (f" [{lead.rule}]" if lead.rule else ""))
        if group.severity.serious:
            for label, text in (("", lead.detail), ("Evidence: ", lead.evidence), ("Fix: ", lead.fix)):
                for line in (label + text).splitlines() if text else ():
                    yield from _wrapped(line, "  ")
        for member in group.members[1:]:
            seen = member.observation
            rating = "" if seen.severity is lead.severity else f" ({seen.severity})"
            yield from _wrapped(f"+ {member.reviewer}{rating}: {shorten(seen.title, 160)} [{member.reason}]")
        for name, said in batch.against(group):
            yield from _wrapped(f"- {name} disagrees: {shorten(said.title, 160)}")
        yield ""
    yield _total(batch)
    if silent := sorted(
        set(reviewers) - {report.reviewer for _, report in batch.reports if report.findings or report.dissents}
    ):
        yield inert(f"Nothing from {', '.join(silent)}.")
    if skipped := sum(len(report.skipped) for _, report in batch.reports):
        yield f"{counted(skipped, 'result')} skipped as suppressed or passing; --json lists each."


def _total(batch: Batch) -> str:
    severities = [group.severity for group in batch.groups]
    spread = ", ".join(f"{severities.count(each):,} {each}" for each in Severity if each in severities)
    return (
        f"{counted(len(batch.groups), 'finding')} from {counted(len(batch.origins), 'observation')} "
        f"by {counted(len(batch.reviewers), 'reviewer')}{spread and ': '}{spread}."
    )


def _wrapped(text: str, indent: str = "") -> list[str]:
    """Always indented, so that a reviewer's text cannot pass for a finding's heading."""
    line = _INDENT + indent + inert(text)
    if len(line) <= _WIDTH:
        return [line.rstrip()]
    return textwrap.wrap(line, _WIDTH, subsequent_indent=_INDENT + "  ", break_long_words=False, break_on_hyphens=False)
