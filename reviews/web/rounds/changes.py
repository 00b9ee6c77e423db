"""A round's diff. The page lists the files; each loads as it comes into view, a part at a time."""

from bisect import bisect_right
from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from reviews.config import load_config
from reviews.errors import NotFound
from reviews.models import Appearance, Round
from reviews.queries.findings import BATCH_ORDER
from reviews.queries.lookup import find_round
from reviews.queries.rounds.code import file_diff, round_before, since_last_round, stored_file
from reviews.queries.rounds.outline import assessed, outline
from reviews.rules.changes.files import describe
from reviews.rules.record import phrases
from reviews.web.actors import actor_of
from reviews.web.findings.highlighting import Row, code_rows
from reviews.web.paging import Page, page_of
from reviews.web.rounds.overview import round_context

_LINES_A_PART = 400
_FINDINGS_A_PART = 100


def changes(request: HttpRequest, id: int) -> HttpResponse:
    context = round_context(request, id)
    round, before = context["round"], round_before(context["round"])
    files = round.opening.profile.files
    if since := bool(before and "since" in request.GET):
        table = load_config().files
        files = [describe(file, table) for file in since_last_round(round, before)]  # type: ignore[arg-type]
    counts = dict(Appearance.objects.current().filter(round=round).values_list("path").annotate(Count("id")))
    page = page_of(request, files)
    context |= {"page": page, "files": [(file, counts.get(file.path)) for file in page]}
    return render(request, "rounds/changes.html", context | {"before": before, "since": since})


def changed_file(request: HttpRequest, id: int) -> HttpResponse:
    round, path = find_round(actor_of(request), id), request.GET.get("path", "")
    if before := round_before(round) if "since" in request.GET else None:
        diff = next(iter(since_last_round(round, before, [path])), None)
    else:
        diff = file_diff(round.revision.diff.text, path)
    if diff is None:
        raise NotFound("unknown_file", f"Round {id} does not change a file '{path}'.")
    lines = [(None if at else hunk.heading, line) for hunk in diff.hunks for at, line in enumerate(hunk.lines)]
    page = page_of(request, lines, _LINES_A_PART)
    rows = code_rows(stored_file(round, round.revision_id, path, diff), [line for _, line in page])
    for row, (heading, _) in zip(rows, page, strict=True):
        row.heading = heading
    earlier = lines[: ((page.number or 1) - 1) * _LINES_A_PART]
    after = next((line.new for _, line in reversed(earlier) if line.new), 0)
    context = {"path": path, "diff": diff, "rows": rows, "page": page} | _place_findings(round, path, rows, page, after)
    if "HX-Request" in request.headers:
        return render(request, "rounds/file_part.html", context | {"round": round})
    return render(request, "rounds/file.html", round_context(request, id) | context)


def _place_findings(round: Round, path: str, rows: list[Row], page: Page, after: int) -> dict[str, Any]:
    """Each goes under its line, or the nearest above. Those of lines up to `after` belong to an earlier part."""
    numbered = [row for row in rows if row.line.new]
    numbers = [row.line.new or 0 for row in numbered]
    here = Q(line__gt=after) & (Q(line__lte=max(numbers, default=after)) if page.next else Q())
    inside = Appearance.objects.current().filter(here if page.previous else here | Q(line=None), round=round, path=path)
    found = list(inside.order_by(*BATCH_ORDER).values_list("id", "finding")[: _FINDINGS_A_PART + 1])
    if not found:
        return {}
    record, above = outline(round), []
    findings = assessed(Appearance.objects.filter(pk__in=[pk for pk, _ in found]), record)
    for pk, finding_id in found[:_FINDINGS_A_PART]:
        finding = findings[pk]
        if at := bisect_right(numbers, finding.line or 0):
            numbered[at - 1].findings.append((finding_id, finding))
            numbered[at - 1].marked |= numbers[at - 1] == finding.line
        else:
            above.append((finding_id, finding))
    return {"above": above, "more_findings": len(found) > _FINDINGS_A_PART, "panel": phrases.panel_size(record)}
