"""Prometheus metrics. All but those of requests are read from the database, so every host gives the same."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, Min, OuterRef, Q, Sum
from django.utils import timezone
from prometheus_client import Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric, SummaryMetricFamily

from reviews.models import Assignment, Chain, Round
from reviews.rules.vocabulary import AssignmentState, Outcome, RoundState

REQUEST_SECONDS = Histogram(
    "review_ledger_request_seconds",
    "Requests that this process answered.",
    ["method", "route", "status"],
    buckets=[0.025, 0.1, 0.25, 1, 5, 30],
    registry=None,
)


@dataclass
class _Scrape:
    checks: dict[str, bool]

    def collect(self) -> Iterator[Metric]:
        yield _gauge("up", "Whether each part of this process is ready.", "part", self.checks.items())
        yield from REQUEST_SECONDS.collect()
        if self.checks["database"]:
            yield from _rounds()
            yield from _work()


def exposition(checks: dict[str, bool]) -> bytes:
    return generate_latest(_Scrape(checks))


def _rounds() -> Iterator[Metric]:
    sums = {"timed": Count("seconds"), "took": Sum("seconds"), "used": Sum("tokens"), "spent": Sum("cost")}
    groups: list[Any] = list(Round.objects.values("state", "outcome").annotate(rounds=Count("pk"), **sums))

    def total(column: str, **where: str) -> float:
        return float(sum(group[column] or 0 for group in groups if where.items() <= group.items()))

    yield _gauge("rounds", "Rounds in each state.", "state", [(s, total("rounds", state=s)) for s in RoundState])
    outcomes = [(outcome, total("rounds", state=RoundState.CLOSED, outcome=outcome)) for outcome in Outcome]
    yield _gauge("closed_rounds", "Closed rounds by their newest verdict.", "outcome", outcomes)
    yield SummaryMetricFamily("review_ledger_round_seconds", "Reviewers' time.", int(total("timed")), total("took"))
    yield CounterMetricFamily("review_ledger_tokens", "Of the rounds where it is known.", total("used"))
    yield CounterMetricFamily("review_ledger_cost", "Of the rounds where it is known.", total("spent"))


def _work() -> Iterator[Metric]:
    now = timezone.now()
    states = dict(Assignment.objects.values_list("state").annotate(Count("pk")))
    yield _gauge("assignments", "Assignments in each state.", "state", [(s, states.get(s, 0)) for s in AssignmentState])
    own = Assignment.objects.filter(
        round=OuterRef("pk"), stage=OuterRef("stage"), state=AssignmentState.OPEN, account=""
    )
    unheld = Round.objects.filter(Q(lease_until=None) | Q(lease_until__lt=now), Exists(own), state=RoundState.RUNNING)
    waiting = unheld.aggregate(rounds=Count("pk"), oldest=Min("created_at"))
    yield GaugeMetricFamily("review_ledger_waiting_rounds", "Rounds that wait for a worker.", waiting["rounds"])
    age = (now - (waiting["oldest"] or now)).total_seconds()
    yield GaugeMetricFamily("review_ledger_oldest_waiting_round_seconds", "Since it was opened.", age)
    entries = Chain.objects.aggregate(entries=Sum("sequence"))["entries"] or 0
    yield CounterMetricFamily("review_ledger_journal_entries", "Entries in all chains.", float(entries))


def _gauge(name: str, help: str, label: str, values: Iterable[tuple[str, float]]) -> Metric:
    gauge = GaugeMetricFamily(f"review_ledger_{name}", help, labels=[label])
    for key, value in values:
        gauge.add_metric([str(key)], value)
    return gauge
