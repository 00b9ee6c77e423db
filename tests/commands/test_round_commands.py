"""The commands that act on a round, a ticket or a seat once there is one."""

import json

import pytest

from tests.desk import CLEAN, report, seen
from tests.hosts import write_policy

HANGS = seen(line=2)
UNCLEAR = seen("The name is unclear", 2, "minor", category="style")


@pytest.fixture
def says(cli, shop):
    """`says(a=REPORT)` makes those the panel. None is a reviewer that fails."""

    def says(**replies):
        for name, reply in replies.items():
            (cli.home / name).write_text(json.dumps(reply) if reply else "")
        reviewers = [{"name": name, "command": ["grep", ".", str(cli.home / name)]} for name in replies]
        write_policy(cli, "panel", *reviewers, extends="panel")

    return says


def test_triage_by_options(cli, says):
    says(a=report(HANGS), b=report(HANGS))
    cli("review", status=3)
    assert [f["agreement"] for f in cli.json("triage", 1, "--split", "i1-F1:b")["findings"]] == [1, 1]
    assert [f["agreement"] for f in cli.json("triage", 1, "--merge", "i1-F1", "i1-F2")["findings"]] == [2]
    assert "Give one of" in cli("triage", 1, "--split", "i1-F1:b", "--accept", status=2).stderr
    assert cli.json("triage", 1, "--refuse", "--reason", "Wrong branch")["outcome"] == "escalated"
    cli("review", "--again", status=3)
    (finding,) = cli.json("triage", 2, "--set", "i1-F1=inline-fix:It is small")["findings"]
    assert (finding["disposition"], finding["decision_reason"]) == ("inline_fix", "It is small")


def test_an_escalation_is_retried_or_settled_and_a_waiting_batch_cancelled(cli, says):
    says(a=CLEAN, b=None)
    assert "review-ledger retry 1" in cli("review", status=3).stdout
    assert cli.json("retry", 1, "--reviewer", "b")["outcome"] == "escalated"
    assert "required: --reason" in cli("settle", 2, "merge", status=2).stderr
    assert cli.json("settle", 2, "merge", "--reason", "b is down")["override"]["reason"] == "b is down"
    says(a=report(HANGS), b=CLEAN)
    cli("review", "--again", status=3)
    assert cli.json("cancel", 3)["state"] == "cancelled"


def test_an_addendum_becomes_work_and_a_person_answers_its_audit(cli, shop, says, tmp_path):
    (tmp_path / "late.json").write_text(json.dumps(report(HANGS)))
    says(a=CLEAN)
    cli("review", "--ticket", 5)
    assert cli.json("addendum", 1, "a", tmp_path / "late.json")["state"] == "triage"
    cli("triage", 1, "--accept")
    assert "no work item 2" in cli("ticket", "mark", 5, 2, "open", status=2).stderr
    assert "under_way" in cli("ticket", "mark", 5, 1, "under-way").stdout
    assert "under way" in cli("review", "--again", status=2).stderr
    cli("ticket", "mark", 5, 1, "open")
    shop.commit({"app.py": "def total(prices):\n    return sum(prices) + 1\n"})
    assert "review-ledger audit 2" in cli("review", status=3).stdout
    assert cli.json("audit", 2, "i1-F1", "accepted", "--reason", "I ran it")["outcome"] == "approved"


def test_a_ticket_is_written_and_its_seat_vacated_and_an_artifact_replaced(cli, shop, says, tmp_path):
    (tmp_path / "body.md").write_text("## Acceptance criteria\n\n- Shipping is added\n")
    says(a=CLEAN)
    cli("repo", "add")
    assert "no ticket 5" in cli("ticket", "show", 5, status=2).stderr
    cli("ticket", "set", 5, "--title", "Shipping", "--body", tmp_path / "body.md")
    shown = cli("ticket", "set", 5, "--reference", "ABC-1").stdout
    assert "Ticket 5 ABC-1 Shipping" in shown and "1. Shipping is added" in shown
    cli("review", "--ticket", 5)
    shop.branch("second")
    cli("review", "--ticket", 5)
    assert "It has topic" in cli("seat", "replace", "review/5", "nope", "second", "--reason", "x", status=2).stderr
    cli("seat", "replace", "review/5", "topic", "second", "--reason", "Begun again")
    cli("seat", "vacate", "review/5", "--reason", "Its comments are lost")
    assert [one["reason"] for one in cli.json("seat", "show", "review/5")["vacancies"]] == ["Its comments are lost"]


def test_unread_source_is_told_from_files_that_need_no_reader(cli, shop):
    shop.commit({"main.rs": "fn main() {}\n", "notes.md": "# Notes\n"})
    shown = cli("review", status=3).stdout
    assert "Not read, which forbids approval: main.rs." in shown
    assert "Not read, and needing no reader: notes.md." in shown


def test_a_named_head_is_reviewed_beside_uncommitted_changes_and_reports_are_named(cli, shop, says, tmp_path):
    says(a=CLEAN)
    sarif = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "scanner"}}, "results": []}]}
    files = {"one.json": report(reviewer="ann"), "two.sarif": sarif, "three.json": CLEAN}
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    (shop.path / "app.py").write_text("unfinished\n")
    assert "--head HEAD" in cli("review", status=2).stderr
    record = cli.json("review", "--base", "main", "--head", "topic", *(f"--report={tmp_path / name}" for name in files))
    assert record["head"] == shop.head
    assert [one["reviewer"] for one in record["assignments"]] == ["a", "ann", "scanner", "three"]


def test_a_worktree_is_the_same_repository_and_repo_takes_a_name_or_a_path(cli, shop, says, tmp_path):
    says(a=report(HANGS, UNCLEAR))
    shop.run("worktree", "add", "-b", "elsewhere", str(tmp_path / "tree"))
    assert cli.json("review", "--ticket", 5, "--accept", cwd=tmp_path / "tree", status=1)["repository"] == "shop"
    for key, repository in (("i1-F1", "shop"), ("i1-F2", shop.path)):
        withdrawal = ("resolve", "review/5", key, "withdrawn", "--reason", "Not so", "--repo", repository)
        assert "It is settled" in cli(*withdrawal, cwd=tmp_path, person=True).stdout
    assert [one["status"] for one in cli.json("seat", "show", "review/5")["findings"]] == ["settled", "settled"]
    assert "0 deferred" in cli("deferred", "list").stdout
