"""The places in a real commit where a fault can be planted."""

import ast
import re
from dataclasses import dataclass
from textwrap import indent

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass
class Plant:
    files: dict  # the new text of each path
    path: str | None = None  # where it has to be reported; None for any other file
    lines: range | None = None


class Module:
    def __init__(self, path, text):
        self.path, self.lines, self.tree = path, text.split("\n"), ast.parse(text)
        # Those whose body has lines of its own.
        self.functions = [
            node
            for node in ast.walk(self.tree)
            if isinstance(node, FUNCTIONS)
            and not self.lines[node.body[0].lineno - 1][: node.body[0].col_offset].strip()
        ]

    def replace(self, first, last, code, column=0, reported=None):
        new = indent(code, " " * column).split("\n")
        text = "\n".join([*self.lines[: first - 1], *new, *self.lines[last:]])
        return Plant({self.path: text}, self.path, reported or range(first, first + len(new)))

    def insert(self, function, code):
        """Before the function's last statement."""
        last = function.body[-1]
        return self.replace(start(last), start(last) - 1, code, last.col_offset)

    def append(self, code):
        return self.replace(len(self.lines) + 1, len(self.lines), f"\n{code}\n")


def start(node):
    return min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])


class Site:
    """The Python files that a commit changes."""

    def __init__(self, git, packet, random):
        self.git, self.packet, self.random = git, packet, random
        self.sources, self.tests = [], []
        for file in packet.files:
            if file.path.endswith(".py") and file.status != "deleted":
                try:
                    module = Module(file.path, git.read_files(packet.head, [file.path])[file.path].decode())
                except (SyntaxError, UnicodeError):
                    continue
                (self.tests if file.kind == "test" else self.sources).append(module)

    def pick(self, choices):
        choices = list(choices)
        return self.random.choice(choices) if choices else None

    def function(self, fits=lambda function: True):
        return self.pick((module, node) for module in self.sources for node in module.functions if fits(node))

    def test(self):
        return self.pick(
            (module, node)
            for module in self.tests
            for node in module.functions
            if node.name.startswith("test") and any(map(is_assertion, node.body))
            if not re.search("skip|xfail|fixture", "".join(map(ast.unparse, node.decorator_list)))
        )


def is_assertion(node):
    is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    return isinstance(node, ast.Assert) or (is_call and "assert" in ast.unparse(node.value.func).lower())
