"""What a command elsewhere may ask of this ledger. Client and server both read this, so it imports no Django."""

from typing import Any, Self

from pydantic import Field, model_validator

from reviews.backend.shapes import DeferredEntry, Document, ListedRound, Origin, Progress, Report, TicketOverview
from reviews.rules.changes.criteria import TicketKey
from reviews.rules.values import Setting
from reviews.rules.vocabulary import ArtifactKind, Surface
from reviews.sources.bundles import Bundle, Holdings


class SentChange(Setting):
    """A change as a client sends it: commits, a text, or a pull request's address as its name."""

    kind: ArtifactKind
    name: str = Field(min_length=1, max_length=500)
    text: str = ""
    bundle: Bundle | None = Field(None, description="Its commits are the head, and what it is to be merged into.")
    default_branch: str = Field("", description="Where that is what it is to be merged into.")
    named_base: str = Field("", max_length=255)
    base_is_guess: bool = False
    warnings: list[str] = Field([], max_length=10)

    @model_validator(mode="after")
    def _has_its_commits(self) -> Self:
        if self.kind in (ArtifactKind.BRANCH, ArtifactKind.COMMIT) and not (self.bundle and self.bundle.commits):
            raise ValueError("a branch or a commit comes with its bundle")
        return self


class SentRequest(Setting):
    """The options of `review`. A client names no file, model or agent of the server's."""

    ticket: int | TicketKey | None = None
    surface: Surface = Surface.REVIEW
    named_policy: str = ""
    criteria: list[str] | None = None
    spec: str = ""
    handback: str = ""
    threshold: int | None = Field(None, ge=1, le=10)
    reports: list[tuple[str, str]] = Field([], description="Each with its name.")
    again: bool = False
    confirm_ci: str = ""
    waive_size: str = ""
    labels: list[str] = []
    author_family: str = ""


# The functions that a client may call, with what each gives. The server checks access as it does for any route.
FOR_CLIENTS: dict[str, Any] = {
    **{
        f"rounds.{name}": Document
        for name in ("record", "decide", "refuse", "split", "merge", "add_addendum", "answer_audit")
    },
    **{f"rounds.{name}": Document for name in ("override", "settle", "cancel", "void", "retry")},
    "rounds.newest": list[ListedRound],
    "rounds.progress": list[Progress],
    "rounds.rounds_left": int,
    "rounds.batch_version": int,
    "rounds.grant": str,
    "branches.remembered_base": tuple[str, str],
    "branches.newest_round": Document | None,
    "sent.holdings": Holdings,
    "sent.receive": None,
    "sent.review": Document,
    **dict.fromkeys(("records.export_round", "records.export_dossier", "records.export_range"), list[str]),
    "records.work_item_files": dict[str, str],
    "records.audit_pack": str,
    "records.report_names": list[str],
    "records.report": Report,
    "seats.dossier": dict[str, Any],
    "seats.retire": str,
    "seats.vacate": str,
    "seats.replace": None,
    "seats.origin": Origin,
    "seats.resolve": tuple[str, str],
    "seats.finding": dict[str, Any],
    "seats.follow_up": None,
    "seats.note": str,
    "seats.reopen": tuple[str, str, list[int]],
    "seats.ignore_offers": list[tuple[str, int, str]],
    "seats.deferred": tuple[str, list[DeferredEntry]],
    "seats.decide_deferred": tuple[str, str],
    "seats.ticket": TicketOverview,
    "seats.save": None,
    "seats.mark_work_item": None,
}
