"""Badges and phrases for the glossary's words."""

from typing import Any, NamedTuple

from django import template
from django.utils.html import format_html

from reviews.rules.record import phrases
from reviews.rules.vocabulary import IMPORTED, Integrity, Outcome, RoundState
from reviews.templatetags.layout import words

register = template.Library()
register.filter("place", phrases.place)
register.filter("agreement", phrases.agreement)
register.filter("evidence", phrases.evidence)

_TONES = {
    "success": "accepted met done complete passing",
    "error": "blocker refused missing failed malformed not_run failing valid",
    "warning": "major unanswered partial degraded uncertain untriaged pending waived",
    "info": "minor feature open claimed resolved under_way",
}
_TONE_OF = {word: tone for tone, listed in _TONES.items() for word in listed.split()}


class Mark(NamedTuple):
    label: str
    tone: str = ""


@register.filter
def badge(word: object, count: int | None = None) -> str:
    mark = word if isinstance(word, Mark) else Mark(words(word), _TONE_OF.get(str(word), ""))
    label = mark.label if count is None else f"{count:,} {mark.label}"
    return format_html('<span class="badge {}">{}</span>', mark.tone, label) if label else ""


@register.filter
def standing(round: Any) -> Mark:
    """Of a row of `listed_rounds`, after `mark_stale`. This is the only place where a round turns green."""
    if round.state != RoundState.CLOSED:
        marks = {RoundState.RUNNING: Mark("Running", "info"), RoundState.TRIAGE: Mark("Waiting for triage", "warning")}
        return marks.get(round.state) or Mark(round.state.capitalize())
    label = words(round.outcome).capitalize()
    if round.policy_name == IMPORTED:
        return Mark(f"{label}, imported")
    if round.override_id:
        return Mark(f"Overridden: {label.lower()}{', stale' if round.stale else ''}", "warning")
    if round.stale or round.followed:
        return Mark(f"{label}, {'stale' if round.stale else 'overtaken'}")
    if round.integrity != Integrity.COMPLETE:
        return Mark(f"{label}, {words(round.integrity)}", "warning")
    return Mark(label, {Outcome.APPROVED: "success", Outcome.CHANGES_REQUESTED: "error"}.get(round.outcome, "warning"))
