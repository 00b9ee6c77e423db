"""Acceptance criteria and ticket claims, as people write them in Markdown."""

import re

from reviews.rules.text import without_colour

# Brackets can be split among the last parts in very many ways, so each part takes all it can and keeps it.
_HEADING = re.compile(r"\s*(#{1,6}\s*)?[*_]*(?:acceptance|exit)\s+criteria\b[^\w(]*+(?>\(.*\))?\W*+", re.IGNORECASE)
_ANY_HEADING = re.compile(r"\s{0,3}(?:(#{1,6})\s.*|\*\*[^*]+\*\*:?\s*)")
_ITEM = re.compile(r"(\s*)(?:(?:[-*+•–]|\(?\d{1,3}[.)])\s+(?:\[[ xX]?\]\s*)?|\[[ xX]\]\s*)(\S.*)")
_FENCE = re.compile(r"\s*(```|~~~)")
_RULE = re.compile(r"\s*(?:[-=*_]\s*+){3,}+")
_CLAIM = re.compile(r"ticket:\s*(#?\d{1,9}|[A-Z][A-Z0-9]*-\d+)\s*", re.IGNORECASE)


def read_criteria(text: str) -> list[str]:
    """The items under a criteria heading, or of a text that is nothing but a list."""
    lines = outside_fences(text)
    sections = [_section(lines, at) for at, line in enumerate(lines) if _HEADING.fullmatch(line)]
    if sections:
        return [item for section in sections for item in _items(section)]
    is_list = all(_ITEM.fullmatch(line) or line[:1].isspace() for line in lines if line)
    return _items(lines) if is_list else []


def read_criteria_file(text: str) -> list[str]:
    """A file that was given as the criteria may also hold one list among prose, or one criterion a line."""
    lines = outside_fences(text)
    if any(_HEADING.fullmatch(line) for line in lines) and (criteria := read_criteria(text)):
        return criteria
    plain = [line.strip() for line in lines if line and not (_ANY_HEADING.fullmatch(line) or _HEADING.fullmatch(line))]
    return _items(lines) or plain


def claimed_tickets(description: str) -> list[str]:
    """The numbers and outside references on `Ticket:` lines."""
    claims = (_CLAIM.fullmatch(line) for line in outside_fences(description))
    return list(dict.fromkeys(claim[1].removeprefix("#").upper() for claim in claims if claim))


def outside_fences(text: str) -> list[str]:
    lines, fence = [], ""
    for line in without_colour(text).splitlines():
        if mark := _FENCE.match(line):
            fence = "" if fence == mark[1] else fence or mark[1]
        elif not fence and not _RULE.fullmatch(line):
            lines.append(line.rstrip())
    return lines


def _section(lines: list[str], start: int) -> list[str]:
    level = lines[start].count("#", 0, 8) or 6
    for at in range(start + 1, len(lines)):
        heading = _ANY_HEADING.fullmatch(lines[at])
        if _HEADING.fullmatch(lines[at]) or (heading and len(heading[1] or "######") <= level):
            return lines[start + 1 : at]
    return lines[start + 1 :]


def _items(lines: list[str]) -> list[str]:
    items: list[list[str]] = []
    continues = False
    for line in lines:
        if item := _ITEM.fullmatch(line):
            items.append([item[2]])
            continues = True
        elif continues and line[:1].isspace():
            items[-1].append(line.strip())
        else:
            continues = False
    return [" ".join(parts) for parts in items]
