"""What is left to do about a finding: whether it is open, who owns it and when it is due."""

from collections.abc import Mapping
from datetime import date, timedelta
from enum import StrEnum

from pydantic import Field

from reviews.rules.deciding.status import Standing
from reviews.rules.record.record import FindingRecord
from reviews.rules.values import Value
from reviews.rules.vocabulary import Route, Status


class Course(StrEnum):
    UNDECIDED = "undecided"
    OWED = "owed"
    TICKETED = "ticketed"
    DEFERRED = "deferred"
    CLAIMED = "claimed"
    RISK_ACCEPTED = "risk_accepted"
    PROMOTED = "promoted"  # to another ticket, where it goes on under another id
    FIXED = "fixed"
    DISMISSED = "dismissed"
    ABANDONED = "abandoned"  # with its change

    @property
    def is_open(self) -> bool:
        return self in (Course.OWED, Course.TICKETED, Course.DEFERRED, Course.CLAIMED)

    @property
    def label(self) -> str:
        return _LABELS.get(self) or self.replace("_", " ").capitalize()


_LABELS = {
    Course.OWED: "To be fixed",
    Course.TICKETED: "Open ticket",
    Course.CLAIMED: "Said to be fixed",
    Course.ABANDONED: "Its change was closed",
}


class Acceptance(Value):
    until: date = Field(description="The last day on which the risk is accepted.")
    by: str
    reason: str


class Followed(Value):
    """Where a finding stands today. One that is known on several tickets has one owner, date and link."""

    course: Course
    owner: str = ""
    due: date | None = None
    days_late: int = 0
    link: str = Field("", description="Its address in the tracker.")
    acceptance: Acceptance | None = Field(None, description="It stays here after it has run out.")

    @property
    def in_words(self) -> str:
        if self.acceptance and self.course is Course.RISK_ACCEPTED:
            return f"Risk accepted until {self.acceptance.until}"
        if self.acceptance and self.course.is_open:
            return f"Open again: accepted until {self.acceptance.until}"
        return self.course.label


def course_of(now: Standing) -> Course:
    if now.is_ticket:
        return Course.CLAIMED if now.fix_claim else Course.TICKETED
    if now.status in (Status.SETTLED, Status.ROUTED):
        return Course.DEFERRED if now.disposition is Route.DEFER and not now.resolution else Course.DISMISSED
    others = {Status.OPEN: Course.OWED, Status.CLAIMED: Course.CLAIMED, Status.ACCEPTED: Course.FIXED}
    return others.get(now.status, Course.UNDECIDED)


def followed(
    course: Course, said: Mapping[str, str], acceptance: Acceptance | None, raised: date, days: int | None, today: date
) -> Followed:
    """`said` holds the newest owner, due date and link. `days` is the repository's due time for its severity."""
    due = date.fromisoformat(said["due"]) if said.get("due") else None if days is None else raised + timedelta(days)
    if acceptance and course.is_open:
        due = max(due or acceptance.until, acceptance.until)
        course = Course.RISK_ACCEPTED if today <= acceptance.until else course
    late = max((today - due).days, 0) if due and course.is_open else 0
    told = {"owner": said.get("owner", ""), "link": said.get("link", "")}
    return Followed(course=course, due=due, days_late=late, acceptance=acceptance, **told)


def undismissed(finding: FindingRecord, now: Standing) -> Route:
    """The disposition that it would have had if nobody had dismissed it."""
    if Route.FEATURE in (finding.proposed, now.disposition) or (finding.severity.serious and finding.in_scope):
        return Route.FEATURE
    return Route.INLINE_FIX if finding.in_scope else Route.TICKET
