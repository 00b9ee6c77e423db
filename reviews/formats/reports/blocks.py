"""Finding the JSON or YAML in a reviewer's output, which may have prose and code fences around it."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from reviews.errors import MalformedReport
from reviews.formats.reports import syntax
from reviews.formats.reports.entry import spelling
from reviews.formats.reports.spellings import ANSWER_KEYS, FINDINGS_KEYS
from reviews.rules.limits import Limits

_REPORT_KEYS = frozenset((*ANSWER_KEYS, "runs", "diagnostics", "is_error"))
_JSON_START = re.compile(r'\{\s*(?:"|\Z)|\[\s*(?:\{\s*(?:"|\Z)|\Z)')
_JSON_DOCUMENT = re.compile(r'\s*(?:\{\s*(?:["}]|\Z)|\[\s*(?:[\[\]{"]|\Z))')
_SPACE = re.compile(r"\s*")
_QUOTED_KEY = re.compile(rf"""["'](?:{"|".join(FINDINGS_KEYS)})["']\s*:""", re.I)
_YAML_KEY = re.compile(rf"""^["']?(?:{"|".join(ANSWER_KEYS)}|error)["']? *:""", re.I | re.M)
_YAML_LIST = re.compile(rf"^(?:{'|'.join(FINDINGS_KEYS)}):(\n *- )", re.I | re.M)
_TOP_KEY = re.compile(r"\n\w")
_FENCE = re.compile(r"^(`{3,}|~{3,})[ \t]*+(\w*+)[ \t]*+$", re.M)
_MOST_SNIPPETS = 200


@dataclass
class Blocks:
    values: list[Any] = field(default_factory=list)  # those that stand on their own
    mentions: list[Any] = field(default_factory=list)  # those quoted inside a sentence
    prose: str = ""


def json_documents(text: str, limits: Limits) -> list[Any] | None:
    """The values of an output that is nothing but JSON: one, or one a line."""
    if not _JSON_DOCUMENT.match(text):
        return None
    structure = syntax.json_structure(text)
    syntax.check_bulk(structure, limits)
    syntax.check_shape(structure, limits)
    values, at = [], 0
    while (at := _after_space(text, at)) < len(text):
        if text[at] not in "{[":
            return None
        try:
            value, at = syntax.json_at(text, at, limits)
        except json.JSONDecodeError as error:
            raise syntax.bad_json(error) from None
        values.append(value)
        syntax.check_count(len(values), limits)
    return values


def json_blocks(text: str, limits: Limits) -> Blocks:
    """Reports among prose. The JSON parser finds where each ends, so backticks in its text are harmless."""
    found, prose, kept, at = Blocks(), [], 0, 0
    broken = None
    if _JSON_START.search(text):
        syntax.check_bulk(syntax.marks(text.encode()).replace(b'"', b""), limits)
    for _ in range(_MOST_SNIPPETS):
        if not (match := _JSON_START.search(text, at)):
            break
        start = match.start()
        before = text[max(0, start - 200) : start]
        starts_line = bool(re.fullmatch(r"\s*(`{3,}\w*\s*|<\w+>)?", before.rpartition("\n")[2]))
        try:
            value, at = syntax.json_at(text, start, limits)
        except json.JSONDecodeError as error:
            if _QUOTED_KEY.search(text, start, error.pos) or (starts_line and syntax.is_cut_off(error)):
                raise syntax.bad_json(error) from None
            broken, at = broken or error, max(error.pos, match.end())
            continue
        is_fenced_list = isinstance(value, list) and before.rstrip().lower().endswith("```json")
        if _is_report(value) or is_fenced_list or (starts_line and isinstance(value, dict) and value.get("error")):
            syntax.check_shape(syntax.json_structure(text[start:at]), limits)
            stands_alone = starts_line or _after_space(text, at) == len(text)
            (found.values if stands_alone else found.mentions).append(value)
            prose.append(text[kept:start])
            kept = at
    else:
        raise MalformedReport(f"The output holds over {_MOST_SNIPPETS} pieces of JSON. Print the report alone.")
    found.prose = "".join(prose) + text[kept:]
    if found.values and _QUOTED_KEY.search(found.prose):
        raise syntax.bad_json(broken) if broken else MalformedReport("A second report in the output cannot be read.")
    if found.values and re.search(r"```(json|ya?ml)\Z", text.rstrip()[-8:], re.I):
        raise MalformedReport("The output is cut off at the start of a code block.")
    if broken and not found.values and _QUOTED_KEY.search(found.prose):
        raise syntax.bad_json(broken)
    return found


def fenced_yaml(text: str, limits: Limits) -> list[Any]:
    values, opening = [], None
    for fence in _FENCE.finditer(text):
        if not opening:
            opening = fence
        elif not fence[2] and fence[1].startswith(opening[1]):
            if _is_yaml_report(opening, fence.start()):
                values += yaml_documents(text[opening.end() + 1 : fence.start()], limits)
                if len(values) > _MOST_SNIPPETS:
                    raise MalformedReport(f"The output holds over {_MOST_SNIPPETS} reports. Print one.")
            opening = None
    if opening and _is_yaml_report(opening, len(text)):
        raise MalformedReport("The YAML is cut off: its code fence is never closed.")
    return values


def looks_like_yaml(text: str) -> bool:
    return bool(_YAML_KEY.search(text))


def yaml_documents(text: str, limits: Limits) -> list[Any]:
    # Counted before parsing, which takes seconds for a list beyond the limit.
    if first := _YAML_LIST.search(text):
        next_key = _TOP_KEY.search(text, first.end())
        syntax.check_count(text.count(first[1], first.start(), next_key.start() if next_key else None), limits)
    values = syntax.load_yaml(text, limits)
    if not text.endswith("\n") and text.rstrip(" ").endswith((":", "\n-", " -", "|", ">")):
        raise MalformedReport("The YAML is cut off: its last line has no value.")
    return values


def _is_yaml_report(opening: re.Match[str], end: int) -> bool:
    return opening[2].lower() in ("yaml", "yml", "") and bool(_YAML_KEY.search(opening.string, opening.end(), end))


def _is_report(value: Any) -> bool:
    return isinstance(value, dict) and any(spelling(key[:80]) in _REPORT_KEYS for key in value)


def _after_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at
