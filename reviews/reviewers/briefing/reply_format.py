"""The reply that an assignment calls for, as a JSON Schema for models and as an outline for everyone."""

import json
from enum import StrEnum
from typing import Any

from reviews.reviewers.briefing.listing import is_bounded
from reviews.reviewers.job import Job
from reviews.rules.matching import defects
from reviews.rules.vocabulary import (
    BackInScope,
    CriterionStatus,
    FindingClass,
    Role,
    RulingKind,
    Severity,
    Stage,
    Tag,
    Vote,
)

Schema = dict[str, Any]

# These lenses look at one quality of a change, and would only guess at its criteria.
_NARROW_LENSES = {
    *("security", "ghost_tests", "clean_code", "written_rules", "history", "comments", "adherence", "simplify"),
    *("consistency", "red_team", "documentation", "referee", "machine_text", "prose_clarity"),
}
_TAGS = (
    "A `tag` is for minor findings: `verifiable` (you attach, as evidence, an assertion that fails now; it blocks "
    "until resolved), `consider` (worth the author's thought) or `nofollow` (for the record only). A `class` says "
    "where a fault is mended: `spec` (the requirement), `arch` (the design) or `tech` (the code)."
)


def lens_name(job: Job) -> str:
    return job.reviewer.lens.strip().lower().replace("-", "_").replace(" ", "_")


def judges_criteria(job: Job) -> bool:
    if job.reviewer.role is Role.GATE:
        return True
    reviewing = job.reviewer.role is Role.REVIEWER and job.stage is not Stage.CONFIRM
    return reviewing and bool(job.packet.criteria) and lens_name(job) not in _NARROW_LENSES


def reply_schema(job: Job) -> Schema:
    """Every key is required and no bounds are set, which is all that both providers' strict modes accept."""
    role, lens = job.reviewer.role, lens_name(job)
    if role is Role.SCORER:
        return _object(scores=_list(finding=_text("its id"), reason=_text("why"), confidence=_confidence()))
    if role.rules:
        evidence = _text("path:line, and what stands there")
        return _object(rulings=_list(finding=_text("its id"), evidence=evidence, ruling=_choice(RulingKind)))
    if role is Role.FIXER:
        return _object(summary=_text("what you mended, what you left, and why"), findings=_list())

    fields = {}
    if job.packet.prior_findings or role is Role.GATE or job.stage is Stage.CONFIRM:
        fields["audit"] = _list(finding=_text("its id"), note=_text("what you saw"), accepted={"type": "boolean"})
    fields["findings"] = _list(**_observation(job))
    if judges_criteria(job):
        evidence = _object(commit=_text(), path=_text(), line=_or_null(_number()), test=_text(), rationale=_text())
        fields["criteria"] = _list(number=_number(), evidence=evidence, note=_text(), status=_choice(CriterionStatus))
    if lens == "grader":
        grade = {"type": "string", "enum": ["good", "adequate", "weak", "absent", "not_needed"]}
        fields["test_quality"] = _object(unit=grade, integration=grade, end_to_end=grade)
        fields["coverage_plausible"] = _or_null({"type": "boolean"})
    if lens == "grader" or role is Role.GATE:
        fields["scope_overflow"] = {"type": "array", "items": _text("a path")}
    if role is Role.GATE:
        fields["escalate"] = {"type": "boolean"}
    # Conclusions come last, so that a model writes them after its reasons.
    return _object(
        **fields,
        summary=_text("a sentence or two: what you checked, and what you could not"),
        vote=_choice(Vote) if lens == "grader" else _or_null(_choice(Vote)),
        confidence=_confidence(", in your review as a whole"),
    )


def describe_reply(job: Job) -> str:
    schema = reply_schema(job)
    text = (
        "# Your reply\n\nReply with one JSON object in this form, and nothing else. `a | b` means one of them, and a "
        f"list may be empty.\n\n```json\n{_outline(schema)}\n```"
    )
    if "vote" not in schema["properties"]:
        return text
    return (
        f"{text}\n\nPaths are relative to the repository's root, and lines are those of the head. For a finding about "
        "a whole file leave `line` null; for one about the whole change leave `path` null too. Leave `vote`, `tag` and "
        f"`class` null unless you were asked for them. {_TAGS}\n\n"
        f"Give a `defect` only where one of these fits exactly: {', '.join(defects.NAMES)}."
    )


def _observation(job: Job) -> dict[str, Schema]:
    fields = {
        "title": _text("the fault, in one specific line"),
        "path": _or_null(_text("the file")),
        "quote": _text("the line or lines at fault, copied exactly and without their numbers; or empty"),
        "line": _or_null(_number()),
        "end_line": _or_null(_number()),
        "detail": _text("what goes wrong, and when"),
        "evidence": _text("what shows it"),
        "fix": _text("the smallest remedy"),
        "category": _text("one word, such as correctness, security, tests or maintainability"),
        "defect": _text("one of the kinds below, or empty"),
        "severity": _choice(Severity),
        "confidence": _confidence(),
        "tag": _or_null(_choice(Tag)),
        "class": _choice(FindingClass) if lens_name(job) == "solo" else _or_null(_choice(FindingClass)),
    }
    if job.reviewer.role is Role.REVIEWER:
        fields["dissent"] = {"type": "boolean"}
    if lens_name(job) == "simplify":
        fields["must_fix"] = {"type": "boolean"}
    if job.packet.prior_findings:
        fields["finding"] = _text("the id of the earlier finding that this raises again, else empty")
    if is_bounded(job):
        fields["back_in_scope"] = _or_null(_choice(BackInScope))
    return fields


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _list(**properties: Schema) -> Schema:
    return {"type": "array", "items": _object(**properties)}


def _text(description: str = "") -> Schema:
    return {"type": "string"} | ({"description": description} if description else {})


def _number() -> Schema:
    return {"type": "integer"}


def _confidence(in_what: str = "") -> Schema:
    """Listed in place of bounds. A small model that may write any number writes one that spoils its whole report."""
    return {"type": "integer", "description": f"1 to 10{in_what}", "enum": list(range(1, 11))}


def _choice(choices: type[StrEnum]) -> Schema:
    return {"type": "string", "enum": [choice.value for choice in choices]}


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def _outline(schema: Schema, indent: str = "") -> str:
    match schema:
        case {"anyOf": [value, _]}:
            return f"{_outline(value)} | null"
        case {"type": "string", "enum": choices}:
            return " | ".join(map(json.dumps, choices))
        case {"type": "object", "properties": properties}:
            inner = indent + "  "
            lines = ",\n".join(f'{inner}"{name}": {_outline(value, inner)}' for name, value in properties.items())
            return f"{{\n{lines}\n{indent}}}" if lines else ""
        case {"type": "array", "items": items}:
            return f"[{_outline(items, indent)}]"
        case {"type": "boolean"}:
            return "true | false"
        case {"type": "integer"}:
            return f"<{schema.get('description', 'number')}>"
    return f'"<{schema.get("description", "text, or empty")}>"'
