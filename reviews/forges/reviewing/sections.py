"""Findings that exist only in a review's body, such as CodeRabbit's outside the diff and Copilot's suppressed ones."""

import re
from dataclasses import dataclass, field

from reviews.forges.reviewing.comments import observed
from reviews.rules.record.report import Observation
from reviews.rules.text import counted, shorten
from reviews.rules.vocabulary import Severity

_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)
_FENCE = re.compile(r"\s*(`{3,})([^`]*)")
_STRUCTURE = re.compile(r"(`[^`\n]+`)|(</?details\b[^<>]*>|<summary\b[^<>]*>.{0,2000}?</summary>)", re.IGNORECASE)
_DECORATION = re.compile(r"<[^<>]*>|[*#\u200b]")
_SECTION = re.compile(
    r"\W*(?:(?P<before>\d{1,4}) )?(?P<name>[a-z ,]{0,30}?(?:outside diff range|suppressed|previously missed|nitpick|"
    r"failed to post|(?:duplicate|critical|major|minor|other) comments)[a-z ]{0,30}?) ?(?:\((?P<after>\d{1,4})\))?",
    re.IGNORECASE,
)
_FILE = re.compile(r"(.+) \(\d+\)")
_PLACE = re.compile(
    r"(?:[-*] |Line range hint )?(`|\*\*)(?:(?P<path>[^`*]+):)?(?P<first>[1-9]\d{0,6})(?:-(?P<last>\d{1,7}))?\1"
    r"(?:\s*$|\s*[:—*] *(?P<rest>.*))"
)
_LINKED = re.compile(r"^ *[-*] ([^\[\n]*)\[[^\n]*#discussion_r(\d{1,19})\)", re.MULTILINE)


@dataclass
class _Item:
    depth: int
    heading: str = ""  # of the fold that it has to itself
    path: str | None = None
    first: int | None = None
    last: int | None = None
    lines: list[str] = field(default_factory=list)


@dataclass
class _Section:
    name: str
    declared: int
    depth: int
    items: list[_Item] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


def findings_in(body: str) -> list[Observation]:
    """A section says how many it has. Any that cannot be read are one more finding, so a new layout loses none."""
    reader = _Reader()
    for line, is_code in _lines(body):
        reader.read(line, is_code=is_code)
    found = []
    for section in reader.sections:
        read = [seen for item in section.items if (seen := _observation(item))]
        if (missing := section.declared - len(read)) > 0:
            title = f"{counted(missing, 'finding')} under “{section.name}” could not be read"
            detail = shorten("\n".join(section.lines).strip(), 5_000)
            read.append(Observation(title=title, detail=detail, severity_unknown=True))
        as_nit = (
            {"severity": Severity.NIT, "severity_unknown": False} if section.name.lower().startswith("nitpick") else {}
        )
        found += [seen.model_copy(update=as_nit) if seen.severity_unknown else seen for seen in read]
    return found


def listed_severities(body: str) -> dict[int, Severity]:
    """By comment id. Copilot grades its inline comments only in its overview."""
    listed = {int(id): observed(f"{badge} This", by_bot=True) for badge, id in _LINKED.findall(body)}
    return {id: seen.severity for id, seen in listed.items() if seen and not seen.severity_unknown}


def _lines(body: str) -> list[tuple[str, bool]]:
    """Out of their quote, and with each fold's tags on lines of their own. Each says whether it is fenced code."""
    lines, fence = [], ""
    for line in _QUOTE_MARK.sub("", body).split("\n"):
        mark = _FENCE.fullmatch(line)
        if fence or mark:
            lines.append((line, True))
            if mark and (not fence or (mark[1].startswith(fence) and not mark[2].strip())):
                fence = "" if fence else mark[1]
        else:
            apart = _STRUCTURE.sub(lambda found: found[1] or f"\n{found[2]}\n", line)
            lines += [(part, False) for part in apart.split("\n")]
    return lines


class _Reader:
    def __init__(self) -> None:
        self.sections: list[_Section] = []
        self.section: _Section | None = None
        self.item: _Item | None = None
        self.file: str | None = None
        self.depth = 0

    def read(self, line: str, *, is_code: bool) -> None:
        if self.section:
            self.section.lines.append(line)
        if (is_code or not self._follow(line.strip())) and self.item:
            self.item.lines.append(line)

    def _follow(self, line: str) -> bool:
        """Whether the line is part of the layout, and not of a finding's text."""
        tag = line.lower()
        if tag.startswith(("<details", "</details")):
            self.depth += -1 if tag.startswith("</") else 1
            if self.item and self.depth < self.item.depth:
                self.item = None
            if self.section and self.depth < self.section.depth:
                self.section = None
            return False
        if self.item and self.depth > self.item.depth:
            return False
        plain, is_summary = _DECORATION.sub("", line).strip(), tag.startswith("<summary")
        if (is_summary or line.startswith(("#", "**"))) and self._open_section(plain):
            return True
        if not (section := self.section):
            return False
        if is_summary:
            if len(section.items) >= section.declared:
                self.section = None
            elif file := _FILE.fullmatch(plain):
                self.file = file[1]
            else:
                self.item = _Item(self.depth, line)
                section.items.append(self.item)
            return True
        if place := _PLACE.match(line.replace("\u200b", "")):
            return self._take_place(section, place)
        if line == "---" or line.startswith("- **Files reviewed"):
            self.item = None
        return False

    def _open_section(self, heading: str) -> bool:
        found = _SECTION.fullmatch(heading)
        if not (found and (count := found["before"] or found["after"])):
            return False
        self.item = self.file = None
        # Copilot counts these among the suppressed ones that they stand under.
        if not (self.section and "suppressed" in self.section.name.lower() and "missed" in found["name"]):
            self.section = _Section(found["name"].strip(), int(count), self.depth)
            self.sections.append(self.section)
        return True

    def _take_place(self, section: _Section, place: re.Match[str]) -> bool:
        if self.item and self.item.heading and self.item.first:
            return False
        if not (self.item and self.item.heading):
            self.item = _Item(self.depth)
            section.items.append(self.item)
        self.item.path, self.item.first = place["path"] or self.file, int(place["first"])
        self.item.last = int(place["last"]) if int(place["last"] or 0) > self.item.first else None
        self.item.lines.append(place["rest"] or "")
        return True


def _observation(item: _Item) -> Observation | None:
    text = re.sub(r"\A[*-] ", "", "\n".join(item.lines).strip())
    # A heading with cells only repeats the labels and the title that follow it.
    seen = observed(text if "·" in item.heading or not item.heading else f"### {item.heading}\n\n{text}", by_bot=True)
    place = {"path": item.path, "line": item.first, "end_line": item.last} if item.path else {}
    return seen and seen.model_copy(update=place)
