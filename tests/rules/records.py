"""Round records from a few words each. A keyword goes to the first of the record's parts that has such a field."""

import tomllib

import pytest

from reviews.policies import PRESETS
from reviews.rules.changes.files import ChangedFile
from reviews.rules.deciding.audit import audit
from reviews.rules.deciding.verdict import decide
from reviews.rules.policy.policy import Policy
from reviews.rules.record.opening import Opening, Prior, Profile, Reading, Roster
from reviews.rules.record.record import AssignmentRecord, FindingRecord, FixRecord, RoundRecord, Source
from reviews.rules.record.report import Report

_ROLES = {
    "check": "check",
    "score": "scorer",
    "adjudicate": "adjudicator",
    "gate": "gate",
    "fix": "fixer",
    "polish": "fixer",
}


def cases(table):
    """Run a test for each named pair of what is given and what is expected."""
    return pytest.mark.parametrize(("given", "expected"), table.values(), ids=table)


def policy(*presets, **keys):
    merged = {}
    for preset in presets:
        merged |= tomllib.loads((PRESETS / f"{preset}.toml").read_text())
    return Policy.model_validate(merged | keys)


def staff(name, role="reviewer", **keys):
    return {"name": name, "role": role, "remote": name, **keys}


def changed(path="a.py", **keys):
    return ChangedFile(**{"path": path, "old_path": path, "added": 1} | keys)


def ran(reviewer="a", stage="review", state="reported", **keys):
    own = {"reviewer": reviewer, "stage": stage, "state": state, "role": _ROLES.get(stage, "reviewer"), "joined": True}
    own |= _take(AssignmentRecord, keys)
    report = _whole(Report, keys)
    return AssignmentRecord(**own, report=report if state == "reported" else None)


def found(severity="major", route=None, by="a", assignment=0, **keys):
    """The finding F1, with `route` both proposed and decided. Each word of `by` is a reviewer that raised it."""
    sources = [Source(title=f"As {name} saw it", reviewer=name, assignment=assignment) for name in by.split()]
    own = {"id": "F1", "title": "x", "severity": severity, "proposed": route, "disposition": route, "sources": sources}
    return _whole(FindingRecord, own | keys)


def prior(by="a", **keys):
    """F1 as an earlier round left it: an open feature."""
    own = {"id": "F1", "title": "x", "path": "a.py", "status": "open", "disposition": "feature"}
    return _whole(Prior, own | {"raised_by": by.split()} | keys)


def fixed(stage="fix", applied=True, **keys):
    return _whole(FixRecord, {"stage": stage, "old_head": "old", "new_head": "new", "applied": applied} | keys)


def accepts(key="F1", note=""):
    return {"finding": key, "accepted": True, "note": note}


def refuses(key="F1", note=""):
    return {"finding": key, "accepted": False, "note": note}


def judged(status, number=1):
    return {"number": number, "status": status}


def round_of(policy, *parts, **facts):
    """A round over a.py, with these assignments, findings, earlier findings and fixes."""

    def all_of(kind):
        return [part for part in parts if isinstance(part, kind)]

    profile = Profile(**{"files": [changed()], "prior": all_of(Prior)} | _take(Profile, facts))
    roster, reading = Roster(**_take(Roster, facts)), Reading(**_take(Reading, facts))
    opening = Opening(profile=profile, roster=roster, reading=reading, **_take(Opening, facts))
    lists = {"assignments": all_of(AssignmentRecord), "findings": all_of(FindingRecord), "fixes": all_of(FixRecord)}
    return _whole(RoundRecord, {"policy": policy, "opening": opening} | lists | facts)


def verdict_of(record):
    return decide(record.policy, record.model_copy(update={"audit": audit(record.policy, record)}))


def ruled(record):
    """The outcome, the rules that decided it, and in brackets those that warn: `approved: nothing_blocks (ci)`."""
    verdict = verdict_of(record)
    rules = [*(reason.rule for reason in verdict.reasons), *(f"({warning.rule})" for warning in verdict.warnings)]
    return f"{verdict.outcome}: {' '.join(rules)}"


def _take(model, keys):
    return {key: keys.pop(key) for key in list(keys) if key in model.model_fields}


def _whole(model, keys):
    value = model(**_take(model, keys))
    assert not keys, f"{model.__name__} has no such fields"
    return value
