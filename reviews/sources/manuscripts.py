"""Whether a change is to a manuscript, and what its reviewers are told about that."""

import posixpath
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from pydantic import ValidationError

from reviews.errors import Refusal
from reviews.rules.changes.files import ChangedFile
from reviews.rules.globs import matches
from reviews.rules.policy.policy import Tiers
from reviews.rules.policy.profile import MACHINE_TEXT_SIGNS, document_class
from reviews.rules.text import decode
from reviews.rules.values import Setting, explain
from reviews.sources.change import Change
from reviews.sources.git import Git

MANIFEST = "manuscript.toml"
_BROUGHT_IN = re.compile(r"^[^%\n]*?\\(?:input|include|subfile|(?:sub)?import\{([^}]*)\})\s*\{([^}]+)\}", re.MULTILINE)
_MOST_SOURCES = 2_000


class Manifest(Setting):
    type: str = ""
    machine_text_signs: list[str] = []


@dataclass(frozen=True)
class Manuscript:
    type: str = ""  # empty where the change is to none
    signs: list[str] = field(default_factory=list)


def manuscript_of(change: Change, files: list[ChangedFile], tiers: Tiers) -> Manuscript:
    if not tiers.enabled:
        return Manuscript()
    tex = [file.path for file in files if file.path.lower().endswith(".tex")]
    named = [file.path for file in files if matches(file.path, tiers.manuscript_paths)]
    if change.git:
        by_class = _class_of(change.git, change.head, tex) if tex else ""
    else:
        by_class = document_class([change.diff.replace("\n+", "\n")] if tex else [])
    manifest = _manifest(change.git, change.base, [*named, *tex]) if change.git and (named or tex) else None
    if not (by_class or named or manifest):
        return Manuscript()
    manifest = manifest or Manifest()
    signs = [*MACHINE_TEXT_SIGNS, *tiers.machine_text_signs, *manifest.machine_text_signs]
    return Manuscript(manifest.type or by_class or "manuscript", list(dict.fromkeys(signs)))


def _class_of(git: Git, head: str, changed: list[str]) -> str:
    """That of a document which is one of these files, or brings one in."""
    paths = [*changed, *[path for path in git.list_files(head) if path.lower().endswith(".tex")][:_MOST_SOURCES]]
    texts = {path: decode(data) for path, data in git.read_files(head, paths).items()}
    for root, text in texts.items():
        if (kind := document_class([text])) and not _parts(root, texts).isdisjoint(changed):
            return kind
    return ""


def _parts(root: str, texts: dict[str, str]) -> set[str]:
    parts = [root]
    for part in parts:
        for folder, name in _BROUGHT_IN.findall(texts.get(part, "")):
            name = posixpath.join(folder, name.strip().removesuffix(".tex") + ".tex")
            places = (posixpath.normpath(posixpath.join(posixpath.dirname(one), name)) for one in (root, part))
            parts += [place for place in dict.fromkeys(places) if place not in parts]
    return set(parts)


def _manifest(git: Git, base: str, paths: list[str]) -> Manifest | None:
    """The nearest one above the manuscript, as the base has it."""
    places = [str(folder / MANIFEST) for path in paths for folder in PurePosixPath(path).parents]
    for path, data in git.read_files(base, places).items():
        try:
            return Manifest.model_validate(tomllib.loads(decode(data)))
        except tomllib.TOMLDecodeError as error:
            raise Refusal("bad_manifest", f"{path} on the base is not valid TOML: {error}.") from None
        except ValidationError as error:
            raise Refusal("bad_manifest", f"{path} on the base: {explain(error)}") from None
    return None
