"""Finding the JSON or YAML in a reviewer's output, which may have prose and code fences around it."""

import json
import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from reviews.errors import MalformedReport
from reviews.formats.reports import syntax, verdict_text
from reviews.formats.reports.entry import spelling
from reviews.formats.reports.spellings import ANSWER_KEYS, FINDINGS_KEYS
from reviews.rules.limits import Limits
from reviews.rules.markdown import read_markdown

_REPORT_KEYS = frozenset((*ANSWER_KEYS, "runs", "diagnostics", "is_error"))
_JSON_START = re.compile(r'\{\s*(?:"|\Z)|\[\s*(?:\{\s*(?:"|\Z)|\Z)')
_JSON_DOCUMENT = re.compile(r'\s*(?:\{\s*(?:["}]|\Z)|\[\s*(?:[\[\]{"]|\Z))')
_SPACE = re.compile(r"\s*")
_QUOTED_KEY = re.compile(rf"""["'](?:{"|".join(FINDINGS_KEYS)})["']\s*:""", re.I)
_YAML_KEY = re.compile(rf"""^["']?(?:{"|".join(ANSWER_KEYS)}|error)["']? *:""", re.I | re.M)
_YAML_LIST = re.compile(rf"^(?:{'|'.join(FINDINGS_KEYS)}):(\n *- )", re.I | re.M)
_TOP_KEY = re.compile(r"\n\w")
_NESTED_YAML_KEY = re.compile(rf"""(?:{"|".join(ANSWER_KEYS)}|error)["']? *:""", re.I)
YAML_REPORT = re.compile(
    r"^(?:findings|issues|semantic_findings|per_exit_criterion|scores|rulings) *:"
    r"|^(?:concerns|criteria) *:\s*- \w+: .*\n +\w+: ",
    re.M,
)
_THINKING = "think|thinking|thought|reasoning"
_THINKING_STARTS = re.compile(rf"\s*(?:<(?:{_THINKING})>|\[THINK\])", re.I)
_THINKING_ENDS = re.compile(rf"</(?:{_THINKING})>|\[/THINK\]", re.I)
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
    if not (("```" in text or "~~~" in text) and _NESTED_YAML_KEY.search(text)):
        return []
    syntax.check_count(text.count("\n") // 20, limits)
    values, lines = [], text.split("\n")
    for fence in read_markdown(text, indented_code=True).fences:
        if fence.language not in ("yaml", "yml", "") or not looks_like_yaml(fence.text):
            continue
        if not fence.closed:
            raise MalformedReport("The YAML is cut off: its code fence is never closed.")
        # A fence without a language also holds replies in plain text.
        if not fence.language and is_plain_text(fence.text):
            continue
        if lines[fence.end - 1].startswith(" ") and not lines[fence.line].startswith(" "):
            raise MalformedReport("A code fence inside the YAML ends the one around it. Use a longer one outside.")
        values += yaml_documents(fence.text, limits)
        if len(values) > _MOST_SNIPPETS:
            raise MalformedReport(f"The output holds over {_MOST_SNIPPETS} reports. Print one.")
    return values


def is_plain_text(text: str) -> bool:
    """Whether it is a `VERDICT:` reply, which may happen to be valid YAML too."""
    return verdict_text.has_verdict(text) and not YAML_REPORT.search(text)


def without_thinking(text: str) -> str:
    """A reasoning model's answer. Some servers put the opening tag in the prompt, so only the closing one is seen."""
    opened = _THINKING_STARTS.match(text)
    for closing in islice(_THINKING_ENDS.finditer(text), _MOST_SNIPPETS):
        line = text[text.rfind("\n", 0, closing.start()) + 1 : closing.start()]
        # A report may quote the tag: in a string, in a code span, or on the indented line of a list.
        quoted = line.startswith((" ", "- ")) or line.count("`") % 2 or line.replace('\\"', "").count('"') % 2
        if opened or not quoted:
            return text[closing.end() :].lstrip()
    if opened:
        raise MalformedReport("The output is cut off while the model was still thinking.")
    return text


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


def _is_report(value: Any) -> bool:
    return isinstance(value, dict) and any(spelling(key[:80]) in _REPORT_KEYS for key in value)


def _after_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at
