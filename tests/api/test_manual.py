"""The manual's own examples, against a real server."""

import re
import subprocess
import sys

import tomli_w

from tests.cli import ROOT

MANUAL = (ROOT / "docs" / "api.md").read_text()


def block(heading):
    return re.search(rf"## {heading}\n.*?```\w+\n(.*?)```", MANUAL, re.DOTALL)[1]


def run(command, cli, server, token, **variables):
    variables |= {"LEDGER_URL": server.url, "LEDGER_TOKEN": token, "no_proxy": "127.0.0.1"}
    return subprocess.run(command, env=cli.env | variables, capture_output=True, text=True, timeout=200)


def save_policy(cli, name, text):
    (cli.home / "policies").mkdir(exist_ok=True)
    (cli.home / "policies" / f"{name}.toml").write_text(text)


def test_the_example_bot_is_approved_in_round_2(cli, server):
    save_policy(cli, "bots", block("An example bot"))
    token = cli(*re.search(r"\$\(review-ledger (token create example-bot.*)\)", MANUAL)[1].split()).stdout.strip()
    done = run([sys.executable, ROOT / "docs" / "example_bot.py"], cli, server, token)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        "Round 1: changes_requested",
        "i1-F1 is addressed: The request has no timeout",
        "Round 2: approved",
    ]
    cli("verify")


def test_the_curl_recipe_gates_a_job(cli, server, repo):
    lint = 'grep -q TODO a.py && echo "$0" || echo \'{"findings": []}\''
    todo = '{"findings": [{"title": "A TODO is left", "path": "a.py", "line": 1, "severity": "major"}]}'
    save_policy(cli, "panel", tomli_w.dumps({"reviewers": [{"name": "lint", "command": ["sh", "-c", lint, todo]}]}))
    repo.commit({"a.py": "a = 1\n"}, "Start")
    token = cli("token", "create", "ci", cwd=repo.path).stdout.strip()

    def job(ticket, commit):
        recipe = ["sh", "-c", block("Gating a CI job")]
        return run(recipe, cli, server, token, REPOSITORY="shop", TICKET=ticket, COMMIT=commit)

    repo.branch("change")
    failed = job("1", repo.commit({"a.py": "a = 2  # TODO\n"}, "Half"))
    assert (failed.returncode, "its outcome is changes_requested" in failed.stdout) == (22, True), failed
    assert job("2", repo.commit({"a.py": "a = 2\n"}, "Whole")).returncode == 0
    refused = job("3", "0" * 40)
    assert (refused.returncode, "unknown_revision" in refused.stderr) == (22, True), refused
