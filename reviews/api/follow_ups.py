"""Following a finding after its round."""

from pydantic import Field

from reviews.access import Actor
from reviews.actions.decisions.follow_ups import add_note, follow_up, reopen_finding
from reviews.api.http.description import examples
from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Input, Prose
from reviews.models import Finding
from reviews.queries.following.story import story_of
from reviews.queries.lookup import find_finding, find_round
from reviews.rules.following.story import FindingStory


class FollowUpRequest(Input):
    """What is left out stays as it was. An empty owner, date or link takes it away."""

    owner: str | None = Field(None, max_length=254, description="An account, its email address, or a team.")
    due: str | None = Field(None, max_length=40, description="A date.")
    link: str | None = Field(None, max_length=2_000, description="Its address in the tracker.")
    accept_until: str | None = Field(None, max_length=40, description="The last day on which its risk is accepted.")
    reason: Prose = Field("", description="Needed to accept a risk.")


class NoteRequest(Input):
    text: Prose


class ReopeningRequest(Input):
    reason: Prose


class ItsFollowUp(Endpoint):
    @operation("read_follow_up", FindingStory)
    def get(self, id: int, finding: str) -> FindingStory:
        """Read where a finding stands today, with its history"""
        return story_of(_finding(self.actor, id, finding))

    @operation("follow_up", FindingStory, examples=examples(an_owner={"owner": "payments", "due": "2027-03-31"}))
    def patch(self, id: int, finding: str, body: FollowUpRequest) -> FindingStory:
        """Set a finding's owner, due date or link, or accept its risk for a time

        For people. Accepting a risk is for leads.
        """
        follow_up(self.actor, found := _finding(self.actor, id, finding), **body.model_dump())
        return story_of(found)


class Notes(Endpoint):
    @operation("add_note", FindingStory, status=201, examples=examples(a_note={"text": "The proxy sets the timeout"}))
    def post(self, id: int, finding: str, body: NoteRequest) -> FindingStory:
        """Leave a note on a finding

        For people. The next round's reviewers get it as a claim.
        """
        add_note(self.actor, found := _finding(self.actor, id, finding), body.text)
        return story_of(found)


class Reopen(Endpoint):
    @operation("reopen_finding", FindingStory, examples=examples(a_mistake={"reason": "The input is not ours"}))
    def post(self, id: int, finding: str, body: ReopeningRequest) -> FindingStory:
        """Take a finding's dismissal back

        For leads who are people. A verdict that rested on the dismissal goes stale.
        """
        reopen_finding(self.actor, found := _finding(self.actor, id, finding), body.reason)
        return story_of(found)


def _finding(actor: Actor, round_id: int, key: str) -> Finding:
    return find_finding(find_round(actor, round_id).seat, key)
