"""A person splits or merges findings during triage. What they were before stays on the record."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from reviews.access import Actor
from reviews.actions.decisions.drafts import merge_drafts, unmerge_drafts
from reviews.actions.decisions.triage import waiting_batch
from reviews.actions.journal import Journal
from reviews.actions.pipeline.batch import scopes_of, write_findings, write_proposals
from reviews.actions.pipeline.kept_merges import MERGED_BY
from reviews.errors import Conflict, NotFound, Refusal
from reviews.models import Round
from reviews.queries.findings import finding_records
from reviews.queries.rounds.record import build_record
from reviews.queries.rounds.regroupings import UNDONE, Regrouping, own_regroupings
from reviews.rules.deciding.batch import Draft
from reviews.rules.record.record import FindingRecord, RoundRecord, Source
from reviews.rules.text import clean


def split_finding(
    actor: Actor, round: Round, key: str, positions: Collection[int], reason: str = "", *, version: int | None = None
) -> str:
    """Move the sources at these positions (0 is the lead) into a new finding, and return its id."""
    with waiting_batch(actor, round, "split_finding", version) as journal:
        record = build_record(round)
        finding = _undecided(record, key)
        if not positions or not set(positions) < set(range(len(finding.sources))):
            raise Refusal(
                "bad_split",
                f"{finding.id} has {len(finding.sources)} source(s). A split moves some of them, but not all.",
            )
        stay = [source for at, source in enumerate(finding.sources) if at not in positions]
        move = [source for at, source in enumerate(finding.sources) if at in positions]
        drafts = [Draft.of(finding, _led(stay)), Draft(_led(move), carried=finding.carried, replaces=[finding.id])]
        return _regroup(journal, round, record, drafts, "split", reason)[1]


def merge_findings(
    actor: Actor, round: Round, keys: Sequence[str], reason: str = "", *, version: int | None = None
) -> str:
    """The first keeps its id and its lead, unless another comes from an earlier round."""
    with waiting_batch(actor, round, "merge_findings", version) as journal:
        record = build_record(round)
        findings = list({finding.id: finding for finding in (_undecided(record, key) for key in keys)}.values())
        if len(findings) < 2:
            raise Refusal("bad_merge", "A merge takes at least two findings.")
        earlier = [finding for finding in findings if finding.earlier]
        if len(earlier) > 1:
            raise Refusal(
                "bad_merge",
                f"{earlier[0].id} and {earlier[1].id} each have a history of their own, so they stay apart.",
            )
        kept = (earlier or findings)[0]
        joined = [
            s.model_copy(update={"why": f"{MERGED_BY}{actor.name}."})
            for f in findings
            if f is not kept
            for s in f.sources
        ]
        draft = Draft.of(kept, kept.sources + joined)
        draft.replaces += [finding.id for finding in findings if finding is not kept]
        _regroup(journal, round, record, [draft], "merge", reason)
        merge_drafts(round, findings, kept.id)
        return kept.id


def undo_regrouping(actor: Actor, round: Round, id: int, *, version: int | None = None) -> Regrouping:
    """Take back the actor's last split or merge. The findings get their old ids, and both steps stay on the record."""
    with waiting_batch(actor, round, "undo_regrouping", version) as journal:
        last = next(reversed(own_regroupings(round, actor.name)), None)
        if last is None or last.id != id:
            raise Conflict("nothing_to_undo", "That is not your last split or merge in this batch.")
        record, found = build_record(round), finding_records(round.appearances.filter(pk__in=last.before))
        before = [found[pk] for pk in last.before]
        if _observations(before) != _observations([finding for finding in record.findings if finding.id in last.into]):
            raise Conflict("nothing_to_undo", "Somebody has regrouped those findings since. Split or merge by hand.")
        drafts = [replace(Draft.of(finding, finding.sources), replaces=last.into) for finding in before]
        _regroup(journal, round, record, drafts, "split" if last.kind == "merge" else "merge", UNDONE)
        if last.kind == "merge":
            unmerge_drafts(round, last.into[0])
        return last


def _observations(findings: list[FindingRecord]) -> set[int]:
    return {source.observation for finding in findings for source in finding.sources}


def _undecided(record: RoundRecord, key: str) -> FindingRecord:
    for finding in record.findings:
        if finding.id.lower() == key.lower() and finding.disposition is None:
            return finding
    raise NotFound("unknown_finding", f"The batch of round {record.id} has no undecided finding {key}.")


def _led(sources: list[Source]) -> list[Source]:
    return [sources[0].model_copy(update={"why": ""}), *sources[1:]]


def _regroup(
    journal: Journal, round: Round, record: RoundRecord, drafts: list[Draft], kind: str, reason: str
) -> list[str]:
    keys = write_findings(journal, round, record, drafts, scopes_of(round), because=kind, reason=clean(reason.strip()))
    write_proposals(journal, round, build_record(round))
    return keys
