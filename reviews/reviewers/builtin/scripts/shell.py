"""Mistakes and unsafe commands in shell scripts, also in those within a Dockerfile or a workflow."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from reviews.reviewers.builtin.common.checks import Check, Code, Fault
from reviews.reviewers.builtin.syntax import compact, enclosing, field, find, parts, text
from reviews.rules.vocabulary import Severity

_DOWNLOADS = {"curl", "wget"}
_SHELL = re.compile(r"(ba|z|da)?sh")
_UNVERIFIED = {
    "curl": r"-[a-zA-Z]*k[a-zA-Z]*|--insecure",
    "wget": "--no-check-certificate",
    "git": "http.sslVerify=false",
    "ssh": "(-o)?StrictHostKeyChecking=no",
}
_SECRET = re.compile(r"\$\{?\w*(TOKEN|SECRET|PASSWORD|API_KEY|PRIVATE_KEY)\b(?!:?\+)")


def _words(command: Node) -> list[str]:
    """From the program on, past `sudo` and its options."""
    words = [text(one) for one in (field(command, "name"), *command.children_by_field_name("argument")) if one]
    while words and (words[0] in ("sudo", "env", "exec") or words[0].startswith("-")):
        words = words[1:]
    return [words[0].rpartition("/")[2], *words[1:]] if words else [""]


def _downloads(node: Node | None) -> list[Node]:
    return [command for command in find(node, "command") if _words(command)[0] in _DOWNLOADS]


def _runs_a_download(code: Code) -> Iterator[Fault]:
    for command in code.all("command"):
        program, *given = _words(command)
        if not (_SHELL.fullmatch(program) or program in ("eval", "source", ".")):
            continue
        pipeline = command.parent if command.parent and command.parent.type == "pipeline" else None
        reads_its_input = "-s" in given or all(word.startswith("-") for word in given)
        before = [one for part in parts(pipeline) if part.end_byte < command.start_byte for one in _downloads(part)]
        for download in (_downloads(command) or (before if reads_its_input else []))[:1]:
            yield Fault("runs-download", download, severity=Severity.BLOCKER if "http://" in text(download) else None)


def _unsafe_commands(code: Code) -> Iterator[Fault]:
    for command in code.all("command"):
        program, *given = _words(command)
        is_local = re.search(r"localhost|127\.0\.0\.1", text(command))
        if not is_local and any(re.fullmatch(_UNVERIFIED.get(program, "(?!)"), word) for word in given):
            yield Fault("unverified-tls", command)
        if program == "chmod" and {"777", "0777", "a+rwx", "o+w"} & set(given):
            yield Fault("world-writable", command)
        if program == "eval" and _takes_input(code, command):
            yield Fault("code-injection", command, "eval")
        is_printed = not enclosing(command, "pipeline", "redirected_statement", "command_substitution")
        if program == "echo" and is_printed and "add-mask" not in text(command):
            names = find(command, "simple_expansion", "expansion")
            yield from [Fault("secret-in-log", command, text(name)) for name in names if _SECRET.match(text(name))][:1]


def _takes_input(code: Code, command: Node) -> bool:
    given = {"1", "2", "3", "@", "*"} if not enclosing(command, "function_definition") else set()
    given |= {word for one in code.all("command") if _words(one)[0] == "read" for word in _words(one)[1:]}
    for one in code.all("variable_assignment"):
        if not enclosing(one, "function_definition") and re.fullmatch(r'"?\$\{?[1-9]\}?"?', text(field(one, "value"))):
            given.add(text(field(one, "name")))
    return any(text(name) in given for name in find(command, "variable_name", "special_variable_name"))


def _removes_from_root(code: Code) -> Iterator[Fault]:
    refuses_unset = re.search(r"(?m)^\s*set\s+(-\w+\s+)*(-\w*u|-o nounset)|^#!.* -\w*u", code.source.text)
    for command in code.all("command"):
        program, *given = _words(command)
        if program != "rm" or not any(re.match(r"-\w*[rR]", word) for word in given):
            continue
        for word in given:
            target = re.fullmatch(r"(\$\{?\w+\}?)?/\*?", word.replace('"', ""))
            if target and not (target[1] and refuses_unset):
                yield Fault("removes-root", command, word)


def _slips(code: Code) -> Iterator[Fault]:
    for command in code.all("command"):
        words = _words(command)
        if words[1:2] == ["="] and words[0].isidentifier():
            yield Fault("spaces-in-assignment", command, words[0])
    for test in code.all("test_command"):
        if re.fullmatch(r"""\[\[? +"?\$\{?\w+\}?"?[!=]?=[^\s]+ +\]\]?""", text(test)):
            yield Fault("always-true", test, text(test))
        elif re.match(r"\[[$\"]", text(test)):
            yield Fault("bracket-without-space", test)
    for node in code.all("redirected_statement"):
        body = field(node, "body")
        words = _words(body) if body and body.type == "command" else [""]
        written = [compact(one)[1:] for one in node.children_by_field_name("redirect") if re.match(">[^>&]", text(one))]
        if words[0] in ("cat", "sort", "sed", "grep", "jq", "awk", "uniq", "head", "tail") and words[-1] in written:
            yield Fault("overwrites-its-input", node, words[-1])


SECURITY: tuple[Check, ...] = (_runs_a_download, _unsafe_commands)
CORRECTNESS: tuple[Check, ...] = (_removes_from_root, _slips)
