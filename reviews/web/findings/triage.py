"""Triage. The page is one form, and every button first saves what it shows as the person's drafts."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from reviews.access import Access, Actor, require
from reviews.actions.decisions.drafts import discard_drafts, save_drafts, submit_drafts
from reviews.actions.decisions.regroup import merge_findings, split_finding
from reviews.actions.decisions.triage import Amendment, batch_version, refuse_batch
from reviews.errors import NotFound, Refusal
from reviews.models import Appearance, Round
from reviews.queries.drafts import drafted_batch, narrowed, tally, unused_drafts
from reviews.queries.lookup import find_round
from reviews.queries.rounds.outline import assessed, outline
from reviews.rules.text import clean, counted
from reviews.rules.vocabulary import RoundState, Route, Severity, Stage
from reviews.web.actors import actor_of
from reviews.web.findings.excerpts import finding_in_full
from reviews.web.findings.shortcuts import SHORTCUTS
from reviews.web.paging import page_of, whole_number
from reviews.web.rounds.overview import round_context

_FILTERS = ("q", "severity", "reviewer", "only")
_ROUTES = {str(route): route.replace("_", " ").capitalize() for route in Route}
_ONLY = {
    "changed": "Changed by me",
    **_ROUTES,
    "in_scope": "In scope",
    "out_of_scope": "Out of scope",
    "agreed": "Raised by several",
}


def triage(request: HttpRequest, id: int) -> HttpResponse:
    actor = actor_of(request)
    if request.method == "POST":
        return _act(request, actor, find_round(actor, id))
    context = round_context(request, id)
    round, record = context["round"], context["record"]
    if round.state != RoundState.TRIAGE or not context["may"]["reviewer"]:
        page = page_of(request, unused_drafts(round, actor.user_id))
        return render(request, "triage/over.html", context | {"page": page})
    # Read first: a batch that changes while the page is built is then refused, not decided unseen.
    version = batch_version(round)
    batch, filters = drafted_batch(round, actor.user_id), _filters(request.GET)
    page = page_of(request, narrowed(batch, filters).values("id", "finding", "route", "draft_reason"))
    findings = assessed(Appearance.objects.filter(pk__in=[row["id"] for row in page]), record)
    rows = [row | {"record": findings[row["id"]]} for row in page]
    current = next((row for row in rows if row["record"].id == request.GET.get("show")), rows[0] if rows else None)
    context |= {
        "version": version,
        "page": page,
        "batch": rows,
        "current": current,
        "tally": tally(batch),
        "filters": filters,
        "routes": _ROUTES,
        "severities": list(Severity),
        "only": _ONLY,
        "reviewers": list(dict.fromkeys(a.reviewer for a in record.assignments if a.stage is not Stage.CHECK)),
        "shortcuts": SHORTCUTS,
        "note": request.session.pop("triage_note", ""),
    }
    if current:
        context |= finding_in_full(round, record, _seen(round, current["id"]))
    return render(request, "triage/batch.html", context)


def pane(request: HttpRequest, id: int, appearance: int) -> HttpResponse:
    round = find_round(actor_of(request), id)
    return render(request, "triage/pane.html", finding_in_full(round, outline(round), _seen(round, appearance)))


@require_POST
def drafts(request: HttpRequest, id: int) -> HttpResponse:
    """The script saves each decision as it is made, and gets the tally back."""
    actor = actor_of(request)
    round = find_round(actor, id)
    save_drafts(actor, round, _drafts_in(request.POST))
    moved_on = round.state != RoundState.TRIAGE or _version(request.POST) != batch_version(round)
    context = {"tally": tally(drafted_batch(round, actor.user_id)), "moved_on": moved_on, "round": round}
    return render(request, "triage/tally.html", context)


def _act(request: HttpRequest, actor: Actor, round: Round) -> HttpResponse:
    require(actor, round.repository, Access.REVIEWER, person=True)
    sent = request.POST
    save_drafts(actor, round, _drafts_in(sent))
    view = _filters(sent) | {"page": sent.get("turn") or sent.get("page", ""), "show": sent.get("show", "")}
    try:
        if sent.get("do") in ("submit", "refuse"):
            _decide(actor, round, sent)
            return redirect("round", round.pk)
        regrouped = _version(sent) != batch_version(round)
        view |= _edit(request, actor, round)
        if regrouped:
            messages.warning(request, "Somebody has split, merged or added findings since you opened this batch.")
    except Refusal as refusal:
        messages.error(request, f"{refusal.message} Your drafts are kept.")
    if note := sent.get("note"):
        request.session["triage_note"] = clean(note)
    return redirect(f"{reverse('triage', args=[round.pk])}?{urlencode({k: v for k, v in view.items() if v})}")


def _decide(actor: Actor, round: Round, sent: QueryDict) -> None:
    if sent["do"] == "submit":
        submit_drafts(actor, round, _version(sent), sent.get("note", ""))
    else:
        refuse_batch(actor, round, sent.get("note", ""), version=_version(sent))
        discard_drafts(actor, round)


def _edit(request: HttpRequest, actor: Actor, round: Round) -> dict[str, str]:
    """Whatever a button does short of deciding the batch. Returns how the view changes."""
    sent = request.POST
    selected, reason = [clean(key) for key in sent.getlist("selected")], sent.get("bulk_reason", "")
    if key := sent.get("split"):
        positions = [number for text in sent.getlist("move") if (number := whole_number(text)) is not None]
        new = split_finding(actor, round, key, positions, reason, version=_version(sent))
        messages.info(request, f"{new} was split off {key}. Undo does not reverse that: select both, and merge them.")
        return {"show": new}
    if (route := sent.get("bulk", "")) in _ROUTES:
        batch = narrowed(drafted_batch(round, actor.user_id), _filters(sent))
        rows = batch if "everything" in sent else batch.filter(finding__key__in=selected)
        earlier = dict(rows.values_list("finding__key", "draft_reason"))
        if not earlier:
            raise Refusal("nothing_selected", "Select some findings first.")
        save_drafts(actor, round, {key: Amendment(Route(route), reason or why or "") for key, why in earlier.items()})
        messages.info(request, f"Drafted {counted(len(earlier), 'finding')} as {_ROUTES[route].lower()}.")
    match sent.get("do"):
        case "merge":
            kept = merge_findings(actor, round, selected, reason, version=_version(sent))
            messages.info(
                request, f"Merged into {kept}. Undo does not reverse that: tick its observations, and split them off."
            )
            return {"show": kept}
        case "reset":
            discard_drafts(actor, round)
        case "filter":
            return {"page": ""}
    return {}


def _drafts_in(sent: QueryDict) -> dict[str, Amendment | None]:
    """A row that was left as proposed is no draft, even if the proposal has changed since it was shown."""
    drafts = {}
    for name in sent:
        if (key := name.removeprefix("route:")) != name:
            if sent[name] not in _ROUTES:
                raise Refusal("bad_disposition", f"A disposition is one of {', '.join(_ROUTES)}.")
            draft = Amendment(Route(str(sent[name])), sent.get(f"reason:{key}", ""))
            drafts[clean(key)] = draft if draft.reason or draft.route != sent.get(f"proposed:{key}") else None
    return drafts


def _filters(given: QueryDict) -> dict[str, Any]:
    return {name: clean(given.get(name, ""))[:200] for name in _FILTERS}


def _version(sent: QueryDict) -> int:
    """A form without one matches no batch."""
    return whole_number(sent.get("version")) or -1


def _seen(round: Round, appearance: int) -> Appearance:
    if seen := round.appearances.select_related("revision__diff").filter(pk=appearance).first():
        return seen
    raise NotFound("unknown_finding", f"Round {round.pk} has no such finding.")
