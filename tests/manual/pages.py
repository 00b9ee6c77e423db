"""The pages of the manual, and the examples in them."""

import re
from dataclasses import dataclass

from tests.cli import ROOT

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]}
_FENCE = re.compile(r"^ *```(\S*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Example:
    """One command. It exits 0, unless its comment begins with `exits N`."""

    command: str
    status: int
    output: str | None  # what a `console` block shows it to print


def fences(page):
    """The language and text of each code block."""
    return _FENCE.findall(PAGES[page].read_text())


def blocks(page, language):
    return [text for each, text in fences(page) if each == language]


def block_with(page, words):
    (text,) = [text for _, text in fences(page) if words in text]
    return text


def prose(page):
    return _FENCE.sub("", PAGES[page].read_text())


def examples(page):
    found = []
    for language, text in fences(page):
        text = re.sub(r" *\\\n *", " ", text)
        if language == "sh":
            found += [_example(line) for line in text.splitlines() if line.strip() and not line.startswith("#")]
        elif language == "console":
            found += [_example(*one.split("\n", 1)) for one in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]]
    return found


def _example(line, output=None):
    command, _, comment = line.partition(" # ")
    status = re.match(r"exits (\d+)", comment)
    return Example(command.strip(), int(status[1]) if status else 0, output)
