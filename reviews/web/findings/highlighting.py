"""Code as safe, coloured HTML, with its secrets masked."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from typing import Any

from django.utils.html import escape
from django.utils.safestring import mark_safe
from pygments.lexer import Lexer
from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, Operator, String
from pygments.util import ClassNotFound

from reviews.queries.rounds.code import StoredFile
from reviews.rules.changes.diff import Line
from reviews.rules.text import shorten
from reviews.secrets.masking import masked_line

_CLASSES = (
    (Comment, "c"),
    (String, "s"),
    (Number, "n"),
    (Keyword, "k"),
    (Operator.Word, "k"),
    (Name.Tag, "k"),
    (Name.Builtin, "n"),
    (Name.Function, "f"),
    (Name.Class, "f"),
    (Name.Decorator, "f"),
)
_LONGEST_LINE = 1_000
_LEAD_IN = 80
_DEFINITION = re.compile(r"\s{0,4}(async def|def|class|function|export|func|fn|import|public)\b")
# Characters that hide, or reorder what a reader sees, are spelled out.
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\u200b\u202a-\u202e\u2066-\u2069]")


@dataclass
class Row:
    line: Line
    html: str
    marked: bool = False
    heading: str | None = None  # on the first line of a hunk
    findings: list[Any] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return {"+": "added", "-": "deleted"}.get(self.line.sign, "")


def code_rows(file: StoredFile, lines: list[Line], marked: Collection[int] = ()) -> list[Row]:
    lexer = _lexer(file.path.rpartition("/")[2])
    known = file.lines | {line.new: line.text for line in lines if line.new}
    wanted = _with_lead_in({line.new for line in lines if line.new}, known)
    coloured: dict[int, str] = {}
    for _, run in groupby(enumerate(sorted(wanted)), key=lambda pair: pair[1] - pair[0]):
        numbers = [number for _, number in run]
        texts = [_shown(known[number], number in file.suspect) for number in numbers]
        coloured.update(zip(numbers, _coloured(lexer, texts), strict=False))
    rows: list[Row] = []
    for deleted, group in groupby(lines, key=lambda line: line.new is None):
        same = list(group)
        if deleted:
            # A secret that a later round removed has no line number to know it by.
            htmls = list(_coloured(lexer, [_shown(line.text, bool(file.suspect)) for line in same]))
        else:
            htmls = [coloured[line.new or 0] for line in same]
        rows += [Row(line, mark_safe(html), line.new in marked) for line, html in zip(same, htmls, strict=False)]
    return rows


def _with_lead_in(numbers: set[int], known: dict[int, str]) -> set[int]:
    """Colouring starts at the definition above, so that it does not start inside a string."""
    wanted = set(numbers)
    for start in [number for number in numbers if number - 1 not in numbers]:
        for number in range(start - 1, start - _LEAD_IN, -1):
            if number not in known or number in wanted:
                break
            wanted.add(number)
            if _DEFINITION.match(known[number]):
                break
    return wanted


def _shown(text: str, suspect: bool) -> str:
    text = shorten(masked_line(text[: 2 * _LONGEST_LINE], suspect=suspect), _LONGEST_LINE)
    return _INVISIBLE.sub(lambda found: f"⟨U+{ord(found[0]):04X}⟩", text)


def _coloured(lexer: Lexer, texts: list[str]) -> Iterator[str]:
    """One for each text. If a lexer changes or drops anything, the lines are shown plain."""
    source = "\n".join(texts) + "\n"
    tokens = list(lexer.get_tokens(source))
    if "".join(value for _, value in tokens) != source:
        yield from map(escape, texts)
        return
    line = ""
    for name, same in groupby(tokens, key=lambda token: _class_of(token[0])):
        for number, piece in enumerate("".join(value for _, value in same).split("\n")):
            if number:
                yield line
                line = ""
            line += f'<span class="{name}">{escape(piece)}</span>' if name and piece else escape(piece)


@lru_cache(maxsize=512)
def _class_of(token: Any) -> str:
    return next((name for kind, name in _CLASSES if token in kind), "")


@lru_cache(maxsize=512)
def _lexer(name: str) -> Lexer:
    try:
        return get_lexer_for_filename(name, stripnl=False)
    except ClassNotFound:
        return TextLexer(stripnl=False)
