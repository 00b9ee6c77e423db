"""Imports and calls between the repository's own modules that the change breaks, also in untouched files."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from reviews.reviewers.builtin.change import Change
from reviews.reviewers.builtin.python.modules import Import, imports_of, is_open_ended, locate, stem, top_level_names
from reviews.reviewers.builtin.python.signatures import Altered, altered_signatures
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import (
    ancestors,
    contains,
    enclosing,
    field,
    find,
    first_line,
    parameters,
    parts,
    text,
)
from reviews.rules.globs import matches
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import Severity

_Fault = tuple[Node, str, bool]  # the place, what is wrong, and whether that is certain

_EXPECTED = ("TypeError", "ImportError", "ModuleNotFoundError", "AttributeError")
_CATCH_ALL = ("Exception", "except:")
_ONLY_FOR_TYPES = re.compile(r"(\w+\.)?TYPE_CHECKING")
_QUOTED_NAME = re.compile(r"""["'](\w+)["']""")
_BUILT_MODULE = re.compile(r"^_|version|local|_pb2")
# These are often named after the library that they show or wrap.
_SHADOWS_LIBRARIES = ["examples/", "docs/", "scripts/", "tools/", "benchmarks/"]


def broken(change: Change) -> Iterator[Observation]:
    if change.python or change.gone_python():
        yield from _Imports(change).broken()


class _Imports:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.sources = {source.path: source for source in change.python}
        self.names: dict[str, set[str] | None] = {}
        moved = [file for file in change.files if file.status in ("deleted", "renamed")]
        self.gone = {file.old_path for file in moved if file.old_path.endswith(".py")}
        self.altered: dict[str, dict[str, Altered]] = {}
        self.removed: dict[str, set[str]] = {}
        self.newly_imported: set[str] = set()
        for source in change.python:
            change.keep_going()
            self.newly_imported.update(self._newly_imported(source))
            self.altered[source.path] = altered_signatures(source)
            if source.before and source.file.deleted and (names := self._names(source.path)) is not None:
                self.removed[source.path] = (
                    top_level_names(source.before) - names - _newly_quoted(source.before, source)
                )

    def broken(self) -> Iterator[Observation]:
        importers = [source for source in (*self.sources.values(), *self._other_importers()) if not source.is_test_data]
        self.sources |= self.change.read(self.change.head, self.newly_imported - set(self.sources))
        for source in importers:
            for imported in imports_of(source.tree):
                self.change.keep_going()
                target = locate(imported.module, source.path, self.change.paths)
                callables = self._callables(source, imported, target)
                yield from _observations(source, "broken-import", self._faults(source, imported, target))
                yield from _observations(source, "broken-call", _misfits(source, callables))
        for source in self.change.python:
            yield from _observations(source, "broken-call", _misfits(source, self.altered[source.path]))

    def _newly_imported(self, source: Source) -> Iterator[str]:
        for imported in imports_of(source.tree) if source.file.added and not source.is_test_data else ():
            is_new = source.is_added(first_line(imported.node))
            if is_new and (path := locate(imported.module, source.path, self.change.paths)):
                yield path

    def _callables(self, source: Source, imported: Import, target: str | None) -> dict[str, Altered]:
        """The altered functions that an import brings in, as the importer spells them."""
        if altered := self.altered.get(target or "", {}).get(imported.name):
            return {imported.alias: altered}
        in_module = self.altered.get(locate(imported.whole, source.path, self.change.paths) or "", {})
        return {f"{imported.alias}.{name}": altered for name, altered in in_module.items()}

    def _other_importers(self) -> list[Source]:
        at_risk = {path: {*self.removed.get(path, ()), *altered} for path, altered in self.altered.items()}
        at_risk = {path: names for path, names in at_risk.items() if names}
        words = {name for names in at_risk.values() for name in names} | {stem(path) for path in self.gone}
        paths = self.change.files_naming(words, "*.py") - set(self.sources)
        if paths:
            # An importer also names the module, unless it reaches its own package with dots alone.
            modules = {*at_risk, *self.gone}
            packages = tuple(path.removesuffix("__init__.py") for path in modules if path.endswith("__init__.py"))
            naming = self.change.files_naming(map(stem, modules), "*.py")
            paths = {path for path in paths if path in naming or path.startswith(packages)}
        return list(self.change.read(self.change.head, sorted(paths)).values())

    def _faults(self, source: Source, imported: Import, target: str | None) -> Iterator[_Fault]:
        module, name, whole = imported.module, imported.name, imported.whole
        if target and target not in self.sources and self._lost(whole, source):
            self.sources |= self.change.read(self.change.head, [target])
        names = self._names(target) if target else set()
        if submodule := locate(whole, source.path, self.change.paths):
            yield from self._removed_attributes(source, imported, submodule)
        elif names is None or name in names:
            return
        elif lost := self._lost(whole, source) or (None if target else self._lost(module, source)):
            yield imported.node, f"`{lost}` is still imported, but the change removes or moves it", True
        elif target and name and not name.startswith("__") and not self._has_other_module(target, name):
            if name in self.removed.get(target, ()):
                yield imported.node, f"`{name}` is still imported, but the change removes it from {target}", True
            elif source.is_added(first_line(imported.node)) and not matches(target, _SHADOWS_LIBRARIES):
                # A package can also gain modules when it is built.
                is_package = target.endswith("__init__.py")
                if not (is_package and (_BUILT_MODULE.search(name) or enclosing(imported.node, "if_statement"))):
                    yield imported.node, f"`{name}` is imported from {target}, which does not define it", not is_package

    def _removed_attributes(self, source: Source, imported: Import, module: str) -> Iterator[_Fault]:
        removed = {name for name in self.removed.get(module, ()) if not self._has_other_module(module, name)}
        for node in find(source.tree, "attribute") if removed else ():
            name = text(field(node, "attribute"))
            if name in removed and text(field(node, "object")) == imported.alias and not _is_rebound(node):
                removed.discard(name)
                yield node, f"`{name}` is still used, but the change removes it from {module}", True

    def _lost(self, module: str, source: Source) -> str | None:
        path = locate(module, source.path, self._paths_with_gone) if self.gone else None
        if not path or path not in self.gone:
            return None
        # A folder without `__init__.py` is still a package, and a module may have become a compiled one.
        return None if path.removesuffix(".py").removesuffix("/__init__") in self._places else path

    def _has_other_module(self, target: str, name: str) -> bool:
        return target.endswith("__init__.py") and posixpath.join(posixpath.dirname(target), name) in self._places

    @cached_property
    def _paths_with_gone(self) -> set[str]:
        return self.change.paths | self.gone

    @cached_property
    def _places(self) -> set[str]:
        """What can be imported, in any language, without its suffix."""
        modules = [path for path in self.change.paths if path.endswith((".py", ".pyi", ".pyx", ".c", ".so", ".pyd"))]
        return {posixpath.splitext(path)[0] for path in modules} | {posixpath.dirname(path) for path in modules}

    def _names(self, path: str) -> set[str] | None:
        """None where they are not known."""
        if path not in self.names and (source := self.sources.get(path)):
            self.change.keep_going()
            self.names[path] = None if is_open_ended(source) else top_level_names(source)
        return self.names.get(path)


def _newly_quoted(before: Source, now: Source) -> set[str]:
    """A name that turns up in a string as its definition goes is probably kept as a lazy or deprecated alias."""
    return set(Counter(_QUOTED_NAME.findall(now.text)) - Counter(_QUOTED_NAME.findall(before.text)))


def _observations(source: Source, rule: str, faults: Iterator[_Fault]) -> Iterator[Observation]:
    for node, title, is_certain in faults:
        if severity := _severity(node, is_certain):
            yield source.observe(
                rule,
                first_line(node),
                severity,
                title,
                detail="This raises an error when it runs.",
                fix="Update this use, or keep the old form available.",
                category="correctness",
                absent_on_base=True,
            )


def _misfits(source: Source, callables: dict[str, Altered]) -> Iterator[_Fault]:
    for call in find(source.tree, "call") if callables else ():
        name = text(field(call, "function"))
        if name in callables and (why := callables[name].breaks(call)) and not _is_hidden(call, name):
            yield call, f"This call does not fit the new parameters of `{name}`: {why}", True


def _is_rebound(attribute: Node) -> bool:
    is_assigned = (
        attribute.parent and attribute.parent.type == "assignment" and field(attribute.parent, "left") == attribute
    )
    return is_assigned or _is_hidden(attribute, text(attribute))


def _is_hidden(use: Node, dotted_name: str) -> bool:
    """Whether a local name stands in front of the module's."""
    for function in (parent for parent in ancestors(use) if parent.type in ("function_definition", "lambda")):
        nodes = find(
            field(function, "body"), "assignment", "for_statement", "for_in_clause", "function_definition", "as_pattern"
        )
        targets = [field(node, "left") or field(node, "name") or field(node, "alias") for node in nodes]
        bound = {name for target in targets for name in re.split(r"[\s,()]+", text(target))}
        if dotted_name.partition(".")[0] in bound | parameters(function):
            return True
    return False


def _severity(node: Node, is_certain: bool) -> Severity | None:
    for parent in ancestors(node):
        if parent.type == "try_statement" and contains(field(parent, "body"), node):
            handlers = [text(part).partition("\n")[0] for part in parts(parent) if part.type == "except_clause"]
            if any(caught in handler for handler in handlers for caught in _EXPECTED):
                # An import may be optional; a call that always ends in the handler hardly is.
                return Severity.MAJOR if node.type == "call" else None
            if any(caught in handler for handler in handlers for caught in _CATCH_ALL):
                return Severity.MAJOR if is_certain else None
        elif parent.type == "with_statement" and any(
            caught in text(parts(parent)[0]) for caught in _EXPECTED + _CATCH_ALL
        ):
            return None
        elif _ONLY_FOR_TYPES.match(text(field(parent, "condition"))) and contains(field(parent, "consequence"), node):
            return Severity.MINOR
    return Severity.BLOCKER if is_certain else Severity.MAJOR
