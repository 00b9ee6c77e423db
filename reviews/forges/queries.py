"""What the ledger knows of a repository's or a round's place on a forge."""

from django.db.models import F, Q, QuerySet

from reviews.access import Actor, visible_repositories
from reviews.config import load_config
from reviews.errors import Conflict, NotFound
from reviews.models import Artifact, GitHubDelivery, GitHubLink, Repository, Round
from reviews.queries.rounds.record import rounds
from reviews.rules.vocabulary import IMPORTED, ArtifactKind

NEVER_RETRIED = (GitHubDelivery.Kind.MERGE, GitHubDelivery.Kind.PUSH)


def link_of(repository: Repository | int) -> GitHubLink | None:
    return GitHubLink.objects.select_related("repository").filter(repository=repository).first()


def required_link(repository: Repository) -> GitHubLink:
    if link := link_of(repository):
        return link
    how = f"review-ledger github connect OWNER/NAME --repo {repository.name} (or gitea connect)"
    raise Conflict("not_connected", f"{repository.name} is not connected to a forge. An administrator runs: {how}")


def live_link(repository: Repository) -> GitHubLink:
    if (link := required_link(repository)).is_live:
        return link
    how = f"{link.command} mode live --repo {repository.name}"
    raise Conflict(
        "shadow_mode", f"{repository.name} is in shadow mode, which writes nothing to {link.forge}. To leave it: {how}"
    )


def pull_name(number: int) -> str:
    """The name of a pull request's artifact."""
    return f"#{number}"


def pull_number(artifact: Artifact) -> int | None:
    return int(artifact.name.removeprefix("#")) if artifact.kind == ArtifactKind.PULL_REQUEST else None


def pull_artifacts(link: GitHubLink, number: int) -> QuerySet[Artifact]:
    mine = Artifact.objects.filter(seat__ticket__repository=link.repository_id, kind=ArtifactKind.PULL_REQUEST)
    return mine.filter(name=pull_name(number)).select_related("seat__ticket__repository").order_by("id")


def pull_rounds(link: GitHubLink, number: int | None = None) -> QuerySet[Round]:
    """The rounds that the ledger itself ran on pull requests, oldest first."""
    own = rounds().filter(repository=link.repository_id, artifact__kind=ArtifactKind.PULL_REQUEST)
    own = own.exclude(policy_name=IMPORTED).order_by("id")
    return own if number is None else own.filter(artifact__name=pull_name(number))


def pending_pushes(round: Round) -> QuerySet[GitHubDelivery]:
    return round.github_deliveries.filter(kind=GitHubDelivery.Kind.PUSH, state=GitHubDelivery.State.PENDING)


def deliveries(actor: Actor) -> QuerySet[GitHubDelivery]:
    """The newest first."""
    visible = GitHubDelivery.objects.filter(link__repository__in=visible_repositories(actor))
    return visible.exclude(state=GitHubDelivery.State.SUPERSEDED).select_related("link__repository").order_by("-id")


def failures(link: GitHubLink) -> QuerySet[GitHubDelivery]:
    """Those that still matter. A refused merge or push does not, once its pull request has ended or moved on."""
    current = Q(round__artifact__state=Artifact.State.OPEN, round__artifact__head=F("round__revision__head"))
    return link.deliveries.filter(~Q(kind__in=NEVER_RETRIED) | current, state=GitHubDelivery.State.FAILED)


def find_delivery(actor: Actor, id: int) -> GitHubDelivery:
    if delivery := deliveries(actor).filter(pk=id).first():
        return delivery
    raise NotFound("unknown_delivery", f"There is no delivery {id}.")


def round_page(round_id: int) -> str:
    """Empty where the ledger has no public address."""
    address = load_config().public_url
    return f"{address}/rounds/{round_id}/" if address else ""
