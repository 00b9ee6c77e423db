"""The repository's own lint settings as they are on the base, in a form that is safe to hand to ruff."""

import configparser
import posixpath
import re
import tomllib
from typing import Any, NamedTuple

from reviews.reviewers.builtin.change import Change

Settings = dict[str, Any]

_RUFF_FILES = (".ruff.toml", "ruff.toml", "pyproject.toml")
_FLAKE8_FILES = (".flake8", "setup.cfg", "tox.ini")
# Left out: whatever writes files, reads outside the copy, picks the output or demands a version of ruff.
_GENERAL_KEYS = {"line-length", "indent-width", "target-version", "builtins", "exclude", "extend-exclude", "preview"}
_NOT_LINT_KEYS = re.compile(
    r"extend|src|format|analyze|cache-dir|fix|fix-only|unsafe-fixes|show-.*|output-.*|required-version|force-exclude"
    r"|respect-gitignore|(extend-)?include|namespace-packages|per-file-target-version|extension"
)
_FLAKE8_CODE = re.compile(r"E[4579]\d*|F\d*|W(29[123]|605)")
_MOST_EXTENDS = 10
CLASSIC_RULES = ["E4", "E7", "E9", "F"]


class Found(NamedTuple):
    path: str  # empty where the repository has no settings
    settings: Settings


class LintSettings:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.remarks: list[str] = []
        self._by_folder: dict[str, Found] = {}

    def nearest(self, folder: str) -> Found:
        if folder not in self._by_folder:
            found = self._in_folder(folder)
            self._by_folder[folder] = found or (self.nearest(posixpath.dirname(folder)) if folder else Found("", {}))
        return self._by_folder[folder]

    def _in_folder(self, folder: str) -> Found | None:
        for name in (*_RUFF_FILES, *_FLAKE8_FILES):
            path = posixpath.join(folder, name)
            try:
                settings = self._ruff(path) if name in _RUFF_FILES else _flake8(self._text(path))
            except (ValueError, TypeError, AttributeError, configparser.Error):
                self.remarks.append(f"The lint settings in {path} are not valid, and were not used.")
                continue
            if settings is not None:
                return Found(path, settings)
        return None

    def _text(self, path: str) -> str | None:
        source = self.change.read(self.change.base, [path]).get(path) if path in self.change.base_paths else None
        return "\n".join(source.lines) if source else None

    def _ruff(self, path: str, depth: int = 0) -> Settings | None:
        if (text := self._text(path)) is None:
            return None
        document = tomllib.loads(text)
        table = document.get("tool", {}).get("ruff") if path.endswith("pyproject.toml") else document
        if table is None:
            return None
        settings = {key: value for key, value in table.items() if key in _GENERAL_KEYS}
        legacy = {key: value for key, value in table.items() if key not in {*_GENERAL_KEYS, "lint"}}
        lint = {key: value for key, value in legacy.items() if not _NOT_LINT_KEYS.fullmatch(key)}
        settings["lint"] = lint | table.get("lint", {})
        if oldest := re.search(r">=\s*3\.(\d+)", document.get("project", {}).get("requires-python", "")):
            settings.setdefault("target-version", f"py3{max(7, int(oldest[1]))}")
        if "extend" in table and depth < _MOST_EXTENDS:
            parent_path = posixpath.normpath(posixpath.join(posixpath.dirname(path), table["extend"]))
            if parent := self._ruff(parent_path, depth + 1):
                return parent | settings | {"lint": _extended(parent["lint"], settings["lint"])}
        return settings


def _extended(parent: Settings, child: Settings) -> Settings:
    adding = [key for key in ("ignore", "extend-select", "extend-ignore") if key in parent and key in child]
    return parent | child | {key: parent[key] + child[key] for key in adding}


def _flake8(text: str | None) -> Settings | None:
    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
    parser.read_string(text or "")
    if not parser.has_section("flake8"):
        return None
    options = {key.replace("_", "-"): value for key, value in parser.items("flake8")}

    def words(*keys: str) -> list[str]:
        return [word for key in keys for word in re.split(r"[,\s]+", options.get(key, "")) if word]

    def codes(found: list[str]) -> list[str]:
        return [code for code in found if _FLAKE8_CODE.fullmatch(code) or code in ("E", "W")]

    per_file = re.findall(r"(\S+):\s*((?:[A-Z]+\d*\b[,\s]*)+)", options.get("per-file-ignores", ""))
    return {
        "line-length": min(320, int(options.get("max-line-length", 79))),
        "extend-exclude": words("exclude", "extend-exclude"),
        "lint": {
            "select": codes(words("select")) or ["E", "F", "W"],
            "ignore": codes(words("ignore", "extend-ignore")),
            "per-file-ignores": {glob: codes(re.split(r"[,\s]+", listed)) for glob, listed in per_file},
        },
    }
