"""Telling the ledger of a merge that GitHub does not."""

from typing import Annotated

from pydantic import AwareDatetime, Field

from reviews.actions.decisions.merges import record_merge
from reviews.api.http.description import examples
from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Input, Name
from reviews.models import Appearance
from reviews.queries.lookup import find_repository
from reviews.rules.values import Value
from reviews.rules.vocabulary import ArtifactKind, Outcome

Commit = Annotated[str, Field(pattern="^([0-9a-fA-F]{40}|[0-9a-fA-F]{64})$")]


class MergeRequest(Input):
    name: str = Field(min_length=1, max_length=500, description="As the round record's `artifact.name` has it.")
    kind: ArtifactKind = ArtifactKind.PULL_REQUEST
    head: Commit = Field(description="The head that was merged.")
    commit: Commit | None = Field(None, description="What it became on the base.")
    merged_by: Name | None = None
    merged_at: AwareDatetime | None = Field(None, description="By default, now.")
    title: str = Field("", max_length=1_000)
    author: Name | None = None
    url: str = Field("", max_length=2_000)


class RecordedMerge(Value):
    id: int
    round_id: int | None = Field(description="The round whose verdict was in force. Null if it was not reviewed.")
    outcome: Outcome | None
    stale: bool
    overridden: bool
    open_blockers: list[str]


class Merges(Endpoint):
    @operation(
        "record_merge",
        RecordedMerge,
        status=201,
        examples=examples(branch={"kind": "branch", "name": "discounts", "head": "0" * 40, "merged_by": "lead"}),
    )
    def post(self, repository: str, body: MergeRequest) -> RecordedMerge:
        """Record that a pull request or branch was merged

        Also one that was never reviewed. A live round on it is cancelled. The same head again changes nothing.
        """
        merge = record_merge(self.actor, find_repository(self.actor, repository), **body.model_dump(exclude_none=True))
        blockers = Appearance.objects.filter(pk__in=merge.open_blockers).order_by("id")
        return RecordedMerge(
            id=merge.pk,
            round_id=merge.round_id if merge.outcome else None,
            outcome=Outcome(merge.outcome) if merge.outcome else None,
            stale=merge.stale,
            overridden=merge.override_id is not None,
            open_blockers=list(blockers.values_list("finding__key", flat=True)),
        )
