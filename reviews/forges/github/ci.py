"""The state of CI on a commit."""

from collections.abc import Iterator
from typing import Any

from reviews.forges.errors import ForgeError
from reviews.forges.github.client import Client
from reviews.forges.remote import is_own_status, worst_ci
from reviews.rules.vocabulary import CiState

_STATUS_STATES = {"success": CiState.PASSING, "pending": CiState.PENDING}
_HARMLESS_CONCLUSIONS = ("success", "neutral", "skipped")
_CUT_SHORT = ("cancelled", "stale")


def read_ci(github: Client, head: str) -> CiState:
    """Statuses and check runs together, without the ledger's own. A list that may not be read makes it unknown."""
    states: set[CiState] = set()
    for listing in (_statuses, _check_runs):
        try:
            states.update(listing(github, head))
        except ForgeError:
            states.add(CiState.UNKNOWN)
    return worst_ci(states)


def _statuses(github: Client, head: str) -> Iterator[CiState]:
    for status in github.each(f"commits/{head}/status", "statuses"):
        if not is_own_status(status["context"], github.settings):
            yield _STATUS_STATES.get(status["state"], CiState.FAILING)


def _check_runs(github: Client, head: str) -> Iterator[CiState]:
    """A head keeps the runs of earlier suites, so only the newest of each workflow and name is judged."""
    ours = github.settings.status_context.lower()  # the workflow job that runs the ledger
    runs = [run for run in github.each(f"commits/{head}/check-runs", "check_runs") if run["name"].lower() != ours]
    runs.sort(key=lambda run: run["id"])
    last_suite = {_app(run): _suite(run) for run in sorted(runs, key=_suite)}
    older = [run for run in runs if _state(run) is not CiState.PASSING and _suite(run) != last_suite[_app(run)]]
    try:
        workflows = _workflows(github, head) if any(_app(run) == "github-actions" for run in older) else {}
    except ForgeError:
        # Two workflows may each have a job of one name, so a later run may or may not have replaced this one.
        newest = {(_app(run), run["name"]): run for run in runs}
        for run in runs:
            in_doubt = run in older and (run["conclusion"] in _CUT_SHORT or newest[_app(run), run["name"]] is not run)
            yield CiState.UNKNOWN if in_doubt else _state(run)
        return

    def source(run: dict[str, Any]) -> object:
        return workflows.get(_suite(run), ("suite", _suite(run))) if _app(run) == "github-actions" else _app(run)

    newest_suite = {source(run): _suite(run) for run in sorted(runs, key=_suite)}
    for run in {(source(run), run["name"]): run for run in runs}.values():
        # A job that was cancelled before its matrix was filled in has a name that no later run has.
        if run["conclusion"] not in _CUT_SHORT or _suite(run) == newest_suite[source(run)]:
            yield _state(run)


def _workflows(github: Client, head: str) -> dict[int, int]:
    """By check suite."""
    listed = github.each("actions/runs", "workflow_runs", head_sha=head)
    return {run["check_suite_id"]: run["workflow_id"] for run in listed if "check_suite_id" in run}


def _suite(run: dict[str, Any]) -> int:
    return int((run.get("check_suite") or {}).get("id", 0))


def _app(run: dict[str, Any]) -> str:
    return str((run.get("app") or {}).get("slug", ""))


def _state(run: dict[str, Any]) -> CiState:
    if run["status"] != "completed":
        return CiState.PENDING
    return CiState.PASSING if run["conclusion"] in _HARMLESS_CONCLUSIONS else CiState.FAILING
