"""What must hold after a run. Each check yields a sentence for every breach."""

import json
import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from tests.faults.traffic import OUTCOMES


def broken_by_rounds(errands):
    from reviews.models import Assignment, Round

    for errand in errands:
        name = f"Ticket {errand.ticket} ({errand.policy})"
        yield from (f"{name}: {surprise}" for surprise in errand.surprises)
        rounds = list(Round.objects.filter(ticket__number=errand.ticket))
        if [round.pk for round in rounds] != [errand.round]:
            yield f"{name} was promised round {errand.round}, and has {[round.pk for round in rounds]}."
            continue
        (round,) = rounds
        endings = [round.verdicts.count(), round.seals.count(), round.events.filter(kind="verdict").count()]
        if (round.state, endings) != ("closed", [1, 1, 1]):
            yield f"{name} is {round.state}, with {endings} verdicts, seals and verdict events."
        gave_up = round.assignments.filter(cause__startswith="Its worker died").exists()
        if not round.outcome == errand.outcome == ("escalated" if gave_up else OUTCOMES[errand.policy]):
            causes = list(round.assignments.values_list("reviewer", "state", "cause"))
            yield f"{name} ended '{round.outcome}', and its bot was told '{errand.outcome}': {causes}"
        if Assignment.objects.filter(pk__in=errand.acknowledged_reports).exclude(state="reported").exists():
            yield f"{name} lost a report that was acknowledged."


def starts_in(runs):
    """Each reviewer's runs on each ticket, in order."""
    starts = defaultdict(list)
    for line in runs.read_text().splitlines():
        _, ticket, reviewer, run = line.split()
        starts[int(ticket), reviewer].append(run)
    return starts


def broken_by_reviewers(starts):
    from reviews.models import Assignment

    finished = Assignment.objects.filter(state="reported", account="")
    for ticket, reviewer, raw in finished.values_list("round__ticket__number", "reviewer", "report__raw__text"):
        if json.loads(raw)["summary"].split()[-1] != starts[ticket, reviewer][-1]:
            yield f"Ticket {ticket}: {reviewer} was started again after the run that reported."


def left_behind(site):
    """Every process of a site works in its folder or names it."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            command = (process / "cmdline").read_text(errors="replace").replace("\0", " ")
            if str(site.folder) in command + os.readlink(process / "cwd"):
                yield f"Process {process.name} is left: {command[:120]}"
    yield from (f"{path} is left." for path in site.folder.glob("*/scratch/review-ledger-*"))
