"""Secrets that a change commits, in any text file."""

from collections.abc import Iterator

from reviews.reviewers.builtin.change import Change
from reviews.reviewers.builtin.source import LONGEST_QUOTE
from reviews.rules.changes.files import ChangedFile, FileKind
from reviews.rules.globs import matches
from reviews.rules.record.report import Observation
from reviews.rules.vocabulary import SECURITY, Severity
from reviews.secrets.recognition import Secret, recognise

_EXAMPLES = [
    "test/",
    "tests/",
    "testing/",
    "/t/",
    "fixtures/",
    "testdata/",
    "docs/",
    "examples/",
    "*.example",
    "*.sample",
]


def scan(change: Change) -> Iterator[Observation]:
    for file, lines, old_lines in change.texts():
        old = "\n".join(old_lines)
        is_example = file.kind in (FileKind.TEST, FileKind.DOCUMENTATION) or matches(file.path, _EXAMPLES)
        for number, line in lines.items():
            change.keep_going()
            near = "\n".join(lines.get(number + step, "") for step in range(5))
            is_code = file.kind is not FileKind.CONFIGURATION and not file.path.endswith((".sh", ".bash"))
            secret = next((s for s in recognise(near) if s.start < len(line) and not (s.bare and is_code)), None)
            if secret and (severity := _severity(secret, file, is_example, secret.values(near)[0] not in old)):
                yield Observation(
                    rule="secret" if secret.certain else "hard-coded-credential",
                    title=f"Secret committed: {secret.kind}",
                    detail="Anyone who can read the repository can use it, and it stays in the history once removed.",
                    evidence=line.strip()[:LONGEST_QUOTE],
                    fix="Revoke it, and read its replacement from the environment or a secret store.",
                    path=file.path,
                    line=number,
                    severity=severity,
                    category=SECURITY,
                    absent_on_base=line not in old_lines and file.touches(number, number),
                )


def _severity(secret: Secret, file: ChangedFile, is_example: bool, is_new: bool) -> Severity | None:
    if secret.kind == "private key" and is_example:
        return Severity.MINOR  # test suites make throwaway keys
    if secret.certain:
        return Severity.MAJOR if is_example and not is_new else Severity.BLOCKER
    if is_example or file.kind in (FileKind.LOCK, FileKind.GENERATED):
        return None
    return Severity.MAJOR if is_new else Severity.MINOR
