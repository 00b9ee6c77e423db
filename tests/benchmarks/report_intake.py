"""A report of 10,000 observations, from PUT to commit, against a bare bulk insert of the same rows.

    python -m tests.benchmarks.report_intake

On a new SQLite ledger, or on the empty database of DATABASE_URL. Each figure is the least of 7, taken in turns.
"""

import os
import tempfile
import time
from pathlib import Path

from tests.benchmarks.figures import state
from tests.benchmarks.history import DIFF, set_up
from tests.benchmarks.reports import native

OBSERVATIONS, TURNS = 10_000, 7


def timed(work):
    start, cpu = time.monotonic(), time.process_time()
    work()
    return time.monotonic() - start, time.process_time() - cpu


def measure(home):
    from django.db import transaction
    from django.test import Client

    from reviews.access import Actor
    from reviews.actions.admin.repositories import add_repository
    from reviews.actions.admin.tokens import Scope, create_bot_token
    from reviews.models import Observation, Report
    from reviews.rules.vocabulary import ActorKind

    (home / "policies").mkdir()
    (home / "policies" / "bots.toml").write_text('[[reviewers]]\nname = "a"\nremote = "bot"\n')
    admin = Actor("admin", kind=ActorKind.PERSON, is_admin=True)
    token = create_bot_token(admin, "bot", Scope(add_repository(admin, "shop")))
    client = Client(headers={"Authorization": f"Bearer {token}", "Host": "localhost"})
    text = native(OBSERVATIONS)

    def turn(ticket):
        asked = {"repository": "shop", "ticket": ticket, "policy": "bots", "diff": DIFF}
        (assignment,) = client.post("/api/v1/rounds/", asked, "application/json").json()["assignments"]
        taken = timed(lambda: client.put(f"/api/v1/assignments/{assignment['id']}/report/", text, "application/json"))
        report = Report.objects.get(assignments=assignment["id"])
        rows = list(report.observations.values_list("index", "body"))
        assert len(rows) == OBSERVATIONS

        @transaction.atomic
        def insert():
            Observation.objects.bulk_create([Observation(report=report, index=n, body=b) for n, b in rows], 2_000)

        return (*taken, *timed(insert))

    api, api_cpu, bare, bare_cpu = map(min, zip(*map(turn, range(1, TURNS + 1)), strict=True))
    state("A report through the API", api / bare, 6, f"{api:.2f} s against {bare:.2f} s")
    state("The same, in this process's CPU time", api_cpu / bare_cpu, 6, f"{api_cpu:.2f} s against {bare_cpu:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["REVIEW_LEDGER_HOME"] = folder
        set_up()
        measure(Path(folder))
