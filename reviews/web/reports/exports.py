from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from reviews.access import visible_repositories
from reviews.actions.admin.signing_keys import present_key
from reviews.analytics.selection import select
from reviews.formats.exports import zipped
from reviews.models import Seat, Ticket
from reviews.queries.exports import export_dossier, export_round, export_selection, work_item_files
from reviews.queries.lookup import find_round
from reviews.queries.signed.pack import audit_pack, led_among
from reviews.queries.signed.statements import signed_verdict
from reviews.responses import streamed
from reviews.rules.quarters import quarter_dates, recent_quarters
from reviews.web.actors import actor_of
from reviews.web.reports.filters import filter_context, filters_checked

_QUARTERS_OFFERED = 21


@require_safe
def round(request: HttpRequest, id: int, format: str) -> HttpResponseBase:
    found = find_round(actor_of(request), id)
    return streamed(signed_verdict(found, present_key()) if format == "intoto" else export_round(found, format))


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
    actor, today = actor_of(request), timezone.localdate()
    context |= {"led": led_among(actor, list(visible_repositories(actor).order_by("name")))}
    return render(request, "reports/export.html", context | {"quarters": recent_quarters(today, _QUARTERS_OFFERED)})


@require_safe
def pack(request: HttpRequest) -> HttpResponse:
    actor, dates = actor_of(request), quarter_dates(request.GET.get("quarter", ""))
    selection = select(actor, dates | {"repository": request.GET.get("repository")})
    name = content_disposition_header(True, f"audit-{dates['since']}-{dates['until']}.zip")
    content = audit_pack(actor, selection, present_key)
    return HttpResponse(content, content_type="application/zip", headers={"Content-Disposition": name})
