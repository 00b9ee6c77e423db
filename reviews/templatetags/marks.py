"""Badges and phrases for the glossary's words."""

from typing import Any, NamedTuple

from django import template
from django.utils.html import format_html

from reviews.rules.following.sign_off import is_sign_off
from reviews.rules.labels import INTEGRITIES, ROUTES, STATUSES
from reviews.rules.record import phrases
from reviews.rules.vocabulary import IMPORTED, Integrity, Outcome, RoundState
from reviews.templatetags.layout import words

register = template.Library()
register.filter("place", phrases.place)
register.filter("agreement", phrases.agreement)
register.filter("evidence", phrases.evidence)
register.filter("amendment", phrases.amendment)
register.filter("verification", phrases.verification)
register.filter("other_words", phrases.other_words)
register.filter("known", phrases.known)
register.filter("grades", phrases.grades)

_TONES = {
    "success": "accepted met done complete passing",
    "error": "blocker refused missing failed malformed not_run failing valid",
    "warning": "major unanswered partial degraded uncertain untriaged pending waived blocked",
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
def who(act: Any) -> str:
    """Of an act or a resolution in a record."""
    return phrases.who(act.by, act.by_kind, author=getattr(act, "by_author", False))


@register.filter
def plain(route: object) -> str:
    return ROUTES.get(str(route), "")


@register.filter
def route(name: object) -> str:
    return badge(Mark(plain(name), _TONE_OF.get(str(name), "")))


@register.filter
def status(name: object) -> str:
    """Of a row of `finding_rows`."""
    return badge(Mark(STATUSES.get(str(name)) or words(name).capitalize(), _TONE_OF.get(str(name), "")))


@register.filter
def integrity(name: object) -> str:
    return INTEGRITIES.get(str(name), "")


@register.filter
def standing(round: Any) -> Mark:
    """Of a row of `listed_rounds`, after `mark_stale`. This is the only place where a round turns green."""
    if round.state == RoundState.TRIAGE and round.stale:
        return Mark("Stale: the head has moved")
    if round.state != RoundState.CLOSED:
        marks = {RoundState.RUNNING: Mark("Running", "info"), RoundState.TRIAGE: Mark("Waiting for triage", "warning")}
        return marks.get(round.state) or Mark(round.state.capitalize())
    label = words(round.outcome).capitalize()
    if round.policy_name == IMPORTED:
        return Mark(f"{label}, imported")
    overtaken = ", stale" if round.stale else ", overtaken" if round.followed else ""
    if is_sign_off(round.overridden_verdict):
        return Mark(f"Signed off{overtaken}", "" if overtaken else "success")
    if round.override_id:
        return Mark(f"Overridden: {label.lower()}{overtaken}", "" if overtaken else "warning")
    if overtaken:
        return Mark(label + overtaken)
    if round.integrity != Integrity.COMPLETE:
        return Mark(f"{label}, {integrity(round.integrity).lower()}", "warning")
    return Mark(label, {Outcome.APPROVED: "success", Outcome.CHANGES_REQUESTED: "error"}.get(round.outcome, "warning"))
