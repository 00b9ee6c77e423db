"""Whether a new group of observations raises an earlier finding again."""

import re
from typing import NamedTuple

from reviews.rules.matching import defects
from reviews.rules.matching.neighbours import NEAR, Span
from reviews.rules.matching.similarity import (
    Wording,
    about_other_code,
    cosine,
    name_other_code,
    one_word_apart,
    share_one_word,
    without_figures,
    wordings,
)
from reviews.rules.matching.topics import family_of
from reviews.rules.record.report import Observation

# The cosine that a rewording needs.
_SAME_TOPIC = 0.2
_NEARBY = 0.35
_ANYWHERE = 0.4
_IN_DOUBT = 0.65

# Each kind of tie beats every tie of the kinds below it.
_NAMED, _CRITERION, _RULE = 12, 8, 4

_MEMBERS = 8
_QUOTED = re.compile(r"`[^`]+`|(?<!\w)'[^']+'|\"[^\"]+\"")
_CRITERION_LABEL = re.compile(r"(?i)\b(?:acceptance|exit|criterion|unmet|met|partial|partially|partly|\d+)\b")


class Said(NamedTuple):
    reviewer: str
    observation: Observation
    wording: Wording


class Sighting(NamedTuple):
    """An earlier finding or a new group, at its present place."""

    span: Span
    changed: bool
    rank: int  # Of its severity.
    said: list[Said]  # The lead first.


def fit(name: str, old: Sighting, new: Sighting) -> float:
    """How well `new` fits the finding called `name`; 0 if it is another issue."""
    was, now = old.said[0].observation, new.said[0].observation
    named = any(each.observation.finding == name for each in new.said)
    if now.criterion is not None or (was.criterion is not None and not named):
        return _criterion_fit(was, now)
    elsewhere = bool(old.span.path and new.span.path and old.span.path != new.span.path)
    # Members that lead neither side would give two unlike findings many chances to look alike.
    pairs = [
        (before, after)
        for row, before in enumerate(old.said[:_MEMBERS])
        for column, after in enumerate(new.said[:_MEMBERS])
        if not row or not column or _one_analyser(before, after)
    ]
    if named:
        likeness = max(_likeness(*pair) for pair in pairs)
        if likeness >= _SAME_TOPIC or not (elsewhere or all(_clash(*pair) for pair in pairs)):
            return _NAMED + likeness
    # Analysers put what they say of a whole file on line 1, wherever the old first line has gone.
    on_top = was.line == now.line == 1 and was.rule and (was.rule, was.title) == (now.rule, now.title)
    if on_top and not elsewhere and old.span.first not in (None, 1):
        return _RULE
    if elsewhere or (old.span.gap(new.span) or 0) > NEAR:
        return 0.0
    best = max((_rule_fit if _one_analyser(*pair) else _wording_fit)(old, new, *pair) for pair in pairs)
    distance = abs(old.span.first - new.span.first) if old.span.first and new.span.first else NEAR
    return best and best + 0.4 / (1 + distance) + (0 if old.changed else 0.05)


def _criterion_fit(was: Observation, now: Observation) -> float:
    if was.criterion is None or was.criterion != now.criterion:
        return 0.0
    one, other = wordings([Observation(title=_CRITERION_LABEL.sub(" ", each.title)) for each in (was, now)])
    likeness = 1.0 if one.vector == other.vector else cosine(one.vector, other.vector)
    return _CRITERION + likeness if likeness >= _NEARBY else 0.0


def _one_analyser(before: Said, after: Said) -> bool:
    rule, new_rule = before.observation.rule, after.observation.rule
    return bool(rule and new_rule) and (rule == new_rule or before.reviewer == after.reviewer)


def _rule_fit(old: Sighting, new: Sighting, before: Said, after: Said) -> float:
    """An analyser does not drift from its line, and rewords only the figures in its message, or with a new version."""
    was, now = before.observation, after.observation
    if was.rule != now.rule:
        return 0.0
    drift = 0
    if old.span.first and now.line:
        below_lead = (was.line or 0) - (old.said[0].observation.line or 0)
        drift = min(abs(old.span.first + offset - now.line) for offset in (0, below_lead))
    if drift and not old.changed:
        return 0.0
    if was.title == now.title:
        return _RULE + 1
    same_names = _QUOTED.findall(was.title) == _QUOTED.findall(now.title)
    if without_figures(was.title) == without_figures(now.title):
        return _RULE + 0.9 if same_names else 0.0
    reworded = same_names and not old.changed and not one_word_apart(was.title, now.title)
    return _RULE if reworded else 0.0


def _wording_fit(old: Sighting, new: Sighting, before: Said, after: Said) -> float:
    one, other = before.wording, after.wording
    likeness = _likeness(before, after)
    kinds = [defects.kind_of(said.observation.defect) for said in (before, after)]
    if likeness < _SAME_TOPIC or (likeness < 1 and defects.differ(*kinds)):
        return 0.0
    gap = old.span.gap(new.span)
    if gap and one_word_apart(before.observation.title, after.observation.title):
        return 0.0
    if gap != 0 and name_other_code(one, other):
        return 0.0
    # On an edited line, the other name may be the same thing renamed.
    if not old.changed and about_other_code(before.observation.title, one, after.observation.title, other):
        return 0.0
    same_topic = gap is not None and bool(one.topics & other.topics or (kinds[0] and kinds[0] == kinds[1]))
    if likeness < 1 and not same_topic and share_one_word(before.observation, one.vector, other.vector):
        return 0.0
    # What was settled as a trifle must not swallow something grave that merely sounds like it.
    graver = new.rank < old.rank and (new.rank == 0 or old.rank - new.rank > 1)
    if graver or _clash(before, after):
        needed = _IN_DOUBT
    else:
        needed = _ANYWHERE if gap is None else _SAME_TOPIC if same_topic else _NEARBY
    return likeness if likeness >= needed else 0.0


def _likeness(before: Said, after: Said) -> float:
    was, now = before.observation, after.observation
    if was.title != now.title:
        return cosine(before.wording.vector, after.wording.vector)
    if was.detail == now.detail or not was.detail or not now.detail:
        return 1.0
    return _NEARBY + (1 - _NEARBY) * cosine(before.wording.vector, after.wording.vector)


def _clash(before: Said, after: Said) -> bool:
    topics, other_topics = before.wording.topics, after.wording.topics
    families = {family_of(before.observation.category), family_of(after.observation.category)} - {""}
    return len(families) > 1 or bool(topics and other_topics and topics.isdisjoint(other_topics))
