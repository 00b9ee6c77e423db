"""What ten times the change costs a whole `review`, and ten times the repository with the same change.

    python -m tests.benchmarks.change_size

The model answers at once. Each figure is the median of three.
"""

from functools import partial

from tests.benchmarks.figures import medians, repository, review_cost, state
from tests.hosts import temporary_site
from tests.model_servers import ModelServer

CASES = {
    "a change of 3,000 files against 300": (12, (3_000, 300), (3_000, 3_000)),
    "a repository of 20,000 files against 2,000": (2, (2_000, 3), (20_000, 3)),
}


def main():
    with temporary_site() as site, ModelServer() as server:
        host = site.host()
        host.env |= server.environment | {"OPENAI_API_KEY": "none"}
        host("repo", "add", "--name", "so-that-the-ledger-exists")
        for case, (target, *sizes) in CASES.items():
            repos = [repository(site.folder / f"shop-{all}-{some}", files=all, changed=some) for all, some in sizes]
            for reviewers, options in (("builtins", []), ("a model", ["--model", "openai:instant"])):
                small, large = medians(3, *(partial(review_cost, host, repo, "--accept", *options) for repo in repos))
                detail = f"{large.seconds:.2f} s against {small.seconds:.2f} s; {large.mebibytes:.0f} MiB"
                state(f"{case}, {reviewers}", large.seconds / small.seconds, target, detail)


if __name__ == "__main__":
    main()
