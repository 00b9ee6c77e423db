"""What a model may do beside answering. It reads git's objects, and never the disk."""

import posixpath
import re
from dataclasses import replace
from functools import cached_property

from reviews.errors import Refusal
from reviews.reviewers.briefing.listing import one_line
from reviews.reviewers.briefing.packet_text import fence
from reviews.reviewers.commands.check import run_check
from reviews.reviewers.job import Job
from reviews.reviewers.model.conversation import Call, Conversation, Tool
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.text import clean, decode, shorten, split_lines
from reviews.rules.vocabulary import Role, Stage
from reviews.secrets.masking import mask
from reviews.sources.git import Git

RESULT_SIZE = 12_000
_LARGEST_FILE = 5_000_000
_LONGEST_LINE = 400
_MOST_TEST_RUNS = 5
# It becomes an argument of the operator's command, so it cannot be an option or mean anything to a shell.
_TEST_NAME = re.compile(r"(?P<path>\w[\w./-]{0,300})(?:::\w{1,200}){0,4}", re.ASCII)


def wants_tools(job: Job) -> bool:
    if job.reviewer.role is Role.SCORER or job.stage is Stage.RETAG:
        return False
    # Those who vote see only the packet, and the adjudicator holds their dissent against the code.
    return not job.votes if job.reviewer.tools is None else job.reviewer.tools


def opened(conversation: Conversation) -> set[str]:
    calls = (call for exchange in conversation.exchanges for call in exchange.turn.calls)
    reads = (call.arguments for call in calls if call.name == "read_file" and isinstance(call.arguments, dict))
    return {posixpath.normpath(str(arguments.get("path"))) for arguments in reads}


def head_tools(job: Job) -> list[Tool]:
    if not job.git or not job.git.find_commit(job.packet.head):
        return []
    head = _Head(job, Git(job.git.path / job.git.text("rev-parse", "--git-dir")))
    place = {"path": str, "first_line": int}
    tools = [
        Tool("read_file", "Read a file at the head, with line numbers.", head.read_file, place, ("path",)),
        Tool("read_base", "Read a file as it was before the change.", head.read_base, place, ("path",)),
        Tool("list_files", "List a folder at the head, by default the root.", head.list_files, {"path": str}),
        Tool(
            "search",
            "Find exact text, in any letter case, at the head. `path` narrows it to a file or a folder.",
            head.search,
            {"text": str, "path": str},
            ("text",),
        ),
    ]
    # Commit messages are words from the author.
    if not job.references_only:
        tools += [
            Tool("log", "The commits that led to a file as it is at the head.", head.log, {"path": str}, ("path",)),
            Tool("blame", "The commit that last changed each line of a file.", head.blame, place, ("path",)),
        ]
    if job.test_command and job.reviewer.role.rules:
        about = "Run the operator's test command on the head. `test` names one, as path or path::name; else all run."
        tools.append(Tool("run_tests", about, head.run_tests, {"test": str}))
    return tools


def use(tools: list[Tool], call: Call) -> str:
    """A mistaken call is answered with its cause, so that the model can do better."""
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if not tool:
        return f"There is no such tool. You have: {', '.join(tool.name for tool in tools) or 'none'}."
    try:
        arguments = {name: tool.parameters[name](value) for name, value in call.arguments.items() if value is not None}
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        arguments = None
    if arguments is None or not arguments.keys() >= set(tool.required):
        return f"The arguments must be a JSON object that fits {tool.schema}."
    try:
        return fence(clean(tool.run(**arguments)))
    except Refusal as refusal:
        return fence(clean(refusal.message))


class _Head:
    def __init__(self, job: Job, git: Git) -> None:
        self.job, self.git, self.sha = job, git, job.packet.head
        self._test_runs: dict[str, str] = {}

    def read_file(self, path: str, first_line: int = 1) -> str:
        return self._read(self.sha, "head", _inside(path), max(1, first_line))

    def read_base(self, path: str, first_line: int = 1) -> str:
        old_paths = {file.path: file.old_path for file in self.job.packet.files if file.status == "renamed"}
        return self._read(self.job.packet.base, "base", old_paths.get(_inside(path), _inside(path)), max(1, first_line))

    def _read(self, revision: str, side: str, path: str, first: int) -> str:
        content = self.git.read_files(revision, [path], _LARGEST_FILE).get(path) if revision else None
        if content is None:
            return f"The {side} has no file {path} of a readable size. Try list_files or search."
        lines = split_lines(mask(decode(content)))
        numbered = [f"{number:>5}  {line}" for number, line in enumerate(lines[first - 1 :], first)]
        return _page(numbered, "ask again with a later first_line") or f"It has {len(lines):,} lines."

    def list_files(self, path: str = "") -> str:
        folder = f"{_inside(path)}/".lstrip("/")
        below = (name.removeprefix(folder) for name in self._names if name.startswith(folder))
        entries = dict.fromkeys(one_line("".join(name.partition("/")[:2])) for name in below)
        return _page(list(entries), "use search") or "The head has no such folder."

    def search(self, text: str, path: str = "") -> str:
        if not 2 <= len(text) <= _LONGEST_LINE or not text.replace("\t", " ").isprintable():
            return f"Give 2 to {_LONGEST_LINE} characters, on one line."
        plain = ("--no-color", "--no-column", "--no-textconv", "--no-recurse-submodules")
        found = self._git("grep", *plain, "-I", "-n", "-i", "-F", "-e", text, self.sha, "--", *_paths(path))
        lines = [line.removeprefix(f"{self.sha}:") for line in found]
        return _page(lines, "narrow the search") or "Nothing was found."

    def log(self, path: str) -> str:
        form = ("--no-show-signature", "--no-notes", "-20", "--date=short", "--format=commit %H %ad%n%B")
        return _page(self._git("log", *form, self.sha, "--", *_paths(path)), "these are the newest") or "No commits."

    def blame(self, path: str, first_line: int = 1) -> str:
        lines = f"-L{min(max(1, first_line), 10**9)},+100"
        found = self._git("blame", "-s", "--no-textconv", "--ignore-revs-file=", lines, self.sha, "--", _inside(path))
        return _page(found, "ask again with a later first_line") or "The head has no such file or line."

    def run_tests(self, test: str = "") -> str:
        """Each runs once: the head does not change, and tests are slow."""
        if test and not ((named := _TEST_NAME.fullmatch(test)) and named["path"] in self._names):
            return "Name a file that the head has, as path or path::name, or leave `test` out."
        if test not in self._test_runs:
            if len(self._test_runs) >= _MOST_TEST_RUNS:
                return f"Tests can be run {_MOST_TEST_RUNS} times, and no more."
            self._test_runs[test] = self._run([*(self.job.test_command or []), *filter(None, [test])])
        remark = f"{test} was the command's last argument. Check that the output shows it running.\n" if test else ""
        return remark + self._test_runs[test]

    def _run(self, command: list[str]) -> str:
        check = Reviewer(name="tests", role=Role.CHECK, command=command, env=self.job.reviewer.env)
        # Tests that hang must leave the time to rule without them.
        deadline = self.job.deadline - self.job.seconds_left / 4
        reply = run_check(replace(self.job, reviewer=check, stage=Stage.CHECK, deadline=deadline))
        return f"{reply.report.summary if reply.report else reply.cause}\n{reply.raw[-RESULT_SIZE:]}"

    @cached_property
    def _names(self) -> list[str]:
        return self.git.list_files(self.sha)

    def _git(self, *args: str) -> list[str]:
        done = self.git.attempt("--literal-pathspecs", "-c", "core.quotePath=false", *args)
        # Only grep's 1 means "none". Any other failure must not read as proof that something is absent.
        if done.returncode > 1:
            raise Refusal("git_failed", f"git could not answer: {shorten(decode(done.stderr).strip(), 300)}")
        return split_lines(done.stdout.decode(errors="replace"))


def _inside(path: str) -> str:
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts or not path.isprintable() or len(path) > 4096 or (parts and path.startswith("/")):
        raise Refusal("bad_path", "Give a path inside the repository, relative to its root.")
    return "/".join(parts)


def _paths(path: str) -> list[str]:
    return [inside] if (inside := _inside(path)) else []


def _page(lines: list[str], hint: str) -> str:
    kept: list[str] = []
    size = 0
    for line in lines:
        # A secret that is cut in two would no longer be recognised.
        kept.append(shorten(mask(line[: 10 * _LONGEST_LINE]), _LONGEST_LINE) if len(line) > _LONGEST_LINE else line)
        size += len(kept[-1]) + 1
        if size > RESULT_SIZE and len(kept) < len(lines):
            return "\n".join([*kept, f"({len(lines) - len(kept):,} more lines: {hint})"])
    return "\n".join(kept)
