"""Taking out of a command's report what belongs to its run and not to the change."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel

from reviews.rules.record.report import Report
from reviews.rules.text import clean
from reviews.secrets.masking import mask

PATHS = ("path", "analysed", "unread")
_PROSE = ("title", "detail", "evidence", "fix", "summary", "note", "reason", "rationale")


def rewritten(value: Any, fields: Collection[str], change: Callable[[str], str], field: str = "") -> Any:
    """A report, or any part of one, with `change` applied to the text in these fields at any depth."""
    if isinstance(value, list):
        return [rewritten(item, fields, change, field) for item in value]
    if isinstance(value, BaseModel):
        parts = {name: rewritten(part, fields, change, name) for name, part in vars(value).items() if part}
        return value.model_copy(update=parts)
    return change(value) if field in fields and isinstance(value, str) else value


def without_scratch_folder(report: Report, folder: Path) -> Report:
    """The scratch copy has another name each time, and a finding must read the same in the next round."""
    uri, plain = f"{folder.as_uri()}/", f"{folder}/"

    def path(text: str) -> str:
        return (clean(unquote(text.removeprefix(uri))) if text.startswith(uri) else prose(text)) or text

    def prose(text: str) -> str:
        return text.replace(uri, "").replace(f"file://{plain}", "").replace(plain, "") or text

    return rewritten(rewritten(report, PATHS, path), _PROSE, prose)


def without_keys(report: Report, keys: Collection[str]) -> Report:
    """In its prose alone: a variable's value may be an ordinary word, which is also a folder or a severity."""
    lines = [line.strip() for key in keys for line in key.splitlines() if line.strip()]
    return rewritten(report, _PROSE, lambda text: mask(text, keys) if any(line in text for line in lines) else text)
