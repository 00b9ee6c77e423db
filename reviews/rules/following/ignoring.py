"""The entry of `.review-ledger.toml` that would spare people a drop that they keep making."""

import json
import re
from pathlib import PurePosixPath
from typing import NamedTuple

IGNORED = "Ignored by .review-ledger.toml: "  # how the reason for proposing such a drop begins
ENOUGH_DROPS = 3


class Offer(NamedTuple):
    rule: str
    drops: int
    lines: str


def offer(rule: str, drops: list[tuple[str, str]]) -> Offer:
    """`drops` holds each one's path and reason, newest first. The paths reach no further than the drops did."""
    by_folder: dict[PurePosixPath, set[str]] = {}
    for path, _ in drops:
        by_folder.setdefault(PurePosixPath(path).parent, set()).add(path)
    paths: list[str] = []
    for folder, files in by_folder.items():
        paths += [f"{_literal(str(folder))}/**"] if len(files) > 1 and folder.name else map(_literal, files)
    reason = next((" ".join(reason.split()) for _, reason in drops if reason), f"Dropped {len(drops)} times at triage.")
    values = {"rule": rule, "paths": sorted(paths), "reason": reason}
    # A JSON string or list of strings is also one in TOML, which only wants DEL escaped too.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items()]
    return Offer(rule, len(drops), "\n".join(["[[ignore]]", *lines]).replace("\x7f", "\\u007f"))


def _literal(path: str) -> str:
    return re.sub(r"[*?[\\]|^[!#]", r"\\\g<0>", path)
