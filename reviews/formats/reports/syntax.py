"""JSON and YAML into plain data, within the limits."""

import json
import re
from itertools import accumulate
from typing import Any

from reviews.errors import MalformedReport, TooLarge
from reviews.rules.limits import Limits
from reviews.rules.text import clean, shorten

# Far more objects and lists than any real observation holds, and few enough to fit in memory.
_CONTAINERS_PER_OBSERVATION = 30
_LIST_DEPTHS = (2, 4)  # of `findings` or `diagnostics`, and of a SARIF run's `results`
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"{}[],'))
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|(?<![\[{,]),(?=\s*+[}\]])', re.S)
_LONGEST_MENDED = 500_000  # mending copies the text, once for each piece of JSON in it
_SLIPS = {
    **dict.fromkeys("“”‘’", "it has curly quotes in place of straight ones"),
    **dict.fromkeys("/#", "it has a comment"),
    **dict.fromkeys("\u200b\u2060\ufeff", "it has an invisible character"),
    "'": "it has single quotes in place of double ones",
}
_STEPS = bytes.maketrans(b"{[}]", b"\x01\x01\xff\xff")


def check_count(observations: int, limits: Limits) -> None:
    if observations > limits.report_observations:
        raise _too_many(limits)


def check_bulk(structure: bytes, limits: Limits) -> None:
    """Refuse a flood of tiny values before they are built: 50 MB of `{},` would take over 1 GB."""
    most = _most_containers(limits)
    if structure.count(b"{") + structure.count(b"[") > most or structure.count(b",") > 2 * most:
        raise _too_many(limits)
    longest = _longest_list(limits)
    if len(structure) > 2 * longest and b"{}" * (longest + 1) in structure.replace(b",", b""):
        raise _too_many(limits)


def marks(data: bytes) -> bytes:
    """Its brackets, commas and quotes."""
    return data.translate(None, _NOT_STRUCTURE)


def json_structure(text: str) -> bytes:
    """The brackets and commas that stand outside strings."""
    unescaped = text.encode().replace(b"\\\\", b"").replace(b'\\"', b"")
    kept = marks(unescaped).replace(b'""', b"")
    parts, in_string = [], 0
    for start in range(0, len(kept), 1 << 20):
        pieces = kept[start : start + (1 << 20)].split(b'"')
        parts.append(b"".join(pieces[in_string::2]))
        in_string = (in_string + len(pieces) - 1) % 2
    return b"".join(parts)


def check_shape(structure: bytes, limits: Limits) -> None:
    """Depth, and the length of the lists that hold observations, from the brackets alone: parsing takes seconds."""
    depths = list(accumulate(memoryview(structure.translate(_STEPS, b",")).cast("b")))
    deepest, longest = max(depths, default=0), _longest_list(limits)
    if deepest > limits.report_depth:
        raise _too_deep(limits)
    if len(depths) > 2 * longest and min(depths) >= 0 and deepest < 256:
        packed = bytes(depths)
        # Inside one list, the depth is the list's own once at its start and again after each object.
        for depth in _LIST_DEPTHS:
            if any(inside.count(depth) - 1 > longest for inside in packed.split(bytes([depth - 1]))):
                raise _too_many(limits)


def json_at(text: str, start: int, limits: Limits) -> tuple[Any, int]:
    """The value that begins at `start`, and where it ends. Raises `json.JSONDecodeError`."""
    try:
        try:
            return _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            if not (_after_trailing_comma(error) and len(text) <= _LONGEST_MENDED):
                raise
        mended = _STRING_OR_TRAILING_COMMA.sub(lambda found: found[1] or " ", text[start:])
        return _DECODER.raw_decode(text[:start] + mended, start)
    except RecursionError:
        raise _too_deep(limits) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise MalformedReport("The JSON holds a number that is too long to read.") from None


def is_cut_off(error: json.JSONDecodeError) -> bool:
    rest = error.doc[error.pos : error.pos + 200]
    return error.msg.startswith("Unterminated") or bool(re.fullmatch(r"\\?[\w.+-]{0,6}[\s`]*", rest))


def bad_json(error: json.JSONDecodeError) -> MalformedReport:
    place = f"line {error.lineno}, column {error.colno}"
    if is_cut_off(error):
        return MalformedReport(f"The JSON is cut off at {place}.")
    cause = _SLIPS.get(error.doc[error.pos : error.pos + 1]) or error.msg.removesuffix(" at")
    cause = "there is a trailing comma" if _after_trailing_comma(error) else cause
    return MalformedReport(f"The JSON is not valid at {place}: {cause}.")


def _after_trailing_comma(error: json.JSONDecodeError) -> bool:
    before = error.doc[max(0, error.pos - 200) : error.pos].rstrip()
    # Python 3.13 points at the comma, and older versions at the bracket after it.
    return "trailing comma" in error.msg or (before.endswith(",") and error.doc.startswith(("}", "]"), error.pos))


def load_yaml(text: str, limits: Limits) -> list[Any]:
    """Its documents. Scalars stay text, so that a title `no` or a revision `1e10` is read as written."""
    import yaml

    stack: list[list[Any]] = [[]]
    longest, most_events = _longest_list(limits), 2 * _most_containers(limits)
    try:
        for number, event in enumerate(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))):
            if isinstance(event, yaml.ScalarEvent):
                is_null = not event.style and event.value in ("", "~", "null", "Null", "NULL")
                stack[-1].append(None if is_null else event.value)
            elif isinstance(event, yaml.CollectionStartEvent):
                if len(stack) > limits.report_depth:
                    raise _too_deep(limits)
                stack.append([])
            elif isinstance(event, yaml.CollectionEndEvent):
                items = stack.pop()
                stack[-1].append(_yaml_mapping(items) if isinstance(event, yaml.MappingEndEvent) else items)
            elif isinstance(event, yaml.AliasEvent):
                raise MalformedReport(f"The YAML uses the alias *{event.anchor}, which is not read. Write it out.")
            if len(stack[-1]) > longest or number > most_events:
                raise _too_many(limits)
    except (yaml.YAMLError, UnicodeError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise MalformedReport(f"The YAML is not valid, or is cut off{place}: {cause}.") from None
    return [document for document in stack[0] if document is not None]


def _yaml_mapping(items: list[Any]) -> dict[str, Any]:
    if not all(isinstance(key, str) for key in items[::2]):
        raise MalformedReport("The YAML has a key that is not text.")
    return _unique(list(zip(items[::2], items[1::2], strict=True)))


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Parsers let the last of two equal keys win, so a second `findings` could wipe out the first."""
    data = dict(pairs)
    if len(data) < len(pairs):
        for key, value in pairs:
            if data[key] is not value and data[key] != value:
                raise MalformedReport(f"The key {shorten(clean(key), 40)!r} appears twice in one object.")
    return data


# Not strict: models put real line breaks inside strings.
_DECODER = json.JSONDecoder(object_pairs_hook=_unique, strict=False)


def _longest_list(limits: Limits) -> int:
    """A low limit on observations must not refuse a report's other lists, such as its rules."""
    return max(limits.report_observations, 10_000)


def _most_containers(limits: Limits) -> int:
    return _CONTAINERS_PER_OBSERVATION * _longest_list(limits)


def _too_many(limits: Limits) -> TooLarge:
    return TooLarge("The number of observations in the report", "report_observations", limits.report_observations)


def _too_deep(limits: Limits) -> TooLarge:
    return TooLarge("The report's depth of nesting", "report_depth", limits.report_depth)
