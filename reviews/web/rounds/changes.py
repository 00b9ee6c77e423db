"""A round's diff. The page lists the files; each loads as it comes into view, a part at a time."""

from typing import Any

from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from reviews.config import load_config
from reviews.errors import NotFound
from reviews.models import Appearance
from reviews.queries.findings import BATCH_ORDER
from reviews.queries.lookup import find_round
from reviews.queries.rounds.code import file_diff, round_before, since_last_round, stored_file, with_context
from reviews.queries.rounds.outline import assessed, outline
from reviews.rules.changes.diff import FileDiff
from reviews.rules.changes.files import ChangedFile, describe, paths_of
from reviews.rules.record import phrases
from reviews.rules.record.record import FindingRecord, RoundRecord
from reviews.web.actors import actor_of
from reviews.web.findings.highlighting import code_rows
from reviews.web.paging import page_of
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
    batch = Appearance.objects.current().filter(round=round)
    counts = dict(batch.values_list("path").annotate(Count("id")))
    others = sorted(counts.keys() - {"", *paths_of(files)})
    page = page_of(request, [*files, *(ChangedFile(path=path, old_path=path, status="unchanged") for path in others)])
    cards = [(file, sum(counts.get(path, 0) for path in {file.path, file.old_path})) for file in page]
    context |= {"page": page, "files": cards, "before": before, "since": since}
    if "" in counts and not page.previous:
        general, more = _findings(context["record"], batch.filter(path=""))
        context |= {"general": general, "more_findings": more}
    return render(request, "rounds/changes.html", context)


def changed_file(request: HttpRequest, id: int) -> HttpResponse:
    round, path = find_round(actor_of(request), id), request.GET.get("path", "")
    if before := round_before(round) if "since" in request.GET else None:
        diff = next(iter(since_last_round(round, before, [path])), None)
    else:
        diff = file_diff(round.revision.diff.text, path)
    batch = Appearance.objects.current().filter(round=round, path__in=[path, diff.old_path if diff else path])
    places = set(batch.values_list("path", "line"))
    if diff is None and not (path and places):
        raise NotFound("unknown_file", f"Round {id} does not change a file '{path}'.")
    file = stored_file(round, round.revision_id, path, diff)
    hunks = with_context(diff or FileDiff(path, path), file, {line for at, line in places if line and at == path})
    lines = [(None if at else hunk.heading, line) for hunk in hunks for at, line in enumerate(hunk.lines)]
    page = page_of(request, lines, _LINES_A_PART)
    rows = code_rows(file, [line for _, line in page])
    for row, (heading, _) in zip(rows, page, strict=True):
        row.heading = heading
    # A finding stands under its own line or above them all, and never under another's.
    by_line = {row.line.new: row for row in rows if row.line.new}
    homeless = {line for _, line in places if line} - {line.new for _, line in lines}
    here = Q(path=path, line__in=by_line)
    above = Q(line=None) | Q(line__in=homeless) | ~Q(path=path)
    record = outline(round)
    found, more = _findings(record, batch.filter(here if page.previous else here | above))
    context: dict[str, Any] = {"path": path, "diff": diff, "rows": rows, "page": page, "more_findings": more}
    context |= {"above": [], "panel": phrases.panel_size(record)}
    for finding_id, finding in found:
        if finding.path == path and (own := by_line.get(finding.line or 0)):
            own.findings.append((finding_id, finding))
            own.marked = True
        else:
            context["above"].append((finding_id, finding))
    if "HX-Request" in request.headers:
        return render(request, "rounds/file_part.html", context | {"round": round})
    return render(request, "rounds/file.html", round_context(request, id) | context)


def _findings(record: RoundRecord, chosen: QuerySet[Appearance]) -> tuple[list[tuple[int, FindingRecord]], bool]:
    """The weightiest, each with its id in the database, and whether there are more."""
    found = list(chosen.order_by(*BATCH_ORDER).values_list("id", "finding")[: _FINDINGS_A_PART + 1])
    findings = assessed(Appearance.objects.filter(pk__in=[pk for pk, _ in found]), record)
    return [(finding, findings[pk]) for pk, finding in found[:_FINDINGS_A_PART]], len(found) > _FINDINGS_A_PART
