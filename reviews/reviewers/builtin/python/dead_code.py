"""Python code that can never run, and new definitions that nothing refers to."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from reviews.reviewers.builtin.baseline import against_base
from reviews.reviewers.builtin.change import Change
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import decorators, field, find, first_line, last_line, parts, text, walk
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Severity

_JUMPS = {"return_statement", "raise_statement", "continue_statement", "break_statement"}
_DEFINITIONS = ("function_definition", "class_definition")
# Called by a framework, by name.
_HOOK = re.compile(r"__\w+__|pytest_\w+|[Tt]est\w*|main|setup|teardown\w*|set[uU]p\w*|tearDown\w*|(up|down)grade")
_WORD = re.compile(r"\w+")


def find_dead(change: Change, sources: list[Source]) -> Iterator[Observation]:
    for source in sources:
        change.keep_going()
        if found := list(_unreachable(source)):
            yield from against_base(source, found, list(_unreachable(source.before)) if source.before else [])
    yield from _unreferenced(change, sources)


def _unreachable(source: Source) -> Iterator[Observation]:
    for block in walk(source.tree, skip={"expression_statement", "return_statement", "assert_statement"}):
        dead, cause = None, ""
        if block.type == "block":
            for statement, following in pairwise(parts(block)):
                # A `yield` that is never reached still makes the function a generator.
                if statement.type in _JUMPS and not text(following).startswith("yield"):
                    dead, cause = following, f"it follows a `{statement.type.removesuffix('_statement')}`"
                    break
        elif _is_switched_off(block):
            dead, cause = block, "its condition is always false"
        if dead:
            yield source.observe(
                "unreachable-code",
                first_line(dead),
                Severity.MINOR,
                f"Unreachable code: {cause}",
                detail="These lines never run.",
                fix="Remove them, or move them to where they were meant to run.",
                category="dead code",
            )


def _is_switched_off(node: Node) -> bool:
    if node.type not in ("if_statement", "while_statement") or text(field(node, "condition")) not in ("False", "0"):
        return False
    return not find(node, "yield", "import_statement", "import_from_statement")


def _unreferenced(change: Change, sources: list[Source]) -> Iterator[Observation]:
    added = [
        (source, _name(node), first_line(node), last_line(node))
        for source in sources
        for node in _new_definitions(source)
    ]
    if not added:
        return
    names = {name for _, name, _, _ in added}
    uses = Counter(word for source in change.sources for word in _WORD.findall(source.text) if word in names)
    lonely = {name for name in names if uses[name] == 1}
    others = change.files_naming(lonely) - {source.path for source in change.sources}
    read = change.read(change.head, others)
    if len(read) < len(others):
        return  # a file too large to read names one of them
    for source in read.values():
        lonely.difference_update(_WORD.findall(source.text))
    for source, name, first, last in added:
        if name in lonely:
            yield source.observe(
                "unused-definition",
                first,
                Severity.MINOR if name.startswith("_") else Severity.NIT,
                f"`{name}` is added, but nothing in the repository uses it",
                end_line=last,
                detail="No code, test or document names it.",
                fix="Call it, test it or remove it.",
                category="dead code",
                absent_on_base=True,
            )


def _new_definitions(source: Source) -> Iterator[Node]:
    if not source.file.added or source.path.endswith(".pyi"):
        return
    old = set(_WORD.findall(source.before.text)) if source.before else set()
    looks_up_names = "getattr(" in source.text
    for node in walk(source.tree, skip={"function_definition", "expression_statement"}):
        name = _name(node) if node.type in _DEFINITIONS else ""
        if not name or name in old or decorators(node) or _HOOK.fullmatch(name) or field(node, "superclasses"):
            continue
        owner = node.parent.parent if node.parent else None
        # A method may override one of a base class, or be looked up by a computed name.
        is_plain_private = name.startswith("_") and not field(owner, "superclasses") and not looks_up_names
        if not owner or is_plain_private:
            yield node


def _name(definition: Node) -> str:
    return text(field(definition, "name"))
