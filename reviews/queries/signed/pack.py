"""A period as one signed zip file, for an auditor who has neither the ledger nor any knowledge of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.template.loader import render_to_string
from django.utils import timezone

from reviews.access import Access, Actor, require, roles_in
from reviews.analytics.catalogue import TOPICS
from reviews.analytics.figures import Summary, Table, in_words
from reviews.analytics.selection import Selection
from reviews.analytics.summaries import figures_csv
from reviews.errors import Conflict, Forbidden, Refusal
from reviews.formats.signed.archives import README, signed_archive
from reviews.formats.signed.keys import key_id
from reviews.models import Repository
from reviews.queries.signed.pack_tables import exceptions_table, merged_table, rounds_table
from reviews.queries.snapshot import snapshot
from reviews.queries.verify import examine_ledger
from reviews.rules.text import counted, inert
from reviews.secrets.masking import mask

# The reports of the catalogue with which a pack begins, in this order.
REPORTS = ["merges", "dismissed", "panels", "access"]


@dataclass(frozen=True)
class _Section:
    name: str
    title: str
    question: str
    summary: Summary


def led_among(actor: Actor, repositories: list[Repository]) -> list[Repository]:
    roles = roles_in(actor, [repository.pk for repository in repositories])
    return [repository for repository in repositories if roles.get(repository.pk) is Access.LEAD]


def audit_pack(actor: Actor, selection: Selection, key_of: Callable[[], Ed25519PrivateKey]) -> bytes:
    """Of the repository that was named, or else of all that the actor leads. The key is asked for only if they may."""
    selection = _checked(actor, selection)
    key = key_of()
    with snapshot():
        checked = examine_ledger(selection.repositories)
        if checked.problems:
            raise Conflict("not_verified", f"Nothing was signed: the ledger does not verify. {checked.problems[0]}")
        sections = _sections(selection)
    today = timezone.localdate(timezone=selection.zone)
    context: dict[str, Any] = {
        "period": f"{selection.since} to {selection.until}",
        "zone": str(selection.zone),
        "repositories": ", ".join(repository.name for repository in selection.repositories),
        "samples": ", ".join(repository.name for repository in selection.repositories if repository.sample),
        "unfinished": selection.until and selection.until >= today,
        "made": f"{timezone.localtime(timezone=selection.zone):%Y-%m-%d %H:%M} by {actor.name}",
        "key": key_id(key.public_key()),
        "checked": f"{counted(checked.entries, 'entry', 'entries')} and {counted(checked.rows, 'row')}",
        "sections": [_shown(section) for section in sections],
    }
    files: dict[str, str] = {README: render_to_string("audit/readme.txt", context)}
    files["report.html"] = render_to_string("audit/report.html", context)
    for section in sections:
        for table in section.summary.tables:
            files[_sheet(section, table)] = "".join(map(mask, figures_csv(table.columns, table.rows)))
    files["checkpoints.txt"] = "".join(f"{mark}\n" for mark in checked.checkpoints)
    return signed_archive(files, key)


def _checked(actor: Actor, selection: Selection) -> Selection:
    led = selection.repositories if selection.repository else led_among(actor, selection.repositories)
    if not led and actor.is_admin:
        raise Refusal("no_repository", "The ledger has no repository yet, so there is nothing to audit.")
    if not led:
        raise Forbidden("role_required", f"An audit pack is for a lead, and {actor.name} leads no repository.")
    for repository in led:
        require(actor, repository, Access.LEAD, person=True)
    if not (selection.since and selection.until):
        raise Refusal("bad_filter", "An audit pack needs a quarter, or a first and a last day.")
    if selection.author or selection.reviewer or selection.policy:
        raise Refusal("bad_filter", "An audit pack leaves nothing out, so it takes no author, reviewer or policy.")
    return replace(selection, repositories=led)


def _sections(selection: Selection) -> list[_Section]:
    """What needs attention comes before the long lists."""
    topics = [TOPICS[name] for name in REPORTS]
    return [
        *(_Section(one.name, one.title, one.question, one.summary(selection)) for one in topics),
        _own("Exceptions", "Who set a rule aside, and why?", exceptions_table(selection)),
        _own("All that merged", "Which changes went in, and had they passed review?", merged_table(selection)),
        _own("All reviews", "Who reviewed each change, and who decided?", rounds_table(selection)),
    ]


def _own(title: str, question: str, table: Table) -> _Section:
    return _Section(table.key, title, question, Summary([], [table]))


def _sheet(section: _Section, table: Table) -> str:
    return f"{section.name}.csv" if table.key == section.name else f"{section.name}-{table.key}.csv"


def _shown(section: _Section) -> dict[str, Any]:
    headlines = [
        (one.column.label, in_words(one.figure, one.column.unit), one.alarming and one.figure.value)
        for one in section.summary.headlines
    ]
    tables = [{"table": one, "sheet": _sheet(section, one), "rows": _cells(one)} for one in section.summary.tables]
    return vars(section) | {"headlines": headlines, "tables": tables}


def _cells(table: Table) -> list[list[str]]:
    return [
        [
            inert(" ".join(mask(in_words(one, column.unit)).split()))
            for column, one in zip(table.columns, row, strict=True)
        ]
        for row in table.rows
    ]
