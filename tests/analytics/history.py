"""A small history, made through the real actions. The tests' figures are worked out from this table, not by the code.

ticket  opened (UTC)      what happened
1       3 Mar 10:00       a+b: SQL (security blocker). b: NAME (nit), which a person drops. Changes requested.
        4 Mar 10:00       SQL is accepted as fixed. Approved, and merged by maintainer.
2       10 Mar 23:30      a: RACE (blocker). a + trial t: COOKIE (security minor), deferred. Overridden, merged.
3       12 Mar 10:00      b fails: degraded. A retry is approved. One more commit, then merged by maintainer.
4       14 Mar 10:00      b: LOG (security major), accepted. The round is voided, and the change merged by other.
5       18 Mar 10:00      No triage. b: TOTAL (major), a: OLD (security major, out of scope). Merged by other.
6       20 Mar            Never reviewed. Merged by maintainer.
7       1 Jan 10:00       Before March. b: SLOW (minor), deferred. Approved.

Each run of a costs 0.50 and each of b 0.25; a failed run and those of t state no cost.
"""

from datetime import UTC, datetime

from reviews.actions.decisions.merges import record_merge
from reviews.actions.decisions.seats import void_round
from reviews.actions.decisions.verdicts import override_verdict
from reviews.rules.vocabulary import ArtifactKind
from reviews.sample.clock import clock_at
from tests.desk import answers, report, seen

SQL = seen("The name is put into SQL unescaped", 10, "blocker", category="security")
NAME = seen("The variable's name says nothing", 50, "nit", category="style")
RACE = seen("Two buyers can take the last item", 30, "blocker", category="correctness")
COOKIE = seen("The cookie lacks SameSite", 50, "minor", category="security")
LOG = seen("The card number is logged", 10, "major", category="security")
TOTAL = seen("Money is summed as floats", 30, "major", category="correctness")
OLD = seen("An old password is hard-coded", 1, "major", path="README.md", category="security")
SLOW = seen("One query for each line", 10, "minor", category="performance")
TODAY = datetime(2025, 4, 5, 12, tzinfo=UTC)
MARCH = {"since": "2025-03-01", "until": "2025-03-31"}


def make_history(desk):
    panel = ("a", "b", {"name": "t", "trial": True})

    def start(ticket, *when):
        clock.moment = datetime(2025, *when, tzinfo=UTC)
        desk.ticket = ticket
        desk.repo.branch(f"change-{ticket}")

    def review(a=(), b=(), t=(), audit=(), **routes):
        desk.say("a", report(*a, audit=audit, usage={"cost": 0.5}))
        desk.say("b", None if b is None else report(*b, audit=audit, usage={"cost": 0.25}))
        desk.say("t", report(*t))
        record = desk.review(accept=False)
        return desk.triage(record, **routes) if record.state == "triage" else record

    def merge(by):
        clock.wait(minutes=5)
        named = {"kind": ArtifactKind.BRANCH, "name": f"change-{desk.ticket}", "head": desk.repo.head}
        record_merge(desk.bot, desk.repository, merged_by=by, **named)

    with clock_at(TODAY) as clock:
        desk.use("panel", *panel, name="careful")
        start(7, 1, 1, 10)
        review(b=[SLOW], i1_F1="defer")

        start(1, 3, 3, 10)
        review(a=[SQL], b=[SQL, NAME], i1_F2="drop")
        clock.wait(days=1)
        desk.push(line10="v10 = safe(10)")
        review(audit=answers(i1_F1=True))
        merge("maintainer")

        start(2, 3, 10, 23, 30)
        record = review(a=[RACE, COOKIE], t=[COOKIE], i1_F2="defer")
        override_verdict(desk.lead, desk.round(record), "=It ships today")
        merge("maintainer")

        start(3, 3, 12, 10)
        review(b=None)
        review()
        desk.push(line30="v30 = late(30)")
        merge("maintainer")

        start(4, 3, 14, 10)
        void_round(desk.lead, desk.round(review(b=[LOG])), "The brief leaked")
        merge("other")

        desk.use("panel", *panel, name="quick", triage=False)
        start(5, 3, 18, 10)
        review(a=[OLD], b=[TOTAL])
        merge("other")

        start(6, 3, 20, 10)
        desk.push(line50="v50 = unseen(50)")
        merge("maintainer")
