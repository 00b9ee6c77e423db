"""A round's audit: each earlier finding, its claimed resolution, the code then and now, and the seat's answer."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from reviews.access import Access, require
from reviews.actions.decisions.verdicts import answer_audit
from reviews.errors import NotFound
from reviews.models import Appearance
from reviews.queries.lookup import find_finding, find_round
from reviews.queries.rounds.outline import audit_entries
from reviews.rules.vocabulary import RoundState
from reviews.web.actors import actor_of
from reviews.web.asking import ask, choice_field, reason_field
from reviews.web.findings.excerpts import compared
from reviews.web.paging import page_of
from reviews.web.rounds.overview import round_context

_ORDER = ("unanswered", "refused", "accepted", "settled")


def audit(request: HttpRequest, id: int) -> HttpResponse:
    context = round_context(request, id)
    round = context["round"]
    entries = sorted(audit_entries(round, context["record"]), key=lambda entry: _ORDER.index(entry.status))
    page = page_of(request, entries, 20)
    seen = Appearance.objects.filter(
        finding__seat=round.seat_id, finding__key__in=[entry.finding for entry in page], round__lte=round
    )
    last = {one.finding.key: one for one in seen.select_related("finding").order_by("id")}
    takes_answers = round.state in (RoundState.CLOSED, RoundState.TRIAGE) and not (round.stale or round.followed)
    context |= {"page": page, "entries": [(entry, last.get(entry.finding)) for entry in page]}
    return render(request, "rounds/audit.html", context | {"takes_answers": takes_answers})


def then_and_now(request: HttpRequest, id: int, key: str) -> HttpResponse:
    round = find_round(actor_of(request), id)
    finding = find_finding(round.seat, key)
    seen = finding.appearances.select_related("revision__diff", "round").order_by("id")
    earlier = seen.filter(round__lt=round)
    # The round that raised it may have been voided since this one audited it.
    then = earlier.exclude(round__state=RoundState.VOID).last() or earlier.last() or seen.filter(round=round).last()
    if then is None:
        raise NotFound("unknown_finding", f"Round {id} does not audit {key}.")
    now = next((prior for prior in round.opening.profile.prior if prior.id == finding.key), None)
    context = {"round": round, "then": then} | compared(round, then, now)
    if "HX-Request" in request.headers:
        return render(request, "rounds/then_and_now_part.html", context)
    return render(request, "rounds/then_and_now.html", context | round_context(request, id))


def answer(request: HttpRequest, id: int, key: str) -> HttpResponse:
    actor = actor_of(request)
    round = find_round(actor, id)
    require(actor, round.repository, Access.REVIEWER)
    finding = find_finding(round.seat, key)
    choices = {"refused": "It is not addressed", "accepted": "It is addressed"}
    return ask(
        request,
        {"answer": choice_field("Your answer", choices), "reason": reason_field("What you checked")},
        lambda given: answer_audit(actor, round, key, given["answer"] == "accepted", given["reason"]),
        title="Answer the audit",
        about=f"{finding.key}: {finding.appearances.latest('id').title}",
        explanation="No reviewer answered for this finding, and silence is not acceptance.",
        done=f"Your answer on {finding.key} is on the record.",
        back=reverse("audit", args=[round.pk]),
    )
