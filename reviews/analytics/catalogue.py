"""The reports by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from reviews.analytics.access import access
from reviews.analytics.backlog import backlog
from reviews.analytics.dismissed import dismissed
from reviews.analytics.figures import Summary
from reviews.analytics.hot_spots import hot_spots
from reviews.analytics.merges import merges
from reviews.analytics.outcomes import outcomes
from reviews.analytics.panels import panels
from reviews.analytics.replays import replay_selection
from reviews.analytics.scorecard import scorecard
from reviews.analytics.selection import Selection
from reviews.errors import NotFound, Refusal
from reviews.policies import named_policy
from reviews.queries.snapshot import snapshot
from reviews.rules.deciding.counterfactual import Variation
from reviews.rules.text import shorten
from reviews.rules.values import suggestion

VARIATIONS = ("under", "threshold", "without", "counting")
MOST_REPLAYED = 300  # within one request


@dataclass(frozen=True)
class Topic:
    name: str
    title: str
    question: str
    work_out: Callable[[Selection], Summary]
    recent: bool = True  # whether it is about the last 90 days, unless told otherwise
    imported: str = "included, under the policy 'imported'"

    def summary(self, selection: Selection) -> Summary:
        with snapshot():
            summary = self.work_out(selection)
            return replace(summary, notes=summary.notes + selection.notes(self.imported))


TOPICS = {
    topic.name: topic
    for topic in (
        Topic("outcomes", "Outcomes", "How do rounds end, and how many does an approval take?", outcomes),
        Topic("merges", "Merges", "What merged without a current approval, and who allowed it?", merges),
        Topic("reviewers", "Reviewers", "Which reviewer is worth its cost?", scorecard),
        # The oldest entries are the ones that matter most.
        Topic("backlog", "Backlog", "What is still open, who owns it, and how late is it?", backlog, recent=False),
        Topic("dismissed", "Dismissed", "What was waved through, by whom, and why?", dismissed),
        Topic("access", "Access", "Who could do what, and under which settings?", access),
        Topic("hot-spots", "Hot spots", "Where do findings gather?", hot_spots),
        Topic("panels", "Panels", "When did a review not happen in full, and why?", panels),
    )
}


def replay_topic(variation: Variation, most: int | None = MOST_REPLAYED) -> Topic:
    question = f"Which outcomes would have changed {variation}?" if variation else "Does each record give its verdict?"
    work_out = partial(replay_selection, variation=variation, most=most)
    return Topic("replay", "Replay", question, work_out, imported="left out, since no policy decided them")


def asked_topic(name: str, asked: Mapping[str, Any]) -> Topic:
    """For a request, which may name a policy but never a file. `asked` holds the VARIATIONS of a replay."""
    if name != "replay":
        return find_topic(name)
    under, threshold, without, counting = (str(asked.get(key) or "").strip() for key in VARIATIONS)
    if threshold and threshold not in map(str, range(1, 11)):
        raise Refusal("bad_filter", "threshold: it is a whole number from 1 to 10.")
    names = [tuple(filter(None, map(str.strip, text.split(",")))) for text in (without, counting)]
    return replay_topic(Variation(named_policy(under) if under else None, int(threshold or 0) or None, *names))


def find_topic(name: str) -> Topic:
    if topic := TOPICS.get(name.lower().replace("_", "-")):
        return topic
    raise NotFound("unknown_report", f"There is no report '{shorten(name, 60)}'.{suggestion(name, list(TOPICS))}")
