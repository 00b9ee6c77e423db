"""A Markdown document that gives up what matters least when it has to be short."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Block:
    """The lower a rank, the sooner that form gets room. Rank 0 is never left out."""

    heading: str
    short: str
    rank: int
    whole: str = ""
    whole_rank: int = 0
    finding: bool = False


def fitted(blocks: list[Block], limit: int | None, note: Callable[[list[Block]], str]) -> str:
    """At most `limit` bytes of UTF-8. `note` is told which blocks were left out, and ends a shortened document."""
    whole = _joined([(block.heading, block.whole or block.short) for block in blocks])
    if limit is None or _size(whole) <= limit:
        return whole
    room = limit - _size(note(blocks))
    forms = [(block.rank, at, block.short) for at, block in enumerate(blocks)]
    forms += [(block.whole_rank, at, block.whole) for at, block in enumerate(blocks) if block.whole]
    chosen, headings = dict[int, str](), {""}
    for rank, at, form in sorted(forms):
        heading = blocks[at].heading
        cost = _size(form) - (_size(chosen[at]) if at in chosen else 0) + (0 if heading in headings else _size(heading))
        if cost <= room or not rank:
            room, chosen[at] = room - cost, form
            headings.add(heading)
    kept = [(blocks[at].heading, chosen[at]) for at in sorted(chosen)]
    shortened = _joined([*kept, ("", note([block for at, block in enumerate(blocks) if at not in chosen]))])
    return shortened.encode()[:limit].decode(errors="ignore")


def _size(text: str) -> int:
    return len(text.encode()) + 2  # and the blank line after it


def _joined(parts: list[tuple[str, str]]) -> str:
    pieces, last_heading, last = [], "", ""
    for heading, part in parts:
        if heading and heading != last_heading:
            pieces.append(f"\n\n{heading}\n\n{part}")
        else:
            pieces.append(("\n" if part.startswith("- ") and last.startswith("- ") else "\n\n") + part)
        last_heading, last = heading, part
    return "".join(pieces).lstrip("\n") + "\n"
