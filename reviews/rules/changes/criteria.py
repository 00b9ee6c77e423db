"""Acceptance criteria and references to tickets, as people write them in Markdown."""

import re
from typing import Annotated

from pydantic import Field

from reviews.rules.markdown import Document, read_markdown
from reviews.rules.text import shorten, without_colour

_LONGEST_CRITERION = 2_000
# The possessive quantifiers keep a line of brackets from taking exponential time.
_HEADING = re.compile(r"\s*(#{1,6}\s*)?[*_]*(?:acceptance|exit)\s+criteria\b[^\w(]*+(?>\(.*\))?\W*+", re.IGNORECASE)
_BOLD_LINE = re.compile(r"\s{0,3}\*\*[^*]+\*\*:?")
# Wider than Markdown's own lists: people also paste bullets, dashes, "(1)" and bare checkboxes.
_ITEM = re.compile(r"\s*(?:(?:[-*+•–]|\(?\d{1,3}[.)])\s+(?:\[[ xX]?\]\s*)?|\[[ xX]\]\s*)(\S.*)")
_KEY = r"[A-Z][A-Z0-9]{1,19}-\d{1,9}"
TicketKey = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9]{1,19}-[0-9]{1,9}$")]
_TICKET = r"[*_`\[]*(#?\d{1,9}|[A-Z][A-Z0-9]*-\d+|\w[\w./-]{0,300}\.(?:md|markdown|txt|rst))[*_`]*(?:\]\(\S+\))?"
_CLAIM = re.compile(rf"[*_]*ticket[*_]*:[*_]*\s*{_TICKET}", re.IGNORECASE)
_REFERENCE = re.compile(rf"\bticket-ref[*_]*:[*_]*\s*{_TICKET}(?![\w-])|(?<![\w/&#])(#\d{{1,9}})\b", re.IGNORECASE)


def read_criteria(text: str) -> list[str]:
    """The items under a criteria heading, or of a text that is nothing but a list."""
    document = read_markdown(without_colour(text))
    if sections := _sections(document):
        return [item for section in sections for item in _items(section)]
    is_list = all(_ITEM.fullmatch(line) or line[:1].isspace() for line in document.lines if line)
    return _items(document.lines) if is_list else []


def read_criteria_file(text: str) -> list[str]:
    """A file that was given as the criteria may also hold one list among prose, or one criterion a line."""
    document = read_markdown(without_colour(text))
    titles = _titles(document)
    body = ["" if at in titles else line for at, line in enumerate(document.lines)]
    if (sections := _sections(document)) and (criteria := [item for lines in sections for item in _typed(lines)]):
        return criteria
    return _typed(body)


def one_a_line(text: str) -> list[str]:
    """From a field that asks for that. A bullet or a number before a line is left off."""
    lines = filter(None, map(str.strip, text.splitlines()))
    return [item[1] if (item := _ITEM.fullmatch(line)) else line for line in lines]


def as_one_criterion(body: str) -> str:
    """A ticket that lists no criteria. Reviewers get its whole body beside this."""
    return shorten(" ".join(" ".join(read_markdown(body).lines).split()), _LONGEST_CRITERION)


def claimed_tickets(description: str) -> list[str]:
    """The numbers, outside references and paths of ticket files on `Ticket:` lines."""
    claims = map(_CLAIM.fullmatch, read_markdown(description).lines)
    return list(dict.fromkeys(_ticket(claim[1]) for claim in claims if claim))


def referred_tickets(text: str) -> list[str]:
    """The tickets that a title or description mentions without claiming them. `Ticket-ref:` comes before `#12`."""
    prose = re.sub(r"`#\d+`", "", "\n".join(read_markdown(text).lines))
    found = sorted(_REFERENCE.findall(prose), key=lambda pair: not pair[0])
    return list(dict.fromkeys(_ticket(named or number) for named, number in found))


def _ticket(written: str) -> str:
    return written if "." in written else written.removeprefix("#").upper()


def _titles(document: Document) -> dict[int, int]:
    """The level of each line that heads something. A bold line, or a bare "Exit criteria:", has the lowest."""
    informal = {
        at: 6 for at, line in enumerate(document.lines) if _BOLD_LINE.fullmatch(line) or _HEADING.fullmatch(line)
    }
    # Markdown takes a typed list with a rule under it for one long heading, so a heading of several lines is none.
    formal = [one for one in document.headings if "\n" not in one.text]
    return informal | {heading.line: heading.level for heading in formal}


def _sections(document: Document) -> list[list[str]]:
    """The lines under each criteria heading, with the headings inside it left blank."""
    titles, level = _titles(document), 0
    sections: list[list[str]] = []
    for at, line in enumerate(document.lines):
        if _HEADING.fullmatch(line):
            sections.append([])
            level = titles[at]
        elif titles.get(at, 7) <= level:
            level = 0
        elif level:
            sections[-1].append("" if at in titles else line)
    return sections


def _typed(lines: list[str]) -> list[str]:
    """The marked items of a list among prose. Where most lines of its paragraph have no mark, each line is one."""
    paragraphs = [block.split("\n") for block in re.split(r"\n\n+", "\n".join(lines).strip("\n")) if block]
    marked = [block for block in paragraphs if any(map(_ITEM.fullmatch, block))]
    criteria = []
    for block in marked or paragraphs:
        bare = {line for line in block if not (_ITEM.fullmatch(line) or line[0].isspace() or line.endswith(":"))}
        if not marked or len(bare) >= len(_items(block)):
            block = [line if _ITEM.fullmatch(line) or (marked and line not in bare) else f"- {line}" for line in block]
        criteria += _items(block)
    return criteria


def _items(lines: list[str]) -> list[str]:
    items: list[list[str]] = []
    continues = False
    for line in lines:
        if item := _ITEM.fullmatch(line):
            items.append([item[1]])
            continues = True
        elif continues and line[:1].isspace():
            items[-1].append(line.strip())
        else:
            continues = False
    return [" ".join(parts) for parts in items]


def ticket_name(text: str) -> int | str:
    """A ticket's number, or its key in a tracker. Raises `ValueError` for anything else."""
    name = text.strip().removeprefix("#").upper()
    if not re.fullmatch(rf"-?\d{{1,30}}|{_KEY}", name):
        raise ValueError(f"'{text[:40]}' is neither a ticket's number nor a key such as PLAT-106")
    return name if name[0].isalpha() else int(name)


def keys_in_branch(name: str) -> list[str]:
    """As they are written. Standards and versions look like keys, and are none."""
    found = re.findall(rf"(?i)(?:^|[/_])({_KEY})(?![^\W_]|\.\d)", name)
    return [key for key in found if not re.match(r"(?i)(utf|sha|iso|rfc|cve|cwe|pep|http|es|v\d*)-", key)]
