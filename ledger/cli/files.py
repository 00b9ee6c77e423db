"""The files that commands read."""

import sys
from pathlib import Path

from reviews.config import load_config
from reviews.errors import Refusal, TooLarge
from reviews.rules.text import decode


def read_text_file(path: Path, setting: str = "diff_bytes") -> str:
    """Refuses one that is larger than the limit of that name."""
    limit = getattr(load_config().limits, setting)
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise Refusal("unreadable_file", f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > limit:
        raise TooLarge(f"The size of {path} in bytes", setting, limit)
    return decode(data)


def read_named(name: str) -> str:
    """A file of any size, or standard input for `-`."""
    try:
        return decode(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes())
    except OSError as error:
        raise Refusal("unreadable_file", f"{name} cannot be read: {error.strerror}.") from None
