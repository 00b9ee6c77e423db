import shutil

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from reviews.errors import Forbidden, Refusal
from reviews.forges.health import check_link
from reviews.forges.incoming.reading import read_pull_request
from reviews.forges.links import connect
from reviews.queries.lookup import ticket_text
from reviews.queries.rounds.queues import queue_of
from reviews.workers.claims import claim_round
from reviews.workers.tasks import work_on_round
from tests.desk import CLEAN, report, seen
from tests.forges.team import configure, upload


def test_a_pull_request_becomes_a_change(team, hub):
    number = team.pull("Faster.", labels=["review:standard"])
    ticket = hub.open_issue("Later")
    threads = [{"path": "app.py", "line": 10, "body": body} for body in ("Open", "Resolved", "Deferred", "Invented")]
    _, resolved, deferred, invented = hub.review(number, "teammate", "CHANGES_REQUESTED", "Not yet", *threads)
    hub.resolvers[resolved] = "author"
    for thread, issue in ((deferred, ticket), (invented, 404)):
        hub.review(
            number, "author", "COMMENTED", "", threads[0] | {"body": f"Tracked in #{issue}", "in_reply_to": thread}
        )
    hub.review(number, "lint[bot]", "COMMENTED", "Beep", threads[0])
    change = read_pull_request(team.repository, number).change
    assert (change.name, change.head, change.description) == (f"#{number}", team.head, "Faster.")
    assert (change.labels, change.authors[0], change.from_fork) == (["review:standard"], "author", False)
    waiting = [one.body for one in change.comments if not (one.resolved or one.follow_up)]
    assert waiting == ["Open", "Invented", "Not yet"]
    assert [one.follow_up for one in change.comments if one.body == "Deferred"] == [ticket]


def test_what_a_person_says_outside_a_thread_is_open_until_it_is_settled(team, hub):
    number, later = team.pull(), hub.open_issue("Later")
    said = [
        ("teammate", "Please do not merge: it drops the table."),
        ("teammate", "LGTM, but it leaks"),
        ("teammate", "Thanks for this! 🎉"),
        ("teammate", "/retest"),
        ("lint[bot]", "Coverage fell"),
        ("convinced", "Why?"),
        ("patient", "It needs a cache."),
        ("author", f"@patient That is tracked in #{later}."),
    ]
    hub.review(number, "teammate", "APPROVED", "Fine so far")
    hub.reviews[number][0]["submitted_at"] = "2020-01-01T00:00:00Z"
    for login, body in said:
        hub.remark(number, login, body)["created_at"] = "2021-01-01T00:00:00Z"
    hub.review(number, "convinced", "APPROVED")
    hub.review(number, "lead", "COMMENTED", "This is the wrong approach.")
    hub.review(number, "firm", "CHANGES_REQUESTED", "Thanks")
    comments = read_pull_request(team.repository, number).change.comments
    assert [one.body for one in comments if not (one.resolved or one.follow_up)] == [
        "This is the wrong approach.",
        "Thanks",
        "Please do not merge: it drops the table.",
        "LGTM, but it leaks",
    ]


def test_lists_are_read_past_their_first_page(team, hub):
    comments = [{"path": "app.py", "line": 10, "body": f"No {n}"} for n in range(105)]
    hub.resolvers[hub.review(team.pull(), "teammate", "COMMENTED", "", *comments)[-1]] = "teammate"
    assert [one.resolved for one in read_pull_request(team.repository, team.number).change.comments] == [
        False
    ] * 104 + [True]


def test_ci_is_statuses_and_check_runs_without_our_own(team, hub):
    def ci():
        return read_pull_request(team.repository, team.number).change.ci

    team.pull()
    hub.set_status(team.head, "review-ledger", "failure")
    assert ci() == "none"
    hub.set_status(team.head, "build", "success")
    assert ci() == "passing"
    hub.set_check_run(team.head, None)
    assert ci() == "pending"
    hub.set_check_run(team.head, "timed_out")
    assert ci() == "failing"
    hub.withheld = {"checks:read"}
    assert ci() == "unknown"


def test_a_change_beyond_the_apis_limits_is_read_whole(team, desk, hub):
    desk.repo.commit({f"pkg/m{n}.py": f"x = {n}\n" for n in range(300)} | {"big.py": "y = 1\n" * 20_001})
    upload(desk.repo, hub)
    record = team.review()
    assert (len(desk.packet("a")["files"]), record.unread, record.outcome) == (302, [], "approved")
    assert desk.packet("a")["diff"].count("+y = 1\n") == 20_001


def test_a_deleted_fork_is_read_through_the_base_and_is_untrusted(team, desk):
    team.pull(fork="deleted")
    with pytest.raises(Refusal, match="Commands do not run on a fork"):
        team.open()
    desk.use("gate", {"name": "ruff", "builtin": "clean_code"})
    assert team.open().opening.trusted is False


def test_tickets_come_from_issues_and_files_and_a_pull_request_keeps_its_own(team, desk, hub):
    desk.repo.commit({"tickets/ABC-7-cache.md": "\ufeff# Cache\r\n\r\n## Exit criteria\r\n1. It is cached\r\n"})
    upload(desk.repo, hub)
    issue = hub.open_issue("Prices", "- Prices load")
    team.pull()
    first = team.review()
    assert first.seat == f"review/{team.number}"
    hub.edit(team.number, body=f"Ticket: ABC-7\nResolves acme/shop#{issue}")
    second = team.review()
    assert (second.seat, [one.text for one in second.opening.criteria]) == (first.seat, ["It is cached", "Prices load"])
    assert ticket_text(team.repository.tickets.latest("number")).title == "Cache"


@pytest.mark.parametrize(
    ("spoil", "told"),
    [
        (lambda team, hub: hub.logins.clear(), "Renew the token"),
        (lambda team, hub: hub.withheld.add("pulls:read"), "'Pull requests: read'"),
        (lambda team, hub: hub.withheld.add("contents:read"), "'Contents: read'"),
        (lambda team, hub: hub.pulls.clear(), "has no pull request 1. Check the number"),
        (lambda team, hub: setattr(hub, "slug", "acme/other"), "give the token access to it"),
        (lambda team, hub: hub.edit(1, body="Closes #77"), "claims ticket 77, which is neither an issue"),
        (lambda team, hub: hub.edit(1, state="closed"), "is closed, so it cannot be reviewed"),
        (lambda team, hub: hub.fail("GET", "/pulls/1", 500), "GitHub answered 500"),
        (lambda team, hub: hub.fail("GET", "/pulls/1", 200), "The answer is not GitHub's"),
    ],
)
def test_a_refusal_says_what_to_change(team, hub, spoil, told):
    team.pull()
    spoil(team, hub)
    with pytest.raises(Refusal, match=told) as refused:
        team.open()
    assert hub.token not in refused.value.message
    assert not team.repository.rounds.exists()


def test_the_checkout_and_the_mirror_hold_no_trace_of_the_token(team, desk, hub, home):
    refs = desk.repo.run("for-each-ref")
    team.review()
    assert desk.repo.run("for-each-ref") == refs
    stored = [path.read_bytes() for path in (home / "mirrors").rglob("*") if path.is_file()]
    assert stored
    assert not any(secret in data for data in stored for secret in (hub.token.encode(), b"Authorization", b"127.0.0.1"))


def test_a_worker_that_shares_no_disk_fetches_the_commits(team, desk, hub, home):
    desk.use("gate", {"name": "a", "command": ["sh", "-c", "grep -q fetch app.py && echo '{\"findings\": []}'"]})
    round = team.open()
    assert queue_of(round) == "review-ledger"
    shutil.rmtree(home / "mirrors")
    desk.repo.run("commit", "-q", "--amend", "-m", "Rewritten")
    upload(desk.repo, hub)  # and the ledger has not heard of this yet
    work_on_round(round.pk)
    assert desk.record(round).outcome == "approved"


def test_a_round_whose_commits_nobody_can_fetch_is_cancelled_with_the_cause(team, desk, hub, home):
    round = team.open()
    shutil.rmtree(home / "mirrors")
    hub.withheld = {"contents:read"}
    assert (claim_round(round), round.state) == (None, "running")
    assert "'Contents: read'" in team.link.fault
    configure(home, hub, stranded_minutes=1e-9)
    claim_round(round)
    assert "'Contents: read'" in desk.record(round).cancelled.reason


def test_an_app_gets_its_own_token_once_and_writes_as_itself(team, desk, hub, home, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    configure(home, hub, app_id=42)
    assert "cannot be read" in check_link(team.link).message
    (home / "github-app.pem").write_text("not a key")
    assert "is not a private key" in check_link(team.link).message
    key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
    hub.app_key = key.public_key()
    text = key.private_bytes(pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()).decode()
    (home / "github-app.pem").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    desk.say("a", report(seen()), CLEAN)
    team.review()
    assert hub.stances(team.number) == {"ledger[bot]": "CHANGES_REQUESTED"}
    assert check_link(team.link).message == "In live mode, as ledger[bot]."
    assert [call.body for call in hub.calls if call.path.endswith("access_tokens")] == [{"repositories": ["shop"]}]


def test_only_an_administrator_points_the_credentials_at_a_repository(desk, hub):
    with pytest.raises(Forbidden):
        connect(desk.lead, hub.slug, desk.repository)
    assert hub.calls == []
