"""Checkpoints and verification."""

from typing import Annotated

from pydantic import Field

from reviews.access import visible_repositories
from reviews.actions.admin.signing_keys import present_key
from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Input
from reviews.api.http.paging import list_of
from reviews.formats.proof import read_checkpoints
from reviews.queries.signed.statements import public_keys, signed_checkpoints
from reviews.queries.verify import examine_for, present_checkpoints
from reviews.rules.values import Value


class PresentCheckpoint(Value):
    repository: str
    checkpoint: str


class CheckpointQuery(Input):
    signed: bool = Field(False, description="Gives each checkpoint as a DSSE envelope on one line.")


class VerifyRequest(Input):
    checkpoints: list[Annotated[str, Field(max_length=2_000)]] = Field(
        [], max_length=10_000, description="Each as `repository:sequence:hash`, or signed."
    )


class VerificationProblem(Value):
    code: str
    message: str


class Verified(Value):
    verified: bool
    entries: int
    rows: int
    problems: list[VerificationProblem]


class Checkpoints(Endpoint):
    @operation("list_checkpoints", list_of(PresentCheckpoint))
    def get(self, query: CheckpointQuery) -> dict[str, object]:
        """List where each journal ends now, to keep elsewhere"""
        marks = present_checkpoints(visible_repositories(self.actor))
        lines = signed_checkpoints(marks, present_key()) if query.signed else map(str, marks)
        results = [PresentCheckpoint(repository=m.repository, checkpoint=t) for m, t in zip(marks, lines, strict=True)]
        return {"results": results, "next": None}


class Verify(Endpoint):
    @operation("verify_ledger", Verified)
    def post(self, body: VerifyRequest) -> Verified:
        """Check the caller's repositories against their journals, and against checkpoints

        It reads every row. A damaged ledger is no error: it answers 200, with `verified` false.
        """
        marks = read_checkpoints("\n".join(body.checkpoints), public_keys()) if body.checkpoints else []
        result = examine_for(self.actor, marks)
        problems = [VerificationProblem(**problem._asdict()) for problem in result.problems]
        return Verified(verified=not problems, entries=result.entries, rows=result.rows, problems=problems)
