from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from reviews.actions.decisions.regroup import merge_findings, split_finding
from reviews.actions.decisions.triage import Amendment, batch_version, refuse_batch, triage_batch
from reviews.api.http.description import examples
from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Input, Name, Prose
from reviews.models import Round
from reviews.queries.findings import BATCH_ORDER, finding_records
from reviews.queries.lookup import find_round
from reviews.queries.rounds.record import record_document
from reviews.rules.record.record import FindingRecord, RoundRecord
from reviews.rules.values import Value
from reviews.rules.vocabulary import RoundState, Route


class Batch(Value):
    waiting: bool
    version: int = Field(description="Changes with every split, merge and addendum.")
    findings: list[FindingRecord]


class BatchRequest(Input):
    version: int | None = Field(None, ge=0, le=2**53, description="If the batch is no longer at it, this is refused.")
    reason: Prose = ""


class AmendmentRequest(Input):
    disposition: Route
    reason: Prose = Field("", description="Needed to lower a blocker.")


class TriageRequest(BatchRequest):
    decision: Literal["accept", "refuse"] = "accept"
    amendments: dict[Name, AmendmentRequest] = Field({}, description="By finding id. The rest go as proposed.")

    @model_validator(mode="after")
    def _refuses_all_or_none(self) -> Self:
        if self.decision == "refuse" and self.amendments:
            raise ValueError("amendments: a batch that is refused takes none")
        return self


class SplitRequest(BatchRequest):
    finding: Name
    sources: list[Annotated[int, Field(ge=0, le=2**31)]] = Field(description="Positions in its `sources`, to move out.")


class MergeFindingsRequest(BatchRequest):
    findings: list[Name] = Field(max_length=1_000, description="The first keeps its id.")


class Triage(Endpoint):
    @operation("read_batch", Batch)
    def get(self, id: int) -> Batch:
        """Read a round's batch, with its version"""
        return _batch(find_round(self.actor, id))

    @operation(
        "triage_batch",
        RoundRecord,
        examples=examples(
            accept={},
            amend={"amendments": {"i1-F2": {"disposition": "defer", "reason": "After the release"}}},
            refuse={"decision": "refuse", "reason": "The panel read the wrong branch"},
        ),
    )
    def post(self, id: int, body: TriageRequest) -> dict[str, Any]:
        """Accept, amend or refuse a waiting batch

        A bot can only accept, and only with a token that has `may_accept`.
        """
        round = find_round(self.actor, id)
        if body.decision == "refuse":
            refuse_batch(self.actor, round, body.reason, version=body.version)
        else:
            amendments = {key: Amendment(one.disposition, one.reason) for key, one in body.amendments.items()}
            triage_batch(self.actor, round, amendments, version=body.version, note=body.reason)
        return record_document(round)


class Split(Endpoint):
    @operation("split_finding", Batch, examples=examples(the_second_source={"finding": "i1-F1", "sources": [1]}))
    def post(self, id: int, body: SplitRequest) -> Batch:
        """Move some of a finding's sources into a new finding

        For people, while the batch waits.
        """
        round = find_round(self.actor, id)
        split_finding(self.actor, round, body.finding, set(body.sources), body.reason, version=body.version)
        return _batch(round)


class Merge(Endpoint):
    @operation("merge_findings", Batch, examples=examples(two={"findings": ["i1-F1", "i1-F2"]}))
    def post(self, id: int, body: MergeFindingsRequest) -> Batch:
        """Merge findings into one

        For people, while the batch waits.
        """
        round = find_round(self.actor, id)
        merge_findings(self.actor, round, body.findings, body.reason, version=body.version)
        return _batch(round)


def _batch(round: Round) -> Batch:
    if not round.review_closed:
        return Batch(waiting=False, version=0, findings=[])
    # Read first, so that a change in between makes the version stale and never the findings.
    version = batch_version(round)
    findings = finding_records(round.appearances.current().order_by(*BATCH_ORDER))
    return Batch(waiting=round.state == RoundState.TRIAGE, version=version, findings=list(findings.values()))
