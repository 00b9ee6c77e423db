"""The reports by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from reviews.errors import NotFound
from reviews.queries.reports.backlog import backlog
from reviews.queries.reports.hot_spots import hot_spots
from reviews.queries.reports.merges import merges
from reviews.queries.reports.outcomes import outcomes
from reviews.queries.reports.panels import panels
from reviews.queries.reports.scorecard import scorecard
from reviews.queries.reports.selection import Selection
from reviews.queries.snapshot import snapshot
from reviews.rules.figures import Summary
from reviews.rules.text import shorten
from reviews.rules.values import suggestion


@dataclass(frozen=True)
class Topic:
    name: str
    title: str
    question: str
    work_out: Callable[[Selection], Summary]
    recent: bool = True  # whether it is about the last 90 days, unless told otherwise

    def summary(self, selection: Selection) -> Summary:
        with snapshot():
            summary = self.work_out(selection)
            return replace(summary, notes=summary.notes + selection.notes())


TOPICS = {
    topic.name: topic
    for topic in (
        Topic("outcomes", "Outcomes", "How do rounds end, and how many does an approval take?", outcomes),
        Topic("merges", "Merges", "What merged without a current approval, and who allowed it?", merges),
        Topic("reviewers", "Reviewers", "Which reviewer is worth its cost?", scorecard),
        # The oldest entries are the ones that matter most.
        Topic("backlog", "Backlog", "Which security and deferred findings are still open?", backlog, recent=False),
        Topic("hot-spots", "Hot spots", "Where do findings gather?", hot_spots),
        Topic("panels", "Panels", "When did a review not happen in full, and why?", panels),
    )
}


def find_topic(name: str) -> Topic:
    if topic := TOPICS.get(name.lower().replace("_", "-")):
        return topic
    raise NotFound("unknown_report", f"There is no report '{shorten(name, 60)}'.{suggestion(name, list(TOPICS))}")
