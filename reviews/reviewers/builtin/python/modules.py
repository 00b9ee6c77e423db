"""Python modules of a repository: what they define, what they import, and where an import leads."""

import posixpath
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import field, find, parts, text, walk

_SCOPES = {"function_definition", "class_definition", "lambda"}
_STAR_IMPORT = re.compile(r"^[ \t]*from +(\S+) +import *\*", re.MULTILINE)
_COMPUTES_NAMES = re.compile(
    r"^[ \t]*(def __getattr__\((?!\s*(self|cls))|__getattr__\b.*=)|^(exec|locals|vars)\("
    r"|globals\(\)(\[.*\] *=|\.update|\.setdefault|\)|,|$)|sys\.modules\[__name__\]",
    re.MULTILINE,
)
_TARGETS = {"assignment": "left", "for_statement": "left", "named_expression": "name", "type_alias_statement": "left"}


class Import(NamedTuple):
    module: str  # with its leading dots
    name: str  # empty for `import module`
    alias: str  # how the importer refers to it
    node: Node

    @property
    def whole(self) -> str:
        """Its dotted name, if what it imports is a module."""
        return f"{self.module}{'' if self.module.endswith('.') else '.'}{self.name}" if self.name else self.module


def imports_of(root: Node) -> Iterator[Import]:
    for statement in walk(root, skip={"expression_statement", "return_statement", "assert_statement", "parameters"}):
        yield from _imported(statement)


def _imported(statement: Node) -> Iterator[Import]:
    if statement.type in ("import_statement", "import_from_statement"):
        module = "".join(text(field(statement, "module_name")).split())
        for part in statement.children_by_field_name("name"):
            name = text(field(part, "name") or part)
            alias = text(field(part, "alias")) or name
            yield Import(module, name, alias, part) if module else Import(name, "", alias, part)


def top_level_names(source: Source) -> set[str]:
    names = set()
    for node in walk(source.tree, skip=_SCOPES):
        if node.type in _SCOPES:
            names.add(text(field(node, "name")))
        elif node.type in _TARGETS or node.type == "as_pattern_target":
            target = field(node, _TARGETS[node.type]) if node.type in _TARGETS else node
            names |= {text(name) for name in walk(target, {"attribute", "subscript"}) if name.type == "identifier"}
        names |= {imported.alias.partition(".")[0] for imported in _imported(node)}
    if "global " in source.text:
        names |= {text(name) for statement in find(source.tree, "global_statement") for name in parts(statement)}
    return names - {""}


def is_open_ended(source: Source) -> bool:
    """Whether it may have names that reading it does not show."""
    return has_computed_names(source) or bool(star_modules(source))


def has_computed_names(source: Source) -> bool:
    return source.tree.has_error or bool(_COMPUTES_NAMES.search(source.text))


def star_modules(source: Source) -> list[str]:
    return _STAR_IMPORT.findall(source.text)


def stem(path: str) -> str:
    """The last part of a module's dotted name."""
    return posixpath.basename(path.removesuffix(".py").removesuffix("/__init__"))


def locate(module: str, importer: str, paths: set[str]) -> str | None:
    """The file that an import leads to, if it is one of these."""
    name = module.lstrip(".")
    folder = posixpath.dirname(importer)
    if dots := len(module) - len(name):
        roots = [posixpath.normpath(posixpath.join(folder, *[".."] * (dots - 1)))]
    elif name.partition(".")[0] in sys.stdlib_module_names:
        return None
    else:
        while folder and f"{folder}/__init__.py" in paths:
            folder = posixpath.dirname(folder)
        roots = ["", "src", "lib", folder]
    for root in roots:
        place = posixpath.normpath(posixpath.join(root, *name.split(".")))
        for path in (posixpath.normpath(f"{place}/__init__.py"), f"{place}.py"):
            if path in paths and path != importer:
                return path
    return None
