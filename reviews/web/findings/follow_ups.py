"""The pages for what people do about a finding after its round."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from reviews.access import Access, require
from reviews.actions.decisions.deferrals import Choice, decide_deferred
from reviews.actions.decisions.follow_ups import add_note, follow_up, reopen_finding
from reviews.models import Finding
from reviews.queries.following.courses import followed_now
from reviews.queries.search import last_appearance
from reviews.rules.record import phrases
from reviews.web.actors import actor_of
from reviews.web.asking import ask, reason_field, text_field
from reviews.web.findings.pages import visible_finding
from reviews.web.forms.ticket_field import TicketField


def note(request: HttpRequest, id: int) -> HttpResponse:
    finding = _finding(request, id, Access.REVIEWER)
    return ask(
        request,
        {"text": text_field("Note", required=True, rows=5, max_length=10_000)},
        lambda given: add_note(actor_of(request), finding, given["text"]),
        title="Leave the note",
        explanation="It stays in the finding’s history, and the next round’s reviewers get it as a claim.",
        done="Your note is on the record.",
        **_on(finding),
    )


def assign(request: HttpRequest, id: int) -> HttpResponse:
    finding = _finding(request, id, Access.REVIEWER)
    now = followed_now([finding.pk])[finding.pk]
    fields = {
        "owner": forms.CharField(required=False, max_length=254, help_text="An account, its email address, or a team."),
        "due": _date_field("Due", "Left empty, the repository’s due time for its severity.", required=False),
        "link": forms.CharField(label="In your tracker", required=False, max_length=2_000, widget=forms.URLInput),
    }
    return ask(
        request,
        fields,
        lambda changed: follow_up(actor_of(request), finding, **changed),
        present={"owner": now.owner, "due": str(now.due or ""), "link": now.link},
        title="Save the follow-up",
        explanation="Its owner finds it in their inbox, and the backlog says how late it is.",
        done="Saved.",
        **_on(finding),
    )


def accept_risk(request: HttpRequest, id: int) -> HttpResponse:
    finding = _finding(request, id, Access.LEAD)
    return ask(
        request,
        {"accept_until": _date_field("Until", "The last day on which it is accepted."), "reason": reason_field()},
        lambda given: follow_up(actor_of(request), finding, **given),
        title="Accept the risk",
        explanation="It does not count as open until that day has passed. Then it is open again, and overdue.",
        done="The risk is accepted for now.",
        **_on(finding),
    )


def reopen(request: HttpRequest, id: int) -> HttpResponse:
    finding = _finding(request, id, Access.LEAD)

    def act(given: dict[str, Any]) -> None:
        route, stale = reopen_finding(actor_of(request), finding, given["reason"])
        messages.info(request, phrases.reopened(finding.key, route, [round.pk for round in stale]))

    return ask(
        request,
        {"reason": reason_field()},
        act,
        title="Reopen the finding",
        explanation="If it would have blocked, every verdict that rested on its dismissal goes stale, and a round "
        "that is under way is cancelled. After a merge it becomes a follow-up ticket.",
        done="",
        **_on(finding),
    )


def promote(request: HttpRequest, id: int) -> HttpResponse:
    finding = _finding(request, id, Access.REVIEWER)
    ticket = TicketField(initial=finding.seat.ticket.number, help_text="A number or a key. It is created if need be.")

    def act(given: dict[str, Any]) -> None:
        moved = decide_deferred(actor_of(request), finding, Choice.PROMOTE, given["reason"], ticket=given["ticket"])
        messages.info(
            request, f"It is now a work item, and the next round of {moved.seat.key} audits it as {moved.key}."
        )

    return ask(
        request,
        {"ticket": ticket, "reason": reason_field(required=False)},
        act,
        title="Promote the finding",
        explanation="It becomes a work item of the ticket that you choose, which is not approved until it is fixed.",
        done="",
        **_on(finding),
    )


def _date_field(label: str, help_text: str, *, required: bool = True) -> forms.Field:
    widget = forms.TextInput({"type": "date"})
    return forms.CharField(label=label, help_text=help_text, required=required, max_length=40, widget=widget)


def _finding(request: HttpRequest, id: int, needed: Access) -> Finding:
    actor = actor_of(request)
    finding = visible_finding(actor, id)
    require(actor, finding.seat.ticket.repository, needed)
    return finding


def _on(finding: Finding) -> dict[str, Any]:
    return {"about": f"{finding.key}: {last_appearance(finding).title}", "back": reverse("finding", args=[finding.pk])}
