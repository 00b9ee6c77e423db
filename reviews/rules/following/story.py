"""What `finding` prints, and its route gives."""

from datetime import datetime

from pydantic import Field

from reviews.rules.following.course import Followed
from reviews.rules.record.record import FindingRecord
from reviews.rules.values import Value
from reviews.rules.vocabulary import Status


class Happened(Value):
    at: datetime
    what: str
    note: str = ""


class FindingStory(Followed, FindingRecord):
    """A finding as it stands today, with all that happened to it."""

    seat: str
    status: Status
    owner_has_account: bool = Field(description="Without one, the finding is in nobody's inbox.")
    also_on: list[str] = Field(description="The same finding on other tickets, by seat and id.")
    history: list[Happened]
