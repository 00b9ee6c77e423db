"""Show a seat's dossier, retire the seat, mark it vacant, or replace one of its artifacts."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ledger.cli import backend
from ledger.cli.options import add_reason_option, add_repository_option
from ledger.cli.terminal.round import SEVERITY_STYLES
from ledger.cli.terminal.screen import Screen, print_json, say
from reviews.rules import labels
from reviews.rules.record import phrases
from reviews.rules.record.record import FindingRecord


def add_arguments(parser: ArgumentParser) -> None:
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


def run(options: Namespace) -> None:
    seat = options.repo, options.seat
    match options.action:
        case "show":
            (print_json if options.json else _print)(backend.seats.dossier(*seat))
        case "retire":
            say(f"Retired. The seat is now {backend.seats.retire(*seat, options.reason)}.")
        case "vacate":
            say(f"{backend.seats.vacate(*seat, options.reason)} is vacant, so its next round reads everything.")
        case "replace":
            backend.seats.replace(*seat, options.old, options.new, options.reason)
            say("Replaced. The next round reads everything, and audits the findings of both.")


def _print(dossier: dict[str, Any]) -> None:
    with Screen() as screen:
        screen.line((f"Dossier of {dossier['seat']}", "bold"), f" in {dossier['repository']}")
        for label, acts in (("retired a generation", "retirements"), ("marked it vacant", "vacancies")):
            for act in dossier[acts]:
                screen.paragraph(f"{act['by']} {label}: {act['reason']}")
        screen.heading("Verdicts")
        screen.table(map(_verdict, dossier["verdicts"]))
        screen.heading("Findings")
        for one in dossier["findings"]:
            finding = FindingRecord.model_construct(**one)
            severity = (finding.severity, SEVERITY_STYLES[finding.severity])
            screen.line("  ", (finding.id, "bold"), "  ", severity, f"  {finding.title}")
            facts = [phrases.place(finding), labels.ROUTES.get(one["disposition"]), labels.STATUSES[one["status"]]]
            screen.paragraph(" · ".join(filter(None, facts)), 6, "dim")
            for claim in one["resolutions"]:
                screen.paragraph("{by}: {kind} {revision:.10} {reason}".format_map(claim), 6)
            for answer in one["audits"]:
                screen.paragraph("Audit in round id {round_id}: {status}. {note}".format_map(answer), 6)


def _verdict(one: dict[str, Any]) -> list[str]:
    outcome = one["outcome"].replace("_", " ") + (f", overridden by {one['override']['by']}" if one["override"] else "")
    return [f"round {one['round']}", f"id {one['round_id']}", one["seat"], one["head"][:10], outcome]
