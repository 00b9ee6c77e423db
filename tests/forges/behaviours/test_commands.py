import json
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from reviews.forges.incoming.reading import read_pull_request
from reviews.models import ForgeAccount, ForgeCommand, GitHubDelivery
from tests.desk import answers, report, routes, seen


def waiting(project, desk, *people):
    desk.use("panel", "a")
    desk.say("a", report(seen(severity="blocker"), seen("The loop never ends", 30, detail="@lead knows")))
    project.link_people(*people)
    project.pull()
    return project.serve()


def test_people_triage_withdraw_review_and_merge_by_comment(project, desk, host):
    waiting(project, desk, desk.teammate, desk.lead)
    (batch,) = host.said(project.number)
    assert ("**i1-F2** (major) The loop never ends" in batch, "@lead" in batch) == (True, False)

    assert "needs a reason" in project.say("teammate", "/ledger drop i1-F1")
    assert "drop i1-F2, and the rest" in project.say("teammate", "I looked.\r\n/ledger drop i1-F2 It ends at 10")
    record = project.serve()
    assert (routes(record), project.status) == ({"i1-F1": "feature", "i1-F2": "drop"}, "failure")
    dropped = record.findings[1]
    assert (dropped.decided_by, dropped.decided_by_person, dropped.decision_reason) == (
        "teammate",
        True,
        "It ends at 10",
    )
    entries = [json.loads(one.text) for one in project.repository.entries.order_by("sequence")]
    assert [one["action"] for one in entries if one["actor"] == "teammate"][:2] == ["comment_command", "triage"]

    assert "takes the role lead" in project.say("teammate", "/ledger override I am in a hurry")
    assert "Only an approval" in project.say("lead", "/ledger merge")
    assert "Withdrew i1-F1" in project.say("lead", "/ledger drop i1-F1 The caller sets one")
    desk.say("a", report(audit=answers(i1_F1=True)))
    assert "Round 2 has started" in project.say("teammate", "/ledger review")
    assert project.status == "success"
    asked = read_pull_request(project.repository, project.number).change.comments
    assert [one.body for one in asked if not one.resolved] == ["I looked.\n/ledger drop i1-F2 It ends at 10"]
    host.wait_until_checked(project.number)
    project.say("lead", "/ledger merge")
    assert host.state(project.number) == "merged"

    said = host.said(project.number)
    GitHubDelivery.objects.filter(kind="answer").update(state="pending")  # as if each answer had been lost
    project.link.pulls.update(due_at=timezone.now())
    project.serve()
    assert (host.said(project.number), ForgeCommand.objects.count(), project.unsent) == (said, 7, [])


def test_nobody_else_is_obeyed(project, desk, host):
    outsider = desk.member("stranger", None)
    author = desk.member("author", "lead")  # has the same name, and is not linked
    waiting(project, desk, desk.teammate, desk.lead, outsider)
    User.objects.filter(username="lead").update(is_active=False)
    for login in (outsider.name, author.name, "lead", host.bot):
        host.comment(project.number, login, "/ledger accept")
    assert project.say("teammate", "> /ledger accept\n\nWho wrote that?") == ""
    assert (project.serve().state, ForgeCommand.objects.count()) == ("triage", 0)

    project.link_people(author)
    ForgeAccount.objects.filter(login="author").update(linked_at=timezone.now() + timedelta(seconds=1))
    host.edit_comment(project.number, host.comment(project.number, "teammate", "Hello"), "/ledger accept")
    assert project.serve().state == "triage"
    assert [one.refusal for one in ForgeCommand.objects.all()] == ["edited_command"]


def test_a_command_does_not_decide_a_head_that_came_after_it(project, desk, host):
    waiting(project, desk, desk.teammate)
    desk.push(line50="v50 = evil()")
    host.upload(desk.repo, "change")
    host.comment(project.number, "teammate", "/ledger accept")
    record = project.serve()
    assert (record.head, record.state, ForgeCommand.objects.get().refusal) == (project.head, "triage", "stale_batch")
