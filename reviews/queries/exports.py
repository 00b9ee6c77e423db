"""What can be exported. The caller has found it among what the actor may see."""

from collections.abc import Iterator
from itertools import chain

from django.db.models import Max, Min, QuerySet

from reviews.analytics.selection import Selection
from reviews.formats.exports import Download, known_format, many_records, one_record
from reviews.formats.markdown_work import dossier_overview, work_item_markdown
from reviews.formats.markup import text
from reviews.models import Round, Seat, Ticket
from reviews.queries.rounds.record import record_document, round_record, rounds
from reviews.queries.seats.dossier import dossier
from reviews.queries.seats.history import finished_rounds
from reviews.queries.seats.work import work_of
from reviews.rules.record.record import FORMAT_VERSION, RoundRecord, WorkItemRecord
from reviews.secrets.masking import mask

_IDS_AT_ONCE = 500


def export_round(round: Round, format: str) -> Download:
    return Download(f"round-{round.pk}", known_format(format), one_record(record_document(round), format))


def export_dossier(seat: Seat, format: str) -> Download:
    """The overview, and then the whole record of each of its rounds."""
    known_format(format)
    overview = dossier(seat, only_sealed=True).model_dump(mode="json")
    chunks = many_records(map(record_document, each_round(finished_rounds(seat))), format, overview)
    if format == "md":
        chunks = chain([mask(dossier_overview(overview)), "\n---\n\n"], chunks)
    return Download(f"dossier-{seat.surface}-{seat.ticket.number}", format, chunks)


def export_selection(selection: Selection, format: str) -> Download:
    """Every round, void ones too: this is the record, and no report."""
    about = {"format_version": FORMAT_VERSION, "filters": selection.filters_with_zone()}
    chunks = many_records(map(record_document, each_round(selection.with_void())), known_format(format), about)
    if format == "md":
        chunks = chain([f"# Rounds\n\n{text(selection.in_words())}.\n\n"], chunks)
    return Download(
        "-".join(["rounds", *(str(day) for day in (selection.since, selection.until) if day)]), format, chunks
    )


def work_item_files(ticket: Ticket) -> Iterator[tuple[str, str]]:
    """A name and a Markdown text for each."""
    record = RoundRecord()
    for work in work_of(ticket):
        item, key = work.item, work.item.finding.key
        if record.id != item.round_id:
            record = round_record(rounds().get(pk=item.round_id))
        raised_as = item.finding.promotion.decision.finding.key if hasattr(item.finding, "promotion") else key
        finding = next(one for one in (*record.findings, *reversed(record.superseded)) if one.id == raised_as)
        facts = WorkItemRecord(
            number=item.number, title=item.title, finding=key, round=record.round, parent=item.parent
        )
        yield f"{ticket.number}-{item.number:03}-{key}.md", work_item_markdown(facts, work.state, finding, record)


def each_round(chosen: QuerySet[Round], *, newest_first: bool = False) -> Iterator[Round]:
    """In the order of their ids, a few at a time, with no cursor held open while a slow client reads."""
    span = chosen.aggregate(first=Min("id"), last=Max("id"))
    starts = range(span["first"], span["last"] + 1, _IDS_AT_ONCE) if span["first"] else range(0)
    for start in reversed(starts) if newest_first else starts:
        ids = sorted(chosen.filter(pk__range=(start, start + _IDS_AT_ONCE - 1)).values_list("id", flat=True))
        for pk in reversed(ids) if newest_first else ids:
            yield rounds().get(pk=pk)
