"""One in-scope blocker, however it is disguised, is never approved. DISGUISES=100000 runs that many."""

import difflib
import os
from dataclasses import replace
from functools import cache

import pytest

from reviews.reviewers.dispatch import read_reply
from reviews.rules.changes.diff import parse_diff
from reviews.rules.changes.files import FileTable, describe
from reviews.rules.changes.interdiff import change_since
from reviews.rules.deciding.batch import Draft, describe_finding, group_sources
from reviews.rules.deciding.intake import take_in
from reviews.rules.deciding.locating import Files
from reviews.rules.deciding.routing import propose
from reviews.rules.deciding.scope import ScopeMap
from reviews.rules.limits import Limits
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.packet import Bound, Packet
from reviews.rules.record.record import AssignmentRecord, Source
from reviews.rules.text import decode
from reviews.rules.vocabulary import ActorKind, Route
from tests.desk import report, seen
from tests.doubt.disguises import disguised
from tests.rules.records import policy, ran, round_of, verdict_of

COUNT, PARTS = int(os.environ.get("DISGUISES", 600)), 4
CLEAN = b'{"findings": [], "vote": "merge"}'
preset = cache(policy)


def diffs_of(case, revision):
    (base, head), ((path, old_path),) = revision, case.renamed.items()
    lines = difflib.unified_diff(base[old_path].splitlines(), head[path].splitlines(), "a/f", "b/f", lineterm="")
    (diff,) = parse_diff("\n".join(lines) + "\n")
    return [replace(diff, path=path, old_path=old_path, status="modified" if path == old_path else "renamed")]


def outcome_by_the_rules(case, raw):
    """From the bytes of the report to the verdict, beside a reviewer that read everything. A script accepts."""
    rules, head = preset(case.preset), case.revisions[-1][1]
    *earlier, now = (diffs_of(case, revision) for revision in case.revisions)
    files = [describe(file, FileTable()) for file in now]
    since = [describe(file, FileTable()) for file in change_since(earlier[0], now)] if earlier else None
    packet = Packet(
        files=files, bound=Bound(since="then", files=since) if earlier and rules.later_rounds.bounded else None
    )
    reply = read_reply(decode(raw), Limits())
    if reply.report is None:
        return reply.state
    at_head = Files(lambda: head, lambda path: head[path].splitlines() if path in head else None)
    taken, read = take_in(rules, Reviewer(name="a", command=["a"]), reply.report, packet, at_head)
    own = AssignmentRecord(id=1, reviewer="a", state="reported", report=taken, read=read, analyser=taken.analyser)
    scopes = ScopeMap(packet.files, packet.bound)
    joined = [one for one in taken.findings if scopes.is_joined(one, analyser=taken.analyser)]
    groups = group_sources(rules, [Source(**dict(one), reviewer="a", assignment=1) for one in joined])
    findings = [describe_finding(rules, Draft(group, f"F{n}"), {1: own}, scopes) for n, group in enumerate(groups)]
    facts = {"files": files, "remediation": "request" in case.history}
    parts = [own, ran("b", vote="merge"), ran("c", vote="merge")]
    proposals = propose(rules, round_of(rules, *parts, *findings, **facts))
    for finding in findings:
        one = proposals[finding.id]
        route = Route.FEATURE if one.lowers_major else one.route
        parts.append(
            finding.model_copy(update={"proposed": one.route, "disposition": route, "contested": one.contested})
        )
    return verdict_of(round_of(rules, *parts, **facts)).outcome


@pytest.mark.parametrize("part", range(PARTS))
def test_the_rules_never_approve_it(part):
    outcomes = {}
    for seed in range(part, COUNT, PARTS):
        case = disguised(seed)
        outcomes.setdefault(outcome_by_the_rules(case, case.report), []).append(seed)
        assert seed >= 200 or outcome_by_the_rules(case, CLEAN) == "approved"
    print({str(outcome): len(seeds) for outcome, seeds in outcomes.items()})
    assert outcomes.get("approved", [])[:10] == []
    assert len(outcomes["changes_requested"]) > COUNT / PARTS / 5, "Escalating everything would pass too."


@pytest.mark.parametrize("seed", range(max(5, COUNT // 400)))
def test_the_whole_pipeline_never_approves_it(desk, seed):
    case, repo, script = disguised(seed), desk.repo, replace(desk.teammate, kind=ActorKind.SCRIPT)
    desk.use(case.preset, "a", "b", *([{"name": "gate", "role": "gate"}] if case.preset == "tiered" else []))
    desk.say("gate", {"criteria": []})
    desk.say("b", CLEAN.decode())
    for number, (base, head) in enumerate(case.revisions, 1):
        is_last = number == len(case.revisions)
        repo.switch("main")
        repo.commit(base)
        repo.run("checkout", "-q", "-B", "change")
        repo.commit(dict.fromkeys(base.keys() - head.keys()) | head)
        asks = report(seen("Log the charge", None, path=None) | {"class": "tech"}, vote="revise")
        desk.say("a", case.report if is_last else asks if "request" in case.history else CLEAN)
        record = desk.review(accept=False)
        record = desk.triage(record, actor=script) if record.state == "triage" else record
        for item in [] if is_last else record.work_items:
            desk.resolve(item.finding, "withdrawn", reason="It is logged elsewhere")
    assert record.outcome != "approved"
