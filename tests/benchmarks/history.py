"""Fills a ledger with a long made-up history, for benchmarks.

    REVIEW_LEDGER_HOME=FOLDER python -m tests.benchmarks.history 100000 [--no-journal]

The actions would take hours over a million findings, so this writes the rows that they would write. They are
journalled and the ledger verifies, but no round is sealed: a record is built from its rows when it is asked for.
"""

import argparse
import json
import os
import random
import time
from collections import defaultdict
from datetime import timedelta

import django

REPOSITORIES = ("history-a", "history-b", "history-c")
REVIEWERS = ("security", "correctness", "tests", "style")
CATEGORIES = {"correctness": 40, "style": 25, "tests": 20, "performance": 10, "security": 5}
SEVERITIES = {"blocker": 2, "major": 13, "minor": 50, "nit": 35}
DIFF = "--- a/app.py\n+++ b/app.py\n@@ -1,2 +1,2 @@\n-price = 1\n+price = fetch()\n total = price\n"


def set_up():
    """For a script: Django, on the ledger of REVIEW_LEDGER_HOME or DATABASE_URL."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "ledger.settings"
    django.setup()
    from ledger.database import prepare_database

    prepare_database()


def seed_history(findings, *, days=3 * 365, per_round=10, journal=True):
    """About this many findings in three repositories, spread evenly up to now. Gives the repositories."""
    from django.db import transaction
    from django.utils import timezone

    from reviews.access import LEDGER
    from reviews.actions.admin.repositories import add_repository
    from reviews.models import FeedEnd

    repositories = [add_repository(LEDGER, name, sample=True) for name in REPOSITORIES]
    rows, now = _Rows(journal), timezone.now() - timedelta(hours=3)
    story = _Story(rows, per_round)
    while story.findings < findings:
        with transaction.atomic():
            for _ in range(200):
                if story.findings < findings:
                    repository = story.chance.choice(repositories)
                    story.change(repository, now - timedelta(days=days * (1 - story.findings / findings)))
            rows.flush()
    rows.reset_sequences()
    FeedEnd.objects.update_or_create(pk=1, defaults={"position": story.events})
    return repositories


class _Rows:
    """Inserts without making model instances, which would take most of the time."""

    def __init__(self, journal):
        from django.db.models import Max

        from reviews.models.guards import fact_models

        self.journal, self.repository, self.at = journal, None, None
        self.models = {model.__name__: model for model in fact_models()}
        self.last = {name: model.objects.aggregate(id=Max("id"))["id"] or 0 for name, model in self.models.items()}
        self.defaults = {
            name: {field.attname: field.get_default() for field in model._meta.concrete_fields}
            for name, model in self.models.items()
        }
        self.pending, self.digests = defaultdict(list), defaultdict(lambda: defaultdict(dict))

    def add(self, model, /, **values):
        from reviews.models.base import row_digest

        self.last[model] = pk = self.last[model] + 1
        row = {**self.defaults[model], "id": pk, "created_at": self.at, **values}
        self.pending[model].append(row)
        if self.journal:
            recorded = {column: row[column] for column in self.models[model].recorded_columns()}
            self.digests[self.repository][model.lower()][str(pk)] = row_digest(recorded)
        return pk

    def flush(self):
        from functools import cache

        from django.db import connection

        from reviews.access import LEDGER
        from reviews.actions.journal import Journal

        adapters = {
            "DateTimeField": cache(connection.ops.adapt_datetimefield_value),
            "JSONField": lambda value: None if value is None else json.dumps(value),
        }
        for name, rows in self.pending.items():
            meta = self.models[name]._meta
            for field in meta.concrete_fields:
                for row in rows if (adapt := adapters.get(field.get_internal_type())) else ():
                    row[field.attname] = adapt(row[field.attname])
            columns = ", ".join(f'"{field.column}"' for field in meta.concrete_fields)
            insert = f"INSERT INTO {meta.db_table} ({columns}) VALUES ({', '.join(['%s'] * len(rows[0]))})"
            with connection.cursor() as cursor:
                cursor.executemany(insert, [tuple(row.values()) for row in rows])
        for repository, digests in self.digests.items():
            journal = Journal(repository, LEDGER, "seed_history")
            journal._rows = digests
            journal.append()
        self.pending.clear()
        self.digests.clear()

    def reset_sequences(self):
        from django.core.management.color import no_style
        from django.db import connection

        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), list(self.models.values())):
                cursor.execute(statement)
            if connection.vendor == "postgresql":
                cursor.execute("ANALYZE")  # as autovacuum would have, over the years


class _Story:
    """Each change has one to three rounds, and nine in ten are merged."""

    def __init__(self, rows, per_round):
        from reviews.rules.policy.policy import Policy
        from reviews.rules.record.opening import Opening
        from reviews.rules.record.packet import Packet
        from reviews.rules.text import digest

        self.rows, self.add, self.per_round = rows, rows.add, per_round
        self.chance, self.findings, self.tickets, self.events = random.Random(7), 0, 0, 0
        panel = [{"name": name, "remote": name} for name in REVIEWERS]
        texts = {
            "policy": Policy(name="panel", triage=True, reviewers=panel).model_dump_json(exclude_defaults=True),
            "opening": Opening(title="Fetch the price").model_dump_json(exclude_defaults=True),
            "packet": Packet(diff=digest(DIFF)).model_dump_json(exclude_defaults=True),
            "diff": DIFF,
            "raw": '{"findings": []}',
        }
        self.texts = {name: {"digest": digest(text), "text": text} for name, text in texts.items()}

    def change(self, repository, at):
        add, chance = self.add, self.chance
        self.rows.repository, self.rows.at = repository, at
        self.tickets += 1
        self.ticket = ticket = add("Ticket", repository_id=repository.pk, number=self.tickets)
        self.blobs = {name: add("Blob", ticket_id=ticket, **blob) for name, blob in self.texts.items()}
        self.seat = add("Seat", ticket_id=ticket, surface="review")
        heads = [f"{chance.getrandbits(160):040x}" for _ in range(chance.choice((1, 1, 2, 2, 3)))]
        merged, named = chance.random() < 0.9, {"kind": "pull_request", "name": f"#{self.tickets}"}
        artifact = add("Artifact", seat_id=self.seat, head=heads[-1], state="merged" if merged else "open", **named)
        own = {"repository_id": repository.pk, "title": f"Change {self.tickets}", "author": f"author-{ticket % 40}"}
        placed = {"ticket_id": ticket, "seat_id": self.seat, "generation_id": add("Generation", seat_id=self.seat)}
        owed, self.work_items = [], 0
        for number, head in enumerate(heads, 1):
            self.rows.at = at + timedelta(minutes=30 * number)
            revision = add("Revision", artifact_id=artifact, head=head, diff_id=self.blobs["diff"], fingerprint=head)
            columns = own | placed | {"artifact_id": artifact, "revision_id": revision, "inputs": head}
            blocks = number < len(heads) or chance.random() < 0.05
            self.is_last_round = number == len(heads)
            round, outcome, owed = self.round(number, columns, blocks, owed)
        if merged:
            facts = {"round_id": round, "outcome": outcome, "stale": chance.random() < 0.03, "head": heads[-1]}
            blockers = [appearance for _, appearance, severity in owed if severity == "blocker"]
            by = {"merged_by": f"lead-{ticket % 5}", "merged_at": self.rows.at, "recorded_by": "ledger"}
            add("Merge", open_blockers=blockers, **own, **named, **facts, **by)

    def round(self, number, columns, blocks, owed):
        add, chance, at = self.add, self.chance, self.rows.at
        down = chance.choice(REVIEWERS) if chance.random() < 0.03 else None
        outcome = "escalated" if down else "changes_requested" if blocks else "approved"
        verdict = {"outcome": outcome, "integrity": "degraded" if down else "complete"}
        blobs = {f"{name}_blob_id": self.blobs[name] for name in ("policy", "opening", "packet")}
        done = {"state": "closed", "review_closed": True, "closed_at": at, "seconds": 60.0, "opened_by": "ledger"}
        named = {"number": number, "id_prefix": f"i{number}", "policy_name": "panel"}
        round = add("Round", author_names=f"\n{columns['author']}\n", **named, **columns, **blobs, **done, **verdict)
        body = verdict | {"reasons": [{"rule": "seeded", "message": "Made up for a benchmark."}]}
        add("Verdict", round_id=round, outcome=outcome, body=json.dumps(body))
        for kind, data in (("round_opened", {}), ("verdict", {"outcome": outcome})):
            self.events += 1
            add(
                "Event",
                repository_id=columns["repository_id"],
                round_id=round,
                kind=kind,
                data=data,
                position=self.events,
            )
        panel = []
        for reviewer in REVIEWERS:
            usage = {"input_tokens": 9_000, "output_tokens": 700, "cost": chance.randint(1, 40) / 100}
            report = None if reviewer == down else add("Report", raw_id=self.blobs["raw"], body="{}", **usage)
            job = {"role": "reviewer", "kind": "remote", "stage": "review", "packet_blob_id": self.blobs["packet"]}
            ran = {"started_at": at, "ended_at": at + timedelta(seconds=chance.randint(5, 60)), "joined": bool(report)}
            state = {"state": "reported" if report else "failed", "report_id": report}
            assignment = add("Assignment", round_id=round, reviewer=reviewer, **job, **ran, **state)
            panel += [(reviewer, assignment, report)] if report else []
        for finding, _, _ in owed:
            add("Audit", round_id=round, finding_id=finding, accepted=True, status="accepted")
        count = chance.randint(1, 2 * self.per_round - 1)
        raised = [self.finding(round, number, n, columns["revision_id"], panel, blocks) for n in range(1, count + 1)]
        return round, outcome, [one for one in raised if one]

    def finding(self, round, number, serial, revision, panel, blocks):
        add, chance = self.add, self.chance
        self.findings += 1
        severity = "major" if blocks and serial == 1 else chance.choices([*SEVERITIES], [*SEVERITIES.values()])[0]
        serious = severity in ("blocker", "major")
        proposed = ("feature" if blocks else "ticket") if serious else "inline_fix"
        route = proposed if serious else chance.choices(("inline_fix", "drop", "defer"), (60, 38, 2))[0]
        seen = {
            "title": f"Finding {self.findings} has a title of a usual length",
            "path": f"src/part{int(chance.paretovariate(0.5)) % 2_000}.py",
            "line": chance.randint(1, 400),
            "severity": severity,
            "category": chance.choices([*CATEGORIES], [*CATEGORIES.values()])[0],
        }
        raisers = chance.sample(panel, chance.choice((1, 1, 1, 1, 2, 2)))
        key = {"prefix": f"i{number}", "serial": serial, "key": f"i{number}-F{serial}"}
        finding = add("Finding", seat_id=self.seat, round_id=round, **key)
        traits = json.dumps({"raised_by": [reviewer for reviewer, _, _ in raisers]})
        joined = {"in_scope": proposed != "ticket", "agreement": len(raisers), "traits": traits}
        joined["alert"] = (severity, seen["category"]) == ("blocker", "security")
        appearance = add("Appearance", round_id=round, finding_id=finding, revision_id=revision, **joined, **seen)
        body = json.dumps(seen | {"index": serial})
        for position, (_, assignment, report) in enumerate(raisers):
            observation = add("Observation", report_id=report, index=serial, body=body)
            add(
                "Source",
                appearance_id=appearance,
                observation_id=observation,
                assignment_id=assignment,
                position=position,
            )
            if position == 0 and joined["alert"]:
                said = {name: seen[name] for name in ("title", "path", "line")}
                said["is_open"] = route == "feature" and self.is_last_round
                add(
                    "Alert",
                    seat_id=self.seat,
                    round_id=round,
                    observation_id=observation,
                    reviewer=raisers[0][0],
                    **said,
                )
        add("Proposal", appearance_id=appearance, route=proposed, reason=f"A {severity} in scope.", rank=serial)
        add("Disposition", appearance_id=appearance, route=route, by_person=True, actor="lead")
        if route == "feature":
            self.work_items += 1
            item = {"number": self.work_items, "title": seen["title"], "parent": f"ticket {self.tickets}"}
            add("WorkItem", ticket_id=self.ticket, round_id=round, finding_id=finding, **item)
        return (finding, appearance, severity) if route in ("feature", "inline_fix") else None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("findings", type=int)
    parser.add_argument("--no-journal", action="store_true", help="twice as fast, but the ledger will not verify")
    options = parser.parse_args()
    if not (os.environ.get("REVIEW_LEDGER_HOME") or os.environ.get("DATABASE_URL")):
        parser.error("set REVIEW_LEDGER_HOME to a scratch folder: nothing can be deleted from a ledger")
    set_up()
    started = time.process_time()
    seed_history(options.findings, journal=not options.no_journal)
    print(f"Seeded {options.findings:,} findings in {time.process_time() - started:.0f} s of CPU time.")
