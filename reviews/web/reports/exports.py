from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from reviews.access import visible_repositories
from reviews.analytics.selection import select
from reviews.formats.exports import zipped
from reviews.models import Seat, Ticket
from reviews.queries.exports import export_dossier, export_round, export_selection, work_item_files
from reviews.queries.lookup import find_round
from reviews.responses import streamed
from reviews.web.actors import actor_of
from reviews.web.reports.filters import filter_context, filters_checked


@require_safe
def round(request: HttpRequest, id: int, format: str) -> HttpResponseBase:
    return streamed(export_round(find_round(actor_of(request), id), format))


@require_safe
def dossier(request: HttpRequest, id: int) -> HttpResponseBase:
    seat = get_object_or_404(Seat, pk=id, ticket__repository__in=visible_repositories(actor_of(request)))
    return streamed(export_dossier(seat, request.GET.get("format", "md")))


@require_safe
def work_items(request: HttpRequest, id: int) -> HttpResponse:
    ticket = get_object_or_404(Ticket, pk=id, repository__in=visible_repositories(actor_of(request)))
    headers = {"Content-Disposition": f'attachment; filename="work-items-{ticket.number}.zip"'}
    return HttpResponse(zipped(work_item_files(ticket)), content_type="application/zip", headers=headers)


@require_safe
@filters_checked
def date_range(request: HttpRequest) -> HttpResponseBase:
    selection = select(actor_of(request), request.GET, recent=True)
    if format := request.GET.get("format"):
        return streamed(export_selection(selection, format))
    context = filter_context(request, selection, "export") | {"rounds": selection.with_void().count()}
    return render(request, "reports/export.html", context)
