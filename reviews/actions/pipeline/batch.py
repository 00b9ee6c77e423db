"""Writing findings and their proposals. The caller holds the ticket's lock."""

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
    """Mint ids for the new ones, and supersede the appearances that the drafts replace. `places` moves carried ones."""
    assignments = {assignment.id: assignment for assignment in record.assignments}
    described = [(describe_finding(record.policy, draft, assignments, scopes), draft) for draft in drafts]
    described.sort(key=lambda pair: _minting_order(pair[0]))
    replaced = current_appearances(round) if any(draft.replaces for draft in drafts) else {}
    findings = [_moved(finding, (places or {}).get(draft.id)) for finding, draft in described]
    keep_files(journal, round.revision, round_git(round), {finding.path for finding in findings if finding.path})
    anchors = anchors_of(round, findings)
    recognised = recognise(round, findings, anchors)
    new = {at: draft for at, (_, draft) in enumerate(described) if not draft.id}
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
    rows = []
    for at, (_, draft) in enumerate(described):
        finding = findings[at].model_copy(update={"known": recognised[at].known}) if at in recognised else findings[at]
        rows.append(_appearance(round, pks[draft.id], finding, anchors[at]))
    journal.add_all(rows)
    journal.add_all(
        [
            Source(
                appearance=row,
                observation_id=source.observation,
                assignment_id=source.assignment,
                position=position,
                why=source.why,
            )
            for row, (_, draft) in zip(rows, described, strict=True)
            for position, source in enumerate(draft.sources)
        ]
    )
    return [draft.id for draft in drafts]


def write_proposals(journal: Journal, round: Round, record: RoundRecord) -> None:
    proposals, appearances = routing.propose(record.policy, record), current_appearances(round)
    rows = []
    for finding in record.findings:
        if finding.proposed is None:
            proposal = proposals[finding.id]
            rank = routing.rank(proposal.route, finding.severity, finding.agreement)
            said = {name: getattr(proposal, name) for name in ("route", "reason", "urgent", "contested", "kept")}
            rows.append(Proposal(appearance_id=appearances[finding.id], rank=rank, **said))
    journal.add_all(rows)


def current_appearances(round: Round) -> dict[str, int]:
    return dict(Appearance.objects.current().filter(round=round).values_list("finding__key", "pk"))


def _minting_order(finding: FindingRecord) -> tuple[object, ...]:
    where = (finding.path or "", finding.line or 0, finding.title)
    return (finding.trial, not finding.in_scope, finding.severity.rank, -finding.agreement, *where)


def _moved(finding: FindingRecord, place: Place | None) -> FindingRecord:
    if place is None:
        return finding
    return finding.model_copy(
        update={"path": place.path or finding.path, "line": place.line, "end_line": place.end_line}
    )


def _mint(journal: Journal, round: Round, firsts: list[int | None]) -> list[Finding]:
    """One for each of `firsts`, which holds the finding of another ticket that it repeats, if any."""
    prefix = round.id_prefix
    last = round.seat.findings.filter(prefix=prefix).aggregate(last=Max("serial"))["last"] or 0
    return journal.add_all(
        [
            Finding(seat_id=round.seat_id, round=round, prefix=prefix, serial=n, key=f"{prefix}-F{n}", same_as_id=first)
            for n, first in enumerate(firsts, last + 1)
        ]
    )


def _appearance(round: Round, finding_pk: int, finding: FindingRecord, anchor: str | None) -> Appearance:
    columns = {name: getattr(finding, name) for name in APPEARANCE_COLUMNS} | {"path": finding.path or ""}
    columns |= {"anchor": anchor, "traits": finding.model_dump_json(include=_TRAITS)}
    return Appearance(round=round, finding_id=finding_pk, revision_id=round.revision_id, **columns)
