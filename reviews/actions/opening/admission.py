"""The checks that a change passes before a round starts. Each refusal names its cause and the way on."""

from django.contrib.auth.models import User

from reviews.access import Access, Actor, access_to
from reviews.actions.opening.request import Request
from reviews.errors import Conflict, Forbidden, PersonNeeded, Refusal
from reviews.models import Artifact, Repository
from reviews.queries.seats.cap import rounds_left
from reviews.queries.seats.history import Known
from reviews.queries.seats.same_work import EarlierWork
from reviews.queries.seats.work import Work
from reviews.reviewers.commands.linters.tools import runs_code
from reviews.rules.changes.diff import FileDiff, parse_diff
from reviews.rules.limits import Limits
from reviews.rules.policy.policy import Policy
from reviews.rules.record.opening import Roster
from reviews.rules.text import counted, listed
from reviews.rules.vocabulary import ArtifactKind, CiState, Role
from reviews.sources.change import Change


def changed_files(change: Change, limits: Limits) -> list[FileDiff]:
    files = parse_diff(change.diff, limits)
    if not files:
        cause = "is empty" if not change.diff.strip() else "names no file: it is not a unified diff"
        raise Refusal("empty_diff", f"The diff {cause}.")
    return files


def confirmed_ci(actor: Actor, policy: Policy, change: Change, request: Request) -> str:
    """Who let CI pass and why, where that took a person."""
    if change.ci in (CiState.PASSING, CiState.NONE) or policy.ci == "inform" or request.surface in policy.ci_exempt:
        return ""
    if policy.ci == "require":
        raise Conflict("ci_not_passing", f"CI is {change.ci}, and the policy '{policy.name}' requires it to pass.")
    if not request.confirm_ci.strip():
        raise Conflict(
            "ci_unconfirmed",
            f"CI is {change.ci}. A person can let it pass, with a reason.",
            usage="Give it with --confirm-ci REASON.",
        )
    if actor.is_bot:
        raise Forbidden("person_required", "Only a person may let CI pass.")
    return f"{actor.name} let it pass: {request.confirm_ci.strip()}"


def check_cap(artifact: Artifact, policy: Policy, known: list[Known]) -> None:
    if rounds_left(artifact, policy.max_rounds) > 0:
        return
    owed = [one.last for one in known if one.is_owed]
    last = artifact.rounds.filter(state="closed").latest("id")
    command = f'review-ledger grant {last.pk} --reason "..."'
    lines = [
        f"{artifact.seat.key} has reached its round cap of {policy.max_rounds}, so a person takes over. Outstanding:",
        *(f"  {finding.id}  {finding.title}" for finding in owed[:50]),
        *([f"  and {len(owed) - 50:,} more"] if len(owed) > 50 else []),
        f"A lead can grant one more round, on the page of round {last.pk} or with: {command}",
    ]
    raise PersonNeeded("round_cap", "\n".join(lines))


def still_owed(artifact: Artifact, elsewhere: list[EarlierWork]) -> list[str]:
    """For each review of the same work that this artifact does not carry on, what it left open and how to end that."""
    messages = []
    for one in elsewhere:
        old, ids = one.artifact, listed([known.last.id for known in one.owed])
        if old.seat_id == artifact.seat_id:
            how = f"`review-ledger seat replace {old.seat.key} {old.name} {artifact.name} --reason TEXT`"
            remedy = f"If this takes its place, say so with {how}, and they are audited here."
        else:
            remedy = f"Have them audited there, with `--ticket {old.seat.ticket.number}`, or withdraw them."
        messages.append(f"{old.seat.key} still has {ids} open on the same work, as {old.name[:60]}. {remedy}")
    return messages


def check_work_items(artifact: Artifact, policy: Policy, known: list[Known], work: list[Work]) -> None:
    mine = {one.pk for one in known}
    barred = {"any": (), "none_under_way": ("under_way",), "resolved": ("open", "under_way", "blocked")}[
        policy.admission.work_items
    ]
    keys = [one.item.finding.key for one in work if one.item.finding_id in mine and one.state in barred]
    if keys and "open" in barred:
        how = f"review-ledger resolve {artifact.seat.key} {keys[0]} addressed"
        message = f"{counted(len(keys), 'finding')} of the last round must be resolved or waived first: {listed(keys)}."
        raise Conflict("unresolved_findings", message, usage=f"For example: {how}")
    if keys:
        raise Conflict(
            "work_under_way", f"The work on {listed(keys)} is marked as under way. Resolve it, or mark it open."
        )


def check_roster(repository: Repository, policy: Policy, roster: Roster, change: Change) -> None:
    if roster.unreviewable:
        return
    names = {*roster.reviewers, *roster.reserve, *roster.simplifiers}
    staff = [r for r in policy.reviewers if r.name in names or r.role is not Role.REVIEWER]
    if not any(r.name in roster.reviewers and not r.trial for r in staff):
        raise Refusal(
            "empty_roster", f"The policy '{policy.name}' gives this change no reviewer. List one without a lens."
        )
    checks_out = [r.name for r in staff if r.command and r.checkout]
    if change.kind is ArtifactKind.DIFF and (
        need := [r.name for r in staff if r.builtin or r.name in checks_out or r.role is Role.FIXER]
    ):
        works = (
            "Give a base and a head, or use a policy of models, remote reviewers or commands with `checkout = false`."
        )
        raise Refusal("needs_checkout", f"A bare diff has no checkout, which these need: {listed(need)}. {works}")
    if (
        change.from_fork
        and not repository.commands_on_forks
        and (commands := [r.name for r in staff if runs_code(r) and r.required])
    ):
        raise Refusal(
            "fork_commands",
            f"Commands do not run on a fork's change unless the repository opts in: {listed(commands)}.",
        )
    for reviewer in staff:
        if reviewer.forge and reviewer.required and change.kind is not ArtifactKind.PULL_REQUEST:
            raise Refusal("needs_pull_request", f"'{reviewer.name}' comments on pull requests, and this is not one.")
        if reviewer.remote:
            _check_account(repository, reviewer.name, reviewer.remote)
    accounts = [r.remote for r in staff if r.remote and r.role is Role.REVIEWER]
    if shared := [account for account in set(accounts) if accounts.count(account) > 1]:
        raise Refusal("not_independent", f"The account '{shared[0]}' cannot be two reviewers of one round.")


def _check_account(repository: Repository, name: str, account: str) -> None:
    user = User.objects.filter(username=account, is_active=True).first()
    access = user and access_to(Actor.of(user), repository)
    if not (access and access.includes(Access.REVIEWER)):
        how = f"review-ledger token create {account} --role reviewer --repo {repository.name}"
        raise Refusal(
            "unknown_account", f"'{name}' is the account '{account}', which is no reviewer here. For a bot: {how}"
        )
