import shutil
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.contrib.auth.models import User
from django.db import connection

from reviews.actions.opening.request import Request, staffed_policy
from reviews.config import Config, home, load_config
from reviews.errors import Refusal
from reviews.forges.github.health import check_link
from reviews.management.base import LedgerCommand
from reviews.models import GitHubLink, Repository
from reviews.policies import PRESETS, load_policy, policy_files
from reviews.queries.rounds.checkouts import repository_git, this_host
from reviews.reviewers.health import Health, check_reviewer
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.text import listed
from reviews.terminal.screen import Screen

_OLDEST_GIT = (2, 38)
Result = tuple[str, Health]


class Command(LedgerCommand):
    help = "Check the set-up and every configured reviewer, and say how to mend what is wrong.\nExits 0 or 1."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--policy", metavar="NAME-OR-FILE", help="check only this policy's reviewers")
        parser.add_argument("--model", metavar="M", help="check this model too")

    def handle(self, *args: str, **options: Any) -> None:
        results = [("git", _git()), ("ledger", Health(True, f"{connection.vendor}, with its data folder in {home()}."))]
        try:
            config = load_config()
        except Refusal as refusal:
            results.append(("config.toml", Health(False, refusal.message)))
        else:
            results += [*_repositories(), *_github(), *_reviewers(config, options)]
        with Screen() as screen:
            for name, health in results:
                screen.line(("✓ ", "green") if health.ok else ("✗ ", "red"), (name, "bold"), f": {health.message}")
                screen.paragraph(health.remedy, 4, "dim" if health.ok else "yellow")
        sys.stdout.flush()
        sys.exit(0 if all(health.ok for _, health in results) else 1)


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
        yield f"GitHub {link.slug}", check_link(link)


def _reviewers(config: Config, options: dict[str, Any]) -> Iterator[Result]:
    own = [name for name, path in policy_files().items() if path.parent != PRESETS]
    uses = [(Repository(), name) for name in ([options["policy"]] if options["policy"] else [config.policy, *own])]
    if not options["policy"]:
        uses += [(repository, repository.policy or config.policy) for repository in Repository.objects.all()]
    # One model that fills five lenses is asked once.
    alike: dict[str, list[Reviewer]] = {}
    faults = {}
    for repository, name in uses:
        try:
            policy = staffed_policy(repository, Request(policy=load_policy(name), model=options["model"]), config)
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
    if User.objects.filter(username=name, is_active=True).exists():
        return Health(True, f"The account {name} exists.")
    return Health(
        False, f"There is no account {name}.", f"For a bot: review-ledger token create {name} --role reviewer"
    )
