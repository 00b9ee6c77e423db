"""Bots that open rounds and report through the API, trying again as a real one does, and noting what was promised."""

import json
import time
from dataclasses import dataclass, field

import requests

from tests.hosts import write_policy

DIFF = "--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-price = 1\n+price = fetch()\n"
_BLOCKER = [{"title": "The call has no timeout", "path": "app.py", "line": 1, "severity": "blocker"}]
# Each run notes its start in the file $0, and signs its report, so the record shows which run it kept.
_REVIEWER = r"""
ticket=$(grep -o '"ticket":{"number":[0-9]*' "$REVIEW_PACKET" | grep -o '[0-9]*$')
run="$ticket $1 run-$$-$(od -An -N4 -tx4 /dev/urandom | tr -d ' ')"
echo "start $run" >> "$0"
sleep "$2"
[ "$3" != crash ] || exit 9
echo "{\"summary\": \"$run\", $3}"
"""
# Each policy, and how its rounds end where no reviewer is lost.
OUTCOMES = {
    "clean": "approved",
    "blocked": "changes_requested",
    "scored": "changes_requested",
    "crashing": "escalated",
    "remote": "approved",
    "late": "escalated",
}


def write_policies(host, runs):
    """Each twice: for commits, and as NAME-diff for a bare diff, which has no checkout."""
    for suffix, checkout in (("", True), ("-diff", False)):
        for name, (reviewers, settings) in _policies(runs, checkout).items():
            write_policy(host, name + suffix, *reviewers, **settings)


def _policies(runs, checkout):
    def command(name, seconds, says='"findings": []'):
        arguments = [str(runs), name, str(seconds), says]
        return {"name": name, "command": ["sh", "-c", _REVIEWER, *arguments], "checkout": checkout}

    quick, slow, bot = command("quick", 0), command("slow", 1.5), {"name": "bot", "remote": "bot"}
    objector = command("objector", 1, f'"findings": {json.dumps(_BLOCKER)}')
    scorer = command("scorer", 0.5, '"scores": [{"finding": "i1-F1", "confidence": 9, "reason": "So it is."}]')
    return {
        "clean": ([quick, slow], {}),
        "blocked": ([quick, objector], {}),
        "scored": ([quick, objector, scorer | {"role": "scorer"}], {"scoring": {"enabled": True}}),
        "crashing": ([quick, command("crasher", 1, "crash")], {}),
        "remote": ([slow, bot], {}),
        "late": ([quick, bot | {"timeout": 1}], {}),
    }


@dataclass
class Errand:
    ticket: int
    policy: str
    by_diff: bool
    round: int | None = None
    outcome: str | None = None  # as the bot was told
    acknowledged_reports: list = field(default_factory=list)
    surprises: list = field(default_factory=list)


class Bot:
    def __init__(self, server, token, until):
        self.server, self.token, self.until = server, token, until

    def run(self, errand):
        change = {"diff": DIFF} if errand.by_diff else {"base": "main", "head": errand.policy}
        asked = {
            "repository": "shop",
            "ticket": errand.ticket,
            "policy": errand.policy + "-diff" * errand.by_diff,
            **change,
        }
        opened = self._call("POST", "rounds/", json=asked, headers={"Idempotency-Key": f"ticket-{errand.ticket}"})
        assert opened.status_code == 202, opened.text
        errand.round = opened.json()["id"]
        if errand.policy == "remote":
            self._report(errand, expected=200)
            self._report(errand, expected=200)
        if errand.policy == "late":
            time.sleep(1.2)
            self._report(errand, expected=409)
        while (record := self._call("GET", f"rounds/{errand.round}/?wait=5").json())["state"] == "running":
            pass
        errand.outcome = record["outcome"]

    def _report(self, errand, expected):
        (assignment,) = self._call("GET", f"assignments/?round={errand.round}").json()["results"]
        answer = self._call("PUT", f"assignments/{assignment['id']}/report/", json={"findings": []})
        if answer.ok:
            errand.acknowledged_reports.append(assignment["id"])
        if answer.status_code != expected:
            errand.surprises.append(f"its report was answered with {answer.status_code}: {answer.text}")

    def _call(self, method, path, **options):
        while time.monotonic() < self.until:
            try:
                answer = self.server.request(method, f"/api/v1/{path}", self.token, **options)
                if answer.status_code != 503:
                    assert answer.status_code < 500, answer.text
                    return answer
            except requests.RequestException:
                pass
            time.sleep(0.3)
        raise TimeoutError(f"{method} {path} was still not done when the run's time was up")
