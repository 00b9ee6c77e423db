"""Policies are read here, and written only as files by the operator."""

from typing import Any

from pydantic import Field

from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.paging import list_of
from reviews.errors import NotFound, Refusal
from reviews.policies import named_policy, policy_files
from reviews.rules.values import Value
from reviews.rules.vocabulary import ReviewerKind, Role


class PolicyReviewer(Value):
    name: str
    role: Role
    lens: str
    kind: ReviewerKind
    required: bool
    trial: bool


class PolicySummary(Value):
    name: str
    usable: bool = Field(description="False if its file has a fault, which `review-ledger doctor` names.")
    description: str = ""
    reviewers: list[PolicyReviewer] = Field([], description="Those that it lists. Models and builtins fill the rest.")
    rules: dict[str, Any] = Field({}, description="Its numbers, tables and choices, without commands and addresses.")


class Policies(Endpoint):
    @operation("list_policies", list_of(PolicySummary))
    def get(self) -> dict[str, Any]:
        """List the policies that a request can name"""
        return {"results": [_summary(name) for name in sorted(policy_files())], "next": None}


class OnePolicy(Endpoint):
    @operation("read_policy", PolicySummary)
    def get(self, name: str) -> PolicySummary:
        """Read a policy"""
        if name not in policy_files():
            raise NotFound("unknown_policy", f"There is no policy named '{name}'.")
        return _summary(name)


def _summary(name: str) -> PolicySummary:
    try:
        policy = named_policy(name)
    except Refusal:
        return PolicySummary(name=name, usable=False)
    return PolicySummary(
        name=name,
        usable=True,
        description=policy.description,
        reviewers=[PolicyReviewer.model_validate(one, from_attributes=True) for one in policy.reviewers],
        rules=policy.model_dump(mode="json", exclude={"name", "description", "reviewers", "extends", "check"}),
    )
