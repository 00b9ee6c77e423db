"""What GitHub's code scanning demands of SARIF beyond the standard."""

import json

from reviews.queries.exports import export_round
from tests.desk import report, seen


def test_every_result_has_a_location_and_a_rule_has_its_security_rating(desk):
    token, query = seen("The token is logged", category="security"), seen("Input reaches SQL", 30, "blocker")
    desk.say("a", report(token, query | {"category": "security"}, seen("It has no test", None, "minor", path=None)))
    (run,) = json.loads("".join(export_round(desk.round(desk.review()), "sarif").chunks))["runs"]
    places = [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in run["results"]]
    assert places == ["app.py"] * 3
    assert run["tool"]["driver"]["rules"] == [
        {"id": "review"},
        {"id": "security", "properties": {"tags": ["security"], "security-severity": "9.5"}},
    ]
