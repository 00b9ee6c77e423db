"""Join report files and print the batch. Needs no database and no repository."""

import json
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from pathlib import Path, PureWindowsPath

from ledger.cli.terminal.screen import mask, note
from reviews.config import load_config
from reviews.errors import TooLarge
from reviews.formats.joined import Batch, as_json, as_lines
from reviews.formats.reports import read_report_file
from reviews.rules.changes.paths import PathMapper, plain_path
from reviews.rules.limits import Limits
from reviews.rules.matching.join import Claim, join
from reviews.rules.record.report import Report
from reviews.rules.text import clean, listed


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a report, in any format that is read")
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def run(options: Namespace) -> None:
    reports = _read(options.files, load_config().limits)
    paths = _common_paths(
        {seen.path for _, report in reports for seen in (*report.findings, *report.dissents) if seen.path}
    )
    claims, origins = [], list[tuple[str, int]]()
    for file, report in reports:
        for seen in report.findings:
            # One count through all the files keeps apart the observations of a reviewer with several.
            update = {"index": len(origins), "path": seen.path and paths[seen.path]}
            claims.append(Claim(report.reviewer, seen.model_copy(update=update)))
            origins.append((file, seen.index))
    against = [
        Claim(report.reviewer, seen.model_copy(update={"path": seen.path and paths[seen.path]}))
        for _, report in reports
        for seen in report.dissents
    ]
    batch = Batch(reports, join(claims), origins, against)
    print(mask(json.dumps(as_json(batch)) if options.json else "\n".join(as_lines(batch))))


def _read(files: list[Path], limits: Limits) -> list[tuple[str, Report]]:
    """Files that share a reviewer's name are that one reviewer's, and a copy of a report adds nothing."""
    reviewers: dict[str, dict[str, tuple[str, Report]]] = defaultdict(dict)
    for path in sorted(files):
        raw, report = read_report_file(path, limits)
        file = clean(str(path))
        if same := reviewers[report.reviewer].get(raw):
            note(f"Note: {file} is the same report as {same[0]}, and is counted once.")
        else:
            reviewers[report.reviewer][raw] = (file, report)
        if len(reviewers) > limits.reviewers:
            raise TooLarge("The number of reviewers", "reviewers", limits.reviewers)
    for name, reports in reviewers.items():
        if len(reports) > 1:
            note(
                f"Note: {listed([file for file, _ in reports.values()])} are all named '{name}' and count as one "
                'reviewer. If they are independent, give each its own "reviewer".'
            )
    return [entry for name in sorted(reviewers) for entry in reviewers[name].values()]


def _common_paths(given: set[str]) -> dict[str, str]:
    """One spelling for each file. With no repository, the reports' own relative paths stand in for its files."""
    here = Path.cwd().as_posix().rstrip("/") + "/"
    plain = {path: plain_path(path).removeprefix(here) for path in given}
    mapper = PathMapper({path for path in plain.values() if not PureWindowsPath(path).root}, tuple)
    return {path: mapper.normalise(name) for path, name in plain.items()}
