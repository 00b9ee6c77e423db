"""Whether a Python test has its asserting done by something that it calls."""

from collections.abc import Callable
from functools import cached_property
from pathlib import PurePosixPath

from tree_sitter import Node

from reviews.reviewers.builtin.change import Change
from reviews.reviewers.builtin.ghost_tests.cases import CHECKING_NAME
from reviews.reviewers.builtin.python.modules import imports_of, locate
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import chain, field, find, parameters, text, walk

_IMPORT_DEPTH = 2
_MOST_MODULES = 30
_UNITTEST_METHODS = {"subTest", "addCleanup", "enterContext", "settings", "modify_settings"}


class Helpers:
    """The functions of a test file, of its conftest files, and of the test code that these import."""

    def __init__(self, change: Change, source: Source, is_check: Callable[[Node], bool]) -> None:
        self.change, self.source, self.is_check = change, source, is_check

    def may_assert(self, test: Node) -> bool:
        fixtures = parameters(test)
        if "benchmark" in fixtures or any(map(self._asserts_afterwards, fixtures)):
            return True
        own = walk(field(test, "body"), skip={"function_definition"})
        if any(node.type == "raise_statement" for node in own):
            return True
        pending, seen = [test], set[str]()
        while pending:
            function = pending.pop()
            used = set()
            for node in walk(field(function, "body")):
                if function != test and self.is_check(node):
                    return True
                if node.type == "call" and not self.is_check(node):
                    if self._is_unknown_helper(chain(node), fixtures):
                        return True
                    used.add(chain(node)[-1])
                elif node.type == "identifier" and node.parent and node.parent.type == "argument_list":
                    used |= {text(node)} - fixtures  # a callback
            pending += [helper for name in used - seen for helper in self._functions.get(name, ())]
            seen |= used
        return False

    def _is_unknown_helper(self, names: list[str], fixtures: set[str]) -> bool:
        if CHECKING_NAME.search(names[-1]) or names[0] == "super":
            return True
        is_method = names[0] == "self" and len(names) == 2 and names[1] not in _UNITTEST_METHODS
        is_fixture = len(names) == 1 and names[0] in fixtures
        is_imported = len(names) == 1 and names[0] in self._from_test_libraries
        return (is_method or is_fixture or is_imported) and names[-1] not in self._functions

    @cached_property
    def _from_test_libraries(self) -> set[str]:
        imports = (found for found in imports_of(self.source.tree) if found.name.islower() and "test" in found.module)
        return {found.alias for found in imports if not found.module.startswith(("pytest", "unittest", "django"))}

    def _asserts_afterwards(self, fixture: str) -> bool:
        for function in self._functions.get(fixture, ()):
            for handover in find(function, "yield")[:1]:
                if any(node.start_byte > handover.end_byte and self.is_check(node) for node in walk(function)):
                    return True
        return False

    @cached_property
    def _functions(self) -> dict[str, list[Node]]:
        """By bare name: mistaking one for its namesake only makes the reviewer quieter."""
        functions: dict[str, list[Node]] = {}
        for module in self._modules():
            for node in walk(module.tree, skip={"function_definition", "expression_statement"}):
                if node.type == "function_definition":
                    functions.setdefault(text(field(node, "name")), []).append(node)
        return functions

    def _modules(self) -> list[Source]:
        modules, newest = {self.source.path: self.source}, [self.source]
        wanted = {(folder / "conftest.py").as_posix() for folder in PurePosixPath(self.source.path).parents}
        for _ in range(_IMPORT_DEPTH):
            wanted |= {path for module in newest for path in self._imported_paths(module) if "test" in path}
            read = self.change.read(self.change.head, sorted(wanted - set(modules))[:_MOST_MODULES])
            modules, newest, wanted = modules | read, list(read.values()), set()
        return list(modules.values())

    def _imported_paths(self, module: Source) -> set[str]:
        names = {name for imported in imports_of(module.tree) for name in (imported.module, imported.whole)}
        return {path for name in names if (path := locate(name, module.path, self.change.paths))}
