"""What the triage form posts. Every button first saves, as drafts, the fields that the person changed on that page."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from reviews.access import Access, Actor, require
from reviews.actions.decisions.drafts import discard_drafts, is_weaker, save_drafts, submit_drafts
from reviews.actions.decisions.regroup import merge_findings, split_finding, undo_regrouping
from reviews.actions.decisions.triage import batch_version, refuse_batch
from reviews.errors import Conflict, Refusal
from reviews.models import Round
from reviews.queries.drafts import drafted_batch, drafts_on, narrowed, tally
from reviews.queries.lookup import find_round
from reviews.rules.labels import ROUTES
from reviews.rules.text import clean, counted, listed
from reviews.rules.vocabulary import RoundState
from reviews.web.actors import actor_of
from reviews.web.asking import ask
from reviews.web.forms.drafts import Draft
from reviews.web.paging import whole_number


def note_draft(request: HttpRequest, round: Round) -> Draft:
    return Draft(request, reverse("triage", args=[round.pk]))


def filters_in(given: QueryDict) -> dict[str, str]:
    return {name: clean(given.get(name, ""))[:200] for name in ("q", "severity", "reviewer", "only")}


@require_POST
def drafts(request: HttpRequest, id: int) -> HttpResponse:
    """The script saves each decision as it is made, and gets the tally back."""
    actor = actor_of(request)
    round = find_round(actor, id)
    _save(request, round)
    moved_on = round.state != RoundState.TRIAGE or _version(request.POST) != batch_version(round)
    context = {"tally": tally(drafted_batch(round, actor.user_id)), "moved_on": moved_on, "round": round}
    return render(request, "triage/tally.html", context)


def discard(request: HttpRequest, id: int) -> HttpResponse:
    actor = actor_of(request)
    round = find_round(actor, id)
    require(actor, round.repository, Access.REVIEWER)
    count = counted(drafts_on(round, actor.user_id).count(), "draft")

    def act(given: object) -> None:
        discard_drafts(actor, round)
        note_draft(request, round).discard()

    return ask(
        request,
        {},
        act,
        title="Discard my drafts",
        about=round.title,
        explanation=f"You have {count} in this batch. They and your note go for good. Splits and merges stay.",
        done="Your drafts are discarded.",
        back=reverse("triage", args=[round.pk]),
    )


def take_post(request: HttpRequest, round: Round) -> HttpResponse:
    actor, sent = actor_of(request), request.POST
    _save(request, round)
    view = filters_in(sent) | {name: sent.get(name, "") for name in ("page", "show", "after", "before")}
    try:
        if sent.get("do") in ("submit", "refuse"):
            _decide(request, actor, round)
            return redirect("round", round.pk)
        regrouped = _version(sent) != batch_version(round)
        view |= _edit(request, actor, round)
        if regrouped:
            messages.warning(request, "Somebody has split, merged or added findings since you opened this batch.")
    except Refusal as refusal:
        messages.error(request, f"{refusal.message} Your drafts are kept.")
    return redirect(f"{reverse('triage', args=[round.pk])}?{urlencode({k: v for k, v in view.items() if v})}")


def _save(request: HttpRequest, round: Round) -> None:
    """A field comes with `saved:NAME`, what it held when it was last saved. One that still holds that is left alone."""
    sent = {name: value for name, value in request.POST.dict().items() if isinstance(value, str)}
    changed = {name: value for name, value in sent.items() if sent.get(f"saved:{name}") != value}
    edits: dict[str, dict[str, str]] = {}
    for name, value in changed.items():
        field, _, key = name.partition(":")
        if field == "route" and value not in ROUTES:
            raise Refusal("bad_disposition", f"A disposition is one of {', '.join(ROUTES)}.")
        if field in ("route", "reason"):
            edits.setdefault(clean(key), {})[field] = value
    save_drafts(actor_of(request), round, edits)
    if "note" in changed:
        note_draft(request, round).keep({"note": changed["note"]})


def _decide(request: HttpRequest, actor: Actor, round: Round) -> None:
    draft, version = note_draft(request, round), _version(request.POST)
    note = draft.fields().get("note", "")
    if request.POST["do"] == "submit":
        _refuse_unseen(request.POST, actor, round)
        submit_drafts(actor, round, version, note)
    else:
        refuse_batch(actor, round, note, version=version)
        discard_drafts(actor, round)
    draft.discard()


def _refuse_unseen(sent: QueryDict, actor: Actor, round: Round) -> None:
    """A page must not let a finding through that it shows as holding the change back."""
    drafted = drafted_batch(round, actor.user_id).values_list("finding__key", "route")
    shown = {key: (route, sent.get(f"route:{key}", "")) for key, route in drafted}
    if lower := [key for key, (route, seen) in shown.items() if seen in ROUTES and is_weaker(route, seen)]:
        raise Conflict("stale_batch", f"That page was out of date about {listed(lower)}. Look at the batch again.")


def _edit(request: HttpRequest, actor: Actor, round: Round) -> dict[str, str]:
    """Whatever a button does short of deciding the batch. Returns how the view changes."""
    sent, version = request.POST, _version(request.POST)
    selected, reason = [clean(key) for key in sent.getlist("selected")], sent.get("bulk_reason", "")
    if key := sent.get("split"):
        positions = [number for text in sent.getlist("move") if (number := whole_number(text)) is not None]
        new = split_finding(actor, round, key, positions, reason, version=version)
        messages.info(request, f"{new} was split off {key}.")
        return {"show": new}
    if sent.get("do") == "merge":
        kept = merge_findings(actor, round, selected, reason, version=version)
        messages.info(request, f"Merged into {kept}.")
        return {"show": kept}
    if regrouping := whole_number(sent.get("undo")):
        undone = undo_regrouping(actor, round, regrouping, version=version)
        messages.info(request, f"The {undone.kind} of {undone.into[0]} is undone.")
        return {"show": undone.into[0]}
    if (route := sent.get("bulk", "")) in ROUTES:
        batch = narrowed(drafted_batch(round, actor.user_id), filters_in(sent))
        rows = batch if "everything" in sent else batch.filter(finding__key__in=selected)
        if not (keys := list(rows.values_list("finding__key", flat=True))):
            raise Refusal("nothing_selected", "Select some findings first.")
        save_drafts(actor, round, dict.fromkeys(keys, {"route": route} | ({"reason": reason} if reason else {})))
        messages.info(request, f"Drafted {counted(len(keys), 'finding')} as “{ROUTES[route]}”.")
    return {"page": ""} if sent.get("do") == "filter" else {}


def _version(sent: QueryDict) -> int:
    """A form without one matches no batch."""
    return whole_number(sent.get("version")) or -1
