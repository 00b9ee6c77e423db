from typing import Any

from django.urls import reverse
from pydantic import Field

from reviews.access import Access, Actor, roles_in, visible_repositories
from reviews.actions.admin.repositories import add_repository, configure_repository
from reviews.api.http.description import examples
from reviews.api.http.endpoint import Endpoint, Located, operation
from reviews.api.http.inputs import Input, Name
from reviews.api.http.paging import PageQuery, list_of, page
from reviews.config import load_config
from reviews.models import Repository
from reviews.queries.lookup import find_repository
from reviews.rules.values import Value
from reviews.rules.vocabulary import Severity


class RepositorySummary(Value):
    name: str
    role: Access = Field(description="The caller's, with this token.")
    policy: str
    has_folder: bool = Field(description="Without one, it takes no `base` and `head`.")
    forbid_self_override: bool
    authors_may_clear: bool
    commands_on_forks: bool
    due_days: dict[Severity, int] = Field(description="By severity, the days that a finding may stay open.")


class RepositoryRequest(Input):
    name: Name


class SettingsRequest(Input):
    policy: str | None = Field(None, max_length=100, description="A policy's name; empty for the ledger's default.")
    forbid_self_override: bool | None = None
    authors_may_clear: bool | None = Field(None, description="Their own blockers, though there is another lead.")
    commands_on_forks: bool | None = None
    due_days: dict[Severity, int] | None = Field(None, description="It replaces all the due times.")


class Repositories(Endpoint):
    @operation("list_repositories", list_of(RepositorySummary))
    def get(self, query: PageQuery) -> dict[str, Any]:
        """List the repositories where the caller has a role"""
        found = visible_repositories(self.actor)
        return page(self.request, query, found, lambda rows: _summaries(self.actor, rows), oldest_first=True)

    @operation("add_repository", RepositorySummary, status=201, examples=examples(a_name={"name": "notes"}))
    def post(self, body: RepositoryRequest) -> Located:
        """Add a repository that takes diffs and documents

        For administrators. One with a folder is added on the command line.
        """
        (added,) = _summaries(self.actor, [add_repository(self.actor, body.name)])
        return Located(added, reverse("api:repository", args=[added.name]))


class OneRepository(Endpoint):
    @operation("read_repository", RepositorySummary)
    def get(self, repository: str) -> RepositorySummary:
        """Read a repository's settings"""
        return _summaries(self.actor, [find_repository(self.actor, repository)])[0]

    @operation("configure_repository", RepositorySummary, examples=examples(a_policy={"policy": "gate"}))
    def patch(self, repository: str, body: SettingsRequest) -> RepositorySummary:
        """Change a repository's settings

        For leads who are people. The change is journalled.
        """
        found = find_repository(self.actor, repository)
        configure_repository(self.actor, found, **body.model_dump(exclude_none=True))
        return _summaries(self.actor, [found])[0]


def _summaries(actor: Actor, repositories: list[Repository]) -> list[RepositorySummary]:
    roles, default = roles_in(actor, [repository.pk for repository in repositories]), load_config().policy
    return [
        RepositorySummary(
            name=repository.name,
            role=roles[repository.pk],
            policy=repository.policy or default,
            has_folder=bool(repository.git_dir),
            forbid_self_override=repository.forbid_self_override,
            authors_may_clear=bool(repository.authors_may_clear),
            commands_on_forks=repository.commands_on_forks,
            due_days=repository.due_days or {},
        )
        for repository in repositories
    ]
