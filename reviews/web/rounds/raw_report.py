"""What a reviewer handed back, as it came."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from reviews.errors import Conflict, NotFound
from reviews.web.paging import page_of
from reviews.web.rounds.overview import round_context

_REPORT_PAGE = 100_000  # characters


def report_page(request: HttpRequest, id: int, assignment: int) -> HttpResponse:
    context = round_context(request, id)
    round = context["round"]
    own = next((a for a in context["record"].assignments if a.id == assignment), None)
    if own is None:
        raise NotFound("unknown_assignment", f"Round {id} has no assignment {assignment}.")
    if not round.review_closed:
        raise Conflict("review_open", "Reports are shown once every reviewer is done, so that none sees another’s.")
    raw = round.assignments.values_list("report__raw__text", flat=True).get(pk=assignment) or ""
    page = page_of(request, range(0, len(raw), _REPORT_PAGE), 1)
    # Cut at white space, so that no secret is halved and escapes its mask.
    text = "".join(raw[_break(raw, start) : _break(raw, start + _REPORT_PAGE)] for start in page)
    return render(request, "rounds/report.html", context | {"assignment": own, "text": text, "page": page})


def _break(text: str, at: int) -> int:
    found = [place for mark in ("\n", ", ") if at and (place := text.find(mark, at, at + 5_000)) >= 0]
    return found[0] if found else at
