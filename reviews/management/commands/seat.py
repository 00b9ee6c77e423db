from argparse import ArgumentParser
from typing import Any

from reviews.actions.admin.local_user import local_actor
from reviews.actions.decisions.seats import retire_seat, vacate_seat
from reviews.actions.pipeline.artifacts import replace_artifact
from reviews.errors import NotFound
from reviews.management.base import LedgerCommand, add_reason_option, add_repository_option, chosen_repository
from reviews.models import Artifact, Seat
from reviews.queries.lookup import find_seat
from reviews.queries.seats.dossier import Dossier, dossier
from reviews.rules.record import phrases
from reviews.rules.text import listed
from reviews.terminal.round import SEVERITY_STYLES
from reviews.terminal.screen import Screen


class Command(LedgerCommand):
    help = "Show a seat's dossier, retire the seat, mark it vacant, or replace one of its artifacts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        helps = {
            "show": "its verdicts, and what became of each finding",
            "retire": "start a new generation, which inherits the dossier",
            "vacate": "say that earlier rounds cannot be rebuilt",
            "replace": "say that one branch or pull request takes the place of another",
        }
        for name, help in helps.items():
            action = actions.add_parser(name, help=help)
            action.add_argument("seat", metavar="SEAT", help="such as review/970")
            add_repository_option(action)
            if name == "show":
                action.add_argument("--json", action="store_true", help="print the whole dossier as JSON")
            else:
                add_reason_option(action, required=True)
        actions.choices["replace"].add_argument("old", metavar="OLD")
        actions.choices["replace"].add_argument("new", metavar="NEW")

    def handle(self, *args: str, **options: Any) -> None:
        actor = local_actor()
        seat = find_seat(chosen_repository(actor, options["repo"]), options["seat"])
        match options["action"]:
            case "show" if options["json"]:
                print(dossier(seat).model_dump_json(indent=2))
            case "show":
                _print(dossier(seat))
            case "retire":
                print(f"Retired. The seat is now {retire_seat(actor, seat, options['reason']).key}.")
            case "vacate":
                vacate_seat(actor, seat, options["reason"])
                print(f"{seat.key} is vacant, so its next round reads everything.")
            case "replace":
                replace_artifact(
                    actor, _artifact(seat, options["old"]), _artifact(seat, options["new"]), options["reason"]
                )
                print("Replaced. The next round reads everything, and audits the findings of both.")


def _artifact(seat: Seat, name: str) -> Artifact:
    artifacts = {artifact.name: artifact for artifact in seat.artifacts.all()}
    if name not in artifacts:
        raise NotFound(
            "unknown_artifact", f"{seat.key} has not reviewed '{name}'. It has {listed(list(artifacts), 25)}."
        )
    return artifacts[name]


def _print(held: Dossier) -> None:
    with Screen() as screen:
        screen.line((f"Dossier of {held.seat}", "bold"), f" in {held.repository}")
        for label, acts in (("retired a generation", held.retirements), ("marked it vacant", held.vacancies)):
            for act in acts:
                screen.paragraph(f"{act.by} {label}: {act.reason}")
        screen.heading("Verdicts")
        screen.table(
            [
                f"round {v.round}",
                f"id {v.round_id}",
                v.seat,
                v.head[:10],
                v.outcome + (f", overridden by {v.override.by}" if v.override else ""),
            ]
            for v in held.verdicts
        )
        screen.heading("Findings")
        for finding in held.findings:
            severity = (finding.severity, SEVERITY_STYLES[finding.severity])
            screen.line("  ", (finding.id, "bold"), "  ", severity, f"  {finding.title}")
            screen.paragraph(
                f"{phrases.place(finding)} · {finding.disposition or 'no disposition'} · {finding.status}", 6, "dim"
            )
            for claim in finding.resolutions:
                screen.paragraph(f"{claim.by}: {claim.kind} {claim.revision[:10]} {claim.reason}", 6)
            for answer in finding.audits:
                screen.paragraph(f"Audit in round id {answer.round_id}: {answer.status}. {answer.note}", 6)
