"""`review --staged` and `review --dirty`."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from ledger.cli.terminal.screen import Screen, print_json
from reviews import preview as previews
from reviews.actions.opening.request import GivenReport, Request
from reviews.config import load_config, typed_path
from reviews.errors import Refusal
from reviews.rules.record.phrases import place
from reviews.rules.text import counted, listed
from reviews.rules.vocabulary import Route
from reviews.sources.checkout import find_checkout
from reviews.sources.uncommitted import uncommitted


def preview(options: Namespace, asked: dict[str, Any]) -> int:
    if options.head or options.criteria or not typed_path(options.path).is_dir():
        raise Refusal("bad_options", "A preview is of a checkout's uncommitted work. It takes no --head or --criteria.")
    config, checkout = load_config(), find_checkout(typed_path(options.path))
    request = replace(Request(**asked), reports=[GivenReport(*report) for report in asked["reports"]])
    with uncommitted(checkout, config.limits, staged=options.staged, base=options.base) as change:
        found = previews.preview(change, checkout.name, checkout.top, request, config) if change else None
    result = found or previews.Preview([], [], [])
    if options.json:
        findings = [finding.model_dump(mode="json") for finding in result.findings]
        print_json(result._asdict() | {"blocks": result.blocks, "findings": findings})
    elif found:
        _print(found)
    else:
        print("Nothing is staged." if options.staged else "There is no uncommitted work.")
    return int(result.blocks)


def _print(found: previews.Preview) -> None:
    with Screen() as screen:
        for finding in (finding for finding in found.findings if finding.proposed is not Route.DROP):
            blocks = finding.proposed is Route.FEATURE
            screen.line((f"{finding.severity} ", "red" if blocks else "dim"), f"{place(finding)} ", finding.title)
            for text in (finding.detail, finding.fix and f"Fix: {finding.fix}") if blocks else ():
                screen.paragraph(text, style="dim")
        for gap in found.gaps:
            screen.paragraph(gap, indent=0, style="red")
        if found.left_out:
            screen.line((f"Only a round has {listed(found.left_out)}.", "dim"))
        said = "This would not be approved." if found.blocks else "Nothing here would block."
        screen.line((said, "bold"), f" A preview with {counted(len(found.findings), 'finding')}; no round was spent.")
