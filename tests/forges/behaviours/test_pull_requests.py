"""What holds on every forge: on a real Gitea, and on the stand-in for GitHub."""

import pytest

from reviews.actions.admin.repositories import add_repository, configure_repository
from reviews.actions.decisions.seats import void_round
from reviews.actions.decisions.verdicts import override_verdict, settle_escalation
from reviews.actions.opening.request import Request
from reviews.actions.pipeline.waking import foreground
from reviews.actions.tickets import save_ticket
from reviews.backend.opening import as_its_pull_request
from reviews.errors import Conflict
from reviews.forges.clients import client
from reviews.forges.health import check_link
from reviews.forges.incoming.importing import import_pull_requests
from reviews.forges.outgoing.delivery import deliver
from reviews.forges.outgoing.filing import file_ticket
from reviews.forges.outgoing.merging import order_merge
from reviews.models import GitHubDelivery, GitHubLink, Merge
from reviews.queries.lookup import find_ticket, ticket_text
from tests.desk import answers, audited, report, seen
from tests.factories import ADMIN

FIXED = report(audit=answers(i1_F1=True))


def test_a_verdict_a_force_push_and_a_merge(project, desk, host):
    fix = "```suggestion\nv10 = fetch(10, timeout=5)\n```"
    desk.say("a", report(seen(fix=fix), seen("The old query is slow", 20)), FIXED)
    host.require("review-ledger")
    ticket = host.open_issue("Fetch prices", "## Acceptance criteria\n- [ ] Prices load\n")
    number = project.pull(f"Closes #{ticket}")
    first = project.serve()
    assert (first.seat, first.opening.criteria[0].text) == (f"review/{ticket}", "Prices load")
    assert (project.status, host.stances(number)) == ("failure", ["CHANGES_REQUESTED"])
    ((line, comment),) = host.inline(number)
    assert (line, f"\n\n{fix}\n" in comment, comment.count("timeout=5")) == (10, True, 1)

    file_ticket(desk.teammate, desk.round(first), "i1-F2")
    project.deliver()
    GitHubDelivery.objects.filter(kind="issue").update(state="pending")  # as if the answer had been lost
    project.deliver()
    assert host.issues() == ["Fetch prices", "The old query is slow"]

    desk.push(line10="v10 = fetch(10, timeout=5)")
    desk.repo.run("reset", "-q", "--soft", "main")
    desk.repo.commit(message="Fetch the values in time")
    second = project.upload()
    assert (second.outcome, audited(second)) == ("approved", {"i1-F1": "accepted"})
    assert (project.status, host.status(first.head), host.stances(number)[-1]) == ("success", "failure", "APPROVED")
    assert (len(host.verdicts(number)), len(host.inline(number))) == (2, 1)

    host.wait_until_checked(number)
    order_merge(desk.lead, desk.round(second))
    project.serve()
    assert (host.state(number), host.branches(), project.unsent) == ("merged", ["main"], [])
    project.serve()
    project.serve()
    assert Merge.objects.values_list("head", "outcome", "merged_by").get() == (project.head, "approved", "lead")
    void_round(desk.lead, desk.round(second), "Found wanting after the merge")
    project.deliver()
    assert ("VOID" in host.verdicts(number)[1], project.unsent, check_link(project.link).ok) == (True, [], True)


def test_a_verdict_is_edited_in_place_and_stops_counting(project, desk, host):
    desk.say("a", report(seen()))
    number = project.pull()
    round = desk.round(project.serve())
    override_verdict(desk.lead, round, "It ends an outage")
    project.deliver()
    (verdict,) = host.verdicts(number)
    assert (project.status, host.stances(number), "It ends an outage" in verdict) == ("success", ["DISMISSED"], True)
    void_round(desk.lead, round, "The wrong policy")
    project.deliver()
    (verdict,) = host.verdicts(number)
    assert (project.status, "VOID" in verdict, project.unsent) == ("error", True, [])
    assert client(project.link).reviews(number)[0].body == verdict


def test_an_approval_is_dismissed_when_the_head_moves(project, desk, host):
    number = project.pull()
    assert project.serve().passes
    desk.use("panel", "a")
    desk.say("a", report(seen()))
    assert project.push(line10="v10 = fetch(0)").state == "triage"
    assert (project.status, host.stances(number)) == ("pending", ["DISMISSED"])


def test_a_fork_is_reviewed_runs_no_command_and_may_be_deleted(project, desk, host):
    desk.use("gate", {"name": "a", "checkout": True, "command": ["echo", '{"findings": []}']})
    desk.push(line30="v30 = 'only in the fork'")
    number = host.open_from_fork(desk.repo, "theirs")
    assert (project.serve(), project.status) == (None, "pending")
    assert "fork" in project.link.pulls.get().refusal
    desk.use("gate", {"name": "clean", "builtin": "security"})
    project.link.pulls.update(due_at=project.link.created_at)
    record = project.serve()
    assert (record.head, project.status) == (project.head, "success")
    host.wait_until_checked(number)
    order_merge(desk.lead, desk.round(record))
    project.deliver()
    assert "a fork's, and was left alone" in GitHubDelivery.objects.get(kind="merge").note
    host.delete_fork(number)
    pull = client(project.link).pull(number)
    assert (pull.from_fork, pull.head_sha, host.branches()) == (True, project.head, ["change", "main"])


def test_closing_cancels_and_reopening_reviews_again(project, desk, host):
    desk.use("panel", "a")
    desk.say("a", report(seen()))
    number = project.pull()
    project.serve()
    host.set_state(number, "closed")
    assert (project.serve().state, project.status) == ("cancelled", "error")
    host.set_state(number, "open")
    desk.triage(project.serve())
    project.deliver()
    assert project.status == "failure"
    for state in ("closed", "open"):
        host.set_state(number, state)
        project.serve()
    assert (project.repository.rounds.count(), len(host.verdicts(number)), len(host.inline(number))) == (2, 1, 1)


def test_abandoning_closes_it(project, desk, host):
    desk.say("a", None)
    number = project.pull()
    settle_escalation(desk.lead, desk.round(project.serve()), "abandon", "Not wanted")
    project.deliver()
    assert (host.state(number), host.branches(), project.unsent) == ("closed", ["change", "main"], [])


@pytest.mark.parametrize("stored", [False, True], ids=["half stored", "stored"])
def test_the_forge_restarts_in_the_middle_of_a_post(project, desk, host, stored):
    faults = [
        "timeout",
        "encoding",
        "deadlock",
        "overflow",
        "leak",
        "rounding",
        "recursion",
        "locale",
        "permissions",
        "cache",
    ]
    lines = range(5, 55, 5)
    desk.push(**{f"line{line}": f"v{line} = load({line})" for line in lines})
    host.upload(desk.repo, "change")
    desk.use("panel", "a")
    desk.say("a", report(*(seen(fault.title(), line) for fault, line in zip(faults, lines, strict=True))))
    number = project.pull()
    desk.triage(project.serve())
    with host.restart_during_review(stored=stored):
        deliver()
    assert ([kind for kind, _ in project.unsent], len(host.verdicts(number))) == (["verdict"], stored)
    project.deliver()
    assert (project.status, host.stances(number), project.unsent) == ("failure", ["CHANGES_REQUESTED"], [])
    assert [line for line, _ in host.inline(number)] == list(lines)


def test_ci_is_read_without_the_ledgers_own_status(project, host):
    remote = client(project.link)
    host.set_ci(project.head, "failure", "review-ledger")
    assert remote.ci_state(project.head) == "none"
    for state, expected in (("failure", "failing"), ("pending", "pending"), ("success", "passing")):
        host.set_ci(project.head, state)
        for other in "abcd":
            host.set_ci(project.head, "success", other)
        assert remote.ci_state(project.head) == expected


def test_protection_is_not_bypassed(project, desk, host):
    host.require("review-ledger", "tests")
    number = project.pull()
    record = project.serve()
    host.wait_until_checked(number)
    order_merge(desk.lead, desk.round(record))
    for _ in range(3):
        project.deliver()
    assert (host.state(number), GitHubDelivery.objects.get(kind="merge").state) == ("open", "failed")


def test_a_bots_comment_is_its_report_and_is_imported(project, desk, host):
    desk.use("gate", {"name": "robot", "forge": "robot", "required": True})
    number = project.pull()
    host.review(number, host.bot, 10, "**Security** | **Critical**\n\n**Input reaches SQL.**")
    host.review(number, host.bot, 30, "The loop never ends.")
    found = [(one.line, one.severity, bool(one.doubt)) for one in project.serve().findings]
    assert found == [(10, "blocker", False), (30, "major", True)]
    host.set_state(number, "closed")
    (imported,) = import_pull_requests(ADMIN, _forget(project), 5)
    assert (imported.pull.number, imported.rounds) == (number, 1)


def test_a_dossier_is_rebuilt_from_the_comments(project, desk, host):
    desk.say("a", report(seen()), FIXED)
    project.pull()
    project.serve()
    _forget(project)
    desk.push(line10="v10 = fetch(10, timeout=5)")
    host.upload(desk.repo, "change")
    project.link.pulls.create(number=project.number, due_at=project.link.created_at)
    record = project.serve()
    assert (record.round, audited(record), record.outcome) == (2, {"i1-F1": "accepted"}, "approved")


def _forget(project):
    """As if another ledger had taken over, which knows only what stands on the forge."""
    old = project.link
    GitHubLink.objects.update(slug="acme/gone", mode="shadow")
    project.repository = add_repository(ADMIN, "anew")
    configure_repository(ADMIN, project.repository, policy="test")
    GitHubLink.objects.create(repository=project.repository, other_forge=old.other_forge, slug=old.slug)
    return project.repository


def test_a_round_begun_on_a_laptop_goes_on_as_the_pull_request(project, desk, host):
    desk.say("a", report(seen()), FIXED)
    first = desk.review(ticket=None)
    desk.push(line10="v10 = fetch(10, timeout=5)")
    host.upload(desk.repo, "change")
    project.pull()
    second = project.serve()
    assert (second.seat, second.outcome, audited(second)) == (first.seat, "approved", {"i1-F1": "accepted"})

    with foreground():
        again = as_its_pull_request(desk.teammate, desk.repository, desk.change(), Request())()
    assert again.pk == second.id
    desk.push(line30="v30 = 0")
    with pytest.raises(Conflict, match="goes on as the pull request"):
        as_its_pull_request(desk.teammate, desk.repository, desk.change(), Request())


def test_a_later_round_leaves_the_tickets_title_alone(project, desk):
    number = project.pull()
    project.serve()
    save_ticket(desk.lead, desk.repository, number, title="As the lead calls it")
    project.push(line30="v30 = 0")
    assert ticket_text(find_ticket(desk.repository, number)).title == "As the lead calls it"
