"""The one reader of Markdown. It tells what an author says from what they only quote, show or hide."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_INLINE_COMMENT = re.compile(r"(`[^`\n]++`)|<!--.*?(?:-->|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Fence:
    line: int  # of its opening mark, from 0
    end: int  # the line after its last
    language: str  # in lower case
    text: str
    closed: bool


@dataclass(frozen=True)
class Heading:
    line: int
    level: int
    text: str


@dataclass(frozen=True)
class Item:
    line: int
    text: str  # its first paragraph, on one line


@dataclass
class Document:
    """`lines` has one entry for each line of the text. Code fences, HTML comments, quotes and rules are left blank."""

    lines: list[str]
    fences: list[Fence] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    tables: list[list[list[str]]] = field(default_factory=list)  # rows of cells, the header first


def read_markdown(text: str, *, indented_code: bool = False) -> Document:
    """People indent what they paste, so an indented line is not taken for code unless `indented_code` says so."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    tokens = _parser(indented_code).parse("\n".join(lines))
    document, quoted_until = Document(lines), 0
    for at, token in enumerate(tokens):
        if not token.map or token.map[0] < quoted_until:
            continue
        start, end = token.map
        if token.type in ("fence", "blockquote_open", "hr"):
            lines[start:end] = [""] * (end - start)
        match token.type:
            case "blockquote_open":
                quoted_until = end
            case "fence":
                language = token.info.strip().partition(" ")[0].lower()
                held = token.content.count("\n") + (token.content[-1:] not in ("", "\n"))
                document.fences.append(Fence(start, end, language, token.content, closed=end - start > held + 1))
            case "heading_open":
                document.headings.append(Heading(start, int(token.tag[1]), tokens[at + 1].content))
                lines[end - 1] = lines[end - 1] if token.markup.startswith("#") else ""
            case "list_item_open" if tokens[at + 1].type == "paragraph_open":
                document.items.append(Item(start, " ".join(_without_comments(tokens[at + 2].content).split())))
            case "table_open":
                document.tables.append([])
            case "tr_open":
                document.tables[-1].append([])
            case "inline" if tokens[at - 1].type in ("th_open", "td_open"):
                document.tables[-1][-1].append(token.content)
    document.lines = [line.rstrip() for line in _without_comments("\n".join(lines)).split("\n")]
    return document


def _without_comments(text: str) -> str:
    """Line breaks stay, so that lines keep their numbers. A comment's mark in a code span opens nothing."""
    return _INLINE_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)


@cache
def _parser(indented_code: bool) -> "MarkdownIt":
    """Blocks only."""
    from markdown_it import MarkdownIt  # most commands never read Markdown

    return (
        MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", *([] if indented_code else ["code"])])
    )
