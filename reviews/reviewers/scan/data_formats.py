"""Whether JSON, TOML or YAML parses, and where it does not."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable
from typing import NamedTuple

import yaml

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*+|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")
_DEEPEST = 500


class Fault(NamedTuple):
    line: int
    message: str


class Format(NamedTuple):
    name: str
    fault_in: Callable[[str], Fault | None]


def without_comments(text: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)


def as_plain_json(text: str) -> str:
    """Without the comments and trailing commas that TypeScript and editors allow. Lines keep their numbers."""
    return _TRAILING_COMMA.sub(r"\1", without_comments(text))


def _json(text: str) -> Fault | None:
    try:
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        before = text[: error.pos].rstrip()
        if before.endswith(",") and text[error.pos : error.pos + 1] in ("}", "]"):
            return Fault(before.count("\n") + 1, "a comma follows the last item")
        return Fault(error.lineno, error.msg.removesuffix(" at").removesuffix(" starting"))
    except RecursionError:
        return Fault(1, "it is nested too deeply")
    return None


def _toml(text: str) -> Fault | None:
    try:
        tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        return Fault(int(line[1]) if line else text.count("\n"), str(error).partition(" (at ")[0])
    return None


def _yaml(text: str) -> Fault | None:
    """From its events alone, so that an application's own tags are no fault and no alias is expanded."""
    anchors, depth = set(), 0
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            line = event.start_mark.line + 1 if event.start_mark else 1
            if depth > _DEEPEST:
                return Fault(line, "it is nested too deeply")
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
                return Fault(line, f"the anchor of `*{event.anchor}` is not defined")
            anchors.add(getattr(event, "anchor", None))
    except yaml.MarkedYAMLError as error:
        return Fault(error.problem_mark.line + 1 if error.problem_mark else 1, error.problem or "")
    except yaml.YAMLError as error:
        return Fault(1, str(error).partition("\n")[0])
    return None


JSON = Format("JSON", _json)
JSON_WITH_COMMENTS = Format("JSON", lambda text: _json(as_plain_json(text).rstrip() or "{}"))
TOML = Format("TOML", _toml)
YAML = Format("YAML", _yaml)
_FORMATS = {
    **dict.fromkeys((".json", ".ipynb", ".webmanifest", "composer.lock", "pipfile.lock"), JSON),
    **dict.fromkeys((".toml", "pipfile", "cargo.lock", "poetry.lock", "uv.lock"), TOML),
    **dict.fromkeys((".yaml", ".yml"), YAML),
    ".jsonc": JSON_WITH_COMMENTS,
}


def format_of(path: str) -> Format | None:
    name = posixpath.basename(path).lower()
    return _FORMATS.get(name) or _FORMATS.get(posixpath.splitext(name)[1])
