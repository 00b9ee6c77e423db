"""A ticket: its text, its seats' timelines, its work items and its dossier, and what can be done to each."""

from typing import Any

from django import forms
from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from reviews.access import Access, require
from reviews.actions.decisions.resolutions import mark_work_item
from reviews.actions.decisions.seats import retire_seat, vacate_seat
from reviews.actions.pipeline.artifacts import replace_artifact
from reviews.actions.tickets import save_ticket
from reviews.errors import NotFound
from reviews.models import Appearance, Seat, Ticket, WorkItemMark
from reviews.queries.findings import BATCH_ORDER
from reviews.queries.lookup import find_repository, find_seat, find_ticket, ticket_text
from reviews.queries.rounds.lists import listed_rounds, mark_stale
from reviews.queries.search import finding_rows, last_seen
from reviews.queries.seats.timelines import seat_timelines
from reviews.queries.seats.work import with_states
from reviews.rules.changes.criteria import one_a_line
from reviews.web.actors import actor_of, may
from reviews.web.asking import ask, choice_field, reason_field, text_field
from reviews.web.paging import page_of
from reviews.web.rounds.overview import is_at_cap, review_again

_SIZE = 25


def ticket_page(request: HttpRequest, name: str, number: str) -> HttpResponse:
    ticket = _ticket(request, name, number, Access.VIEWER)
    rounds = page_of(request, listed_rounds().filter(ticket=ticket).order_by("-id"), _SIZE, "rounds")
    mark_stale(rounds)
    timelines = seat_timelines(ticket, rounds.items)
    seats = ticket.seats.annotate(
        generation=Max("generations__number"), artifact_count=Count("artifacts", distinct=True)
    ).order_by("id")
    items = ticket.work_items.select_related("finding", "round").order_by("number")
    work = page_of(request, items, _SIZE, "work")
    seen = last_seen(Appearance.objects.filter(round__ticket=ticket)).order_by(*BATCH_ORDER)
    dossier = page_of(request, seen.values_list("id", flat=True), _SIZE, "findings")
    context = {
        "ticket": ticket,
        "text": ticket_text(ticket),
        "first_title": listed_rounds().filter(ticket=ticket).order_by("id").values_list("title", flat=True).first(),
        "may": may(request, ticket.repository),
        "rounds": rounds,
        "review_again": review_again(rounds.items[0]) if rounds else "",
        "capped": rounds and not rounds.previous and is_at_cap(rounds.items[0]) and rounds.items[0],
        "seats": [(seat, timelines.get(seat.pk, [])) for seat in seats],
        "work": work,
        "work_states": with_states(work.items),
        "dossier": dossier,
        "rows": finding_rows(dossier.items),
    }
    return render(request, "ticket.html", context)


def edit(request: HttpRequest, name: str, number: str) -> HttpResponse:
    ticket = _ticket(request, name, number, Access.REVIEWER)
    text = ticket_text(ticket)

    def act(changed: dict[str, Any]) -> None:
        # Criteria that were left as they were follow the body.
        criteria = one_a_line(changed.pop("criteria")) if "criteria" in changed else None
        save_ticket(actor_of(request), ticket.repository, number, criteria=criteria, **changed)

    fields = {
        "title": forms.CharField(required=False, max_length=500),
        "reference": forms.CharField(required=False, max_length=100, help_text="Such as ABC-123."),
        "body": text_field("Description", "Markdown.", rows=8),
        "criteria": text_field("Acceptance criteria", "One a line.", rows=5),
    }
    present = {name: getattr(text, name) for name in fields} | {"criteria": "\n".join(text.criteria)}
    explanation = "Later rounds are given the new text. Earlier ones keep what they had."
    texts = {"title": "Save the ticket", "explanation": explanation, "done": "Saved."}
    return ask(request, fields, act, present=present, **texts, **_on(ticket))


def mark(request: HttpRequest, name: str, number: str, item: int) -> HttpResponse:
    ticket = _ticket(request, name, number, Access.REVIEWER)
    work = ticket.work_items.filter(number=item).first()
    if work is None:
        raise NotFound("unknown_work_item", f"Ticket {number} has no work item {item}.")
    kinds = {"under_way": "Under way", "blocked": "Blocked, which needs a reason", "open": "Open"}
    if may(request, ticket.repository)["lead"]:
        kinds["waived"] = "Waived, which needs a reason"
    return ask(
        request,
        {"kind": choice_field("State", kinds), "reason": reason_field(required=False)},
        lambda given: mark_work_item(actor_of(request), work, WorkItemMark.Kind(given["kind"]), given["reason"]),
        title="Mark the work item",
        explanation="Work under way holds up the next round. A waived item does not, and is audited all the same.",
        done=f"Work item {item} is marked.",
        **_on(ticket, f"Work item {item}: {work.title}"),
    )


def retire(request: HttpRequest, name: str, number: str, surface: str) -> HttpResponse:
    seat = _seat(request, name, number, surface, Access.LEAD)
    return ask(
        request,
        {"reason": reason_field("Cause")},
        lambda given: retire_seat(actor_of(request), seat, given["reason"]),
        title="Retire the seat",
        explanation="A new generation inherits the dossier and reads everything again. Live rounds are cancelled.",
        done="The seat has a new generation.",
        **_on(seat.ticket, seat.key),
    )


def vacate(request: HttpRequest, name: str, number: str, surface: str) -> HttpResponse:
    seat = _seat(request, name, number, surface, Access.LEAD)
    return ask(
        request,
        {"reason": reason_field("Cause")},
        lambda given: vacate_seat(actor_of(request), seat, given["reason"]),
        title="Mark the seat vacant",
        explanation="For earlier rounds that are known of and cannot be rebuilt. The next round reads everything.",
        done="The seat is vacant.",
        **_on(seat.ticket, seat.key),
    )


def replace(request: HttpRequest, name: str, number: str, surface: str) -> HttpResponse:
    seat = _seat(request, name, number, surface, Access.REVIEWER)
    artifacts = {str(artifact.pk): artifact for artifact in seat.artifacts.filter(replacement=None).order_by("id")}
    names = {pk: artifact.name for pk, artifact in artifacts.items()}
    return ask(
        request,
        {
            "old": forms.ChoiceField(label="Replace", choices=names),
            "new": forms.ChoiceField(label="With", choices=names, initial=next(reversed(names), None)),
            "reason": reason_field(),
        },
        lambda given: replace_artifact(
            actor_of(request), artifacts[given["old"]], artifacts[given["new"]], given["reason"]
        ),
        title="Replace the artifact",
        explanation="The new one takes over the findings of the old one, and its next round reads everything.",
        done="Replaced.",
        **_on(seat.ticket, seat.key),
    )


def _ticket(request: HttpRequest, name: str, number: str, needed: Access) -> Ticket:
    actor = actor_of(request)
    repository = find_repository(actor, name)
    require(actor, repository, needed)
    return find_ticket(repository, number)


def _seat(request: HttpRequest, name: str, number: str, surface: str, needed: Access) -> Seat:
    return find_seat(_ticket(request, name, number, needed).repository, f"{surface}/{number}")


def _on(ticket: Ticket, about: str = "") -> dict[str, Any]:
    name = ticket.repository.name
    return {"about": about or f"{name}, ticket {ticket.number}", "back": reverse("ticket", args=[name, ticket.number])}
