"""One finding from its first sighting to today."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from reviews.models import Appearance, Finding
from reviews.queries.findings import finding_records
from reviews.queries.following.courses import followed_now
from reviews.queries.search import last_appearance, present_standings
from reviews.queries.seats.timelines import finding_history
from reviews.rules.deciding.status import Standing
from reviews.rules.following.story import FindingStory, Happened


def story_of(finding: Finding) -> FindingStory:
    seen, now = last_appearance(finding), followed_now([finding.pk])[finding.pk]
    record = finding_records(Appearance.objects.filter(pk=seen.pk))[seen.pk]
    standing, _ = present_standings([finding.pk]).get(finding.pk, (Standing(), 0))
    present = {"id": finding.key, "disposition": standing.disposition, "resolution": standing.resolution}
    return FindingStory(
        **dict(record) | present | dict(now),
        seat=finding.seat.key,
        status=standing.status,
        owner_has_account=User.objects.filter(username=now.owner).exists(),
        also_on=[f"{other.seat.key} {other.key}" for other in same_elsewhere(finding)],
        history=[
            Happened(at=one.at, what=f"{one.what} ({one.mark})" if one.mark else one.what, note=one.note)
            for one in finding_history(finding)
        ],
    )


def same_elsewhere(finding: Finding) -> QuerySet[Finding]:
    first = finding.same_as_id or finding.pk
    others = Finding.objects.filter(Q(pk=first) | Q(same_as=first)).exclude(pk=finding.pk)
    return others.select_related("seat__ticket").order_by("id")
