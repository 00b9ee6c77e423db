"""A bot that opens a round, reviews it, mends what it found, and is approved in round 2.

It plays author and reviewer at once only to show both sides. api.md has the commands that set it up.
"""

import difflib
import json
import os
import sys
import urllib.error
import urllib.request

API = os.environ.get("LEDGER_URL", "http://127.0.0.1:8000") + "/api/v1/"
BEFORE = "def price(url):\n    return 1\n"
DRAFT = "def price(url):\n    return requests.get(url).json()\n"


def call(method, path, body=None):
    headers = {"Authorization": f"Bearer {os.environ['LEDGER_TOKEN']}", "Content-Type": "application/json"}
    data = None if body is None else json.dumps(body).encode()
    try:
        with urllib.request.urlopen(urllib.request.Request(API + path, data, headers, method=method)) as answer:
            return json.load(answer)
    except urllib.error.HTTPError as error:
        sys.exit("{code}: {detail}".format_map(json.load(error)))


def diff_of(text):
    return "".join(difflib.unified_diff(BEFORE.splitlines(True), text.splitlines(True), "a/price.py", "b/price.py"))


def review(packet):
    """A real bot would give packet["brief"] to a model, and hand in its reply as it is."""
    hangs = "requests.get(" in packet["diff"] and "timeout=" not in packet["diff"]
    finding = {"title": "The request has no timeout", "path": "price.py", "line": 2, "severity": "major"}
    return {
        "findings": [finding] if hangs else [],
        "audit": [{"finding": earlier["id"], "accepted": not hangs} for earlier in packet["prior_findings"]],
    }


def run_round(ticket, text):
    record = call("POST", "rounds/", {"repository": "notes", "ticket": ticket, "policy": "bots", "diff": diff_of(text)})
    for assignment in call("GET", f"assignments/?state=open&round={record['id']}&wait=60")["results"]:
        packet = call("GET", f"assignments/{assignment['id']}/packet/")
        call("PUT", f"assignments/{assignment['id']}/report/", review(packet))
    record = call("GET", f"rounds/{record['id']}/?wait=60")
    if record["state"] == "triage":
        record = call("POST", f"rounds/{record['id']}/triage/", {"decision": "accept"})
    print(f"Round {record['round']}: {record['outcome']}")
    return record


ticket = call("POST", "repositories/notes/tickets/", {"title": "Fetch the price"})["number"]
first = run_round(ticket, DRAFT)
mended = DRAFT.replace("get(url)", "get(url, timeout=5)")
for finding in first["findings"]:
    resolution = {"kind": "addressed", "text": diff_of(mended)}
    call("POST", f"rounds/{first['id']}/findings/{finding['id']}/resolutions/", resolution)
    print(f"{finding['id']} is addressed: {finding['title']}")
sys.exit(run_round(ticket, mended)["outcome"] != "approved")
