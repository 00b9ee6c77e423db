"""Every shell example of the manual is typed into a real shell, in page order.

A scene makes the situation that its page assumes. A page without one is followed in a checkout with a clean branch.
"""

import json
import shutil
from datetime import date, timedelta

import pytest
import tomli_w

from tests.forges.team import configure, upload
from tests.manual.pages import PAGES, block_with, examples, fences
from tests.manual.reader import DEFAULT_ADDRESS, NOT_RUN, Reader
from tests.model_servers import ModelServer

SCENES = {}
# A secret in a diff, which no scanner needs to recognise.
SECRET = "correct-horse-battery-staple"
THE_QUARTER = {"2027-01-01": date.today() - timedelta(days=2), "2027-03-31": date.today() + timedelta(days=2)}


def scene(page):
    return lambda function: SCENES.setdefault(page, function)


@pytest.mark.parametrize("page", [page for page in PAGES if {e.command for e in examples(page)} - NOT_RUN.keys()])
def test_the_commands_of_a_page_do_what_it_says(page, cli, repo, tmp_path, request):
    repo.commit({"app.py": "print(1)\n"})
    repo.branch("discounts")
    repo.commit({"app.py": "print(2)\n"})
    cli.cwd = repo.path
    with Reader(page, cli, tmp_path) as reader:
        SCENES.get(page, lambda *_: reader.follow())(reader, repo, request.getfixturevalue)
    assert reader.left == []


def test_no_example_escapes():
    languages = {language for page in PAGES for language, _ in fences(page)}
    assert languages <= {"sh", "console", "toml", "json", "text", "markdown", "ini", "nginx", "yaml"}
    assert NOT_RUN.keys() <= {example.command for page in PAGES for example in examples(page)}


def save_policy(reader, name, policy):
    (reader.home / "policies").mkdir(exist_ok=True)
    text = policy if isinstance(policy, str) else tomli_w.dumps(policy)
    (reader.home / "policies" / f"{name}.toml").write_text(text)


def objector(name, title, **keys):
    """A command that raises one major for as long as a TODO is left."""
    finding = {"title": title, "path": "app.py", "line": 1, "severity": "major", "confidence": 5}
    script = """grep -qs TODO app.py && echo "$0" || echo '{"findings": []}'"""
    return {
        "name": name,
        "command": ["sh", "-c", script, json.dumps({"findings": [finding]})],
        "analyser": True,
        **keys,
    }


def two_rounds(reader, repo):
    """Ticket 12 has a round that requests changes, and then an approval."""
    reviewers = [
        objector("lint", "A TODO is left"),
        objector("style", "The comment is shouting"),
        objector("newcomer", "Nothing is printed in colour", trial=True),
    ]
    save_policy(reader, "own", {"extends": "panel", "reviewers": reviewers})
    for text, status in ((f"print('{SECRET}')  # TODO\n", 1), ("print(3)\n", 0)):
        repo.commit({"app.py": text})
        reader.cli("review", "--ticket", 12, "--policy", "own", "--accept", status=status, person=True)
    reader.ours |= THE_QUARTER


@scene("README.md")
def readme(reader, repo, fixture):
    reader.follow()
    assert "Verdict: approved" in reader.output_of("review")


@scene("first-review.md")
def first_review(reader, repo, fixture):
    repo.commit({"app.py": "print(undefined)\n"})
    reader.follow(until="--dirty")
    assert "Verdict: changes requested" in reader.output_of("triage")
    repo.write({"app.py": "print(3)\n"})
    reader.follow()
    assert "Verdict: approved" in reader.output_of("review-ledger review")
    assert "i1-F1" in reader.output_of("seat show")


@scene("server.md")
def team_server(reader, repo, fixture):
    reader.follow()
    assert "Verdict: approved" in reader.output_of("review-ledger review")
    assert (reader.home / "mirrors/sent/shop.git").is_dir()


@scene("policies.md")
def policies(reader, repo, fixture):
    save_policy(reader, "linted", block_with("policies.md", 'builtin = "security"'))
    reader.follow()
    assert "tiny" in reader.output_of("policy explain")
    assert "2 reviewers reported" in reader.output_of("review --policy linted")


@scene("model-reviewers.md")
def models(reader, repo, fixture):
    server = reader.enter_context(ModelServer())
    reader.cli.env |= server.environment
    reader.ours |= {"http://127.0.0.1:11434/v1": server.url, "=...": "=a-key-for-the-test"}
    reader.follow()
    assert {(one.anthropic, one.body["model"]) for one in server.requests} == {(True, "NAME"), (False, "qwen3-coder")}


@scene("join.md")
def join(reader, repo, fixture):
    hangs = {"title": "request can hang forever, no timeout is set", "severity": "major", "fix": "Pass timeout=5."}
    said = {
        "a": [{"title": "call has no timeout", "path": "net.py", "line": 40}],
        "b": [hangs | {"path": "net.py", "line": 41}],
        "c": [],
    }
    repo.write({f"{name}.json": json.dumps({"findings": findings}) for name, findings in said.items()})
    reader.follow()


@scene("access.md")
def access(reader, repo, fixture):
    reader.follow()
    assert "reviewer in shop, may accept" in reader.output_of("token list")
    assert "revoked" in reader.output_of("token revoke")


@scene("api.md")
def api(reader, repo, fixture):
    if not shutil.which("jq"):
        pytest.skip("jq is not installed")
    save_policy(reader, "bots", block_with("api.md", 'remote = "example-bot"'))
    reader.serve("--workers", 1)
    reader.ours["docs/example_bot.py"] = PAGES["api.md"].with_name("example_bot.py")
    reader.follow(until="set -e")
    assert json.loads(reader.output_of("/me/"))["name"] == "ci"
    assert reader.output_of("example_bot.py").splitlines() == [
        "Round 1: changes_requested",
        "i1-F1 is addressed: The request has no timeout",
        "Round 2: approved",
    ]

    token = reader.cli("token", "create", "ci").stdout.strip()
    save_policy(reader, "diffs", {"reviewers": [objector("lint", "A TODO is left", checkout=False)]})
    reader.export(LEDGER_TOKEN=token, REPOSITORY="shop", TICKET=1, COMMIT=repo.head)
    reader.follow()
    assert json.loads(reader.output_of("approval/"))["outcome"] == "approved"
    assert json.loads(reader.output_of("git diff"))["seat"] == "review/970"

    job = block_with("api.md", "approval/")
    save_policy(reader, "panel", {"reviewers": [objector("lint", "A TODO is left")]})
    failed = reader.run(f"COMMIT={repo.commit({'app.py': 'print(3)  # TODO'})}\n{job}")
    assert (failed.returncode, "its outcome is changes_requested" in failed.stdout) == (22, True), failed
    refused = reader.run(f"COMMIT={'0' * 40}\n{job}")
    assert (refused.returncode, "unknown_revision" in refused.stderr) == (22, True), refused


@scene("github.md")
def github(reader, repo, fixture):
    hub = fixture("hub")
    configure(reader.home, hub)
    repo.run("push", "-q", str(hub.bare), "main", "discounts")
    merged = hub.open_pull("discounts")
    hub.review(merged, "colleague", "APPROVED", "Looks right.")
    hub.merge(merged, "lead")
    repo.branch("coupons")
    repo.commit({"coupons.py": "print(4)\n"})
    upload(repo, hub)
    url = hub.pulls[hub.open_pull("coupons")]["html_url"]
    reader.cli.cwd = reader.home
    reader.ours |= {"https://github.com/acme/shop/pull/12": url, "=...": f"={hub.token}"}
    reader.follow(until="mode live")
    assert ("Verdict: approved" in reader.output_of("/pull/12"), hub.writes) == (True, [])
    reader.follow()
    assert hub.status(repo.head)["state"] == "success"


@scene("gitea.md")
def gitea(reader, repo, fixture):
    host = fixture("gitea")
    host.upload(repo, "main", "discounts")
    url = host.address(host.open_pull("discounts"))
    host.set_ci(repo.head, "success")
    reader.cli.cwd, name = reader.home, host.slug.split("/")[1]
    reader.ours |= {"connect acme/shop": f"connect {host.slug}", "--repo shop": f"--repo {name}"}
    reader.ours |= {"https://git.example.com/acme/shop/pulls/1": url, "=...": f"={host.token}"}
    reader.follow()
    assert (host.status(repo.head), host.stances(1)) == ("success", ["APPROVED"])


@scene("record.md")
def record(reader, repo, fixture):
    if not (shutil.which("jq") and shutil.which("openssl")):
        pytest.skip("jq or openssl is not installed")
    two_rounds(reader, repo)
    repo.write({"secret.txt": SECRET})
    reader.follow()
    assert "A TODO is left" in reader.output_of("--dossier")
    assert "A TODO is left" in reader.output_of("--format csv")
    assert len(list((repo.path / "items").glob("*.md"))) == 2
    assert "agrees with 1 checkpoint" in reader.output_of("--checkpoint round-2.json")
    assert reader.output_of("redact --reason").startswith("Redacted")
    assert reader.output_of("--approved").startswith(f"Approved: commit {repo.head}")
    assert reader.output_of("openssl") == "Signature Verified Successfully\n"


@scene("audit.md")
def audit(reader, repo, fixture):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    two_rounds(reader, repo)
    reader.ours["2027-Q1"] = f"{date.today().year}-Q{(date.today().month + 2) // 3}"
    reader.follow()
    assert "audit pack verifies" in reader.output_of("verify q1.zip")
    assert "report.html: OK" in reader.output_of("sha256sum")
    assert "changes requested" in (repo.path / "q1/rounds.csv").read_text()


@scene("findings.md")
def findings(reader, repo, fixture):
    titles = ("A TODO is left", "The comment is shouting", "Nothing is printed in colour")
    save_policy(reader, "own", {"extends": "panel", "reviewers": [objector(f"r{n}", t) for n, t in enumerate(titles)]})
    repo.commit({"app.py": "print(2)  # TODO\n"})
    reader.cli("review", "--ticket", 12, "--policy", "own", status=3)
    reader.cli("triage", 1, "--set", "i1-F1=ticket", "--set", "i1-F2=drop", "--set", "i1-F3=defer", "--reason", "Later")
    repo.commit({"app.py": "print(3)\n"})
    reader.ours |= THE_QUARTER | {"https://jira.example": "http://127.0.0.1"}  # a link that is only stored
    reader.follow()
    assert "Risk accepted until" in reader.output_of("--accept-until")
    assert "stale" in reader.output_of("reopen")


@scene("reports.md")
def reports(reader, repo, fixture):
    two_rounds(reader, repo)
    save_policy(reader, "strict", {"extends": "own", "verdict": {"sensitive_paths": ["app.py"]}})
    token = reader.cli("token", "create", "ci").stdout.strip()
    reader.serve("--workers", 0)
    reader.export(LEDGER_URL=reader.ours[DEFAULT_ADDRESS], LEDGER_TOKEN=token, COMMIT=repo.head)
    reader.follow()
    assert "A TODO is left" in reader.output_of("--rows")
    assert json.loads(reader.output_of("merges/"))["round_id"] == 2
    assert "escalated" in reader.output_of("--policy strict").lower()


@scene("operations.md")
def operations(reader, repo, fixture):
    reader.ours["postgres://ledger@db/ledger"] = fixture("postgresql").new_database()
    reader.cli("review")
    reader.follow()
    assert "Restored 1 round" in reader.output_of("restore")
