"""Review the change that a job of GitHub Actions or GitLab CI is for, and show the findings there.

It takes the options of `review`, and exits as that does.
"""

import json
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ledger.cli.rounds import review
from ledger.cli.rounds.printing import print_record
from ledger.cli.terminal.screen import harmless
from reviews.formats.ci_reports import annotations, code_climate
from reviews.formats.exports import one_record
from reviews.rules.record.record import RoundRecord

_GITLAB_REPORT = Path("gl-code-quality-report.json")


def add_arguments(parser: ArgumentParser) -> None:
    review.add_arguments(parser)


def run(options: Namespace) -> int:
    for name, value in _about_the_job().items():
        if value and not getattr(options, name):
            setattr(options, name, value)
    if os.environ.get("GITLAB_CI"):
        # The change may have brought a file of this name, or a link.
        _GITLAB_REPORT.unlink(missing_ok=True)
    document = review.review(options)
    record = RoundRecord.model_validate(document)
    print_record(document, options.json)
    if os.environ.get("GITHUB_ACTIONS") and not options.json:
        print(harmless("\n".join(annotations(record))))
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8") as file:
            file.writelines(one_record(document, "md"))
    if os.environ.get("GITLAB_CI"):
        _GITLAB_REPORT.write_text(code_climate([record]), encoding="utf-8")
    return review.exit_status(record)


def _about_the_job() -> dict[str, str]:
    """A job's checkout has no branch, and for a pull request is often a merge that nobody pushed."""
    env = os.environ
    if event_file := env.get("GITHUB_EVENT_PATH"):
        event = json.loads(Path(event_file).read_bytes())
        if pull := event.get("pull_request"):
            is_fork = (pull["head"].get("repo") or {}).get("id") != pull["base"].get("repo", {}).get("id")
            branch = f"fork/{pull['number']}" if is_fork else pull["head"]["ref"]
            return {"head": pull["head"]["sha"], "branch": branch, "base": f"origin/{pull['base']['ref']}"}
        if group := event.get("merge_group"):
            return {"head": group["head_sha"], "base": group["base_sha"]}
        branch = env.get("GITHUB_REF_NAME", "") if env.get("GITHUB_REF_TYPE") == "branch" else ""
        return _push(branch, event.get("repository", {}).get("default_branch", ""), event.get("before", ""))
    if target := env.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"):
        is_fork = env.get("CI_MERGE_REQUEST_SOURCE_PROJECT_ID") != env.get("CI_MERGE_REQUEST_PROJECT_ID")
        branch = f"fork/{env['CI_MERGE_REQUEST_IID']}" if is_fork else env["CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"]
        head = env.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or "HEAD"
        return {"head": head, "branch": branch, "base": f"origin/{target}"}
    return _push(env.get("CI_COMMIT_BRANCH", ""), env.get("CI_DEFAULT_BRANCH", ""), env.get("CI_COMMIT_BEFORE_SHA", ""))


def _push(branch: str, default: str, before: str) -> dict[str, str]:
    """On the default branch, all that the push brought is reviewed."""
    if branch != default:
        return {"head": "HEAD", "branch": branch, "base": default and f"origin/{default}"}
    return {"head": "HEAD", "base": before if before.strip("0") else ""}
