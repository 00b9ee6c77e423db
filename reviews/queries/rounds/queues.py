"""Which workers can take a round. A repository on disk has its own queue, read only by the hosts that have it."""

from reviews.models import Repository, Round
from reviews.queries.rounds.checkouts import needs_git, repository_git, round_git, round_origin, sent_path

_ANYWHERE = "review-ledger"


def queue_of(round: Round) -> str:
    origin = round_origin(round)
    on_disk = needs_git(round) and origin.folder and not origin.is_copy
    return _repository_queue(round.repository_id) if on_disk else _ANYWHERE


def queues_here() -> list[str]:
    here = [one for one in Repository.objects.only("name", "git_dir") if repository_git(one) or sent_path(one).is_dir()]
    return [_ANYWHERE, *(_repository_queue(repository.pk) for repository in here)]


def can_run_here(round: Round) -> bool:
    return not needs_git(round) or round_git(round) is not None


def _repository_queue(repository_id: int) -> str:
    return f"{_ANYWHERE}-{repository_id}"
