"""Finding in a command which programs it calls, in which folders and with what, through shells and launchers."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from reviews.reviewers.commands.linters.catalogue import Tool, find_tool
from reviews.rules.record.report import Report

_SHELL = re.compile(r"(ba|da|z|k|a)?sh")
_INTERPRETER = re.compile(rf"{_SHELL.pattern}|python[\d.]*|node|ruby|perl")
_WRAPPER = re.compile(rf"{_INTERPRETER.pattern}|env|nice|timeout|xargs|pipx|poetry|pdm|hatch|pipenv|bundle|cargo|go")
_SHELL_SYNTAX = re.compile(r"if|then|else|elif|fi|do|done|while|until|exec|command|time|[!{}]|\w+=.*", re.S)
_PLUMBING = re.compile(r"exit|true|false|:|set|export|test|\[|echo|printf|cat|jq|sed|tee|rm|mkdir")
_SUBSTITUTION = re.compile(r"\$\([^()]*\)|`[^`]*`")
_NAMES_A_PACKAGE = ("--from", "--with", "--package", "-p", "--spec")
_NAMES_A_FOLDER = ("-C", "--chdir", "--cwd", "--dir", "--directory", "--prefix")


@dataclass(frozen=True)
class Call:
    words: list[str]
    folder: str = "."  # where the program runs, from the repository's top
    linter: Tool | None = None
    arguments: list[str] = field(default_factory=list)  # those of the linter, or else of the program
    launchers: list[Tool] = field(default_factory=list)
    script: str = ""  # the file that it runs, where that is given by its path
    started_in: str = "."  # before a launcher changed the folder

    def path(self, word: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, word))


def with_options(arguments: list[str]) -> Iterator[tuple[str, str]]:
    """Each word that is no option, after the option that it may be the value of, or the empty string."""
    before = ""
    for word in arguments:
        if not word.startswith("-"):
            yield before, word
        elif "=" in word:
            yield word.partition("=")[::2]
        before = word if word.startswith("-") and "=" not in word and word != "--" else ""


def calls_in(words: list[str], folder: str = ".") -> list[Call]:
    name = posixpath.basename(words[0]) if words else ":"
    if _PLUMBING.fullmatch(name):
        return []
    if name == "go" and words[1:2] == ["vet"]:
        return [Call(words, folder, find_tool("govet"), words[2:], started_in=folder)]
    own = find_tool(name)
    launches = bool(_WRAPPER.fullmatch(name) or (own and own.launcher))
    launchers, start = list[Tool](), folder
    for at, word in enumerate(words if launches else words[:1]):
        before = words[at - 1] if at else ""
        option, _, value = word.partition("=")
        if before in _NAMES_A_FOLDER or (option in _NAMES_A_FOLDER and value):
            folder = posixpath.normpath(posixpath.join(start, value or word))
        elif re.fullmatch(r"-[a-z]*c", before) and any(_SHELL.fullmatch(posixpath.basename(w)) for w in words[:at]):
            return _calls_in_script(word, words[at + 1 :], folder)
        elif before not in _NAMES_A_PACKAGE and (tool := find_tool(word)) and not word.endswith((".sh", ".py")):
            if not tool.launcher:
                return [Call(words, folder, tool, words[at + 1 :], launchers, _script(words[: at + 1]), start)]
            launchers.append(tool)
    return [Call(words, folder, None, words[1:], launchers, _script(words), start)]


def wrapped_calls(calls: list[Call], report: Report) -> list[Call]:
    """The linters that a report names and the command does not, as called by its last program."""
    tools = filter(None, map(find_tool, report.reviewer.split("+") if report.analyser else []))
    unseen = [tool for tool in tools if not tool.launcher and all(call.linter != tool for call in calls)]
    return [replace(calls[-1], linter=tool, arguments=[]) for tool in unseen]


def _script(words: list[str]) -> str:
    if _INTERPRETER.fullmatch(posixpath.basename(words[0])) and not {"-m", "-c", "-e"} & set(words):
        return next((word for word in words[1:] if not word.startswith("-")), "")
    return words[0] if "/" in words[0] else ""


def _calls_in_script(script: str, parameters: list[str], folder: str) -> list[Call]:
    """Enough of the shell to follow lists, pipes, subshells and `cd`. What it would work out stays as `$`."""
    script = _SUBSTITUTION.sub("$", script.replace("\\\n", ""))
    lexer = shlex.shlex(re.sub(r"(?<!\S)\d(?=[<>])", "", script), posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    # A comment would swallow the line break that ends it.
    lexer.commenters = ""
    given = {f"${number}": [value] for number, value in enumerate(parameters)} | {"$@": parameters[1:]}
    try:
        tokens = iter([*lexer, ";"])
    except ValueError:
        return []
    calls: list[Call] = []
    words: list[str] = []
    folders, in_comment = [folder], False
    for token in tokens:
        is_operator = bool(token) and set(token) <= set(lexer.punctuation_chars)
        if in_comment := (in_comment or token.startswith("#")) and "\n" not in token:
            continue
        if not is_operator:
            words += given.get(token, [token]) if words or not _SHELL_SYNTAX.fullmatch(token) else []
        elif set(token) & set("<>"):
            next(tokens, "")
        else:
            if words[:1] not in (["cd"], ["pushd"]):
                calls += calls_in(words, folders[-1])
            elif words[1:] and "$" not in words[-1]:
                folders[-1] = posixpath.normpath(posixpath.join(folders[-1], words[-1]))
            folders = folders[: max(1, len(folders) - token.count(")"))]
            folders += folders[-1:] * token.count("(")
            words = []
    return calls + calls_in(words, folders[-1])
