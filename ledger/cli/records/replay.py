"""Decide past rounds again, as they were or under another policy, threshold or panel."""

from argparse import ArgumentParser, Namespace

from ledger.cli import backend
from ledger.cli.files import read_named
from ledger.cli.options import add_filter_options, given_filters
from ledger.cli.terminal.screen import Screen, print_json
from ledger.cli.terminal.summary import print_summary
from reviews.analytics.figures import Summary
from reviews.analytics.summaries import summary_document
from reviews.errors import Conflict, NotFound, Refusal
from reviews.formats.proof import Export
from reviews.policies import load_policy
from reviews.rules.deciding.counterfactual import Variation
from reviews.rules.deciding.replay import Replayed, differences, replay, what_if
from reviews.rules.record.record import RoundRecord
from reviews.rules.values import suggestion
from reviews.rules.vocabulary import IMPORTED, RoundState


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("record", nargs="?", metavar="ROUND-ID or FILE", help="default: the last 90 days' rounds")
    parser.add_argument("--json", action="store_true")
    group = parser.add_argument_group("what if")
    group.add_argument("--policy", dest="other_policy", metavar="NAME or FILE")
    group.add_argument("--threshold", type=int, choices=range(1, 11), metavar="1-10", help="of confidence")
    group.add_argument("--without", action="append", default=[], metavar="REVIEWER", help="may be repeated")
    group.add_argument("--counting", action="append", default=[], metavar="REVIEWER", help="one that is on trial")
    add_filter_options(parser, policy="--ran-under")


def run(options: Namespace) -> int:
    named, as_json, filters = options.record, options.json, given_filters(options)
    policy = load_policy(options.other_policy) if options.other_policy else None
    variation = Variation(policy, options.threshold, tuple(options.without), tuple(options.counting))
    if named is None:
        differs = _many(*backend.records.replay(filters, options.time_zone, variation), variation, as_json)
    elif filters:
        raise Refusal("bad_options", "Name a round or a file, or choose rounds by filters, but not both.")
    elif named.isdecimal():
        differs = _one(RoundRecord.model_validate(backend.rounds.record(int(named[:30]))), variation, as_json)
    elif (export := _read_export(named)).holds_rounds:
        closed = [r for r in export.records if r.state is RoundState.CLOSED and r.policy.name != IMPORTED]
        scope = f"{named}: {len(closed):,} of its {len(export.records):,} rounds have a verdict to replay"
        backend.connect("go on")
        differs = _many(backend.records.replay_records(closed, variation), scope, variation, as_json)
    else:
        differs = _one(export.records[0], variation, as_json)
    return 1 if differs and not variation else 0


def _many(summary: Summary, scope: str, variation: Variation, as_json: bool) -> bool:
    if as_json:
        document = summary_document("replay", {"rounds": scope, "variation": str(variation)}, summary)
        print_json(document.model_dump(mode="json", exclude_defaults=True))
    else:
        print_summary(f"Rounds replayed {variation}", scope, summary)
    return bool(summary.tables[0].rows)


def _one(record: RoundRecord, variation: Variation, as_json: bool) -> bool:
    if not record.outcome or record.policy.name == IMPORTED:
        cause = "it was imported, and no policy decided it" if record.outcome else f"its state is {record.state}"
        raise Conflict("no_verdict", f"Round {record.id} has no verdict to replay: {cause}.")
    names = list(dict.fromkeys(a.reviewer for a in record.assignments))
    for name in (*variation.without, *variation.counting):
        if name not in names:
            raise NotFound("unknown_reviewer", f"Round {record.id} had no reviewer '{name}'.{suggestion(name, names)}")
    result = what_if(record, variation) if variation else Replayed(replay(record), [], [])
    found = differences(record, result.verdict)
    if as_json:
        about = {"id": record.id, "stored": record.outcome, "differences": found}
        lists = {"lacking": result.lacking, "rerouted": result.rerouted}
        print_json(about | result.verdict.model_dump(mode="json") | lists)
        return bool(found)
    with Screen() as screen:
        screen.line(f"Round {record.id} ({record.seat}) was ", (record.outcome, "bold"), ".")
        if result.lacking:
            screen.paragraph(
                f"It cannot be told {variation}. That would need {'; '.join(result.lacking)}.", 0, "yellow"
            )
        how = "On the reports that exist" if result.lacking else f"Replayed {variation}" if variation else "Replayed"
        screen.line(f"{how}: ", (result.verdict.outcome, "bold"))
        for line in (*(reason.message for reason in result.verdict.reasons), *result.rerouted):
            screen.paragraph(line, bullet="- ")
        if not variation:
            screen.line(
                f"That is NOT the stored verdict ({'; '.join(found)})." if found else "That is the stored verdict."
            )
    return bool(found)


def _read_export(name: str) -> Export:
    text = read_named(name)
    try:
        return Export(text)
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{name}: {refusal}") from None
