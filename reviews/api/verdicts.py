"""What people can do about a verdict. A bot is refused all of it."""

from typing import Any, Literal

from pydantic import Field

from reviews.actions.decisions.seats import grant_round, void_round
from reviews.actions.decisions.verdicts import answer_audit, override_verdict, settle_escalation
from reviews.api.http.description import examples
from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Name, ReasonRequest
from reviews.queries.lookup import find_round
from reviews.queries.rounds.record import record_document
from reviews.rules.record.record import RoundRecord


class SettlementRequest(ReasonRequest):
    choice: Literal["merge", "revise", "hold", "abandon"] = Field(
        description="`merge` is an override. `abandon` closes its pull request."
    )


class AuditRequest(ReasonRequest):
    finding: Name
    accepted: bool


class Override(Endpoint):
    @operation("override_verdict", RoundRecord, examples=examples(a_hotfix={"reason": "Ends the outage; fixed in 971"}))
    def post(self, id: int, body: ReasonRequest) -> dict[str, Any]:
        """Let this revision pass despite its verdict

        For leads who are people. The computed outcome stays in the record, beside all that was waived.
        """
        round = find_round(self.actor, id)
        override_verdict(self.actor, round, body.reason)
        return record_document(round)


class Settle(Endpoint):
    @operation("settle_escalation", RoundRecord)
    def post(self, id: int, body: SettlementRequest) -> dict[str, Any]:
        """Settle an escalated round: merge anyway, request the revision, hold or abandon

        For leads who are people.
        """
        round = find_round(self.actor, id)
        settle_escalation(self.actor, round, body.choice, body.reason)
        return record_document(round)


class AnswerAudit(Endpoint):
    @operation("answer_audit", RoundRecord)
    def post(self, id: int, body: AuditRequest) -> dict[str, Any]:
        """Answer for an earlier finding that no reviewer answered for

        For people. The verdict is issued again.
        """
        round = find_round(self.actor, id)
        answer_audit(self.actor, round, body.finding, body.accepted, body.reason)
        return record_document(round)


class Void(Endpoint):
    @operation("void_round", RoundRecord)
    def post(self, id: int, body: ReasonRequest) -> dict[str, Any]:
        """Void a round and its retries

        For leads who are people. It leaves the dossier and the count, and stays visible.
        """
        round = find_round(self.actor, id)
        void_round(self.actor, round, body.reason)
        return record_document(round)


class Grant(Endpoint):
    @operation("grant_round", RoundRecord)
    def post(self, id: int, body: ReasonRequest) -> dict[str, Any]:
        """Grant this round's artifact one round more than its cap

        For leads who are people.
        """
        round = find_round(self.actor, id)
        grant_round(self.actor, round, body.reason)
        return record_document(round)
