"""Records on their way out. Each export is a stream that holds one record at a time."""

import io
import json
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from reviews.errors import Refusal
from reviews.formats.ci_reports import code_climate
from reviews.formats.markdown import verdict_markdown
from reviews.formats.markdown_work import tickets_markdown
from reviews.formats.sarif_export import SARIF_HEADER, sarif_run
from reviews.formats.spreadsheet import FINDING_COLUMNS, csv_lines, finding_rows
from reviews.rules.record.record import RoundRecord
from reviews.rules.record.sealing import content_digest, link
from reviews.rules.values import suggestion
from reviews.secrets.masking import mask

Document = dict[str, Any]
MEDIA_TYPES = {
    "intoto": "application/json",  # one round's verdict, signed
    "md": "text/markdown; charset=utf-8",
    "json": "application/json",
    "sarif": "application/sarif+json",
    "codeclimate": "application/json",  # the code quality report of GitLab
    "csv": "text/csv; charset=utf-8",
    "tickets": "text/markdown; charset=utf-8",  # the ticket recommendations alone, ready to file
}


@dataclass(frozen=True)
class Download:
    stem: str
    format: str
    chunks: Iterable[str]

    @property
    def file_name(self) -> str:
        if self.format in ("intoto", "codeclimate"):
            return f"{self.stem}.{self.format}.json"
        return f"{self.stem}-tickets.md" if self.format == "tickets" else f"{self.stem}.{self.format}"

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[self.format]


def known_format(format: str) -> str:
    if format not in MEDIA_TYPES:
        raise Refusal("unknown_format", f"There is no format '{format}'.{suggestion(format, list(MEDIA_TYPES))}")
    return format


def one_record(document: Document, format: str) -> Iterator[str]:
    if format == "json":
        return iter([json.dumps(document, indent=2) + "\n"])
    return many_records([document], format)


def many_records(documents: Iterable[Document], format: str, about: Document | None = None) -> Iterator[str]:
    """In JSON, the records stand under `rounds`, after the keys of `about`."""
    if format == "intoto":
        raise Refusal("unknown_format", "The format intoto signs the verdict of one round, so name a round.")
    if format == "json":
        return _json(about or {}, documents)
    # JSON is the sealed record, which has to stay whole. Release 1.0.0 did not mask what it sealed.
    return map(mask, _rendered(map(RoundRecord.model_validate, documents), format))


def _rendered(records: Iterable[RoundRecord], format: str) -> Iterator[str]:
    if format == "csv":
        yield from csv_lines(FINDING_COLUMNS, (row for record in records for row in finding_rows(record)))
    elif format == "codeclimate":
        yield code_climate(records)
    elif format == "sarif":
        yield from _opened(SARIF_HEADER, "runs", map(sarif_run, records))
        yield "}\n"
    else:
        render = tickets_markdown if format == "tickets" else lambda record: [verdict_markdown(record)]
        for position, part in enumerate(part for record in records for part in render(record)):
            yield ("\n---\n\n" if position else "") + part


def _json(about: Document, documents: Iterable[Document]) -> Iterator[str]:
    running = content_digest(about)

    def covered() -> Iterator[Document]:
        nonlocal running
        for document in documents:
            running = link(running, document["digest"])
            yield document

    yield from _opened(about, "rounds", covered())
    yield f', "digest": "{running}"}}\n'


def _opened(header: Document, key: str, items: Iterable[Document]) -> Iterator[str]:
    """An object up to the end of its list `key`, an item a line."""
    yield json.dumps(header | {key: []}).removesuffix("]}")
    for position, item in enumerate(items):
        yield (",\n" if position else "\n") + json.dumps(item)
    yield "\n]"


def record_schema() -> Document:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    required = ["format_version", "id", "seat", "round", "head", "state", "outcome", "assignments", "audit", "findings"]
    return dialect | RoundRecord.model_json_schema(mode="serialization") | {"required": required}


def zipped(files: Iterable[tuple[str, str]]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as opened:
        for name, text in files:
            opened.writestr(name, text)
    return archive.getvalue()
