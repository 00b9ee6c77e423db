"""An assignment carried out by a model."""

import json
import time

from reviews.errors import Refusal
from reviews.reviewers.job import Job, Reply
from reviews.reviewers.model.connection import Connection
from reviews.reviewers.model.conversation import NoReport
from reviews.reviewers.model.endpoint import find_endpoint
from reviews.reviewers.model.merging import merge
from reviews.reviewers.model.reading import Reading
from reviews.reviewers.model.usage import add_up
from reviews.rules.record.report import Report
from reviews.rules.vocabulary import AssignmentState


def run_model(job: Job) -> Reply:
    started = time.monotonic()
    try:
        connection = Connection(find_endpoint(job.reviewer, job.config), job.deadline, job.stop, job.once)
    except NoReport as failure:
        return Reply(failure.state, cause=f"{failure.cause} {failure.remedy}", read=[])
    try:
        with connection:
            reading = Reading(job, connection)
            reading.run()
    except (NoReport, Refusal) as error:
        ended = error if isinstance(error, NoReport) else NoReport(error.message)
        return Reply(
            ended.state,
            raw="\n\n".join(filter(None, (turn.text or turn.refusal for turn in connection.turns))),
            cause=connection.endpoint.scrub(f"{ended.cause} {ended.remedy}".strip()),
            read=[],
            usage=add_up(connection.turns, connection.endpoint.settings, time.monotonic() - started),
        )
    replies = [answer.raw for answer in reading.answers]
    report = merge([answer.report for answer in reading.answers])
    report = report.model_copy(update={"tools": reading.tool_use})
    paths = dict.fromkeys([*(file.path for file in job.packet.files), *(each.path for each in reading.listings)])
    return Reply(
        AssignmentState.REPORTED,
        raw=replies[0] if len(replies) == 1 else _with_replies(report, replies),
        report=report,
        read=[path for path in paths if path not in reading.unread] if reading.unread else None,
        usage=add_up(connection.turns, connection.endpoint.settings, time.monotonic() - started),
    )


def _with_replies(report: Report, replies: list[str]) -> str:
    """Reads back as the merged report, and keeps each part's reply word for word."""
    whole = {"findings": [], **report.model_dump(mode="json", exclude_defaults=True)}
    return json.dumps(whole | {"replies_by_part": replies}, indent=1, ensure_ascii=False)
