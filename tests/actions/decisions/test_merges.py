from datetime import timedelta

import pytest
from django.utils import timezone

from reviews.actions.decisions.merges import record_merge
from reviews.actions.decisions.verdicts import override_verdict
from reviews.errors import Forbidden, Refusal
from reviews.models import Artifact, Merge
from reviews.queries.verify import verify_ledger
from reviews.rules.vocabulary import ArtifactKind
from tests.desk import answers, report, seen


def merged(desk, **details):
    details = {"name": "change", "kind": ArtifactKind.BRANCH, "head": desk.repo.head} | details
    return record_merge(details.pop("actor", desk.bot), desk.repository, **details)


def test_a_change_that_was_never_reviewed_is_recorded_once(desk):
    merge = merged(desk, name="12", kind=ArtifactKind.PULL_REQUEST, merged_by="maintainer")
    assert (merge.round, merge.outcome, merge.merged_by, merge.recorded_by) == (None, "", "maintainer", "bot")
    assert merged(desk, name="12", kind=ArtifactKind.PULL_REQUEST) == merge
    assert Merge.objects.count() == 1 and verify_ledger() == []


def test_an_override_and_its_open_blocker_are_kept_with_the_merge(desk):
    desk.say("a", report(seen(severity="blocker"), seen("The result is never checked", 30)))
    record = desk.review()
    override = override_verdict(desk.lead, desk.round(record), "It ships today")
    merge = merged(desk)
    assert (merge.outcome, merge.stale, merge.override, len(merge.open_blockers)) == (
        "changes_requested",
        False,
        override,
        1,
    )
    assert Artifact.objects.get().state == "merged" and verify_ledger() == []


def test_a_blocker_is_open_until_an_audit_accepts_its_resolution(desk):
    desk.say("a", report(seen(severity="blocker")))
    desk.review()
    desk.push(line10="v10 = 0")
    desk.resolve("i1-F1")
    claimed = merged(desk)
    assert (claimed.stale, len(claimed.open_blockers)) == (True, 1)
    desk.push(line30="v30 = 0")
    desk.say("a", report(audit=answers(i1_F1=True)))
    desk.review()
    audited = merged(desk)
    assert (audited.outcome, audited.stale, audited.open_blockers) == ("approved", False, [])


def test_a_merge_cancels_a_waiting_batch_whose_blockers_stay_open(desk):
    desk.say("a", report(seen(severity="blocker")))
    record = desk.review(accept=False)
    merge = merged(desk)
    assert (merge.outcome, len(merge.open_blockers), merge.round.state) == ("", 1, "cancelled")
    assert merge.round_id == record.id


def test_a_review_after_the_merge_did_not_allow_it(desk):
    desk.review()
    assert merged(desk, merged_at=timezone.now() - timedelta(hours=1)).round is None


def test_a_pull_request_that_was_reviewed_as_a_branch_is_known_by_its_head(desk):
    record = desk.review()
    assert merged(desk, name="12", kind=ArtifactKind.PULL_REQUEST).round_id == record.id


@pytest.mark.parametrize("bad", [{"head": "abc"}, {"name": " "}, {"merged_at": timezone.now() + timedelta(days=2)}])
def test_an_unfit_merge_is_refused(desk, bad):
    with pytest.raises(Refusal, match="merge"):
        merged(desk, **bad)


def test_a_viewer_cannot_record_a_merge(desk):
    with pytest.raises(Forbidden):
        merged(desk, actor=desk.viewer)
