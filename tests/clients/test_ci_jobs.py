"""The scripts of the GitHub action and the GitLab template, in checkouts as those services make them."""

import json
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.cli import ROOT
from tests.clients.changes import UNSAFE


@pytest.fixture
def job(origin, clone, client, tmp_path):
    """Runs a script in a detached checkout of the branch `run`, with the command where the action installs it."""
    origin.branch("run")
    head = origin.commit(UNSAFE)
    origin.switch("main")
    checkout, program = clone("job"), tmp_path / "review-ledger/bin/review-ledger"
    checkout.run("checkout", "-q", "--detach", head)
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec {sys.executable} -m ledger "$@"\n')
    program.chmod(0o755)

    def run(script, **variables):
        env = client.env | {"PATH": f"{program.parent}:{client.env['PATH']}", "OPTIONS": ""} | variables
        return subprocess.run(["bash", "-e", "-c", script], cwd=checkout.path, env=env, capture_output=True, text=True)

    run.head, run.folder = head, checkout.path
    return run


def test_the_action_annotates_and_sums_up(job, tmp_path):
    pull = {"number": 1, "head": {"sha": job.head, "ref": "run"}, "base": {"ref": "main"}}
    (tmp_path / "event.json").write_text(json.dumps({"pull_request": pull}))
    files = {"GITHUB_EVENT_PATH": str(tmp_path / "event.json"), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    done = job(step["run"], GITHUB_ACTIONS="true", RUNNER_TEMP=str(tmp_path), **files)
    assert done.returncode == 1, done.stderr
    assert "\n::error file=run.py,line=5,title=i1-F1 (blocker)::" in done.stdout
    assert "i1-F1" in (tmp_path / "summary.md").read_text()


def test_the_template_writes_a_code_quality_report(job, client):
    template = list(yaml.safe_load_all((ROOT / ".gitlab/review-ledger.yml").read_text()))[1]["review-ledger"]
    names = {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "run"}
    done = job("\n".join(template["script"]), GITLAB_CI="true", **names)
    assert done.returncode == 1, done.stderr
    (issue,) = json.loads((job.folder / template["artifacts"]["reports"]["codequality"]).read_text())
    assert (issue["severity"], issue["location"]) == ("blocker", {"path": "run.py", "lines": {"begin": 5}})


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
@pytest.mark.parametrize(("key", "status"), [("server", 0), ("sever", 1)])
def test_actionlint_knows_the_action_and_its_inputs(repo, key, status):
    steps = [{"uses": "./", "with": {key: "https://reviews.example.com", "token": "${{ secrets.LEDGER }}"}}]
    workflow = {"on": "pull_request", "jobs": {"review": {"runs-on": "ubuntu-latest", "steps": steps}}}
    repo.write({"action.yml": (ROOT / "action.yml").read_text(), ".github/workflows/a.yml": yaml.dump(workflow)})
    done = subprocess.run(["actionlint"], cwd=repo.path, capture_output=True, text=True)
    assert done.returncode == status, done.stdout
