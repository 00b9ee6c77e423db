"""What these tests do again and again."""

from reviews.actions.decisions.merges import record_merge
from reviews.analytics.catalogue import TOPICS
from reviews.analytics.selection import select
from reviews.queries.following.courses import followed_now
from reviews.queries.lookup import find_finding, find_seat
from reviews.rules.vocabulary import ArtifactKind
from tests.desk import report


def decided(desk, *findings, ticket=7, actor=None, **routes):
    """A round of these findings, triaged with these amendments."""
    desk.say("a", report(*findings))
    return desk.triage(desk.review(accept=False, ticket=ticket), actor=actor, **routes)


def finding(desk, key="i1-F1", ticket=7):
    return find_finding(find_seat(desk.repository, f"review/{ticket}"), key)


def now(desk, key="i1-F1", ticket=7):
    pk = finding(desk, key, ticket).pk
    return followed_now([pk])[pk]


def merge(desk, name="change"):
    named = {"kind": ArtifactKind.BRANCH, "name": name, "head": desk.repo.head}
    return record_merge(desk.bot, desk.repository, merged_by="maintainer", **named)


def other_work(desk, name="other", **lines):
    """A branch that shares no commit with `change`, and makes its edits and one more."""
    desk.repo.switch("main")
    desk.repo.branch(name)
    return desk.push(name, line2=f"v2 = '{name}'", **lines)


def read(actor, topic, table=None, **filters):
    """The report's headlines, or the rows of one table by their columns."""
    summary = TOPICS[topic].summary(select(actor, filters))
    if table is None:
        return {one.column.key: one.figure.value for one in summary.headlines}
    (found,) = (one for one in summary.tables if one.key == table)
    return [{c.key: figure.value for c, figure in zip(found.columns, row, strict=True)} for row in found.rows]


def picked(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]
