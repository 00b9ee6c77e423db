"""The commands that take a round further, printed under its verdict."""

import shlex

from ledger.cli.terminal.screen import Screen
from reviews.rules.record.record import RoundRecord
from reviews.rules.text import listed
from reviews.rules.vocabulary import ArtifactKind, Outcome, ReviewerKind, RoundState, Surface


def print_next_steps(record: RoundRecord, at_cap: bool) -> None:
    if steps := next_steps(record, at_cap):
        with Screen() as screen:
            screen.line()
            screen.table([[(f"review-ledger {command}", "cyan"), (what, "dim")] for command, what in steps])


def next_steps(record: RoundRecord, at_cap: bool) -> list[tuple[str, str]]:
    next_round = next_round_command(record)
    if record.state is RoundState.TRIAGE:
        return [
            (f"triage {record.id}", "decide on each finding"),
            (f"triage {record.id} --accept", "accept the proposals"),
        ]
    abandoned = record.escalation and record.escalation.choice == "abandon"
    if record.state is not RoundState.CLOSED or record.passes or record.stale or abandoned:
        return []
    rules, steps = {reason.rule for reason in record.reasons}, []
    if any(rule.startswith("required_") for rule in rules):
        steps.append((f"retry {record.id}", "run only those that did not report"))
        steps.append((next_round, "after a change to the policy, which a retry does not see"))
    if "audit_unanswered" in rules:
        steps.append((f"audit {record.id} FINDING accepted|refused --reason TEXT", "answer for an earlier finding"))
    if "unreviewable" in rules:
        steps.append((f"{next_round} --waive-size REASON", "review it all the same"))
    if record.revision_request:
        first, *others = record.revision_request
        likewise = f", and likewise {listed(others, 3)}" if others else ""
        steps.append((f"resolve {record.seat} {first} addressed", f"after committing a fix{likewise}"))
        if at_cap:
            steps.append((f"grant {record.id} --reason TEXT", "as a lead, since the round cap is reached"))
        steps.append((next_round, "then start the next round"))
    elif record.outcome is Outcome.ESCALATED:
        steps.append((f"settle {record.id} merge|revise|hold|abandon --reason TEXT", "decide as a lead"))
    else:
        steps.append((f"override {record.id} --reason TEXT", "let it pass, as a lead"))
    return steps


def next_round_command(record: RoundRecord) -> str:
    """With the options that the seat does not remember."""
    words, policy = ["review"], record.policy
    if record.opening.url:
        words.append(record.opening.url)
    elif record.artifact.kind == ArtifactKind.DOCUMENT:
        words.append(record.artifact.name)
    elif record.artifact.kind == ArtifactKind.DIFF:
        words.append("FILE.diff")
    if record.opening.named_base and record.artifact.kind == ArtifactKind.COMMIT:
        words += ["--base", record.opening.named_base]
    if record.surface is not Surface.REVIEW:
        words += ["--surface", record.surface]
    if record.artifact.kind in (ArtifactKind.DIFF, ArtifactKind.COMMIT):
        words += ["--ticket", str(record.ticket)]
    if any(reviewer.kind is ReviewerKind.FILE for reviewer in policy.reviewers):
        words += ["--report", "FILE"]
    return shlex.join(words)
