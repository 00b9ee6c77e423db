"""What a reviewer is handed, and what it hands back."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from reviews.config import Config
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.packet import Packet
from reviews.rules.record.report import Report, Usage
from reviews.rules.vocabulary import AssignmentState, Stage
from reviews.sources.git import Git

Result = TypeVar("Result")


class Once:
    """Reads what the jobs of one stage all need a single time. Nothing that a reviewer wrote belongs here."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._results: dict[Hashable, Any] = {}

    def __call__(self, read: Callable[..., Result], *args: Hashable) -> Result:
        with self._lock:
            if (read, args) not in self._results:
                self._results[read, args] = read(*args)
            result: Result = self._results[read, args]
            return result


@dataclass(frozen=True)
class Job:
    reviewer: Reviewer
    packet: Packet
    git: Git | None  # None for a bare diff or a document
    deadline: float  # on the clock of `time.monotonic`
    stage: Stage = Stage.REVIEW
    config: Config = field(default_factory=Config)
    stop: threading.Event = field(default_factory=threading.Event)  # set when the round no longer wants the reply
    documents: dict[str, str] = field(default_factory=dict)  # a document under review, by its path
    references_only: bool = False  # the brief names where things are, and the reviewer fetches them
    votes: bool = False  # it is one of a panel that votes, and sees only the packet
    test_command: list[str] | None = None  # the operator's, for one who rules; None where commands may not run
    trusted: bool = True  # False for a fork's change, on which commands may not run
    brought: bool = False  # a forge or a client brought the commits, so commands run on them only confined
    work_tree: Path | None = None  # the user's, where `git` is not its own
    fix_ref: str = ""  # the ref that receives a fixer's commits
    on_forge: Callable[["Job"], "Reply"] | None = None  # runs a forge reviewer; None without a pull request
    once: Once = field(default_factory=Once)

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())


@dataclass(frozen=True)
class Reply:
    """`report` is set exactly when `state` is reported; otherwise `cause` says what went wrong."""

    state: AssignmentState
    raw: str = ""
    report: Report | None = None
    cause: str = ""
    stderr: str = ""  # a command's standard error, masked; of a long one, the start and the end
    read: list[str] | None = None  # the changed files that it read; None for all of them
    usage: Usage = field(default_factory=Usage)
    new_head: str = ""  # a fixer's last commit
