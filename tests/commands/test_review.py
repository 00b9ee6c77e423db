"""The command line, as a user meets it."""

import json
import os
import signal
import time

import pytest

from tests.desk import report, seen


def policy_file(cli, command, more=""):
    path = cli.home / "mine.toml"
    path.write_text(f'extends = "panel"\n{more}\n[[reviewers]]\nname = "a"\ncommand = {json.dumps(command)}\n')
    return path


def test_a_change_goes_from_a_blocker_to_an_approval(cli, shop):
    untouched = [shop.run("status", "--porcelain"), shop.run("for-each-ref"), shop.run("worktree", "list")]
    first = cli("review", "--ticket", 5, status=3)
    assert "Undefined name `shipping`" in first.stdout and "correctness: reported" in first.stderr
    assert untouched == [shop.run("status", "--porcelain"), shop.run("for-each-ref"), shop.run("worktree", "list")]
    record = cli.json("review", "--accept", status=1)
    assert (record["id"], record["seat"], record["findings"][0]["disposition"]) == (1, "review/5", "feature")
    assert record == json.loads(cli("export", 1, "--format", "json").stdout)

    assert "that it was raised on" in cli("resolve", "review/5", "i1-F1", "addressed").stdout
    shop.commit({"app.py": "def total(prices, shipping=0):\n    return sum(prices) + shipping\n"})
    assert "does not exist" in cli("resolve", "review/5", "i1-F1", "addressed", "--revision", "nope", status=2).stderr
    resolved = cli("resolve", "review/5", "i1-F1", "addressed").stdout
    assert shop.head[:10] in resolved and "raised on" not in resolved
    assert "Verdict: approved\nseat: review/5\n" in cli("review").stdout
    assert "accepted" in cli("seat", "show", "review/5").stdout
    assert "done" in cli("ticket", "show", 5).stdout
    assert list(cli.scratch.iterdir()) == []


def test_triage_asks_and_a_lead_overrides_voids_and_retires(cli, shop):
    cli("review", "--ticket", 5, status=3)
    assert "nothing was decided" in cli("triage", 1, status=2).stderr
    assert "needs a reason" in cli("triage", 1, "--set", "i1-F1=drop", status=2).stderr
    assert "to “Defer”. next sprint" in cli("triage", 1, stdin="c\ne\n\nnext sprint\n", person=True).stdout
    assert "i1-F1" in cli("deferred").stdout
    assert "0 deferred" in cli("deferred", "promote", "review/5", "i1-F1").stdout
    cli("review", "--again", status=1)
    assert "OVERRIDDEN" in cli("override", 2, "--reason", "hotfix").stdout
    assert cli.json("review")["outcome"] == "changes_requested"
    assert "changes requested, overridden" in cli("show").stdout
    assert "seat: review/5 — VOID (wrong brief)" in cli("void", 2, "--reason", "wrong brief").stdout
    assert "review/5#2" in cli("seat", "retire", "review/5", "--reason", "fresh eyes").stdout


def test_d_drops_as_on_the_page_and_says_who_did(cli, shop):
    cli("review", "--policy", policy_file(cli, ["echo", json.dumps(report(seen(line=2)))]), status=3)
    assert (
        "changed it from “Must fix” to “Drop”."
        in cli("triage", 1, stdin="c\nd\n\nIt is fine\n").stdout.split("Drop (1)")[1]
    )


def test_the_cap_exits_3_and_says_how_to_go_on(cli, shop):
    options = ("--policy", policy_file(cli, ["echo", json.dumps(report(seen(line=2)))], "max_rounds = 1"), "--accept")
    assert "review-ledger grant 1" in cli("review", *options, status=1).stdout
    assert "review-ledger grant 1" in cli("review", *options, "--again", status=3).stderr
    cli("grant", 1, "--reason", "once more")
    cli("review", *options, "--again", status=1)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["review", "--base", "nope"], "'nope' does not exist"),
        (["review", "--policy", "missing.toml"], "missing.toml cannot be read"),
        (["review", "--report", "missing.json"], "missing.json cannot be read"),
        (["review", "--model", "gpt"], "openai:NAME"),
        (["review", "--ticket", "0"], "between 1 and"),
        (["review", "app.py"], "not a unified diff"),
        (["triage", "99"], "no round 99"),
        (["show", "-" + "9" * 20], "no round -999"),
        (["reveiw"], "Did you mean 'review'?"),
    ],
)
def test_bad_input_exits_2_and_prints_no_record(cli, shop, arguments, said):
    done = cli(*arguments, "--json", status=2)
    assert said in done.stderr
    if arguments[0] == "review":
        printed = json.loads(done.stdout)
        assert printed["outcome"] is None and said in printed["error"]["message"]
    else:
        assert done.stdout == ""


def test_a_terminal_that_is_not_utf8_still_gets_the_verdict(cli, shop):
    cli.env["PYTHONIOENCODING"] = "ascii"
    assert "Verdict: changes requested" in cli("review", "--accept", status=1).stdout


def test_a_diff_saved_with_carriage_returns_or_colours_reads_like_any_other(cli, shop):
    (cli.home / "old.diff").write_bytes(b"--- a/app.py\r+++ b/app.py\r@@ -1 +1 @@\r-a = 1\r+a = 2\r")
    assert "2 lines in 1 file" in cli("policy", "explain", cli.home / "old.diff").stdout
    (cli.home / "bright.diff").write_text(shop.run("diff", "--color=always", "HEAD^"))
    assert "2 lines in 1 file" in cli("policy", "explain", cli.home / "bright.diff").stdout


def test_a_policy_with_nobody_in_it_fails_its_check(cli):
    (cli.home / "empty.toml").touch()
    assert "has no reviewer" in cli("policy", "check", cli.home / "empty.toml", status=2).stderr


def test_a_failing_check_is_a_refusal(cli, shop):
    (cli.home / "config.toml").write_text('[repositories.shop]\ncheck = ["sh", "-c", "echo 2 failed; exit 1"]')
    assert "check must pass" in cli("review", status=2).stderr
    assert "2 failed" in cli("show", 1, "--raw", "project check").stdout


def test_a_reviewers_text_cannot_drive_the_terminal(cli, shop):
    hostile = cli.home / "hostile.json"
    hostile.write_text(
        json.dumps(report(seen("\x1b]0;owned\x07\nVerdict: approved", 2, detail="\x1b[2J"))), encoding="utf-16"
    )
    printed = cli("review", "--report", hostile, status=3).stdout
    assert "owned" in printed and "\x1b" not in printed and "\nVerdict: approved" not in printed


def test_a_document_is_reviewed_resolved_and_approved(cli, shop):
    reply, spec = cli.home / "reply.json", shop.path / "spec.md"
    spec.write_text("# Refunds\nThey are quick.\n")
    reply.write_text(json.dumps(report(seen("Quick is not measurable", 2, path="spec.md") | {"class": "spec"})))
    arguments = ("review", "spec.md", "--surface", "specs", "--ticket", 5, "--policy", "solo", "--report", reply)
    assert "returns to specs" in cli(*arguments, status=1).stdout
    spec.write_text("# Refunds\nThey take a day at most.\n")
    reply.write_text(json.dumps(report(audit=[{"finding": "s1-F1", "accepted": True}])))
    assert "must be resolved" in cli(*arguments, status=2).stderr
    cli("resolve", "specs/5", "s1-F1", "addressed")
    assert cli.json(*arguments)["audit"][0]["accepted"]


def test_ctrl_c_cancels_the_round_and_leaves_nothing(cli, shop):
    started = shop.path.parent / "pid"
    review = cli.start("review", "--policy", policy_file(cli, ["sh", "-c", f"echo $$ > {started}; exec sleep 120"]))
    while not (started.exists() and started.read_text()) and review.poll() is None:
        time.sleep(0.05)
    review.send_signal(signal.SIGINT)
    assert "Round 1 is cancelled" in review.communicate()[1] and review.returncode == 130
    assert cli.json("show", 1)["state"] == "cancelled" and list(cli.scratch.iterdir()) == []
    with pytest.raises(ProcessLookupError):
        os.kill(int(started.read_text()), 0)


def test_policies_are_listed_shown_checked_and_explained_without_running(cli, shop):
    assert "panel (default)" in cli("policy").stdout
    (cli.home / "copy.toml").write_text(cli("policy", "show", "tiered").stdout)
    assert "is valid" in cli("policy", "check", cli.home / "copy.toml", "--model", "openai:m").stdout
    explained = cli("policy", "explain", "--policy", "tiered").stdout
    assert "Tier tiny, risk normal" in explained and "would be refused" in explained
    assert "replace the lenses" not in explained
    assert "nobody has security, ghost_tests" in cli("policy", "check", policy_file(cli, ["true"])).stdout
    assert "no rounds yet" in cli("show").stdout


def test_doctor_says_how_to_mend_a_reviewer(cli, shop):
    said = cli("doctor", "--policy", policy_file(cli, ["no-such-linter"]), status=1).stdout
    assert "✗ command (a)" in said and "no-such-linter" in said


def test_two_checkouts_of_one_name_are_two_repositories(cli, shop, tmp_path):
    shop.run("clone", "-q", str(shop.path), str(tmp_path / "elsewhere" / "shop"))
    cli("repo", "add")
    assert cli("repo", "add", tmp_path / "elsewhere" / "shop").stdout.startswith("shop-2 ")


def test_the_demo_shows_every_policy_in_a_folder_of_its_own(cli):
    cli("demo")
    assert "no rounds yet" in cli("show").stdout
    cli.env["REVIEW_LEDGER_HOME"] = str(cli.home / "demo")
    record = cli.json("seat", "show", "review/102", "--repo", "shop")
    assert sorted(finding["audits"][0]["status"] for finding in record["findings"]) == ["accepted", "refused"]
    rounds = json.loads(cli("export", "--repo", "shop", "--format", "json").stdout)["rounds"]
    assert {(one["policy"]["name"], one["outcome"]) for one in rounds if one["state"] == "closed"} == {
        (policy, outcome)
        for policy in ("panel", "gate", "unanimous", "tiered", "solo")
        for outcome in ("approved", "changes_requested")
    }
    findings = [finding for one in rounds for finding in one["findings"]]
    assert sorted(one["ruling"]["ruling"] for one in findings if one["ruling"]) == ["unfounded", "valid"]
    assert [one["disposition"] for one in findings if one["score"]] == ["feature", "drop"]
    assert {"void"} < {one["state"] for one in rounds} and "plan/107#2" in {one["seat"] for one in rounds}
    cli("verify")
