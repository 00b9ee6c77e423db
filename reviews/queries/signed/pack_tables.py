"""The audit pack's own tables. They list everything, where a report picks out what needs attention."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from typing import Any

from django.db.models import Q, QuerySet

from reviews import models
from reviews.analytics.figures import Column, Figure, Table
from reviews.analytics.merges import MERGE_COLUMNS, merge_row, read_merges
from reviews.analytics.selection import Selection
from reviews.models.base import Act
from reviews.models.belonging import path_to
from reviews.rules.following.sign_off import is_sign_off
from reviews.rules.vocabulary import IMPORTED, ActorKind, AssignmentState, ReviewerKind, RoundState

_REVIEWER_KINDS = {
    ReviewerKind.BUILTIN: "automatic check",
    ReviewerKind.COMMAND: "program",
    ReviewerKind.MODEL: "AI model",
    ReviewerKind.REMOTE: "bot",
    ReviewerKind.FORGE: "account on the code host",
    ReviewerKind.FILE: "report handed in as a file",
}
_ACTOR_KINDS = {ActorKind.AGENT: "AI coding agent", ActorKind.LEDGER: "automatic"}
# Each decision about a round, and the words for it.
_DECISIONS: dict[Any, str] = {
    models.Triage: "{decision} the proposed handling of the findings",
    models.PersonalAnswer: "judged whether a fix was made",
    models.EscalationChoice: "chose to {choice}",
    models.Override: "overrode the verdict",
    models.Cancellation: "cancelled the round",
    models.Voiding: "voided the round",
}
# Each exception: its table, which rows, what happened, and the words and the lookup for what it happened to.
_EXCEPTIONS: list[tuple[type[Act], Q, str, str, str]] = [
    (models.Override, Q(by_author=False), "Let a change pass against its verdict", "round", "round"),
    (models.Override, Q(by_author=True), "Let their own change pass against its verdict", "round", "round"),
    (models.Voiding, Q(), "Voided a round, so that it no longer counts", "round", "round"),
    (models.Grant, Q(kind="round"), "Allowed a round past the limit on rounds", "change", "artifact__name"),
    (models.Grant, Q(kind="size"), "Allowed a change past the limit on size", "change", "artifact__name"),
    (models.WorkItemMark, Q(kind="waived"), "Let a required fix wait", "ticket", "work_item__ticket__number"),
    (models.Retirement, Q(), "Started a ticket's reviewers afresh", "ticket", "generation__seat__ticket__number"),
    (models.Vacancy, Q(), "Declared a ticket's earlier reviews lost", "ticket", "seat__ticket__number"),
    (models.Redaction, Q(), "Removed a leaked secret from the record", "database rows:", "rows"),
]
_WHO = ("actor", "actor_kind")


def merged_table(selection: Selection) -> Table:
    chosen = selection.merges().order_by("merged_at", "id")
    people = _People(models.Round.objects.filter(pk__in=chosen.values("round")))
    more = {pk: rest for pk, *rest in chosen.values_list("id", "author", "commit")}
    rows = []
    for merge in read_merges(chosen):
        known = {column.key: one.value for column, one in zip(MERGE_COLUMNS, merge_row(merge, selection), strict=True)}
        (author, commit), round = more[merge["id"]], merge["round"]
        what = [known["merged_at"], known["change"], merge["title"], author, merge["merged_by"], known["how"]]
        rows.append([*what, known["open_blockers"], round, *people.of(round), merge["head"], commit])
    labels = ["Merged", "Change", "Title", "Author", "Merged by", "Standing", "Open blockers", "Round"]
    labels += ["Reviewed by", "Decided by", "Head", "Merged as"]
    note = "“Approved” means that the very version which merged had passed review. The last section explains the rest."
    return _table("merged", "Every change that merged", labels, rows, note)


def rounds_table(selection: Selection) -> Table:
    people = _People(selection.with_void())
    read = ("id", "created_at", "repository__name", "artifact__name", "title", "author", "policy_name")
    rounds = selection.with_void().order_by("id").values_list(*read, "state", "outcome", "revision__head")
    rows = [
        [pk, _time(at, selection), f"{repository} {change}", *about, _ending(state, outcome), *people.of(pk), head]
        for pk, at, repository, change, *about, state, outcome, head in rounds
    ]
    labels = ["Round", "Opened", "Change", "Title", "Author", "Policy", "Verdict", "Reviewed by", "Decided by", "Head"]
    note = "A verdict is about that one head. It is shown as it was issued, even if it was then overridden."
    return _table("rounds", "Every review round", labels, rows, note)


def exceptions_table(selection: Selection) -> Table:
    """By the day of the act, which may be later than that of its round."""
    assert selection.since and selection.until
    days = (selection.since, selection.until + timedelta(days=1))
    start, end = (datetime.combine(day, time(), selection.zone) for day in days)
    found = []
    for model, which, what, noun, lookup in _EXCEPTIONS:
        owner = path_to(model, models.Repository).removesuffix("__pk")
        acts = model._default_manager.filter(which, created_at__gte=start, created_at__lt=end)
        acts = acts.filter(**{f"{owner}__in": selection.repositories})
        acts = acts.exclude(pk__in=_sign_offs(acts) if model is models.Override else ())
        for at, name, thing, reason, *who in acts.values_list("created_at", f"{owner}__name", lookup, "reason", *_WHO):
            found.append((at, [_time(at, selection), _actor(*who), what, f"{name} {noun} {thing}", reason]))
    rows = [row for _, row in sorted(found, key=lambda pair: pair[0])]
    return _table("exceptions", "Rules that were set aside", ["When", "Who", "Did", "To", "Reason"], rows)


def _sign_offs(overrides: QuerySet[Any]) -> set[int]:
    """The policy asked for these, so they set no rule aside."""
    return {pk for pk, verdict in overrides.values_list("pk", "verdict__body") if is_sign_off(verdict)}


class _People:
    """Who reviewed and who decided each of some rounds."""

    def __init__(self, rounds: QuerySet[models.Round]) -> None:
        self._reviewers: dict[int | None, list[str]] = defaultdict(list)
        self._deciders: dict[int | None, list[str]] = defaultdict(list)
        # Nobody may learn who has reported until the review stage closes.
        jobs = models.Assignment.objects.filter(round__in=rounds.filter(review_closed=True), trial=False).order_by("id")
        for round, name, kind, is_person, state in jobs.values_list("round", "reviewer", "kind", "person", "state"):
            what = "person" if is_person else _REVIEWER_KINDS.get(ReviewerKind(kind), kind)
            gap = "" if state == AssignmentState.REPORTED else ", gave no report"
            self._reviewers[round].append(f"{name} ({what}{gap})")
        for _, round, words in sorted(_decisions(rounds), key=lambda decision: decision[0]):
            self._deciders[round].append(words)
        for round in rounds.filter(state=RoundState.CLOSED).exclude(policy_name=IMPORTED).values_list("id", flat=True):
            self._deciders.setdefault(round, ["the policy's rules alone"])

    def of(self, round: int | None) -> tuple[str, str]:
        return "; ".join(dict.fromkeys(self._reviewers[round])), "; ".join(dict.fromkeys(self._deciders[round]))


def _decisions(rounds: QuerySet[models.Round]) -> Iterator[tuple[datetime, int, str]]:
    for model, words in _DECISIONS.items():
        acts = model.objects.filter(round__in=rounds)
        signed_off = _sign_offs(acts) if model is models.Override else ()
        for act in acts.values():
            did = "signed off" if act["id"] in signed_off else words.format_map(act)
            yield act["created_at"], act["round_id"], f"{_actor(*map(act.get, _WHO))} {did}"


def _actor(name: str | None, kind: Any) -> str:
    """Release 1.0.0 did not record the kind."""
    return f"{name} ({_ACTOR_KINDS.get(kind, kind)})" if kind else str(name)


def _ending(state: str, outcome: str) -> str:
    if state == RoundState.CLOSED:
        return outcome.replace("_", " ")
    return f"none ({'waiting for a person' if state == RoundState.TRIAGE else state})"


def _time(moment: datetime, selection: Selection) -> str:
    return f"{moment.astimezone(selection.zone):%Y-%m-%d %H:%M}"


def _table(key: str, title: str, labels: list[str], rows: Iterable[list[Any]], note: str = "") -> Table:
    columns = [Column(label.lower().replace(" ", "_"), label, "text") for label in labels]
    return Table(key, title, columns, [[Figure(value) for value in row] for row in rows], note)
