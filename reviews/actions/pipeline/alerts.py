"""A security blocker alerts a lead as soon as it is reported, and once."""

from django.db.models import Q

from reviews import models
from reviews.actions.events import EventKind, announce
from reviews.actions.journal import Journal
from reviews.actions.pipeline.revisions import keep_files
from reviews.models import Alert, Round
from reviews.queries.following.courses import tracked
from reviews.queries.inbox import with_findings
from reviews.queries.rounds.blobs import stored_lines
from reviews.queries.rounds.checkouts import round_git
from reviews.queries.search import statuses
from reviews.rules.following.course import Course
from reviews.rules.matching.join import Claim, join
from reviews.rules.record import stored
from reviews.rules.record.report import Observation
from reviews.rules.text import digest
from reviews.rules.vocabulary import IMPORTED, RoundState, Status


def raise_alerts(
    journal: Journal, round: Round, reviewer: str, blockers: list[tuple[models.Observation, Observation]]
) -> None:
    if not blockers or round.policy_name == IMPORTED:
        return
    paths = {seen.path for _, seen in blockers if seen.path}
    keep_files(journal, round.revision, round_git(round), paths)
    code = stored_lines({round.revision_id: paths})[round.revision_id]

    def anchor(seen: Observation) -> str:
        text = code.get(seen.path or "", {}).get(seen.line or 0, "").strip()
        return digest(text) if text else ""

    # The seat's earlier alerts are moved to where their lines are now, and then the join says which are the same.
    places = {(seen.path, anchor(seen)): seen for _, seen in blockers} | {
        (None, anchor(seen)): seen for _, seen in blockers
    }
    claims = [Claim(f"new {reviewer}", seen) for _, seen in blockers]
    for alert in round.seat.alerts.exclude(round__state=RoundState.VOID).select_related("observation"):
        old = Observation.model_validate(stored.observation(alert.observation.body))
        moved = (
            alert.anchor
            and alert.round_id != round.pk
            and (places.get((old.path, alert.anchor)) or places.get((None, alert.anchor)))
        )
        place = {"path": moved.path, "line": moved.line, "end_line": moved.end_line} if moved else {}
        claims.append(Claim(f"alert {alert.pk}", old.model_copy(update=place | {"finding": ""})))
    rows = {seen.index: row for row, seen in blockers}
    for group in join([Claim(name, seen.model_copy(update={"finding": ""})) for name, seen in claims]):
        if all(member.reviewer.startswith("new ") for member in group.members):
            seen = group.lead.observation
            alert = Alert(
                seat=round.seat, round=round, observation=rows[seen.index], reviewer=reviewer, title=seen.title
            )
            alert.path, alert.line, alert.anchor = seen.path or "", seen.line, anchor(seen)
            announce(journal, EventKind.SECURITY_ALERT, round, alert=journal.add(alert).pk)


def update_alerts(seat_id: int) -> None:
    """After anything that may change where the seat's findings stand. The caller holds the ticket's lock."""
    alerts = Alert.objects.filter(seat=seat_id)
    if not alerts.exists():
        return
    findings = dict(with_findings(alerts).values_list("pk", "finding_id"))
    now = statuses(set(filter(None, findings.values())))
    claims = tracked([finding for finding, status in now.items() if status is Status.CLAIMED])
    now |= {finding: Status.ACCEPTED for finding, one in claims.items() if one.now.course is Course.FIXED}
    ended = [pk for pk, finding in findings.items() if now.get(finding) in (Status.ACCEPTED, Status.SETTLED)]
    alerts.update(is_open=~Q(pk__in=ended) if ended else True)
