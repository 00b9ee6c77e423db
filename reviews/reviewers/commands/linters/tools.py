"""Running a linter of the catalogue that a policy names in `tools`."""

import fnmatch
import os
import re
import shlex
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

from reviews.errors import Refusal
from reviews.reviewers.commands.folders import search_path
from reviews.reviewers.commands.linters.catalogue import Tool, runnable_tools
from reviews.reviewers.job import Job, Reply
from reviews.rules.changes.files import ChangedFile
from reviews.rules.globs import matches
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.report import Observation, Report
from reviews.rules.text import shorten
from reviews.rules.values import suggestion
from reviews.rules.vocabulary import AssignmentState, Severity

_PROGRAMS = {"node_modules": ".bin", ".venv": "bin"}
_TOOLCHAINS = ["GOPATH", "GOMODCACHE", "GOCACHE", "GOFLAGS", "CARGO_HOME", "RUSTUP_HOME", "GEM_HOME", "JAVA_HOME"]


def tool_named(name: str) -> Tool:
    tools = runnable_tools()
    if not (tool := tools.get(re.sub(r"^go[ -]vet$", "govet", name.strip().lower()))):
        raise Refusal("bad_policy", f"tools: the catalogue has no '{name}'.{suggestion(name, list(tools))}")
    return tool


def tool_reviewers(names: Sequence[str], files: Sequence[ChangedFile]) -> list[Reviewer]:
    """Of those that have something to read in these files."""
    code = [file.path for file in files if file.changes_code]
    return [
        Reviewer(name=tool.name, tool=tool.name, command=shlex.split(tool.command), reads=tool.reads, analyser=True)
        for tool in {tool.name: tool for tool in map(tool_named, names)}.values()
        if not files or any(matches(path, tool.reads or ["*"]) for path in code)
    ]


def runs_code(reviewer: Reviewer) -> bool:
    """Whether it may run what the change holds. Any command may, but for the tools that are known only to read."""
    return bool(reviewer.command) and not (reviewer.tool and not tool_named(reviewer.tool).runs_code)


def settings_among(tool: Tool, paths: Collection[str]) -> str:
    """The file or folder at a repository's top which shows that it uses the tool. Empty where there is none."""
    names = sorted({*paths, *(path.partition("/")[0] for path in paths)})
    found = (name for glob in tool.detect for name in fnmatch.filter(names, glob) if name.count("/") == glob.count("/"))
    return next(found, "")


def program_of(tool: Tool, top: Path | None) -> str | None:
    """The project's own copy comes first, since its version and plugins fit the project's settings."""
    own = [str(top / tool.borrows / _PROGRAMS[tool.borrows])] if top and tool.borrows else []
    return shutil.which(tool.command.split()[0], path=os.pathsep.join([*own, search_path()]))


def lent_folder(job: Job) -> Path | None:
    """What the user has installed in the checkout. A folder that git tracks is the change's, and never lent."""
    name = job.reviewer.tool and tool_named(job.reviewer.tool).borrows
    top = job.work_tree or (job.git.path.parent if job.git and job.git.path.name == ".git" else None)
    if not (name and job.git and top and (top / name).is_dir()):
        return None
    return None if job.git.text("ls-tree", job.packet.head, "--", name) else top / name


def run_tool(job: Job, run: Callable[[Job], Reply]) -> Reply:
    tool = tool_named(job.reviewer.tool)
    reply = _run_once(job, tool, run)
    if not reply.report:
        return reply
    files = {file.path: file for file in job.packet.files}
    serious = [seen for seen in reply.report.findings if seen.severity.serious]
    findings = reply.report.findings
    if elsewhere := [seen for seen in serious if not _is_changed(files.get(seen.path or ""), seen)]:
        findings = _against_base(job, tool, run, findings, elsewhere)
    objects = len(serious) > len(elsewhere) or any(seen.absent_on_base for seen in findings)
    if (stop := tool.gives_up and re.search(f".*(?:{tool.gives_up}).*", reply.raw, re.MULTILINE)) and not objects:
        cause = f"It stopped early, at a fault that the change did not bring: {shorten(stop[0], 300)}"
        return replace(reply, state=AssignmentState.FAILED, report=None, cause=cause)
    return replace(reply, report=reply.report.model_copy(update={"findings": findings}))


def _is_changed(file: ChangedFile | None, seen: Observation) -> bool:
    return bool(file and (not seen.line or file.touches(seen.line, seen.end_line or seen.line)))


def _against_base(
    job: Job, tool: Tool, run: Callable[[Job], Reply], findings: list[Observation], elsewhere: list[Observation]
) -> list[Observation]:
    """A change can break a line that it does not touch, as when it renames what that line calls."""
    assert job.git
    files = [file.model_copy(update={"path": file.old_path}) for file in job.packet.files]
    as_it_was = job.packet.model_copy(update={"head": job.packet.base, "base": "", "files": files})
    before = (
        _run_once(replace(job, packet=as_it_was), tool, run).report if job.git.find_commit(job.packet.base) else None
    )
    renamed = {file.path: file.old_path for file in job.packet.files}

    def identity(seen: Observation) -> tuple[str, ...]:
        return renamed.get(seen.path or "", seen.path or ""), seen.rule, re.sub(r"\d+", "", seen.title)

    # Where the base cannot be linted, nothing shows that a fault is old.
    old = Counter(map(identity, before.findings if before else []))
    new = set()
    for seen in elsewhere:
        old[identity(seen)] -= 1
        new |= {seen.index} if old[identity(seen)] < 0 else set()
    return [seen.model_copy(update={"absent_on_base": True}) if seen.index in new else seen for seen in findings]


def _run_once(job: Job, tool: Tool, run: Callable[[Job], Reply]) -> Reply:
    assert job.git
    lent, packet = lent_folder(job), job.packet
    if not (program := program_of(tool, lent and lent.parent)):
        return Reply(AssignmentState.FAILED, cause=f"{tool.name} is not installed. To get it: {tool.install}")
    there = set(job.git.list_files(packet.head))
    wanted = {*(file.path for file in packet.files), *(finding.path or "" for finding in packet.prior_findings)}
    filled = {
        "{files}": [f"./{path}" for path in sorted(wanted & there) if matches(path, tool.reads or [])],
        "{settings}": [settings_among(tool, job.git.list_files(packet.base or packet.head)) or tool.default_settings],
    }
    if "{files}" in tool.command and not filled["{files}"]:
        return Reply(AssignmentState.REPORTED, report=Report(analyser=True, summary="No file is left for it to read."))
    words = [one for word in shlex.split(tool.command)[1:] for one in filled.get(word, [word])]
    settings = {"command": [program, *words], "silent_when_clean": True, "env": _TOOLCHAINS}
    reply = run(replace(job, reviewer=job.reviewer.model_copy(update=settings)))
    if not reply.report:
        return reply
    findings = [_as_meant(tool, seen) for seen in reply.report.findings]
    return replace(reply, report=reply.report.model_copy(update={"findings": findings}))


def _as_meant(tool: Tool, seen: Observation) -> Observation:
    update: dict[str, object] = {"path": seen.path and seen.path.removeprefix("./")}
    if seen.severity_unknown and not tool.grades:
        is_style = re.match(r"(S|ST|QF|U)1\d{3}$|shellcheck$", seen.rule)
        update |= {"severity": Severity.MINOR if is_style else Severity.MAJOR, "severity_unknown": False}
    return seen.model_copy(update=update)
