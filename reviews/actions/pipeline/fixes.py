"""Taking a fixer's commits as a round's new head."""

from dataclasses import dataclass

from reviews.actions.forge import forge
from reviews.actions.journal import Journal
from reviews.actions.pipeline.revisions import store_revision
from reviews.config import load_config
from reviews.models import Fix, Round
from reviews.queries.rounds.checkouts import round_git
from reviews.queries.rounds.jobs import fix_ref
from reviews.rules.changes.diff import parse_diff
from reviews.rules.deciding.next_step import TakeFix
from reviews.rules.deciding.roster import size_of
from reviews.rules.globs import matches
from reviews.rules.record.record import FixRecord
from reviews.rules.text import listed
from reviews.rules.vocabulary import ArtifactKind, Stage
from reviews.sources.attributes import describe_files
from reviews.sources.branches import fast_forward, is_checked_out
from reviews.sources.change import Change
from reviews.sources.checkout import branch_tip
from reviews.sources.git import Git


@dataclass(frozen=True)
class _Delivered:
    on_branch: bool = False
    objection: str = ""


def take_fix(journal: Journal, round: Round, step: TakeFix) -> bool:
    """False while the commits wait to be pushed to a pull request."""
    old, new, git = round.revision.head, step.new_head, round_git(round)
    objection = step.objection or ("" if git else "the repository is not on this host.")
    delivery = _Delivered(objection=objection) if objection or not git else _deliver(round, git, old, new)
    if delivery is None:
        return False
    fix = FixRecord(stage=step.stage, old_head=old, new_head=new, applied=False, ref=fix_ref(round))
    how = f"Take them with: git merge --ff-only {fix.ref}"
    is_local = round.artifact.kind != ArtifactKind.PULL_REQUEST
    if delivery.objection or not git:
        fix = fix.model_copy(update={"note": f"The fixer's commits were not taken: {delivery.objection}"})
    elif step.stage is Stage.FIX and not round.policy.gate.enabled:
        # With no gate to judge them, the verdict stays with the head that was reviewed.
        place = f"They are on {round.artifact.name}." if delivery.on_branch else how
        note = f"The fixer has made the revision, for the next round to review. {place}"
        fix = fix.model_copy(update={"note": note, "ref": "" if delivery.on_branch else fix.ref})
    elif step.stage is Stage.POLISH and is_local and not delivery.on_branch and not round.fixes.exists():
        # The verdict holds without them, so it stays with the head that the branch has.
        fix = fix.model_copy(update={"note": f"The fixer's inline fixes are confirmed, but not on the branch. {how}"})
    else:
        config, base = load_config(), round.revision.base
        kind, diff = ArtifactKind(round.artifact.kind), git.diff(base, new, config.limits)
        change = Change(kind, round.artifact.name, new, diff, base, git=git)
        diffs = parse_diff(change.diff)
        files = describe_files(diffs, config.files, git, base)
        journal.change(round, revision=store_revision(journal, round.artifact, change, diffs, files))
        journal.change(round.artifact, head=new)
        left = f"This verdict is for the fixer's commits, which are not on the branch yet. {how}"
        where = (
            {"ref": "", "note": f"The fixer's commits are on {round.artifact.name}."}
            if delivery.on_branch
            else {"note": left}
        )
        fix = fix.model_copy(update={"applied": True, "files": size_of(files)[1]} | where)
    journal.add(Fix(round=round, body=fix.model_dump_json()))
    return True


def _deliver(round: Round, git: Git, old: str, new: str) -> _Delivered | None:
    touched = [file.path for file in parse_diff(git.diff(old, new, load_config().limits))]
    if manuscripts := [path for path in touched if matches(path, [*round.policy.tiers.manuscript_paths, "*.tex"])]:
        return _Delivered(objection=f"they edit a manuscript ({listed(manuscripts)}).")
    if leaks := _scanned_faults(git, old, new):
        return _Delivered(objection=f"the scan finds this in them: {listed(leaks)}.")
    if round.artifact.kind == ArtifactKind.PULL_REQUEST:
        objection = forge().offer_fix(round, git, new)
        return None if objection is None else _Delivered(on_branch=not objection, objection=objection)
    branch = round.artifact.name
    if round.artifact.kind != ArtifactKind.BRANCH:
        return _Delivered()
    tip = branch_tip(git, branch)
    if tip == new:
        return _Delivered(on_branch=True)
    if is_checked_out(git, branch) or not git.find_commit(f"refs/heads/{branch}"):
        return _Delivered()
    if not fast_forward(git, branch, old, new):
        return _Delivered(objection=f"{branch} is no longer at {old[:10]}.")
    git.maybe("update-ref", "-d", fix_ref(round))
    return _Delivered(on_branch=True)


def _scanned_faults(git: Git, old: str, new: str) -> list[str]:
    """The round's own scan ended before these commits were made."""
    from reviews.reviewers.scan import scan_change  # a command that opens no round starts faster without it

    config = load_config()
    diffs = parse_diff(git.diff(old, new, config.limits))
    found = scan_change(diffs, describe_files(diffs, config.files, git, old), git, old, new).findings
    return [f"{seen.title} ({seen.path})" for seen in found if seen.severity.serious and seen.absent_on_base]
