"""A Dockerfile's instructions, and the shell script that its RUN lines make."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from reviews.reviewers.builtin.common.checks import Check, Code, Fault
from reviews.reviewers.builtin.source import Source

_KNOWN = re.compile(
    r"ADD|ARG|CMD|COPY|ENTRYPOINT|ENV|EXPOSE|FROM|HEALTHCHECK|LABEL|MAINTAINER|ONBUILD|RUN|SHELL|STOPSIGNAL|USER"
    r"|VOLUME|WORKDIR"
)
_HEREDOC = re.compile(r"""<<-?["']?(\w+)""")
_PRIVATE = re.compile(r"(^|/)(\.env|\.ssh/?|id_(rsa|ed25519)|\.aws/?|\.git-credentials)$")


class Instruction(NamedTuple):
    name: str
    line: int
    lines: list[str]  # as they are written, with comments left blank

    @property
    def words(self) -> list[str]:
        return " ".join(line.rstrip().removesuffix("\\") for line in self.lines).split()[1:]


def _instructions(source: Source) -> list[Instruction]:
    found: list[Instruction] = []
    goes_on, heredocs = False, list[str]()
    escape = "`" if re.match(r"(#.*\n)*#\s*escape\s*=\s*`", source.text) else "\\"
    for number, line in enumerate(source.lines, 1):
        is_blank = not line.strip() or line.lstrip().startswith("#")
        if heredocs and not goes_on:
            found[-1].lines.append(line)
            heredocs = heredocs[1:] if line.strip() == heredocs[0] else heredocs
        elif is_blank and goes_on:
            found[-1].lines.append("\\")
        elif not is_blank:
            if not goes_on:
                found.append(Instruction(line.split()[0].upper(), number, []))
            found[-1].lines.append(line.rstrip())
            goes_on = line.rstrip().endswith(escape)
            heredocs += _HEREDOC.findall(line) if found[-1].name in ("RUN", "COPY", "ADD") else []
    return found


def script(source: Source) -> str:
    """Every command is on the line where the file has it."""
    lines = [""] * len(source.lines)
    for one in (one for one in _instructions(source) if one.name == "RUN"):
        first = re.sub(r"""(?i)^\s*RUN(\s+--\S+)*\s*(<<-?["']?\w+["']?$)?""", "", one.lines[0])
        lines[one.line - 1 : one.line - 1 + len(one.lines)] = [first, *one.lines[1:]]
    return "\n".join(lines)


def _mistakes(code: Code) -> Iterator[Fault]:
    if re.search(r"\{%|^\{\{|%%\w+%%", code.source.text, re.MULTILINE):
        return  # a template for one
    for one in _instructions(code.source):
        if not _KNOWN.fullmatch(one.name):
            yield Fault("unknown-instruction", one.line, one.name)
        elif one.name in ("CMD", "ENTRYPOINT") and (given := " ".join(one.words)).startswith("["):
            try:
                json.loads(given)
            except ValueError:
                yield Fault("not-a-json-list", one.line, one.name)


def _unsafe(code: Code) -> Iterator[Fault]:
    instructions = _instructions(code.source)
    for one in instructions:
        sources = [word for word in one.words[:-1] if not word.startswith("--")]
        if (
            one.name == "ADD"
            and any(word.startswith("http://") for word in sources)
            and "--checksum" not in one.lines[0]
        ):
            yield Fault("unchecked-download", one.line)
        if one.name in ("ADD", "COPY"):
            yield from (Fault("secret-in-image", one.line, word) for word in sources if _PRIVATE.search(word))
    last = [one for one in instructions if one.name in ("USER", "FROM")][-1:]
    if last and last[0].name == "USER" and re.fullmatch(r"(root|0)(:.*)?", "".join(last[0].words)):
        yield Fault("runs-as-root", last[0].line)


SECURITY: tuple[Check, ...] = (_unsafe,)
CORRECTNESS: tuple[Check, ...] = (_mistakes,)
