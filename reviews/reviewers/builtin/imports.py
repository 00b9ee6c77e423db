"""Imports of the repository's own modules that the change breaks, also in files that it does not touch."""

import posixpath
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from reviews.reviewers.builtin.change import Change
from reviews.reviewers.builtin.modules import Import, imports_of, is_open_ended, locate, stem, top_level_names
from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import ancestors, contains, field, find, first_line, parts, text
from reviews.rules.report import Observation
from reviews.rules.vocabulary import Severity

_CATCHES = ("ImportError", "ModuleNotFoundError", "AttributeError", "Exception", "except:")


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
        self.removed = {
            source.path: top_level_names(source.before) - names
            for source in change.python
            if source.before and source.file.deleted and (names := self._names(source.path)) is not None
        }

    def broken(self) -> Iterator[Observation]:
        importers = [*self.sources.values(), *self._other_importers()]
        wanted = {
            (source.path, imported): locate(imported.module, source.path, self.change.paths)
            for source in importers
            if not source.is_test_data
            for imported in imports_of(source.tree)
        }
        by_path = {source.path: source for source in importers}
        added = {to for (path, imported), to in wanted.items() if by_path[path].is_added(first_line(imported.node))}
        self.sources |= self.change.read(self.change.head, {path for path in added if path} - set(self.sources))
        for (path, imported), target in wanted.items():
            self.change.keep_going()
            for node, title, is_certain in self._faults(by_path[path], imported, target):
                if severity := _severity(node, is_certain):
                    yield by_path[path].observe(
                        "broken-import",
                        first_line(node),
                        severity,
                        title,
                        detail="This raises an error when it runs.",
                        fix="Update this use, or keep the old name available.",
                        category="correctness",
                        absent_on_base=True,
                    )

    def _other_importers(self) -> list[Source]:
        removed = {path: names for path, names in self.removed.items() if names}
        words = {name for names in removed.values() for name in names} | {stem(path) for path in self.gone}
        paths = self.change.files_naming(words, "*.py") - set(self.sources)
        if paths:
            # An importer also names the module, unless it reaches its own package with dots alone.
            modules = {*removed, *self.gone}
            packages = tuple(path.removesuffix("__init__.py") for path in modules if path.endswith("__init__.py"))
            naming = self.change.files_naming(map(stem, modules), "*.py")
            paths = {path for path in paths if path in naming or path.startswith(packages)}
        return list(self.change.read(self.change.head, sorted(paths)).values())

    def _faults(self, source: Source, imported: Import, target: str | None) -> Iterator[tuple[Node, str, bool]]:
        module, name = imported.module, imported.name
        whole = f"{module}{'' if module.endswith('.') else '.'}{name}" if name else module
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
            elif source.is_added(first_line(imported.node)):
                # A package can also gain modules when it is built.
                is_package = target.endswith("__init__.py")
                if not (is_package and (name.startswith("_") or name == "version")):
                    yield imported.node, f"`{name}` is imported from {target}, which does not define it", not is_package

    def _removed_attributes(self, source: Source, imported: Import, module: str) -> Iterator[tuple[Node, str, bool]]:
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


def _is_rebound(attribute: Node) -> bool:
    """Whether it is being assigned, or a local variable hides the module."""
    if attribute.parent and attribute.parent.type == "assignment" and field(attribute.parent, "left") == attribute:
        return True
    alias = text(field(attribute, "object"))
    for function in (parent for parent in ancestors(attribute) if parent.type == "function_definition"):
        bound = [field(node, "left") for node in find(function, "assignment", "for_statement", "for_in_clause")]
        parameters = [name for part in parts(field(function, "parameters")) for name in find(part, "identifier")[:1]]
        if alias in map(text, [*bound, *parameters]):
            return True
    return False


def _severity(node: Node, is_certain: bool) -> Severity | None:
    for parent in ancestors(node):
        if parent.type == "try_statement" and contains(field(parent, "body"), node):
            handlers = [text(part).partition("\n")[0] for part in parts(parent) if part.type == "except_clause"]
            if any(caught in handler for handler in handlers for caught in _CATCHES):
                return None
        elif parent.type == "with_statement" and any(caught in text(parts(parent)[0]) for caught in _CATCHES):
            return None
        elif parent.type == "if_statement" and "TYPE_CHECKING" in text(field(parent, "condition")):
            return Severity.MINOR
    return Severity.BLOCKER if is_certain else Severity.MAJOR
