"""Changed files as a reviewer reads them: numbered lines, with the code around each change."""

from collections.abc import Iterator
from dataclasses import dataclass

from reviews.reviewers.job import Job
from reviews.rules.changes.diff import FileDiff, Hunk, Line, parse_diff, whole_file
from reviews.rules.changes.files import FileKind
from reviews.rules.text import clean, decode, split_lines
from reviews.rules.vocabulary import Role, Stage

SURROUNDING_LINES = 20
# Past these sizes, surroundings cost more than they tell.
_LARGE_DIFF = 1_000_000
_LARGE_FILE = 500_000
_LONG_SURROUNDING_LINE = 300
_LONG_MACHINE_MADE_DIFF = 8_000


@dataclass(frozen=True)
class Listing:
    path: str
    change: str  # against the base; empty where a bounded round has no use for it
    since: str = ""  # against the revision last examined
    readable: bool = True  # False where only its name can be shown

    @property
    def text(self) -> str:
        return "\n".join(filter(None, (self.since, self.change)))


def is_bounded(job: Job) -> bool:
    return job.packet.bound is not None and job.reviewer.role is Role.REVIEWER and job.stage is not Stage.CONFIRM


def list_change(job: Job, around: int = SURROUNDING_LINES) -> list[Listing]:
    packet = job.packet
    if job.reviewer.role is Role.SCORER:
        return []
    whole = {file.path: file for file in job.once(parse_diff, packet.diff)}
    whole |= {path: whole_file(path, text) for path, text in job.documents.items()}
    since = {}
    if packet.bound and is_bounded(job):
        since = {file.path: file for file in parse_diff(packet.bound.diff)}
        # Criteria are judged against the whole change, and an audit needs the code that it is about.
        audited = {finding.path for finding in packet.prior_findings}
        if not packet.criteria and not job.documents:
            whole = {path: file for path, file in whole.items() if path in audited or path in since}

    described = {file.path: file for file in [*(packet.bound.files if packet.bound else []), *packet.files]}
    files = since | whole
    # Git takes source in UTF-16, or with one NUL in it, for binary. It still has to be read.
    disguised = {path for path, file in files.items() if file.binary and path in described and described[path].is_code}
    edited = {path for path, file in files.items() if file.hunks and file.status in ("modified", "renamed")}
    wanted = disguised | (edited if around and len(packet.diff) < _LARGE_DIFF else set())
    heads = job.once(job.git.read_files, packet.head, frozenset(wanted), _LARGE_FILE) if job.git and packet.head else {}

    listings = []
    for path, file in files.items():
        kind = described[path].kind if path in described else FileKind.DOCUMENTATION
        if path in disguised and path in heads:
            text = _numbered(whole_file(path, decode(heads[path])), [], 0)
            listings.append(Listing(path, f"=== {one_line(path)} (binary to git, so shown whole)\n{text}"))
            continue
        head = split_lines(clean(heads[path].decode(errors="replace"))) if path in heads else []
        change = _show(whole[path], kind, head, 0 if since else around) if path in whole else ""
        recent = _show(since[path], kind, head, around) if path in since else ""
        too_long = kind in (FileKind.LOCK, FileKind.GENERATED) and len(change or recent) > _LONG_MACHINE_MADE_DIFF
        if too_long or (file.binary and file.status != "deleted"):
            listings.append(Listing(path, f"{_heading(file, kind)}\n(its content is not shown)", readable=False))
        else:
            listings.append(Listing(path, change, recent))
    return listings


def one_line(name: str) -> str:
    """A file's name may hold line breaks, with which it could pose as lines of another file."""
    return name if name.isprintable() else repr(name)


def _show(file: FileDiff, kind: FileKind, head: list[str], around: int) -> str:
    return f"{_heading(file, kind)}\n{_numbered(file, head, around)}".rstrip("\n")


def _heading(file: FileDiff, kind: FileKind) -> str:
    status = f"renamed from {one_line(file.old_path)}" if file.status == "renamed" else file.status
    mode = f", mode {file.mode}" if file.mode not in ("", "100644") else ""
    return f"=== {one_line(file.path)} ({kind}, {status}{mode})"


def _numbered(file: FileDiff, head: list[str], around: int) -> str:
    out, shown = [], 0
    for hunk, following in zip(file.hunks, [*file.hunks[1:], None], strict=False):
        limit = following.new_start - 1 if following else len(head)
        lines = list(_widened(hunk, head, around, shown, limit))
        first = next((line.new for line in lines if line.new), hunk.new_start)
        if first > shown + 1:
            # Git names the function that the hunk is in, which misleads if its start is among the lines shown.
            in_view = any(line.text.startswith(hunk.heading) for line in lines)
            out.append("  ..." if in_view else f"  ... {hunk.heading}")
        out.extend(f"{line.new or '':>5} {line.sign} {line.text}" for line in lines)
        shown = max((line.new for line in lines if line.new), default=first - 1)
    if file.hunks and shown < len(head):
        out.append("  ...")
    return "\n".join(out)


def _widened(hunk: Hunk, head: list[str], around: int, shown: int, limit: int) -> Iterator[Line]:
    def unchanged(first: int, last: int) -> Iterator[Line]:
        for number in range(first, min(last, len(head)) + 1):
            text = head[number - 1]
            yield Line(" ", None, number, text[:_LONG_SURROUNDING_LINE] + "…" * (len(text) > _LONG_SURROUNDING_LINE))

    after = hunk.new_start + sum(line.sign != "-" for line in hunk.lines)
    yield from unchanged(max(shown + 1, hunk.new_start - around), hunk.new_start - 1)
    yield from hunk.lines
    yield from unchanged(after, min(limit, after + around - 1))
