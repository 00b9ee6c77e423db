"""`show` against a server, beside what it takes Python to import Django's own tools.

python -m tests.benchmarks.client_start
"""

import sys

from tests.benchmarks.figures import cost_of, medians, repository, state
from tests.cli import COMMAND
from tests.hosts import temporary_site
from tests.serving import Server

DJANGO = "import django.core.management, django.db.models, django.http"


def main():
    with temporary_site() as site:
        host, repo = site.host(), repository(site.folder / "shop", files=30, changed=3)
        host("review", repo.path, "--accept")
        token = host("token", "create", "bot", "--repo", repo.path).stdout.strip()
        with Server(host, "--workers", 0) as server:
            env = host.env | {"REVIEW_LEDGER_URL": server.url, "REVIEW_LEDGER_TOKEN": token}
            show, django = medians(
                11,
                lambda: cost_of([*COMMAND, "show", "1"], env=env),
                lambda: cost_of([sys.executable, "-c", DJANGO], env=env),
            )
        detail = f"{show.seconds:.2f} s against {django.seconds:.2f} s"
        state("`show` on a server, against importing Django", show.seconds / django.seconds, 1.5, detail)


if __name__ == "__main__":
    main()
