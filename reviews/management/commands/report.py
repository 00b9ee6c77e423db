import json
from argparse import ArgumentParser
from typing import Any

from reviews.actions.admin.local_user import local_actor
from reviews.analytics.catalogue import TOPICS, Topic, find_topic
from reviews.analytics.figures import Summary, Table
from reviews.analytics.rows import Behind, rows_behind
from reviews.analytics.selection import Selection
from reviews.analytics.summaries import chosen_table, figures_csv, plain_row, summary_document
from reviews.errors import Refusal
from reviews.management.base import LedgerCommand
from reviews.management.exported import write_out
from reviews.management.filters import add_filter_options, selection_of
from reviews.terminal.summary import print_summary


class Command(LedgerCommand):
    help = "Print reports across pull requests, by default for the last 90 days."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="?", metavar="REPORT", help=f"{', '.join(TOPICS)} (default: all)")
        parser.add_argument("--format", choices=["text", "json", "csv"], default="text", type=str.lower)
        parser.add_argument("--json", dest="format", action="store_const", const="json", help="as --format json")
        parser.add_argument("--table", metavar="KEY", help="only this table; CSV has the first by default")
        parser.add_argument("--rows", metavar="FIGURE", help="the rows behind a figure, by its key in the JSON")
        add_filter_options(parser)

    def handle(self, *args: str, **options: Any) -> None:
        actor, form = local_actor(), options["format"]
        if not options["name"] and (form == "csv" or options["table"] or options["rows"]):
            raise Refusal("bad_options", f"CSV, --table and --rows are of one report. Name it: {', '.join(TOPICS)}.")
        topics = [find_topic(options["name"])] if options["name"] else list(TOPICS.values())
        documents = {}
        for position, topic in enumerate(topics):
            selection = selection_of(actor, options, recent=topic.recent)
            summary = topic.summary(selection)
            if options["rows"]:
                return _rows(rows_behind(summary, options["rows"], selection), form)
            if options["table"] or form == "csv":
                summary = Summary([], [chosen_table(summary, options["table"])], summary.notes)
            if form == "json":
                filters = selection.filters_with_zone()
                documents[topic.name] = summary_document(topic.name, filters, summary).model_dump(exclude_defaults=True)
            else:
                print(end="\n\n" if position else "")
                _print(topic, selection, summary, form)
        if documents:
            print(json.dumps(documents[topics[0].name] if options["name"] else documents, indent=2))
        return None


def _print(topic: Topic, selection: Selection, summary: Summary, form: str) -> None:
    if form == "csv":
        write_out(figures_csv(summary.tables[0].columns, summary.tables[0].rows))
    else:
        print_summary(f"{topic.title}: {topic.question}", selection.in_words(), summary)


def _rows(behind: Behind, form: str) -> None:
    if form == "csv":
        write_out(figures_csv(behind.columns, behind.all_rows()))
    elif form == "json":
        print(json.dumps([plain_row(behind.columns, row) for row in behind.all_rows()], indent=2))
    else:
        table = Table("rows", behind.kind.capitalize(), behind.columns, list(behind.all_rows()))
        print_summary(behind.caption, behind.selection.in_words(), Summary([], [table]))
