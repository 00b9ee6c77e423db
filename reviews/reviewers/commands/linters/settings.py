"""A linter's settings as the base has them."""

import fnmatch
import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomli_w

from reviews.reviewers.commands.linters.calls import Call, with_options
from reviews.rules.record.packet import Packet
from reviews.sources.git import Git

Contents = dict[str, bytes | None]  # None for a file that must not be there

_REFERENCE = re.compile(
    r"""\b(?:extends?|inherit_from|from|import|require|path)["']?[\s=:(]+(\[[^\]]*\]|(?:-\s+\S+\s*)+|\S+)"""
)
_IMPLIED_ENDINGS = ("", ".js", ".cjs", ".mjs", ".ts", ".json", "/index.js")
_MOST_LINKS = 10


class BaseSettings:
    """`whole` has the changed files that go back to the base, and `shared` those of which only a section does."""

    def __init__(self, git: Git, packet: Packet, calls: list[Call]) -> None:
        self._git, self._packet, self._on_base = git, packet, set(git.list_files(packet.base))
        self._tools = [tool for call in calls for tool in (call.linter, *call.launchers) if tool]
        changed = {path for file in packet.files for path in (file.path, file.old_path)}
        patterns = [f"*/{pattern}" for tool in self._tools for pattern in tool.settings]
        patterns += [pattern for call in calls for pattern in _named_settings(call)]
        is_setting = re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)", re.I).match
        everything = self._on_base | changed
        sharing = {path for path in everything if self._sections(path)}
        own = {path for path in everything - sharing if is_setting(f"/{path}")}
        own |= {call.path(call.script) for call in calls if call.script} & self._on_base
        own |= self._referred_to(own | sharing) - sharing
        self.whole: Contents = dict.fromkeys(own & changed) | self._from_base(own & changed)
        self.shared: Contents = dict(self._with_sections_of_base(sharing & changed))

    def _sections(self, path: str) -> list[str]:
        return [key for tool in self._tools for key in tool.sections.get(posixpath.basename(path), [])]

    def _from_base(self, paths: set[str]) -> Contents:
        """A link gives what it leads to."""
        found = self._git.read_files(self._packet.base, paths & self._on_base)
        targets = {path: target for path, data in found.items() if (target := self._link_target(path, data))}
        behind = self._git.read_files(self._packet.base, targets.values())
        return {path: behind.get(targets.get(path, ""), data) for path, data in found.items()}

    def _link_target(self, path: str, data: bytes) -> str:
        target = _beside(path, data[:4096].decode(errors="replace"))
        is_link = target in self._on_base and self._git.text("ls-tree", self._packet.base, "--", path)[:2] == "12"
        return target if is_link else ""

    def _referred_to(self, paths: set[str]) -> set[str]:
        """The files that these extend, import or link to, however indirectly."""
        seen, latest = set(paths), {path for path in paths & self._on_base if "node_modules/" not in path}
        for _ in range(_MOST_LINKS):
            named = set()
            for path, data in self._git.read_files(self._packet.base, latest).items():
                text = data.decode(errors="replace")
                if keys := self._sections(path):
                    text = json.dumps([_section(_parsed(path, data), key) for key in keys], default=str)
                words = [word for found in _REFERENCE.findall(text) for word in re.findall(r"[\w/-]*\.[\w./-]+", found)]
                named |= {_beside(path, word) + ending for word in words for ending in _IMPLIED_ENDINGS}
                named.add(self._link_target(path, data))
            latest = (named & self._on_base) - seen
            seen |= latest
        return seen

    def _with_sections_of_base(self, paths: set[str]) -> Iterator[tuple[str, bytes | None]]:
        bases, heads = self._from_base(paths), self._git.read_files(self._packet.head, paths)
        for path in paths:
            old, new, keys = _parsed(path, bases.get(path)), _parsed(path, heads.get(path)), self._sections(path)
            if new is None and (path in heads or any(_section(old, key) is not None for key in keys)):
                # It was deleted, or is a link, or the linter may read more of it than we can.
                yield path, bases.get(path)
            elif new is not None and any(_section(old, key) != _section(new, key) for key in keys):
                for key in keys:
                    _replace_section(new, key, _section(old, key))
                yield path, (json.dumps(new, indent=2) if path.endswith(".json") else tomli_w.dumps(new)).encode()


def _named_settings(call: Call) -> Iterator[str]:
    """Patterns for the files and folders that the linter's own options name."""
    linter = call.linter
    for option, value in with_options(call.arguments):
        if linter and option in ("--config", *linter.options):
            yield from (f"/{call.path(name)}{below}" for name in value.split(",") for below in ("", "/*"))


def _beside(path: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name))


def _parsed(path: str, data: bytes | None) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        document = (json.loads if path.endswith(".json") else tomllib.loads)((data or b"?").decode("utf-8-sig"))
        return document if isinstance(document, dict) else None
    return None


def _section(document: Any, key: str) -> Any:
    for name in key.split("."):
        document = document.get(name) if isinstance(document, dict) else None
    return document


def _replace_section(document: dict[str, Any], key: str, section: Any) -> None:
    *tables, last = key.split(".")
    for name in tables:
        if not isinstance(document.get(name), dict):
            document[name] = {}
        document = document[name]
    document.pop(last, None)
    if section is not None:
        document[last] = section
