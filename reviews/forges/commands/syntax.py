"""Finding the commands in a comment. What its author only quotes, shows or hides is no command."""

import re
from typing import NamedTuple

from reviews.rules.markdown import read_markdown

_COMMAND = re.compile(r"/ledger(?:\s+(\S+))?(?:\s+(.*))?", re.IGNORECASE)
_HTML_QUOTE = re.compile(r"<(/?)(?:blockquote|q|pre|code|details)\b[^<>]*>", re.IGNORECASE)
_CODE_SPAN = re.compile(r"(?<!`)(`++)(?:(?!\n\n).)+?(?<!`)\1(?!`)", re.DOTALL)


class Command(NamedTuple):
    verb: str  # in lower case
    rest: str

    def __str__(self) -> str:
        return f"/ledger {self.verb} {self.rest}".strip()


def commands_in(body: str) -> list[Command]:
    """Each is a line of its own."""
    if "/ledger" not in body.lower():
        return []
    lines = read_markdown(body, indented_code=True).lines
    bare = _CODE_SPAN.sub(lambda span: re.sub(r"[^\n]", "`", span[0]), "\n".join(lines)).split("\n")
    commands, depth = [], 0
    for line, outside_code in zip(lines, bare, strict=True):
        if not depth and outside_code.startswith("/") and (found := _COMMAND.fullmatch(line)):
            commands.append(Command((found[1] or "").lower(), found[2] or ""))
        for closes in _HTML_QUOTE.findall(outside_code):
            depth = max(0, depth + (-1 if closes else 1))
    return commands


def is_only_commands(body: str) -> bool:
    return len(commands_in(body)) == len([line for line in body.split("\n") if line.strip()])
