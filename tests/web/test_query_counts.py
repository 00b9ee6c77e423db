"""A page asks the database as often for a long history as for a short one."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.desk import numbered, report, seen

MOST_QUERIES = {
    "/": 20,
    "/rounds/": 10,
    "/rounds/{round}/": 40,
    "/rounds/{closed}/": 30,
    "/rounds/{round}/triage/": 30,
    "/rounds/{round}/triage/{appearance}/": 25,
    "/rounds/{round}/audit/": 35,
    "/rounds/{round}/audit/i1-F1/": 30,
    "/rounds/{round}/changes/": 25,
    "/rounds/{round}/changes/file/?path=part0.py": 40,
    "/rounds/{round}/reports/{assignment}/": 20,
    "/findings/": 15,
    "/findings/?status=open": 20,
    "/findings/deferred/": 16,
    "/findings/{finding}/": 60,
    "/repositories/shop/": 10,
    "/repositories/shop/open/": 10,
    "/repositories/shop/tickets/{ticket}/": 40,
    "/settings/repositories/": 10,
    "/settings/policies/": 10,
    "/settings/reviewers/": 10,
    "/settings/account/": 10,
}


def two_rounds(desk, size):
    """A closed round and a waiting one, on a ticket of their own, with `size` files, reviewers and of each finding."""
    desk.ticket += 1
    desk.repo.switch("main")
    desk.repo.branch(f"size-{size}")
    desk.repo.commit({f"part{n}.py": numbered(40 + size) for n in range(size)})
    desk.use("panel", *(f"r{n}" for n in range(size)))
    for n in range(size):
        alert = seen("Leaks the key", 5, "blocker", f"part{n}.py", category="security")
        found = [alert, seen("Slow loop", 25, path=f"part{n}.py")]
        desk.say(f"r{n}", report(*found), report(*found, seen("Crashes", 40, "blocker", f"part{n}.py")))
    closed = desk.triage(desk.review(accept=False), **{f"i1_F{size + n + 1}": "defer" for n in range(size)})
    desk.repo.commit({f"part{n}.py": numbered(40 + size, line40="1 / 0") for n in range(size)})
    round = desk.round(desk.review(accept=False))
    seen_again = round.appearances.get(finding__key="i1-F1")
    ids = {"round": round.pk, "closed": closed.id, "ticket": desk.ticket, "assignment": round.assignments.first().pk}
    return ids | {"appearance": seen_again.pk, "finding": seen_again.finding_id}


def count_queries(client, ids):
    counts = {}
    for url in MOST_QUERIES:
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url.format(**ids)).status_code == 200, url
        counts[url] = len(queries)
    return counts


def test_query_counts(desk, browse):
    lead = browse(desk.lead)
    small, large = (count_queries(lead, two_rounds(desk, size)) for size in (1, 4))
    assert small == large
    assert {url: count for url, count in large.items() if count > MOST_QUERIES[url]} == {}
