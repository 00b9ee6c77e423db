"""What people and bots say became of a finding or a work item."""

from django.db.models import Q

from reviews.access import Access, Actor, require
from reviews.actions.decisions.authorship import refuse_author, wrote
from reviews.actions.forge import forge
from reviews.actions.journal import on_ticket, required_reason
from reviews.actions.pipeline.alerts import update_alerts
from reviews.errors import Conflict, Refusal
from reviews.models import Appearance, Artifact, Finding, Resolution, Revision, WorkItem, WorkItemMark
from reviews.queries.rounds.checkouts import origin_of, repository_git
from reviews.queries.seats.history import artifact_of, finished_rounds, newest_round_id, newest_round_on, standings
from reviews.rules.deciding.intake import names_revision
from reviews.rules.text import clean
from reviews.rules.vocabulary import ActorKind, ArtifactKind, ResolutionKind, Severity, Status
from reviews.sources.change import head_of_text
from reviews.sources.checkout import branch_tip

_UNSEEN_KINDS = (ArtifactKind.DIFF, ArtifactKind.DOCUMENT)


def resolve_finding(
    actor: Actor,
    finding: Finding,
    kind: ResolutionKind,
    *,
    revision: str = "",
    reason: str = "",
    text: str | None = None,
) -> Resolution:
    """A claim, which the next round audits. Only `withdrawn`, from a person or a script, settles the finding.

    No round audits a finding that became a ticket, so there their `addressed` closes it too.
    A diff or document has no commits to name, so there `text` may give the new version itself.
    """
    seat = finding.seat
    require(actor, seat.ticket.repository, Access.REVIEWER)
    if kind is ResolutionKind.WITHDRAWN:
        required_reason(reason, "Withdrawing a finding")
    if kind is ResolutionKind.ADDRESSED or revision:
        revision = forge().fetch_newest(artifact_of(finding), revision.strip())
    with on_ticket(seat.ticket, actor, "resolve_finding") as journal:
        now = standings(finished_rounds(seat), Q(finding=finding)).get(finding.pk)
        if now is None:
            raise Conflict("not_resolvable", f"{finding.key} cannot be resolved: its round is still open, or void.")
        standing, last = now[0], Appearance.objects.select_related("round").get(pk=now[1])
        withdraws = kind is ResolutionKind.WITHDRAWN
        closes_ticket = standing.is_ticket and kind is ResolutionKind.ADDRESSED
        set_aside = closes_ticket or (withdraws and standing.status is Status.ROUTED)
        if not set_aside and not standing.takes_resolution(last.round.policy):
            if standing.is_ticket:
                remedy = "It closes when it is addressed in a commit, or while a lead accepts its risk."
                raise Conflict("not_resolvable", f"{finding.key} became a ticket. {remedy}")
            message = f"{finding.key} needs no resolution: it is {standing.status} ({standing.disposition})."
            raise Conflict("not_resolvable", message)
        newest = newest_round_on(finding)
        if withdraws and last.severity == Severity.BLOCKER and not actor.is_bot:
            refuse_author(actor, newest, f"withdraw the blocker {finding.key}")
        after_merge = revision and artifact_of(finding).state == Artifact.State.MERGED
        if closes_ticket or (after_merge and kind is ResolutionKind.ADDRESSED and revision != last.revision.head):
            revision = _closing_commit(finding, last, revision.strip(), text)
        elif kind is ResolutionKind.ADDRESSED or revision:
            revision = _existing_revision(artifact_of(finding), revision.strip(), text)
        resolution = Resolution(
            finding=finding, kind=kind, revision=revision, reason=clean(reason.strip()), actor=actor.name
        )
        resolution.by_person, resolution.after_round = actor.kind is ActorKind.PERSON, newest_round_id(seat)
        resolution.by_author = wrote(actor, newest)
        journal.add(resolution)
        update_alerts(seat.pk)
    return resolution


def mark_work_item(actor: Actor, item: WorkItem, kind: WorkItemMark.Kind, reason: str = "") -> None:
    """A waived item no longer holds up the next round. Its finding is audited all the same."""
    waives = kind == WorkItemMark.Kind.WAIVED
    require(actor, item.ticket.repository, Access.LEAD if waives else Access.REVIEWER, person=waives)
    if waives or kind == WorkItemMark.Kind.BLOCKED:
        required_reason(reason, f"Marking a work item as {kind}")
    reason = clean(reason.strip())
    with on_ticket(item.ticket, actor, "mark_work_item") as journal:
        journal.add(WorkItemMark(work_item=item, kind=kind, actor=actor.name, reason=reason))


def _closing_commit(finding: Finding, last: Appearance, named: str, text: str | None) -> str:
    """A ticket's fix is seldom on the branch that raised it, so any commit of the repository will do."""
    artifact, repository = artifact_of(finding), finding.seat.ticket.repository
    if not named and text is None:
        raise Refusal("revision_required", f"{finding.key} became a ticket. Name the commit that fixes it.")
    git = repository_git(repository)
    reviewed = Revision.objects.filter(artifact__seat__ticket__repository=repository, head=named)
    merged = repository.merges.filter(Q(commit=named) | Q(head=named))
    commit = named and ((git and git.find_commit(named)) or ((reviewed.exists() or merged.exists()) and named))
    commit = commit or _existing_revision(artifact, named, text)
    raised_on = last.revision.head
    if commit == raised_on or (
        git and git.find_commit(raised_on) and git.find_commit(commit) and git.is_ancestor(commit, raised_on)
    ):
        raise Refusal("not_a_fix", f"{finding.key} was seen at {raised_on[:10]}, so {commit[:10]} has not fixed it.")
    return commit


def _existing_revision(artifact: Artifact, named: str, text: str | None) -> str:
    """Without a name, the head of the finding's branch."""
    if text is not None and artifact.kind in _UNSEEN_KINDS:
        return head_of_text(text)
    git = origin_of(artifact.seat.ticket.repository, artifact).git()
    if git and (
        commit := git.find_commit(named)
        if named
        else artifact.kind == ArtifactKind.BRANCH and branch_tip(git, artifact.name)
    ):
        return commit
    heads = [artifact.head, *Revision.objects.filter(artifact__seat=artifact.seat_id).values_list("head", flat=True)]
    if head := next((head for head in heads if names_revision(named, head)), None):
        return head
    hint = " For a diff or a document, give the new version itself." if artifact.kind in _UNSEEN_KINDS else ""
    if not named:
        raise Refusal("revision_required", f"`addressed` names the revision that addresses the finding.{hint}")
    raise Refusal("unknown_revision", f"The revision '{named[:64]}' does not exist.{hint}")
