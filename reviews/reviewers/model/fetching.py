"""The packet as tools, for a reviewer whose brief holds references only."""

from collections.abc import Iterable
from itertools import groupby

from reviews.reviewers.briefing.listing import Listing, one_line
from reviews.reviewers.briefing.packet_text import (
    HOW_LINES_READ,
    paragraphs,
    render_dossier,
    render_files,
    render_rules,
    render_ticket,
)
from reviews.reviewers.job import Job
from reviews.reviewers.model.conversation import Conversation, Tool
from reviews.reviewers.model.tools import RESULT_SIZE
from reviews.rules.text import clean

HOW_TO_FETCH = (
    "This brief holds references only: fetch what you read. Start with `read_ticket` and `read_findings`, then read "
    "every page of `read_diff`. Files on pages that you did not fetch do not count as reviewed."
)


class Pages:
    """The change, cut into pages that each fit a tool's result."""

    def __init__(self, listings: list[Listing]) -> None:
        self._texts: list[str] = []
        self._pages_of: dict[str, set[int]] = {}
        placed = list(self._place(listings))
        for _, lines in groupby(placed, key=lambda line: line[0]):
            self._texts.append("\n".join(text for _, _, text in lines))
        for number, path, _ in placed:
            self._pages_of.setdefault(path, set()).add(number)

    def read(self, page: int = 1) -> str:
        if not 1 <= page <= len(self._texts):
            return f"The change has {len(self._texts)} pages."
        return f"{self._texts[page - 1]}\n(page {page} of {len(self._texts)})"

    def fetched(self, conversation: Conversation) -> set[str]:
        """The files whose every page really reached the model. A result that had no room does not count."""
        results = [result for exchange in conversation.exchanges for result in exchange.results]
        pages = range(1, len(self._texts) + 1)
        seen = {page for page in pages if any(clean(self.read(page)) in result for result in results)}
        return {path for path, pages in self._pages_of.items() if pages <= seen}

    @staticmethod
    def _place(listings: list[Listing]) -> Iterable[tuple[int, str, str]]:
        page, size = 1, 0
        for listing in listings:
            for number, line in enumerate(listing.text.split("\n")):
                if size > 2 * RESULT_SIZE:
                    page, size = page + 1, 0
                    if number:
                        yield page, listing.path, f"=== {one_line(listing.path)} (continued)"
                size += len(line) + 1
                yield page, listing.path, line


def knows_the_task(job: Job, conversation: Conversation) -> bool:
    """Whether it asked for the criteria and the earlier findings that it has to answer for."""
    called = {call.name for exchange in conversation.exchanges for call in exchange.turn.calls}
    needed = {"read_ticket": job.packet.criteria, "read_findings": job.packet.prior_findings}
    return all(tool in called for tool, entries in needed.items() if entries)


def packet_tools(job: Job, pages: Pages) -> list[Tool]:
    def read_ticket() -> str:
        return paragraphs([render_ticket(job), render_rules(job.packet), render_files(job.packet)]) or "There is none."

    def read_findings() -> str:
        return render_dossier(job.packet) or "There are no earlier findings."

    return [
        Tool("read_ticket", "The ticket, its criteria, the written rules and the changed files' names.", read_ticket),
        Tool("read_findings", "The dossier: earlier verdicts, and findings with their resolutions.", read_findings),
        Tool("read_diff", f"A page of the change, from 1. {HOW_LINES_READ}", pages.read, {"page": int}),
    ]
