from datetime import datetime
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from pydantic import Field

from reviews.api.http.endpoint import Endpoint, operation
from reviews.api.http.inputs import Id, Input, Name, Prose
from reviews.api.http.paging import RepositoryQuery, given, list_of, page
from reviews.api.http.problems import problem, problem_for
from reviews.forges.outgoing.delivery import retry_delivery
from reviews.forges.outgoing.filing import file_ticket
from reviews.forges.outgoing.merging import order_merge
from reviews.forges.queries import deliveries, find_delivery
from reviews.forges.webhooks import receive_webhook
from reviews.models import Forge, GitHubDelivery
from reviews.queries.lookup import find_round
from reviews.rules.values import Value

_LARGEST_PAYLOAD = 25 * 2**20  # GitHub sends none larger


class DeliverySummary(Value):
    id: int
    repository: str
    round_id: int | None
    pull_request: int | None
    kind: str = Field(description=f"One of {', '.join(GitHubDelivery.Kind.values)}.")
    state: str = Field(description="pending, sent or failed.")
    tries: int
    note: str = Field(description="What came of it, or why it failed, in the forge's words where it gave any.")
    url: str
    created_at: datetime


class DeliveryFilter(RepositoryQuery):
    round: Id | None = Field(None, description="A round's id.")
    state: Name | None = Field(None, pattern="^(pending|sent|failed)$")


class MergeOrderRequest(Input):
    reason: Prose = ""


class FilingRequest(Input):
    finding: Name


class MergeOrder(Endpoint):
    @operation("merge_pull_request", DeliverySummary, status=202)
    def post(self, id: int, body: MergeOrderRequest) -> DeliverySummary:
        """Merge a round's pull request at the reviewed head

        It takes a lead who is a person, and an approval or an override. The delivery says what the forge answered.
        """
        return _summary(order_merge(self.actor, find_round(self.actor, id), body.reason))


class Filing(Endpoint):
    @operation("file_issue", DeliverySummary, status=202)
    def post(self, id: int, body: FilingRequest) -> DeliverySummary:
        """File a ticket recommendation as an issue

        It takes a person. Asking again gives the same delivery.
        """
        return _summary(file_ticket(self.actor, find_round(self.actor, id), body.finding))


class Deliveries(Endpoint):
    @operation("list_github_deliveries", list_of(DeliverySummary))
    def get(self, query: DeliveryFilter) -> dict[str, Any]:
        """List what was sent to a forge, waits or failed, newest first"""
        found = deliveries(self.actor).filter(link__repository__in=query.repositories(self.actor))
        return page(
            self.request,
            query,
            found.filter(**given(query, round="round", state="state")),
            lambda rows: map(_summary, rows),
        )


class RetryDelivery(Endpoint):
    @operation("retry_github_delivery", DeliverySummary, status=202)
    def post(self, id: int) -> DeliverySummary:
        """Queue a failed delivery again"""
        return _summary(retry_delivery(self.actor, find_delivery(self.actor, id)))


@login_not_required
@csrf_exempt
def webhook(request: HttpRequest, forge: Forge) -> HttpResponse:
    """The forge's signature stands in for a token."""
    if request.method != "POST":
        return problem(405, "method_not_allowed", f"{forge.label} posts its webhooks here.")
    if len(body := request.read(_LARGEST_PAYLOAD + 1)) > _LARGEST_PAYLOAD:
        return problem(413, "limit_exceeded", f"A webhook's body has at most {_LARGEST_PAYLOAD:,} bytes.")
    try:
        headers = request.headers
        due = receive_webhook(forge, headers.get("X-GitHub-Event", ""), headers.get("X-Hub-Signature-256", ""), body)
    except Exception as error:
        return problem_for(error)
    return JsonResponse({"pull_requests": due}, status=202)


def _summary(delivery: GitHubDelivery) -> DeliverySummary:
    plain = {name: getattr(delivery, name) for name in DeliverySummary.model_fields if name != "repository"}
    return DeliverySummary(**plain, repository=delivery.link.repository.name)
