"""The state of CI on a commit."""

from collections.abc import Iterator

from reviews.forges.errors import ForgeError
from reviews.forges.github.client import Client
from reviews.rules.vocabulary import CiState

_STATUS_STATES = {"success": CiState.PASSING, "pending": CiState.PENDING}
_HARMLESS_CONCLUSIONS = ("success", "neutral", "skipped")
_WORST_FIRST = (CiState.FAILING, CiState.PENDING, CiState.UNKNOWN, CiState.PASSING)


def read_ci(github: Client, head: str) -> CiState:
    """Statuses and check runs together, without the ledger's own. A list that may not be read makes it unknown."""
    states: set[CiState] = set()
    for listing in (_statuses, _check_runs):
        try:
            states.update(listing(github, head))
        except ForgeError:
            states.add(CiState.UNKNOWN)
    return next((state for state in _WORST_FIRST if state in states), CiState.NONE)


def _statuses(github: Client, head: str) -> Iterator[CiState]:
    ours = github.settings.status_context.lower()
    for status in github.each(f"commits/{head}/status", "statuses"):
        if not f"{status['context'].lower()}/".startswith(f"{ours}/"):
            yield _STATUS_STATES.get(status["state"], CiState.FAILING)


def _check_runs(github: Client, head: str) -> Iterator[CiState]:
    for run in github.each(f"commits/{head}/check-runs", "check_runs"):
        if run["name"].lower() == github.settings.status_context.lower():
            continue  # the workflow job that runs the ledger
        if run["status"] != "completed":
            yield CiState.PENDING
        else:
            yield CiState.PASSING if run["conclusion"] in _HARMLESS_CONCLUSIONS else CiState.FAILING
