"""Reviewers whose replies are written beforehand. Their reports go through the real pipeline, as a bot's do."""

import json
from typing import Any

from reviews.access import Access, Actor
from reviews.actions.admin.people import add_bot
from reviews.actions.admin.repositories import set_role
from reviews.actions.decisions.submissions import submit_report
from reviews.actions.opening.open_round import open_round
from reviews.actions.opening.request import Request
from reviews.actions.pipeline.advance import advance_round
from reviews.actions.pipeline.waking import foreground
from reviews.config import load_config
from reviews.models import Round
from reviews.policies import named_policy
from reviews.rules.policy.policy import Policy
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.vocabulary import AssignmentState, Role, RoundState, Surface
from reviews.sample.workshop import Workshop
from reviews.sources.change import Change
from reviews.sources.checkout import local_change

Reply = dict[str, Any]
_LABEL = "scripted-"


class ScriptedPanel:
    """A shipped policy, with a scripted bot in each of its places."""

    def __init__(self, workshop: Workshop, preset: str, lenses: dict[str, str]) -> None:
        """`lenses` has each reviewer's, by its name."""
        self.workshop, policy = workshop, named_policy(preset)
        places: list[dict[str, Any]] = [{"name": name, "lens": lens} for name, lens in lenses.items()]
        places += [{"name": role, "role": role} for role in policy.assessing_roles]
        named = [place | dict.fromkeys(("name", "remote"), _LABEL + place["name"]) for place in places]
        self.policy: Policy = policy.model_copy(update={"reviewers": [Reviewer(**one) for one in named], "model": None})
        self.bots = {one["name"]: self._bot(one["name"]) for one in named}

    def _bot(self, name: str) -> Actor:
        user = add_bot(name)
        set_role(self.workshop.actor, self.workshop.repository, user, Access.REVIEWER)
        return Actor.of(user)

    def review(
        self, ticket: int, replies: dict[str, Reply], document: Change | None = None, surface: Surface = Surface.REVIEW
    ) -> Round:
        """Of the branch that is checked out, unless a document is given. A reviewer with no reply finds nothing."""
        workshop, request = self.workshop, Request(ticket=ticket, surface=surface, policy=self.policy)
        with foreground():
            change = document or local_change(workshop.checkout, load_config().limits)
            round = open_round(workshop.actor, workshop.repository, change, request)
            while round.state == RoundState.RUNNING:
                for one in round.assignments.filter(state=AssignmentState.OPEN, started_at__isnull=False):
                    usual = self._content(round, one.reviewer) if one.role == Role.REVIEWER else {}
                    reply = usual | replies.get(one.reviewer.removeprefix(_LABEL), {})
                    submit_report(self.bots[one.reviewer], one, json.dumps(reply))
                advance_round(round)
        return round

    def _content(self, round: Round, reviewer: str) -> Reply:
        own = [prior.id for prior in round.opening.profile.prior if reviewer in prior.raised_by]
        audit = [{"finding": key, "accepted": True, "note": "The revision mends it."} for key in own]
        return {"findings": [], "audit": audit, "confidence": 8, "vote": "merge" if self.policy.takes_votes else None}
