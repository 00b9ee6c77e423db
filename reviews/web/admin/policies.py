"""The policies that have a name, and the health of their reviewers. Both are read from the operator's files."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from reviews.access import require_admin, visible_repositories
from reviews.config import load_config
from reviews.errors import NotFound, Refusal
from reviews.policies import named_policy, policy_files
from reviews.queries.rounds.reviewer_runs import recent_runs
from reviews.reviewers.health import check_reviewer
from reviews.rules.policy.policy import Policy
from reviews.rules.policy.staffing import staff
from reviews.web.actors import actor_of
from reviews.web.paging import page_of


def policies(request: HttpRequest) -> HttpResponse:
    page = page_of(request, list(policy_files()))
    return render(request, "settings/policies.html", {"page": page, "policies": [_read(name) for name in page]})


def health(request: HttpRequest) -> HttpResponse:
    """A check asks a model for a few tokens, so it runs only when an administrator asks for it."""
    actor = actor_of(request)
    visible = visible_repositories(actor)
    default = load_config().policy
    in_use = sorted({default, *(name or default for name in visible.values_list("policy", flat=True))})
    checked = {}
    if request.method == "POST":
        require_admin(actor)
        policy, name = _staffed(named_policy(request.POST.get("policy", ""))), request.POST.get("reviewer")
        reviewer = next((one for one in policy.reviewers if one.name == name), None)
        if reviewer is None:
            raise NotFound("unknown_reviewer", f"The policy '{policy.name}' has no reviewer '{name}'.")
        checked[request.POST["policy"], name] = result = check_reviewer(reviewer, load_config())
        if "HX-Request" in request.headers:
            return render(request, "settings/health_result.html", {"result": result})
    runs, page = recent_runs(visible), page_of(request, in_use, 10)
    shown = [_read(name) for name in page]
    for one in shown:
        one["rows"] = [(r, runs.get(r.name), checked.get((one["name"], r.name))) for r in one["reviewers"]]
    return render(request, "settings/health.html", {"page": page, "policies": shown})


def _staffed(policy: Policy) -> Policy:
    return staff(policy, default_model=load_config().model)


def _read(name: str) -> dict[str, Any]:
    """One that is broken, or lacks reviewers, says so in its own place."""
    shown: dict[str, Any] = {"name": name, "reviewers": []}
    try:
        shown["policy"] = named_policy(name)
        shown["reviewers"] = _staffed(shown["policy"]).reviewers
    except Refusal as refusal:
        shown["fault"] = refusal.message
    return shown
