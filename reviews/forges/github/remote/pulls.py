"""Reading pull requests, issues and CI."""

from collections.abc import Iterator

from reviews.errors import NotFound
from reviews.forges.github.remote.client import GitHub
from reviews.forges.github.remote.errors import GitHubError
from reviews.forges.github.remote.shapes import Issue, Pull, read
from reviews.rules.vocabulary import CiState

_STATUS_STATES = {"success": CiState.PASSING, "pending": CiState.PENDING}
_HARMLESS_CONCLUSIONS = ("success", "neutral", "skipped")
_WORST_FIRST = (CiState.FAILING, CiState.PENDING, CiState.UNKNOWN, CiState.PASSING)


def full_name(github: GitHub) -> str:
    """The repository's name as GitHub spells it."""
    if found := github.find(""):
        if "full_name" not in found:
            raise GitHubError(
                "github_answer", f"{github.settings.api} is not GitHub's API. Check `url` under [github]."
            )
        return str(found["full_name"])
    message = f"GitHub has no repository {github.slug} that these credentials may see."
    raise NotFound("unknown_github_repository", f"{message} Check the name, and give the token access to it.")


def get_pull(github: GitHub, number: int) -> Pull:
    if found := github.find(f"pulls/{number}"):
        return read(Pull, found)
    full_name(github)
    raise NotFound("unknown_pull_request", f"{github.slug} has no pull request {number}. Check the number.")


def recent_pulls(github: GitHub, state: str) -> Iterator[Pull]:
    """The most recently updated first."""
    return (read(Pull, one) for one in github.each("pulls", state=state, sort="updated", direction="desc"))


def find_issue(github: GitHub, number: int) -> Issue | None:
    found = github.find(f"issues/{number}")
    return read(Issue, found) if found else None


def ci_state(github: GitHub, head: str) -> CiState:
    """Statuses and check runs together, without the ledger's own. A list that may not be read makes it unknown."""
    states: set[CiState] = set()
    for listing in (_statuses, _check_runs):
        try:
            states.update(listing(github, head))
        except GitHubError:
            states.add(CiState.UNKNOWN)
    return next((state for state in _WORST_FIRST if state in states), CiState.NONE)


def _statuses(github: GitHub, head: str) -> Iterator[CiState]:
    ours = github.settings.status_context.lower()
    for status in github.each(f"commits/{head}/status", "statuses"):
        if not f"{status['context'].lower()}/".startswith(f"{ours}/"):
            yield _STATUS_STATES.get(status["state"], CiState.FAILING)


def _check_runs(github: GitHub, head: str) -> Iterator[CiState]:
    for run in github.each(f"commits/{head}/check-runs", "check_runs"):
        if run["name"].lower() == github.settings.status_context.lower():
            continue  # the workflow job that runs the ledger
        if run["status"] != "completed":
            yield CiState.PENDING
        else:
            yield CiState.PASSING if run["conclusion"] in _HARMLESS_CONCLUSIONS else CiState.FAILING
