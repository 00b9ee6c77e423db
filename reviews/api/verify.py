"""Checkpoints and verification."""

from pydantic import Field

from reviews.access import visible_repositories
from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Input, Name
from reviews.api.http.paging import list_of
from reviews.formats.proof import read_checkpoints
from reviews.queries.verify import examine_for, present_checkpoints
from reviews.rules.values import Value


class PresentCheckpoint(Value):
    repository: str
    checkpoint: str


class VerifyRequest(Input):
    checkpoints: list[Name] = Field([], max_length=10_000, description="Each as `repository:sequence:hash`.")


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
    def get(self) -> dict[str, object]:
        """List where each journal ends now, to keep elsewhere"""
        marks = present_checkpoints(visible_repositories(self.actor))
        return {"results": [PresentCheckpoint(repository=m.repository, checkpoint=str(m)) for m in marks], "next": None}


class Verify(Endpoint):
    @operation("verify_ledger", Verified)
    def post(self, body: VerifyRequest) -> Verified:
        """Check the caller's repositories against their journals, and against checkpoints

        It reads every row. A damaged ledger is no error: it answers 200, with `verified` false.
        """
        result = examine_for(self.actor, read_checkpoints("\n".join(body.checkpoints)) if body.checkpoints else [])
        problems = [VerificationProblem(**problem._asdict()) for problem in result.problems]
        return Verified(verified=not problems, entries=result.entries, rows=result.rows, problems=problems)
