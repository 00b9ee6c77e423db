"""The pages of a round with 2,000 findings and a 20,000-line diff, against one with 50 findings and 500 lines.

    python -m tests.benchmarks.large_round

Both rounds go through the real pipeline. Each figure is the median CPU time of 15 requests, taken in turns.
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks.figures import state
from tests.benchmarks.history import set_up
from tests.repos import Repo

TURNS = 15
WAITING = ["", "triage/", "triage/{appearance}/", "changes/", "changes/file/?path=part0.py"]


def waiting_round(desk, files):
    """Each file has 500 lines and 50 findings."""
    from tests.desk import numbered, report, seen

    desk.ticket += 1
    desk.repo.switch("main")
    desk.repo.branch(f"files-{files}")
    desk.repo.commit({f"part{n}.py": numbered(500) for n in range(files)})
    places = [(f"part{n}.py", line) for n in range(files) for line in range(5, 500, 10)]
    said = {"detail": "The value is **never** checked, so `fetch` can hang.", "fix": "Check it."}
    desk.say("a", report(*(seen(f"Fault {n}", at, "major", path, **said) for n, (path, at) in enumerate(places))))
    round = desk.round(desk.review(accept=False))
    assert round.appearances.count() == len(places)
    return round


def compare(client, label, urls):
    def cpu(url):
        start = time.process_time()
        assert client.get(url).status_code == 200, url
        return time.process_time() - start

    small, large = map(statistics.median, zip(*([cpu(url) for url in urls] for _ in range(TURNS)), strict=True))
    state(label, large / small, 1.5, f"{large * 1000:.0f} ms against {small * 1000:.0f} ms")


def main(folder):
    os.environ["REVIEW_LEDGER_HOME"] = str(folder)
    os.environ.pop("DATABASE_URL", None)
    set_up()
    from django.contrib.auth.models import User
    from django.test import Client

    from tests.desk import Desk

    desk, client = Desk(Repo(folder / "shop"), folder), Client(headers={"host": "localhost"})
    client.force_login(User.objects.get(pk=desk.lead.user_id))
    rounds = [waiting_round(desk, files) for files in (1, 40)]
    for page in WAITING:
        ends = [page.format(appearance=round.appearances.first().pk) for round in rounds]
        urls = [f"/rounds/{round.pk}/{end}" for round, end in zip(rounds, ends, strict=True)]
        compare(client, f"waiting: /rounds/ID/{page}", urls)
    for round in rounds:
        desk.triage(round)
    compare(client, "closed: /rounds/ID/", [f"/rounds/{round.pk}/" for round in rounds])
    compare(client, "closed: its ticket", [f"/repositories/shop/tickets/{round.ticket.number}/" for round in rounds])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
