"""One conversation, from the brief to a valid report."""

from typing import NamedTuple

from reviews.errors import FailedReport, Refusal
from reviews.formats.reports import read_report
from reviews.reviewers.briefing.listing import one_line
from reviews.reviewers.briefing.packet_text import fence
from reviews.reviewers.job import Job
from reviews.reviewers.model.connection import Connection
from reviews.reviewers.model.conversation import Conversation, Exchange, NoReport, Overflow, Turn
from reviews.reviewers.model.tools import RESULT_SIZE, use
from reviews.rules.record.report import Report
from reviews.rules.text import shorten
from reviews.rules.vocabulary import AssignmentState

_MOST_CALLS_A_STEP = 16
_NO_ROOM = "There is no room left for this result."
_REPORT_NOW = "You can use no more tools. Give your reply now, and say in it what you could not check."
_NOT_OPENED = "Your report is noted. Of these changed files you have seen only parts, and you have not opened them:"
_LOOK_AGAIN = (
    "Open those that your lens bears on, and look for what you missed. Then reply again in the same form, with only "
    "the findings that you add. An empty list is a good answer."
)
_MOST_FILES_NAMED = 50


class NoRoom(NoReport):
    """What the ledger said last did not fit the context."""


class Answer(NamedTuple):
    raw: str
    report: Report


def ask(job: Job, connection: Connection, conversation: Conversation) -> Answer:
    sent_back = False
    while True:
        turn = _next_turn(connection, conversation)
        if turn.calls and conversation.tools and conversation.may_call:
            _use_tools(job, connection, conversation, turn)
            continue
        try:
            return Answer(turn.text, _read(job, turn))
        except FailedReport as failure:
            raise NoReport(failure.message) from None
        except Refusal as fault:
            if sent_back:
                cause = f"Its reply was not a valid report, also when asked again: {fault.message}"
                raise NoReport(cause, state=AssignmentState.MALFORMED) from None
            remark = (
                f"That reply could not be read:\n\n{fence(fault.message)}\n\nSend it again whole, as one JSON object."
            )
        conversation.exchanges.append(Exchange(turn, [_REPORT_NOW] * len(turn.calls), remark))
        sent_back, conversation.may_call = True, False


def look_again(job: Job, connection: Connection, conversation: Conversation, unopened: list[str]) -> Answer | None:
    """What it adds once it is told which files it has not opened. None where there is no room to ask."""
    remark = f"{_NOT_OPENED}\n\n{fence(chr(10).join(map(one_line, unopened[:_MOST_FILES_NAMED])))}\n\n{_LOOK_AGAIN}"
    conversation.exchanges.append(Exchange(connection.turns[-1], [], remark))
    if conversation.size + RESULT_SIZE > connection.endpoint.prompt_bytes:
        return None
    asked = len(conversation.exchanges)
    try:
        return ask(job, connection, conversation)
    except NoRoom:
        # Had it answered, that answer might have held a blocker.
        if len(conversation.exchanges) > asked:
            raise
        return None


def _read(job: Job, turn: Turn) -> Report:
    if turn.calls:
        raise Refusal("malformed_report", "It calls a tool, where the report is due.")
    report = read_report(turn.text, job.config.limits, job.reviewer.role)
    if report.format == "lines":
        raise Refusal("malformed_report", "It is a list of lines, where the report is due.")
    return report


def _next_turn(connection: Connection, conversation: Conversation) -> Turn:
    try:
        turn = connection.send(conversation)
    except Overflow as overflow:
        if not conversation.exchanges:
            raise
        # The brief itself fitted, so a smaller split is not the answer.
        last = conversation.exchanges[-1]
        if not last.results:
            cause = f"Its reply was not a valid report, and there was no room to ask again. {overflow.cause}"
            raise NoRoom(cause, overflow.remedy, AssignmentState.MALFORMED) from None
        last.results, last.remark, conversation.may_call = [_NO_ROOM] * len(last.results), _REPORT_NOW, False
        turn = connection.send(conversation)
    if turn.refusal:
        raise NoReport(f"The model refused: {shorten(turn.refusal, 300)}")
    if turn.cut_off:
        remedy = "Raise max_output_tokens or the server's context, or lower context_tokens so that parts are smaller."
        raise NoReport(f"Its reply was cut off ({shorten(turn.cut_off, 50)}).", remedy, AssignmentState.MALFORMED)
    return turn


def _use_tools(job: Job, connection: Connection, conversation: Conversation, turn: Turn) -> None:
    exchange = Exchange(turn, [])
    conversation.exchanges.append(exchange)
    for number, call in enumerate(turn.calls):
        connection.check_time()
        result = use(conversation.tools, call) if number < _MOST_CALLS_A_STEP else "Too many calls in one step."
        if conversation.size + len(result.encode()) > connection.endpoint.prompt_bytes:
            result = _NO_ROOM
        exchange.results.append(result)
    if _NO_ROOM in exchange.results or len(conversation.exchanges) >= job.reviewer.max_steps:
        exchange.remark, conversation.may_call = _REPORT_NOW, False
