"""Other people's text in Markdown. It stays text: no markup, no ping, and nothing that passes for a line of ours."""

import re

from reviews.rules.text import inert, shorten

_BREAK = "\u200b"  # has no width, and parts what a forge or a script would act on
_OURS = re.compile(r"(?<=<!)(?=--)|(?<=seat)(?=:\s*(?:specs|plan|review)/)|(?<=# Verdict)(?=:)", re.IGNORECASE)
_CODE_OR_URL = re.compile(r"(?<!`)`([^`]{1,300})`(?!`)|((?:https?://|www\.)[^\s`<>]*[^\s`<>.,;:)])", re.IGNORECASE)
_SPECIAL = re.compile(r"[\\`*<|~$]|\](?=[(\[:])|&(?=[#\w])|(?<![^\W_])_|_(?![^\W_])")
_PING = re.compile(r"(?<=@)(?=\S)|(?<=#)(?=\d)|(?<=\bGH-)(?=\d)", re.IGNORECASE)
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>+=:\[-]))")
_BULLET = re.compile(r"(?:[-*+]|\d{1,3}[.)]) +(?=\S)")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})[\w+#-]*\s*")


def text(given: str, limit: int = 2_000) -> str:
    """On one line. Code spans stay code, and addresses become code."""
    line = _one_line(shorten(given.strip(), limit))
    pieces, done = [], 0
    for found in _CODE_OR_URL.finditer(line):
        pieces += [_escaped(line[done : found.start()]) or (_BREAK if done else ""), code(found[1] or found[2])]
        done = found.end()
    escaped = "".join(pieces) + _escaped(line[done:])
    return _BLOCK_START.sub(r"\1\\", escaped, count=1)


def code(given: str) -> str:
    line = _one_line(given)
    ticks = "`" * (_longest_ticks(line) + 1)
    padding = " " if "`" in line else ""
    return f"{ticks}{padding}{line}{padding}{ticks}" if line else ""


def quoted(given: str, label: str = "", limit: int = 20_000) -> str:
    """Several lines as a block quote, so that none of them starts a line. Lists and fenced code stay so."""
    lines = [f"**{label}**"] if label else []
    fenced: list[str] | None = None
    opening = ""
    for line in shorten(given.strip("\n"), limit).splitlines():
        fence = _FENCE.fullmatch(line)
        if fenced is None and fence:
            fenced, opening = [], fence[1]
        elif fenced is not None and fence and fence[1].startswith(opening):
            lines += _fenced(fenced)
            fenced = None
        elif fenced is not None:
            fenced.append(_OURS.sub(_BREAK, inert(line.expandtabs(4))))
        elif bullet := _BULLET.match(line.strip()):
            lines.append(f"{bullet[0].strip()} {text(line.strip()[bullet.end() :], limit)}")
        else:
            lines.append(text(line, limit))
    return "\n".join(f"> {line}".rstrip() for line in lines + (_fenced(fenced) if fenced else []))


def as_code(given: str) -> str:
    """Evidence of several lines is mostly code or output, whose layout matters."""
    if "\n" not in given.strip() or any(_FENCE.fullmatch(line) for line in given.splitlines()):
        return given
    ticks = "`" * max(3, _longest_ticks(given) + 1)
    return f"{ticks}\n{given}\n{ticks}"


def _fenced(lines: list[str]) -> list[str]:
    # No language is kept: a forge acts on some, such as `suggestion`.
    ticks = "`" * max(3, _longest_ticks("\n".join(lines)) + 1)
    return [ticks, *lines, ticks]


def _one_line(given: str) -> str:
    return _OURS.sub(_BREAK, inert(" ".join(given.split())))


def _escaped(plain: str) -> str:
    # A forge can mistake an escaped backtick next to a code span for a part of it.
    return _PING.sub(_BREAK, _SPECIAL.sub(r"\\\g<0>", plain)).replace("\\`", "&#96;")


def _longest_ticks(given: str) -> int:
    return max(map(len, re.findall("`+", given)), default=0)
