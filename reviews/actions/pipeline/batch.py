"""Writing findings and their proposals. The caller holds the ticket's lock."""

from typing import NamedTuple

from django.db.models import Max

from reviews.actions.journal import Journal
from reviews.actions.pipeline.revisions import keep_files
from reviews.models import Appearance, Finding, Proposal, Round, Source, Supersession
from reviews.queries.findings import APPEARANCE_COLUMNS
from reviews.queries.following.recognition import anchors_of, recognise
from reviews.queries.rounds.checkouts import round_git
from reviews.rules.deciding import routing
from reviews.rules.deciding.batch import Draft, describe_finding
from reviews.rules.deciding.scope import ScopeMap
from reviews.rules.matching.tracking import Place
from reviews.rules.record.packet import Packet
from reviews.rules.record.record import FindingRecord, RoundRecord

# What the join decides of a finding, beyond its own columns.
_TRAITS = {
    *("evidence", "fix", "finding_class", "criterion", "objection", "doubt", "dissents", "raised_by", "scope"),
    *("families", "independent", "severities", "confidence", "tag", "must_fix", "scanned", "suppressed"),
    *("carried", "beyond_bound", "earlier", "defect", "quote", "misquoted", "known"),
}


class Described(NamedTuple):
    row: Appearance
    finding: FindingRecord
    draft: Draft


def scopes_of(round: Round) -> ScopeMap:
    packet = Packet.model_validate_json(round.packet_blob.text)
    return ScopeMap(packet.files, packet.bound)


def write_findings(
    journal: Journal,
    round: Round,
    record: RoundRecord,
    drafts: list[Draft],
    scopes: ScopeMap,
    *,
    because: str = "joined",
    reason: str = "",
    places: dict[str, Place] | None = None,
) -> list[str]:
    store_findings(journal, round, drafts, appearances_of(round, record, drafts, scopes, places), because, reason)
    return [draft.id for draft in drafts]


def appearances_of(
    round: Round, record: RoundRecord, drafts: list[Draft], scopes: ScopeMap, places: dict[str, Place] | None
) -> list[Described]:
    """Rows that lack only their finding, in the order in which ids are minted. `places` moves carried ones."""
    assignments = {assignment.id: assignment for assignment in record.assignments}
    described = [(describe_finding(record.policy, draft, assignments, scopes), draft) for draft in drafts]
    described.sort(key=lambda pair: _minting_order(pair[0]))
    rows = []
    for finding, draft in described:
        if place := (places or {}).get(draft.id):
            finding = finding.model_copy(
                update={"path": place.path or finding.path, "line": place.line, "end_line": place.end_line}
            )
        rows.append(Described(_appearance(round, finding), finding, draft))
    return rows


def store_findings(
    journal: Journal,
    round: Round,
    drafts: list[Draft],
    described: list[Described],
    because: str,
    reason: str,
) -> None:
    """Mint ids for the new ones, and supersede the appearances that the drafts replace."""
    replaced = current_appearances(round) if any(draft.replaces for draft in drafts) else {}
    findings = [one.finding for one in described]
    keep_files(journal, round.revision, round_git(round), {finding.path for finding in findings if finding.path})
    anchors = anchors_of(round, findings)
    recognised = recognise(round, findings, anchors)
    new = {at: one.draft for at, one in enumerate(described) if not one.draft.id}
    firsts = [recognised[at].first if at in recognised else None for at in new]
    for draft, minted in zip(new.values(), _mint(journal, round, firsts), strict=True):
        draft.id = minted.key
    pks = dict(round.seat.findings.values_list("key", "pk"))

    into: dict[str, list[str]] = {}
    for draft in drafts:
        for key in draft.replaces:
            into.setdefault(key, []).append(draft.id)
    actor = journal.actor.name
    journal.add_all(
        [
            Supersession(appearance_id=replaced[key], kind=because, into=keys, actor=actor, reason=reason)
            for key, keys in into.items()
        ]
    )
    for at, (row, finding, draft) in enumerate(described):
        row.finding_id, row.anchor = pks[draft.id], anchors[at]
        if at in recognised:
            row.traits = finding.model_copy(update={"known": recognised[at].known}).model_dump_json(include=_TRAITS)
    rows = journal.add_all([one.row for one in described])
    journal.add_all(
        [
            Source(
                appearance_id=row.id,
                observation_id=source.observation,
                assignment_id=source.assignment,
                position=position,
                why=source.why,
            )
            for row, (_, _, draft) in zip(rows, described, strict=True)
            for position, source in enumerate(draft.sources)
        ]
    )


def write_proposals(journal: Journal, round: Round, record: RoundRecord) -> None:
    journal.add_all(proposal_rows(round, record))


def proposal_rows(round: Round, record: RoundRecord) -> list[Proposal]:
    proposals, appearances = routing.propose(record.policy, record), current_appearances(round)
    rows = []
    for finding in record.findings:
        if finding.proposed is None:
            proposal = proposals[finding.id]
            rank = routing.rank(proposal.route, finding.severity, finding.agreement)
            said = {name: getattr(proposal, name) for name in ("route", "reason", "urgent", "contested", "kept")}
            rows.append(Proposal(appearance_id=appearances[finding.id], rank=rank, **said))
    return rows


def current_appearances(round: Round) -> dict[str, int]:
    return dict(Appearance.objects.current().filter(round=round).values_list("finding__key", "pk"))


def _minting_order(finding: FindingRecord) -> tuple[object, ...]:
    where = (finding.path or "", finding.line or 0, finding.title)
    return (finding.trial, not finding.in_scope, finding.severity.rank, -finding.agreement, *where)


def _mint(journal: Journal, round: Round, firsts: list[int | None]) -> list[Finding]:
    """One for each of `firsts`, which holds the finding of another ticket that it repeats, if any."""
    prefix = round.id_prefix
    last = round.seat.findings.filter(prefix=prefix).aggregate(last=Max("serial"))["last"] or 0
    where = {"seat_id": round.seat_id, "round_id": round.id, "prefix": prefix}
    return journal.add_all(
        [Finding(**where, serial=n, key=f"{prefix}-F{n}", same_as_id=first) for n, first in enumerate(firsts, last + 1)]
    )


def _appearance(round: Round, finding: FindingRecord) -> Appearance:
    columns = {name: getattr(finding, name) for name in APPEARANCE_COLUMNS} | {"path": finding.path or ""}
    traits = finding.model_dump_json(include=_TRAITS)
    return Appearance(round=round, revision_id=round.revision_id, traits=traits, **columns)
