"""Who a token belongs to."""

from datetime import datetime

from pydantic import Field

from reviews.access import Access
from reviews.api.http.endpoint import Endpoint, operation
from reviews.rules.values import Value


class Caller(Value):
    name: str
    is_bot: bool
    repository: str | None = Field(description="The one that the token is for; null for any.")
    role: Access = Field(description="The most that the token allows.")
    may_accept: bool
    expires_at: datetime


class Me(Endpoint):
    @operation("read_caller", Caller, tags=["tokens"])
    def get(self) -> Caller:
        """Read who the token belongs to, and what it allows"""
        actor, token = self.actor, self.token
        return Caller(
            name=actor.name,
            is_bot=actor.is_bot,
            repository=token.repository.name if token.repository else None,
            role=actor.at_most,
            may_accept=not actor.is_bot or actor.may_accept,
            expires_at=token.expires_at,
        )
