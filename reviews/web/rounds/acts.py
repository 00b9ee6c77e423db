"""What people can do about a round, each on a page that says what will follow."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from reviews.access import Access, Actor, require
from reviews.actions.decisions.seats import grant_round, void_round
from reviews.actions.decisions.submissions import add_addendum
from reviews.actions.decisions.verdicts import override_verdict, settle_escalation
from reviews.actions.opening.retry import retry_round
from reviews.actions.pipeline.cancel import cancel_round
from reviews.models import Round
from reviews.queries.lookup import find_round
from reviews.queries.rounds.outline import outline
from reviews.rules.text import clean
from reviews.rules.vocabulary import AssignmentState, Stage
from reviews.web.actors import actor_of
from reviews.web.asking import ask, choice_field, file_or_text, reason_field, text_field


@require_POST
def retry(request: HttpRequest, id: int) -> HttpResponse:
    actor = actor_of(request)
    return redirect("round", retry_round(actor, find_round(actor, id), clean(request.POST.get("reviewer", ""))).pk)


def cancel(request: HttpRequest, id: int) -> HttpResponse:
    return _ask(
        request,
        _round(request, id, Access.REVIEWER),
        {"reason": reason_field(required=False)},
        lambda actor, round, given: cancel_round(actor, round, given["reason"]),
        title="Cancel the round",
        explanation="Its reviewers stop and it gets no verdict. Findings that it has are carried into the next round.",
        done="The round is cancelled.",
    )


def override(request: HttpRequest, id: int) -> HttpResponse:
    round = _round(request, id, Access.LEAD)
    texts = {
        "title": "Override the verdict",
        "explanation": "This one revision may pass. The computed outcome, your reason and all that you waive stay "
        "beside it everywhere.",
        "done": "The verdict is overridden.",
    }
    if outline(round).is_sign_off:
        explanation = "Nothing holds this revision back but its sensitive paths, so your word is no override."
        texts = {"title": "Sign off", "explanation": explanation, "done": "You have signed it off."}
    return _ask(
        request,
        round,
        {"reason": reason_field()},
        lambda actor, round, given: override_verdict(actor, round, given["reason"]),
        **texts,
    )


def settle(request: HttpRequest, id: int) -> HttpResponse:
    choices = {
        "revise": "Request the revision",
        "hold": "Hold it",
        "abandon": "Abandon the change, which closes its pull request",
        "merge": "Merge anyway, which is an override",
    }
    return _ask(
        request,
        _round(request, id, Access.LEAD),
        {"choice": choice_field("Decision", choices), "reason": reason_field()},
        lambda actor, round, given: settle_escalation(actor, round, given["choice"], given["reason"]),
        title="Settle the escalation",
        explanation="The rules could not decide this round, so a lead does.",
        done="Your decision is on the record.",
    )


def void(request: HttpRequest, id: int) -> HttpResponse:
    return _ask(
        request,
        _round(request, id, Access.LEAD),
        {"reason": reason_field("Cause")},
        lambda actor, round, given: void_round(actor, round, given["reason"]),
        title="Void the round",
        explanation="It leaves the dossier and the round count, together with its retries. It stays readable, marked "
        "as void. This cannot be undone.",
        done="The round is void.",
    )


def grant(request: HttpRequest, id: int) -> HttpResponse:
    return _ask(
        request,
        _round(request, id, Access.LEAD),
        {"reason": reason_field()},
        lambda actor, round, given: grant_round(actor, round, given["reason"]),
        title="Grant one more round",
        explanation="This change has used all the rounds that its policy allows.",
        done="One more round may start.",
    )


def addendum(request: HttpRequest, id: int) -> HttpResponse:
    round = _round(request, id, Access.REVIEWER)
    reported = round.assignments.filter(stage=Stage.REVIEW, state=AssignmentState.REPORTED).order_by("id")
    example = '{"findings": [{"title": "…", "path": "src/a.py", "line": 12, "severity": "major"}]}'
    return _ask(
        request,
        round,
        {
            "reviewer": forms.ChoiceField(choices={name: name for name in reported.values_list("reviewer", flat=True)}),
            "file": forms.FileField(label="Report", required=False),
            "text": text_field("Or paste it", f"In any report format, such as `{example}`", rows=8),
        },
        lambda actor, round, given: add_addendum(
            actor, round, given["reviewer"], file_or_text(given["file"], given["text"], "report_bytes")
        ),
        title="Add an addendum",
        explanation="Findings that a reviewer made later, on the same revision. The verdict is issued again.",
        done="The addendum is part of the round.",
    )


def _round(request: HttpRequest, id: int, needed: Access) -> Round:
    actor = actor_of(request)
    round = find_round(actor, id)
    require(actor, round.repository, needed)
    return round


def _ask(
    request: HttpRequest,
    round: Round,
    fields: dict[str, forms.Field],
    act: Callable[[Actor, Round, dict[str, Any]], object],
    **texts: Any,
) -> HttpResponse:
    about, back = f"{round.generation.key}, round {round.number}: {round.title}", reverse("round", args=[round.pk])
    return ask(request, fields, lambda given: act(actor_of(request), round, given), about=about, back=back, **texts)
