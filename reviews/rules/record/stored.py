"""What stored values mean where a key is absent.

Release 1.0.0 left defaults out of its rows, and rows never change. These tables are frozen, so that a default can
change without changing an old row's meaning. Rows are now stored with every key.
"""

import json
from typing import Any

Fields = dict[str, Any]


def _defaults(*, text: str = "", null: str = "", false: str = "", empty: str = "", **others: Any) -> Fields:
    groups: list[tuple[str, Any]] = [(text, ""), (null, None), (false, False), (empty, [])]
    return {name: value for names, value in groups for name in names.split()} | others


_OBSERVATION = _defaults(
    text="detail evidence fix category rule finding",
    null="path line end_line confidence tag class back_in_scope criterion",
    false="absent_on_base must_fix",
    index=0,
    severity="minor",
    located=True,  # that release took every place as it was given
)
_REPORT = _defaults(
    text="reviewer revision summary",
    null="reads vote confidence coverage_plausible usage",
    false="analyser escalate",
    empty="skipped audit criteria scores rulings scope_overflow",
    format="native",
    test_quality={},
)
_TRAITS = _defaults(
    text="evidence fix scope",
    null="class criterion confidence tag earlier",
    false="must_fix carried beyond_bound",
    empty="raised_by severities",
    families=0,
    independent=True,
)


def observation(body: str) -> Fields:
    return _OBSERVATION | dict(json.loads(body))


def report(body: str) -> Fields:
    return _REPORT | dict(json.loads(body))


def traits(body: str) -> Fields:
    return _TRAITS | dict(json.loads(body))


def verdict(body: str) -> Fields:
    return {"rules_version": 1} | dict(json.loads(body))


def first_release_record(record: Fields) -> Fields:
    """A sealed record of 1.0.0 has every key of its time, and lacks only the later ones."""
    later: Fields = {"rules_version": 1}
    if isinstance(verdicts := record.get("verdicts"), list):
        later["verdicts"] = [one | {"rules_version": 1} if isinstance(one, dict) else one for one in verdicts]
    if isinstance(used := record.get("telemetry"), dict):
        later["telemetry"] = used | {"unpriced": used.get("unmetered", [])}
    return record | later
