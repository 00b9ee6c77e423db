from datetime import date

import pytest

from reviews.analytics.catalogue import TOPICS, asked_topic
from reviews.analytics.figures import wilson_interval
from reviews.analytics.periods import period_for, period_names
from reviews.analytics.rows import rows_behind
from reviews.analytics.selection import select
from reviews.errors import Refusal
from reviews.queries.verify import verify_ledger
from tests.analytics.history import MARCH


class Read:
    def __init__(self, actor, topic, **filters):
        chosen = asked_topic(topic, filters)
        self.selection = select(actor, filters, recent=chosen.recent)
        self.summary = chosen.summary(self.selection)
        self.headlines = {one.column.key: one.figure.value for one in self.summary.headlines}
        self.tables = {t.key: [[figure.value for figure in row] for row in t.rows] for t in self.summary.tables}

    def behind(self, key):
        return [row[0].value for row in rows_behind(self.summary, key, self.selection).all_rows()]


def test_the_history_verifies(history):
    assert verify_ledger() == []


def test_outcomes(history):
    read = Read(history.viewer, "outcomes", **MARCH)
    counts = {"rounds": 5, "approved": 2, "changes_requested": 3, "escalated": 0, "overridden": 1, "signed_off": 0}
    assert read.headlines == counts | {"rounds_to_approval": 1.5}
    assert len(read.tables["over_time"]) == 16
    assert [row for row in read.tables["over_time"] if row[1]] == [
        ["2025-03-03", 1, 0, 0, 1, 0, 0, None, 0],
        ["2025-03-04", 1, 1, 0, 0, 0, 0, 2, 0],
        ["2025-03-10", 1, 0, 0, 1, 0, 1, None, 0],
        ["2025-03-12", 1, 1, 0, 0, 0, 0, 1, 0],
        ["2025-03-18", 1, 0, 0, 1, 0, 0, None, 0],
    ]
    assert read.tables["to_approval"] == [["1", 1, 0.5], ["2", 1, 0.5]]
    assert read.summary.notes == ["Left out: 1 round replaced by a retry.", "Void rounds are left out: 1 here."]
    assert read.behind("approved") == ["shop review/3, round 1", "shop review/1, round 2"]


def test_rounds_before_the_dates_count_towards_an_approval(history):
    read = Read(history.viewer, "outcomes", since="2025-03-04", until="2025-03-04")
    assert read.headlines["rounds_to_approval"] == 2


@pytest.mark.parametrize(
    ("filters", "verdicts"),
    [
        ({}, 5),
        ({"since": "2025-01-01"}, 6),
        ({"since": "2025-03-10", "until": "2025-03-10"}, 1),
        ({"since": "2025-03-10", "until": "2025-03-10", "time_zone": "Europe/Paris"}, 0),
        ({"since": "2025-03-11", "until": "2025-03-11", "time_zone": "Europe/Paris"}, 1),
        ({"policy": "quick"}, 1),
        ({"reviewer": "t"}, 5),
        ({"reviewer": "nobody"}, 0),
        ({"author": "AUTHOR", "repository": "shop"}, 5),
        ({"author": "nobody"}, 0),
    ],
)
def test_filters(history, filters, verdicts):
    assert Read(history.viewer, "outcomes", **filters).headlines["rounds"] == verdicts


@pytest.mark.parametrize(
    "filters",
    [
        *({"since": day} for day in ("yesterday", "2025-02-30", "0001-01-01", "9999-12-31")),
        {"since": "2025-03-02", "until": "2025-03-01"},
        *({"time_zone": zone} for zone in ("Mars/Base", "../etc", "Europe")),
        {"repository": "elsewhere"},
    ],
)
def test_a_bad_filter_is_refused_by_name(history, filters):
    with pytest.raises(Refusal, match=next(iter(filters.values()))):
        Read(history.viewer, "outcomes", **filters)


def test_merges(history):
    read = Read(history.viewer, "merges", **MARCH)
    assert read.headlines == {
        "merges": 6,
        "open_blockers": 1,
        "overridden": 1,
        "unapproved": 1,
        "stale": 1,
        "unreviewed": 2,
        "signed_off": 0,
        "dismissed": 0,
    }
    assert [[row[0], *row[4:8]] for row in read.tables["exceptions"]] == [
        ["shop change-2", "overridden", 1, "lead", "=It ships today"],
        ["shop change-6", "unreviewed", 0, "maintainer", ""],
        ["shop change-5", "against the verdict (changes requested)", 0, "other", ""],
        ["shop change-4", "unreviewed", 0, "other", ""],
        ["shop change-3", "stale", 0, "maintainer", ""],
    ]
    assert [row[:7] for row in read.tables["people"]] == [
        ["maintainer", 2, 0, 0, 0, 1, 1],
        ["other", 2, 0, 0, 1, 0, 1],
        ["lead", 1, 1, 1, 0, 0, 0],
    ]
    head = read.tables["exceptions"][0][1]
    assert read.behind(f"exceptions/open_blockers/shop change-2/{head}") == ["shop review/2 i1-F1"]


def test_the_scorecard(history):
    """a ran 5 times, since the retry reused its report; b ran 6 times, and failed once."""
    read = Read(history.viewer, "reviewers", **MARCH)
    assert read.headlines == {"raised": 6, "decided": 4, "share": 0.75, "cost": 3.75, "cost_per_accepted": 1.25}
    assert read.tables["scorecard"] == [
        ["a", "reviewer", 4, 3, 3, 1, 0.4385, 1, 2, 1, 0.25, 0.833333],
        ["b", "reviewer", 3, 2, 1, 0.5, 0.0945, 0.9055, 0, 0, 0.3333, 1.25],
        ["t", "on trial", 1, 1, 1, 1, 0.2065, 1, 0, 0, 1, None],
    ]
    assert [[*row[:5], row[6]] for row in read.tables["runs"]] == [
        ["a", "reviewer", 5, 0, 0, 2.5],
        ["b", "reviewer", 6, 1, 0.1667, 1.25],
        ["t", "on trial", 5, 0, 0, None],
    ]
    assert [row[-1].at_least for row in read.summary.tables[1].rows] == [False, True, False]
    assert read.tables["overlap"] == [["a", "b", 1, 0.25, 0.3333], ["a", "t", 1, 0.25, 1]]
    assert read.behind("scorecard/unique/a") == ["shop review/2 i1-F2", "shop review/2 i1-F1"]
    assert Read(history.viewer, "reviewers", reviewer="b", **MARCH).tables["scorecard"] == read.tables["scorecard"][1:2]


def test_what_no_person_decided_is_not_acceptance(history):
    read = Read(history.viewer, "reviewers", policy="quick")
    assert read.tables["scorecard"][0] == ["a", "reviewer", 1, 0, 0, None, None, None, 0, 0, 0, None]


@pytest.mark.parametrize("at_once", [1, 2_000])
def test_the_backlog(history, monkeypatch, at_once):
    """On 5 April: COOKIE is 26 days old, OLD 18 and SLOW 94. SQL was fixed, and LOG is void."""
    monkeypatch.setattr("reviews.analytics.backlog._AT_ONCE", at_once)
    read = Read(history.viewer, "backlog")
    assert read.headlines.items() >= {"open": 3, "security": 1, "blockers": 0, "ticketed": 1, "deferred": 2}.items()
    assert [row[1:] for row in read.tables["security"]] == [[0] * 5, [1, 0, 0, 1, 0], [0] * 5, [0] * 5]
    assert [row[1] for row in read.tables["deferred"]] == [0, 1, 0, 1]
    assert read.tables["ticketed"][1] == ["8 to 30 days", 1, 0, 1, 0, 0]
    early = Read(history.viewer, "backlog", until="2025-03-03").headlines
    assert {key: count for key, count in early.items() if count} == {"deferred": 1}


def test_hot_spots(history):
    read = Read(history.viewer, "hot-spots", **MARCH)
    assert read.headlines == {"findings": 5, "blocker": 2, "major": 2, "minor": 1, "nit": 0, "dropped": 1}
    assert read.tables["files"] == [["app.py", 4, 2, 1, 1, 0, 1], ["README.md", 1, 0, 1, 0, 0, 0]]
    assert read.tables["categories"] == [
        ["security", 3, 1, 1, 1, 0, 0],
        ["correctness", 2, 1, 1, 0, 0, 0],
        ["style", 0, 0, 0, 0, 0, 1],
    ]
    assert Read(history.viewer, "hot-spots", reviewer="b", **MARCH).tables["files"] == [["app.py", 2, 1, 1, 0, 0, 1]]


def test_panels(history):
    read = Read(history.viewer, "panels", **MARCH)
    assert read.headlines == {"rounds": 6, "complete": 0.8333, "degraded": 1, "not_run": 0, "overridden": 0}
    assert [row[:5] for row in read.tables["absentees"]] == [["b", 1, 1, 0, 0]]
    assert [row[2:] for row in read.tables["rounds"]] == [
        ["2025-03-12", "degraded", "b (failed)", "completed by a retry"]
    ]


def test_replay_over_a_date_range(history):
    assert Read(history.viewer, "replay", **MARCH).headlines == {"rounds": 6, "same": 6, "changed": 0}
    without = Read(history.viewer, "replay", without="b", **MARCH)
    assert [row[2:4] for row in without.tables["changed"]] == [
        ["changes requested", "approved"],
        ["escalated", "approved"],
    ]
    assert Read(history.viewer, "replay", under="gate", **MARCH).headlines["unknown"] == 6


@pytest.mark.parametrize("topic", TOPICS)
def test_every_figure_leads_to_its_rows_and_an_outsider_to_none(history, topic):
    read = Read(history.viewer, topic, **MARCH)
    keys = [key for key, _, _ in read.summary.figures()]
    assert len(keys) == len(set(keys))
    for key, _, figure in read.summary.figures():
        if isinstance(figure.value, int) and "/days_late/" not in key:
            assert len(read.behind(key)) == figure.value, key
        elif isinstance(figure.value, float):
            assert figure.kind, key
    outside = Read(history.outsider, topic, **MARCH)
    assert not any(outside.headlines.values()) and not any(outside.tables.values())


@pytest.mark.parametrize(
    ("successes", "trials", "interval"),
    # The worked examples of the score method that statistics texts share.
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (0, 0, (None, None))],
)
def test_the_interval(successes, trials, interval):
    assert wilson_interval(successes, trials) == interval


def test_periods_grow_with_the_span():
    first = date(2025, 1, 1)
    assert [period_for(first, date(*last)) for last in ((2025, 1, 9), (2025, 3, 31), (2026, 1, 1), (2040, 1, 1))] == [
        "day",
        "week",
        "month",
        "year",
    ]
    assert period_names(first, date(2025, 1, 13), "week") == ["2024-12-30", "2025-01-06", "2025-01-13"]
