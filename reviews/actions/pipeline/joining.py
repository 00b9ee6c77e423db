"""Joining a round's new reports into its batch, and tying findings to those of earlier rounds."""

from typing import NamedTuple

from reviews.actions.journal import Journal
from reviews.actions.pipeline.batch import Described, appearances_of, scopes_of, store_findings
from reviews.actions.pipeline.kept_merges import keep_merges
from reviews.models import Observation, Round
from reviews.queries.rounds.checkouts import round_git
from reviews.queries.seats.history import Known, as_audited, finished_rounds, known_findings, lineage
from reviews.queries.seats.places import as_earlier, present_places
from reviews.rules.deciding.audit import let_go
from reviews.rules.deciding.batch import Draft, as_group, attach, group_sources, scope_of
from reviews.rules.deciding.next_step import JOINED_STAGES
from reviews.rules.deciding.scope import Scope, ScopeMap
from reviews.rules.matching.tracking import Place, match
from reviews.rules.record.record import AssignmentRecord, EarlierDecision, RoundRecord, Source
from reviews.rules.vocabulary import AssignmentState, Placement, Route, Status

_OWED = (Status.OPEN, Status.CLAIMED)


class Joined(NamedTuple):
    """The outcome of a join, before any of it is written."""

    assignments: list[int]
    drafts: list[Draft]
    described: list[Described]

    def write(self, journal: Journal, round: Round) -> None:
        if self.drafts:
            store_findings(journal, round, self.drafts, self.described, "joined", "A later report says the same.")
        rows = round.assignments.filter(pk__in=self.assignments, state=AssignmentState.REPORTED)
        journal.change_all(list(rows), joined=True)
        journal.change(round, review_closed=True)


def join_reports(journal: Journal, round: Round, record: RoundRecord) -> None:
    work_out_join(round, record).write(journal, round)


def work_out_join(round: Round, record: RoundRecord) -> Joined:
    """Findings that the batch has already keep their members; a person may have split or merged them."""
    arrived = [a for a in record.assignments if a.stage in JOINED_STAGES and a.reported and not a.joined]
    if not (record.opening.profile.prior or any(a.report and a.report.findings for a in arrived)):
        return Joined([a.id for a in arrived], [], [])
    scopes = scopes_of(round)
    drafts, moved = _join(round, record, [a for a in arrived if not a.void], scopes)
    return Joined([a.id for a in arrived], drafts, appearances_of(round, record, drafts, scopes, moved))


def _join(
    round: Round, record: RoundRecord, arrived: list[AssignmentRecord], scopes: ScopeMap
) -> tuple[list[Draft], dict[str, Place]]:
    """The findings to write, and where those that are carried now stand."""
    policy = record.policy
    sources, set_aside = _sources(round, arrived, scopes)
    counting = [source for source in sources if not source.trial]
    present = [Draft.of(finding, finding.sources) for finding in record.findings]
    if present:
        grown, new = attach(policy, present, counting)
    else:
        grown, new = [], [Draft(group) for group in group_sources(policy, counting)]

    in_batch = {finding.id for finding in [*record.findings, *record.superseded]}
    history = finished_rounds(round.seat_id).filter(artifact__in=lineage(round.artifact)).exclude(pk=round.pk)
    known = [
        one for one in as_audited(policy, known_findings(history, seat=round.seat_id)) if one.last.id not in in_batch
    ]
    known = [one for one in known if not one.last.trial or one.standing.status in _OWED]
    places = present_places(known, round.revision, record.opening.profile.files, round_git(round))
    attempts = {round.root_id, *Round.objects.filter(retry_of=round.root_id).values_list("pk", flat=True)}
    new = keep_merges(round, new, known)
    new += _tie(new, set_aside, known, places, attempts)
    carried = [] if any(a.joined for a in record.assignments) else _carry(record, known, {draft.id for draft in new})

    on_trial = [source for source in sources if source.trial]
    seconded, trial_only = attach(policy, present + new, on_trial)
    changed = {id(draft): draft for draft in [*grown, *new, *carried, *seconded, *trial_only]}
    return list(changed.values()), {draft.id: places[draft.id] for draft in carried}


def _sources(round: Round, assignments: list[AssignmentRecord], scopes: ScopeMap) -> tuple[list[Source], list[Source]]:
    """The observations to join, and those of analysers that are out of scope and only counted."""
    rows = Observation.objects.filter(report__assignments__in=[a.id for a in assignments])
    pks = {(assignment, index): pk for assignment, index, pk in rows.values_list("report__assignments", "index", "pk")}
    joined, set_aside = list[Source](), list[Source]()
    for a in assignments:
        for seen in a.report.findings if a.report else ():
            own = {
                "reviewer": a.reviewer,
                "assignment": a.id,
                "observation": pks[a.id, seen.index],
                "trial": a.trial,
                "why": "",
            }
            (joined if scopes.is_joined(seen, analyser=a.analyser) else set_aside).append(
                Source.model_validate(dict(seen) | own)
            )
    return joined, set_aside


def _tie(
    drafts: list[Draft], set_aside: list[Source], known: list[Known], places: dict[str, Place], attempts: set[int]
) -> list[Draft]:
    """Give drafts their earlier ids. An analyser that still sees an owed finding raises it again, in scope or not."""
    owed_in = {places[one.last.id].path for one in known if one.standing.status in (*_OWED, Status.UNTRIAGED)}
    extra = [Draft([source]) for source in set_aside if source.path in owed_in and not source.trial]
    candidates, by_id = drafts + extra, {one.last.id: one for one in known}
    ties = (
        match([as_earlier(one) for one in known], places, [as_group(draft.sources) for draft in candidates])
        if known
        else {}
    )
    for position, key in ties.items():
        draft, one = candidates[position], by_id[key]
        if one.round_id in attempts and one.last.disposition is None:
            # A retry sees it as the attempt before did.
            before = Draft.of(one.last, [])
            draft.id, draft.earlier, draft.carried, draft.known_scope = (
                key,
                before.earlier,
                before.carried,
                before.known_scope,
            )
        else:
            _inherit(draft, one, places[key])
    return [draft for draft in extra if draft.id and by_id[draft.id].standing.status in (*_OWED, Status.UNTRIAGED)]


def _inherit(draft: Draft, known: Known, place: Place) -> None:
    last, now = known.last, known.standing
    draft.id = last.id
    draft.carried = now.status is Status.UNTRIAGED and not last.beyond_bound
    newly_dangerous = not last.alert and any(source.is_security_blocker for source in draft.sources)
    settled = now.status is Status.SETTLED
    reopened = (settled and place.changed) or (newly_dangerous and (settled or now.disposition is Route.INLINE_FIX))
    if now.disposition and not reopened:
        draft.earlier = EarlierDecision(
            disposition=now.disposition, severity=last.severity, by_person=now.by_person, settled=settled
        )
    was_placed = last.in_scope and (now.by_person or not last.doubt)
    if was_placed and (draft.carried or (now.disposition and now.disposition.audited and not settled)):
        draft.known_scope = Scope(Placement.PLACED, "raised again")


def _carry(record: RoundRecord, known: list[Known], raised: set[str]) -> list[Draft]:
    """What an earlier batch held that nobody triaged, and that no reviewer raised again."""
    waiting = [
        prior for prior in record.opening.profile.prior if prior.status is Status.UNTRIAGED and prior.id not in raised
    ]
    keys = {prior.id for prior in waiting} - let_go(record, waiting)
    return [
        Draft(
            one.last.sources,
            one.last.id,
            carried=True,
            known_scope=scope_of(one.last),
        )
        for one in known
        if one.last.id in keys
    ]
