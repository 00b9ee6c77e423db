"""What `doctor` checks."""

import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from django.contrib.auth.models import User
from django.db import connection

from reviews.actions.opening.request import Request, staffed_policy
from reviews.backend.lookup import has_tables
from reviews.config import Config, home, load_config
from reviews.errors import Refusal
from reviews.forges.health import check_link
from reviews.models import GitHubLink, Repository
from reviews.policies import PRESETS, load_policy, policy_files
from reviews.queries.rounds.checkouts import repository_git, this_host
from reviews.reviewers.health import Health, check_confinement, check_reviewer
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.text import listed

_OLDEST_GIT = (2, 38)
Result = tuple[str, Health]


def check_all(policy: str | None, model: str | None) -> Iterator[Result]:
    yield "git", _git()
    if exists := has_tables():
        yield "ledger", Health(True, f"{connection.vendor}, with its data folder in {home()}.")
    else:
        remedy = (
            "The first `review-ledger review` makes it. If you have one, check REVIEW_LEDGER_HOME and DATABASE_URL."
        )
        yield "ledger", Health(True, f"There is no ledger in {home()} yet.", remedy)
    try:
        config = load_config()
    except Refusal as refusal:
        yield "config.toml", Health(False, refusal.message)
        return
    yield "commands", check_confinement(config)
    if exists:
        yield from (*_repositories(), *_github())
    yield from _reviewers(config, policy, model)


def _git() -> Health:
    remedy = (
        f"Install git {'.'.join(map(str, _OLDEST_GIT))} or later, which can tell merge conflicts without a checkout."
    )
    if not shutil.which("git"):
        return Health(False, "It is not on PATH.", remedy)
    version = subprocess.run(["git", "--version"], capture_output=True, text=True).stdout.split()[2]
    recent = tuple(int(part) for part in version.split(".")[:2]) >= _OLDEST_GIT
    return Health(recent, f"Version {version}.", "" if recent else remedy)


def _repositories() -> Iterator[Result]:
    for repository in Repository.objects.filter(host=this_host()).exclude(git_dir="").order_by("name"):
        if repository_git(repository) is None:
            remedy = f"If it has moved: review-ledger repo set --repo {repository.name} --path NEW-PATH"
            yield (
                f"repository {repository.name}",
                Health(True, f"Its records open, but {repository.git_dir} is gone.", remedy),
            )


def _github() -> Iterator[Result]:
    for link in GitHubLink.objects.select_related("repository").order_by("slug"):
        yield f"{link.forge} {link.slug}", check_link(link)


def _reviewers(config: Config, only: str | None, model: str | None) -> Iterator[Result]:
    own = [name for name, path in policy_files().items() if path.parent != PRESETS]
    uses = [(Repository(), name) for name in ([only] if only else [config.policy, *own])]
    if not only and has_tables():
        uses += [(repository, repository.policy or config.policy) for repository in Repository.objects.all()]
    # One model that fills five lenses is asked once.
    alike: dict[str, list[Reviewer]] = {}
    faults = {}
    for repository, name in uses:
        try:
            policy = staffed_policy(repository, Request(policy=load_policy(name), model=model), config)
        except Refusal as refusal:
            faults[f"policy {name}"] = Health(False, refusal.with_usage)
            continue
        for reviewer in policy.reviewers:
            alike.setdefault(reviewer.model_dump_json(exclude={"name", "lens", "role", "brief"}), []).append(reviewer)
    yield from faults.items()
    with ThreadPoolExecutor(4) as pool:
        checks = [
            (group, None if group[0].remote else pool.submit(check_reviewer, group[0], config))
            for group in alike.values()
        ]
    for group, check in checks:
        names = listed(list(dict.fromkeys(reviewer.name for reviewer in group)))
        yield (
            f"{group[0].model or group[0].kind} ({names})",
            check.result() if check else _account(group[0].remote or ""),
        )


def _account(name: str) -> Health:
    if has_tables() and User.objects.filter(username=name, is_active=True).exists():
        return Health(True, f"The account {name} exists.")
    return Health(
        False, f"There is no account {name}.", f"For a bot: review-ledger token create {name} --role reviewer"
    )
