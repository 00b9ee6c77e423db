"""The workflows of GitHub Actions, read by zizmor, and the shell scripts within any CI's YAML."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from reviews.errors import Refusal
from reviews.reviewers import own_tools
from reviews.reviewers.builtin.baseline import against_base
from reviews.reviewers.builtin.change import Analysis, Change
from reviews.reviewers.builtin.common.checks import Fault, observe
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.commands.folders import search_path
from reviews.rules.changes.languages import WORKFLOW, language_of
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import SECURITY, Severity

_HOLD_SCRIPTS = {"run", "script", "before_script", "after_script"}
_OPTIONS = ("--offline", "--no-config", "--no-ignores", "--no-exit-codes", "--strict-collection", "--format=json-v1")
# These let an outsider run code or take a secret. The other audits are hygiene, such as pinning an action.
_EXPLOITS = {"github-env", "insecure-commands", "hardcoded-container-credentials", "bot-conditions", "unsound-contains"}
_RUNS_THE_PULL_REQUEST = re.compile(r"ref:.*(pull_request\.head\.|head_ref|workflow_run\.head_|refs/pull/)")


def script(source: Source) -> str | None:
    """Every command is on the line where the file has it. None where it is not YAML."""
    try:
        pending = list(yaml.compose_all(source.text, yaml.SafeLoader))
    except yaml.YAMLError:
        return None
    lines, seen = [""] * (len(source.lines) + 1), set()
    while pending:
        node = pending.pop()
        if id(node) in seen or isinstance(node, yaml.ScalarNode):
            continue
        seen.add(id(node))
        pairs = node.value if isinstance(node, yaml.MappingNode) else [(node, item) for item in node.value]
        pending += [value for _, value in pairs]
        names = ("run",) if language_of(source.path) is WORKFLOW else _HOLD_SCRIPTS
        for value in (value for key, value in pairs if isinstance(key, yaml.ScalarNode) and key.value in names):
            for one in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                if isinstance(one, yaml.ScalarNode):
                    at = one.start_mark.line + (one.style in ("|", ">"))
                    commands = re.sub(r"\$\{\{.*?\}\}", "VALUE", one.value).splitlines()
                    lines[at : at + len(commands)] = commands
    return "\n".join(lines)


def audit(change: Change) -> Analysis:
    result = Analysis([], set())
    for source in (source for source in change.sources if language_of(source.path) is WORKFLOW):
        now = _zizmor(change, source)
        before = _zizmor(change, source.before) if source.before else []
        if isinstance(now, list):
            result.observations += against_base(source, now, before if isinstance(before, list) else None)
            result.read.add(source.path)
        elif isinstance(before, list) and not source.is_test:
            broken = observe(source, Fault("invalid-workflow", 1), "correctness")
            result.observations.append(broken.model_copy(update={"evidence": now, "absent_on_base": True}))
            result.read.add(source.path)
        else:
            result.remarks.append(f"zizmor cannot read {source.path}: {now}")
    return result


def _zizmor(change: Change, source: Source) -> list[Observation] | str:
    """What it finds, or why it cannot read the file."""
    if not (program := shutil.which("zizmor", path=search_path())):
        raise Refusal("bad_environment", "zizmor is not installed beside the ledger. Install the ledger again.")
    name = "workflow.yml" if "workflows/" in source.path else "action.yml"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(source.text, encoding="utf-8")
        done = own_tools.run(change.job, [program, *_OPTIONS, name], Path(folder), {"HOME": folder, "NO_COLOR": "1"})
    if done.returncode:
        return done.stderr.decode(errors="replace").strip().rpartition("\n")[2].strip() or "it gave no cause"
    return list({(seen.rule, seen.line): seen for seen in _observations(source, json.loads(done.stdout))}.values())


def _observations(source: Source, findings: list[dict[str, Any]]) -> Iterator[Observation]:
    for finding in findings:
        place = next(one for one in finding["locations"] if one["symbolic"]["kind"] == "Primary")
        line, said = place["concrete"]["location"]["start_point"]["row"] + 1, place["symbolic"]["annotation"]
        title = finding["desc"][:1].upper() + finding["desc"][1:]
        detail = f"zizmor: {said}. See {finding['url']}"
        yield source.observe(
            finding["ident"], line, _severity(source, finding), title, detail=detail, category=SECURITY
        )


def _severity(source: Source, finding: dict[str, Any]) -> Severity:
    rule, weighed = finding["ident"], finding["determinations"]
    if source.is_test or weighed["severity"] != "High":
        return Severity.MINOR if weighed["severity"] == "Medium" else Severity.NIT
    if rule == "template-injection" and weighed["confidence"] == "High":
        # An action's inputs and a branch of the repository's own come from people who may write to it anyway.
        given = next(one for one in finding["locations"] if one["symbolic"]["kind"] == "Primary")["concrete"]["feature"]
        return (
            Severity.BLOCKER
            if re.search(r"github\.(head_ref|event\.(?!inputs|release|repository))", given)
            else Severity.MINOR
        )
    if rule == "dangerous-triggers" and _RUNS_THE_PULL_REQUEST.search(source.text):
        return Severity.MAJOR
    return Severity.MAJOR if rule in _EXPLOITS and weighed["confidence"] != "Low" else Severity.MINOR
