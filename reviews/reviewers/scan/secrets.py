"""Secrets in the changed files, and how much each matters where it stands."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from reviews.reviewers.scan.texts import Lines, Scan, Text
from reviews.rules.changes.files import ChangedFile, FileKind, is_test_data
from reviews.rules.changes.languages import DOCKERFILE, GITLAB_CI, SHELL, WORKFLOW, language_of
from reviews.rules.globs import matches
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import SECURITY, Severity
from reviews.secrets.masking import mask
from reviews.secrets.recognition import Secret, recognise

_EXAMPLES = "test/ tests/ __tests__/ testing/ /t/ spec/ e2e/ docs/ example/ examples/ *.example *.sample"


class Placed(NamedTuple):
    secret: Secret
    values: list[str]
    numbers: list[int]  # of its lines

    @property
    def rule(self) -> str:
        return "secret" if self.secret.certain else "hard-coded-credential"


def at_head(scan: Scan, text: Text) -> Iterator[Observation]:
    file, old = text.file, None
    for placed in secrets_among(text.lines, file):
        scan.keep_going()
        is_new = is_added = not text.added.isdisjoint(placed.numbers)
        if is_added:
            old = (scan.on_base(file) or "") if old is None else old
            # A password that leaves the tests for production code is a new one.
            moved_from = scan.removed if placed.secret.certain or not scan.git else ""
            is_new = not all(value in old or value in moved_from for value in placed.values)
        if not (severity := severity_of(placed.secret, file, is_new)) or not (is_added or severity.serious):
            continue
        scan.accounted_for.update(placed.values)
        line = min(text.added.intersection(placed.numbers), default=placed.numbers[0])
        observation = text.observe(
            line,
            rule=placed.rule,
            title=f"Secret committed: {placed.secret.kind}",
            detail="Anyone who can read the repository can use it. "
            + ("Deleting it in a later commit leaves it in the history." if is_new else "It is on the base too."),
            fix="Revoke it, rewrite the commits that hold it, and read its replacement from a secret store.",
            severity=severity,
            category=SECURITY,
            absent_on_base=is_new,
        )
        yield observation.model_copy(update={"evidence": quote(text.lines[line], placed)})


def secrets_among(lines: Lines, file: ChangedFile) -> Iterator[Placed]:
    """At most one for each line, and the surest of them."""
    joined, numbers = "\n".join(lines.values()), list(lines)
    language = language_of(file.path, joined)
    # In code, a value without quotes is a variable.
    is_code = language not in (SHELL, DOCKERFILE, WORKFLOW, GITLAB_CI) and (
        language or file.kind is not FileKind.CONFIGURATION
    )
    ends: list[int] = []
    taken = set()
    for secret in recognise(joined):
        ends = ends or list(accumulate(len(line) + 1 for line in lines.values()))
        at = [numbers[bisect_right(ends, start)] for start in (secret.start, *(start for start, _ in secret.spans))]
        if not (secret.bare and is_code) and at[0] not in taken:
            taken.update(at)
            yield Placed(secret, secret.values(joined), at)


def severity_of(secret: Secret, file: ChangedFile, is_new: bool = True) -> Severity | None:
    is_example = (
        file.kind in (FileKind.TEST, FileKind.DOCUMENTATION)
        or matches(file.path, _EXAMPLES.split())
        or is_test_data(file.path)
    )
    if secret.certain:
        return Severity.MINOR if is_example and not is_new else Severity.BLOCKER
    if is_example or file.kind in (FileKind.LOCK, FileKind.GENERATED):
        return None
    return Severity.MAJOR if is_new else Severity.MINOR


def quote(line: str, placed: Placed) -> str:
    """The line may not show by itself that its value is secret. Of a long one, only the secret's surroundings."""
    start = max(0, line.find(placed.values[0]) - 100)
    hidden = mask(line[start : start + 5_000], placed.values).strip()
    return hidden.partition(" ")[2] if start else hidden
