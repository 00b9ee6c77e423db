"""A model's reading of a change: whole where it fits, else in parts."""

from dataclasses import replace
from functools import cached_property
from typing import Literal

from reviews.reviewers.briefing.briefs import write_assignment, write_references, write_shared
from reviews.reviewers.briefing.budget import Related
from reviews.reviewers.briefing.listing import Listing, list_change
from reviews.reviewers.briefing.packet_text import paragraphs
from reviews.reviewers.briefing.reply_format import reply_schema
from reviews.reviewers.job import Job
from reviews.reviewers.model.asking import Answer, ask, look_again
from reviews.reviewers.model.connection import Connection
from reviews.reviewers.model.conversation import Conversation, Overflow, ToolsRejected
from reviews.reviewers.model.fetching import HOW_TO_FETCH, Pages, knows_the_task, packet_tools
from reviews.reviewers.model.tools import head_tools, opened, wants_tools
from reviews.rules.record.packet import FindingBrief
from reviews.rules.record.report import Report
from reviews.rules.vocabulary import Role, Stage

_FINDINGS_A_REQUEST = 50
_SHARE_LEFT_FOR_TOOLS = 0.25
_HEADINGS_BYTES = 500


class Reading:
    def __init__(self, job: Job, connection: Connection) -> None:
        self.job, self.connection = job, connection
        self.listings = list_change(job)
        self.tools = head_tools(job) if wants_tools(job) else []
        self.answers: list[Answer] = []
        self._lost_tools = False
        self.unread = {listing.path for listing in self.listings if not listing.readable}

    @property
    def tool_use(self) -> Literal["used", "unused", "unavailable"] | None:
        if any(turn.calls for turn in self.connection.turns):
            return "used"
        return "unavailable" if self._lost_tools else "unused" if self.tools else None

    def run(self) -> None:
        job = self.job
        if job.reviewer.role is Role.SCORER:
            for start in range(0, len(job.packet.findings) or 1, _FINDINGS_A_REQUEST):
                self._score(job.packet.findings[start : start + _FINDINGS_A_REQUEST])
        elif job.stage is Stage.RETAG:
            self._retag()
        elif job.references_only and wants_tools(job):
            self._fetch()
        else:
            self._read(self.listings)

    def _score(self, findings: list[FindingBrief]) -> None:
        try:
            self._ask(replace(self.job, packet=self.job.packet.model_copy(update={"findings": findings})), [])
        except Overflow:
            if len(findings) < 2:
                raise
            self._score(findings[: len(findings) // 2])
            self._score(findings[len(findings) // 2 :])

    def _retag(self) -> None:
        """Never in parts, each of which would issue the whole report again."""
        try:
            self._ask(self.job, self.listings)
        except Overflow:
            self._ask(self.job, [])
            self.unread = {listing.path for listing in self.listings}

    def _fetch(self) -> None:
        """The model fetches what it reads. What it leaves is then put before it, still with no word from the author."""
        job, pages = self.job, Pages(self.listings)
        own = paragraphs([HOW_TO_FETCH, write_assignment(job)])
        conversation = Conversation(
            write_references(job), own, reply_schema(job), packet_tools(job, pages) + self.tools
        )
        left = self.listings
        if sum(map(_size, left)) < self._room():
            try:
                answer = ask(job, self.connection, conversation)
            except (Overflow, ToolsRejected) as error:
                self._lost_tools = isinstance(error, ToolsRejected)
            else:
                fetched = pages.fetched(conversation) if knows_the_task(job, conversation) else set()
                left = [listing for listing in left if listing.path not in fetched]
                if fetched:
                    self.answers.append(answer)
                elif answer.report.findings:
                    # An answer on nothing read can clear nothing, though what it raises is kept.
                    blind = answer.report.model_copy(update={"audit": [], "criteria": []})
                    self.answers.append(Answer(answer.raw, blind))
        if left or not self.listings:
            self._read(left)

    def _read(self, listings: list[Listing]) -> None:
        room = self._room()
        waiting = _parts(listings, room) or [[]]
        too_large, overflow, earlier = float("inf"), None, len(self.answers)
        while waiting:
            part = waiting.pop(0)
            size = sum(map(_size, part))
            if self.answers and self._spent() >= self.connection.endpoint.settings.max_total_tokens:
                self.unread.update(listing.path for listing in part)
                continue
            if size < too_large:
                try:
                    self._ask(self._about(part), part, partial=len(part) < len(self.listings))
                    continue
                except Overflow as error:
                    too_large, overflow = size, error
            if len(part) > 1:
                waiting[:0] = _parts(part, size // 2)
            elif part and part[0] != self._bare[part[0].path]:
                waiting.insert(0, [self._bare[part[0].path]])
            elif part:
                self.unread.add(part[0].path)
        if overflow and len(self.answers) == earlier and len(listings) == len(self.listings):
            # A change made of one huge data file still has its name, ticket and description to review.
            if self.job.documents or any(file.is_code for file in self.job.packet.files):
                raise overflow
            self._ask(self.job, [], partial=True)

    def _ask(self, job: Job, listings: list[Listing], *, partial: bool = False) -> None:
        conversation = self._conversation(job, listings, partial)
        endpoint = self.connection.endpoint
        if conversation.size > endpoint.prompt_bytes and job.packet.related:
            job = _without_related(job)
            conversation = self._conversation(job, listings, partial)
        if conversation.size > endpoint.prompt_bytes:
            raise Overflow(f"The change does not fit in the {endpoint.context_tokens:,} tokens of {endpoint.name}.")
        try:
            answers = [ask(job, self.connection, conversation)]
        except ToolsRejected:
            # Looking at the code is the whole job of one who rules. Others can work from the packet.
            if job.reviewer.tools or job.reviewer.role.rules:
                raise
            self.tools, self._lost_tools = [], True
            return self._ask(job, listings, partial=partial)
        if unopened := self._unopened(conversation, listings):
            more = look_again(job, self.connection, conversation, unopened)
            answers += [more] if more and _adds_to(answers[0].report, more.report) else []
        self.answers += answers
        return None

    def _unopened(self, conversation: Conversation, listings: list[Listing]) -> list[str]:
        """The edited code that is owed a second look. The diff shows a new or deleted file whole."""
        if not (self.tools and conversation.may_call and self.job.stage is Stage.REVIEW):
            return []
        edited = {
            file.path for file in self.job.packet.files if file.is_code and file.status in ("modified", "renamed")
        }
        left = edited - opened(conversation)
        return [listing.path for listing in listings if listing.readable and listing.path in left]

    def _conversation(self, job: Job, listings: list[Listing], partial: bool) -> Conversation:
        own = write_assignment(job, partial=partial)
        return Conversation(write_shared(job, listings), own, reply_schema(job), self.tools)

    def _about(self, part: list[Listing]) -> Job:
        """A finding is put to the part that shows its file. Any other could only refuse it, and a refusal stands."""
        elsewhere = {listing.path for listing in self.listings}.difference(listing.path for listing in part)
        findings = {
            name: [finding for finding in getattr(self.job.packet, name) if finding.path not in elsewhere]
            for name in ("prior_findings", "findings", "comments")
        }
        return replace(self.job, packet=self.job.packet.model_copy(update=findings))

    def _room(self) -> int:
        empty = self._conversation(_without_related(self.job), [], True)
        room = self.connection.endpoint.prompt_bytes - empty.size - _HEADINGS_BYTES
        return int(room * (1 - _SHARE_LEFT_FOR_TOOLS)) if self.tools else room

    def _spent(self) -> int:
        return sum(turn.tokens.input + turn.tokens.output for turn in self.connection.turns if turn.tokens)

    @cached_property
    def _bare(self) -> dict[str, Listing]:
        """Each file without its surroundings, for one that does not fit with them."""
        return {listing.path: listing for listing in list_change(self.job, around=0)}


def _without_related(job: Job) -> Job:
    """The change itself comes first where the context is short."""
    return Related().given_to(job)


def _adds_to(first: Report, second: Report) -> bool:
    return any(getattr(second, part) not in ([], getattr(first, part)) for part in ("findings", "audit", "criteria"))


def _size(listing: Listing) -> int:
    return len(listing.text.encode()) + 2


def _parts(listings: list[Listing], room: int) -> list[list[Listing]]:
    """Runs of neighbouring files, which tend to belong together. A file beyond the room stands alone."""
    parts: list[list[Listing]] = []
    used = 0
    for listing in listings:
        if not parts or used + _size(listing) > room:
            parts.append([])
            used = 0
        parts[-1].append(listing)
        used += _size(listing)
    return parts
