"""Top-level functions whose parameters the change alters, and calls that no longer fit them."""

import dataclasses
from collections import Counter
from typing import NamedTuple

from tree_sitter import Node

from reviews.reviewers.builtin.source import Source
from reviews.reviewers.builtin.syntax import arguments, field, find, parts, text, walk


@dataclasses.dataclass
class Signature:
    positional: list[str] = dataclasses.field(default_factory=list)
    by_keyword: set[str] = dataclasses.field(default_factory=set)
    required: set[str] = dataclasses.field(default_factory=set)
    more_positional: bool = False
    more_keywords: bool = False

    def misfit(self, call: Node) -> str:
        """Why the call raises TypeError, if that is certain."""
        given = parts(field(call, "arguments"))
        if any(argument.type in ("list_splat", "dictionary_splat") for argument in given):
            return ""
        count = len(arguments(call))
        keywords = {text(field(argument, "name")) for argument in given if argument.type == "keyword_argument"}
        if count > len(self.positional) and not self.more_positional:
            return "it passes too many arguments"
        if (unknown := keywords - self.by_keyword) and not self.more_keywords:
            return f"there is no parameter `{min(unknown)}`"
        if twice := keywords & self.by_keyword & set(self.positional[:count]):
            return f"it passes `{min(twice)}` twice"
        missing = self.required - keywords - set(self.positional[:count])
        return f"it does not pass `{min(missing)}`" if missing else ""


class Altered(NamedTuple):
    old: Signature
    new: Signature

    def breaks(self, call: Node) -> str:
        return "" if self.old.misfit(call) else self.new.misfit(call)


def altered_signatures(source: Source) -> dict[str, Altered]:
    if not source.before or source.tree.has_error:
        return {}
    old, new = _signatures(source.before), _signatures(source)
    return {name: Altered(old[name], new[name]) for name in old.keys() & new.keys() if old[name] != new[name]}


def _signatures(source: Source) -> dict[str, Signature]:
    """A decorator or a second binding can give a name any signature, so those are left out."""
    top = walk(source.tree, skip={"function_definition", "class_definition"})
    bindings = Counter(
        text(field(node, "name") or field(node, "left")) for node in top if node.type != "keyword_argument"
    )
    functions = {text(field(node, "name")): node for node in parts(source.tree) if node.type == "function_definition"}
    return {name: _signature(node) for name, node in functions.items() if bindings[name] == 1}


def _signature(function: Node) -> Signature:
    signature, keyword_only = Signature(), False
    for parameter in parts(field(function, "parameters")):
        written = text(parameter)
        if written == "/":
            signature.by_keyword.clear()
        elif written.startswith("**"):
            signature.more_keywords = True
        elif written.startswith("*"):
            signature.more_positional, keyword_only = written != "*", True
        elif names := find(parameter, "identifier"):
            name = text(names[0])
            signature.by_keyword.add(name)
            if not keyword_only:
                signature.positional.append(name)
            if not field(parameter, "value"):
                signature.required.add(name)
    return signature
