"""Print reports across pull requests, by default for the last 90 days."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ledger.cli import backend
from ledger.cli.options import add_filter_options, given_filters
from ledger.cli.terminal.screen import print_json, write_out
from ledger.cli.terminal.summary import print_summary
from reviews.analytics.figures import Summary
from reviews.analytics.summaries import chosen_table, figures_csv, plain_row, summary_document
from reviews.errors import Refusal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="REPORT", help="such as backlog, dismissed or access (default: all)")
    parser.add_argument("--format", choices=["text", "json", "csv"], default="text", type=str.lower)
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="as --format json")
    parser.add_argument("--table", metavar="KEY", help="only this table; CSV has one")
    parser.add_argument("--rows", metavar="FIGURE", help="the rows behind a figure, by its key in the JSON")
    add_filter_options(parser)


def run(options: Namespace) -> None:
    form, names = options.format, backend.records.report_names()
    if not options.name and (form == "csv" or options.table or options.rows):
        raise Refusal("bad_options", f"CSV, --table and --rows are of one report. Name it: {', '.join(names)}.")
    documents: dict[str, Any] = {}
    for position, name in enumerate([options.name] if options.name else names):
        report = backend.records.report(name, given_filters(options), options.time_zone, options.rows)
        summary = report.summary
        if (options.table or form == "csv") and not options.rows:
            summary = Summary([], [chosen_table(summary, options.table)], summary.notes)
        if form == "csv":
            write_out(figures_csv(summary.tables[0].columns, summary.tables[0].rows))
        elif form == "text":
            print(end="\n\n" if position else "")
            print_summary(report.title, report.scope, summary)
        elif options.rows:
            documents[name] = [plain_row(summary.tables[0].columns, row) for row in summary.tables[0].rows]
        else:
            documents[name] = summary_document(report.name, report.filters, summary).model_dump(exclude_defaults=True)
    if documents:
        print_json(documents[options.name] if options.name else documents)
