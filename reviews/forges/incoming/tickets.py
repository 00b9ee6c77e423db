"""The tickets that a pull request is for: issues, or files in the repository."""

import re
from dataclasses import dataclass, field

from reviews.access import Actor
from reviews.actions.tickets import save_ticket
from reviews.errors import Refusal
from reviews.forges.remote import Remote
from reviews.forges.shapes import Issue, Pull
from reviews.models import Repository, TicketText
from reviews.queries.lookup import ticket_text
from reviews.rules.changes.criteria import claimed_tickets, referred_tickets
from reviews.rules.globs import matches
from reviews.rules.markdown import read_markdown
from reviews.rules.text import listed
from reviews.sources.change import Change
from reviews.sources.tickets import TicketFile, ticket_file

MOST_TICKETS = 10
_CODE_SPAN = re.compile(r"`[^`\n]+`")  # a template's examples stand in these
_CANNOT_BE_READ = ("github_permission", "github_refused", "unreadable_ticket")


@dataclass
class Tickets:
    numbers: dict[str, int] = field(default_factory=dict)  # in the ledger, by the name that the pull request uses
    issues: dict[int, Issue] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def claims(description: str, slug: str, url: str) -> list[str]:
    """The numbers, references and paths of `Ticket:` lines, then the issues of this repository that it closes."""
    own = rf"(?:{re.escape(slug)})?#|{re.escape(url)}/{re.escape(slug)}/issues/"
    closing = re.compile(rf"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+(?:{own})(\d{{1,9}})\b", re.IGNORECASE)
    closed = closing.findall(_CODE_SPAN.sub(" ", "\n".join(read_markdown(description).lines)))
    return _plain([*claimed_tickets(description), *closed])


def references(pull: Pull) -> list[str]:
    """The tickets that it only mentions."""
    return _plain(referred_tickets(f"{pull.title}\n\n{pull.body}"))


def _plain(names: list[str]) -> list[str]:
    return list(dict.fromkeys(str(int(one)) if one.isdigit() else one for one in names))


class TicketReader:
    """Brings the ledger's text of each ticket up to date. `named` is the ticket that whoever asks has chosen."""

    def __init__(self, actor: Actor, repository: Repository, remote: Remote, change: Change, named: int | None) -> None:
        self.actor, self.repository, self.remote, self.change, self.named = actor, repository, remote, change, named
        self.tickets = Tickets()

    def read(self, pull: Pull) -> Tickets:
        claimed = claims(pull.body, self.remote.slug, self.remote.settings.url)
        if beyond := claimed[MOST_TICKETS:]:
            self.tickets.unread.append(f"Only {MOST_TICKETS} claimed tickets are read, and not {listed(beyond)}.")
        for name in dict.fromkeys([*claimed[:MOST_TICKETS], *([] if self.named is None else [str(self.named)])]):
            self._claimed(name)
        for name in references(pull)[:MOST_TICKETS]:
            if not self.tickets.numbers:
                self._referred(name)
        return self.tickets

    def _claimed(self, name: str) -> None:
        try:
            found = self._find(name)
        except Refusal as refusal:
            if refusal.code not in _CANNOT_BE_READ:
                raise
            self.tickets.unread.append(f"The claimed ticket {name} could not be read. {refusal.message}")
            return self._keep(name, None)
        known = self.repository.tickets.filter(number=self._number(name) or 0).first()
        if not found and name != str(self.named):
            if not known:
                raise Refusal("unknown_ticket", f"The description claims ticket {name}, {self._absence(name)}")
            if not ((text := ticket_text(known)).body or text.criteria):
                self.tickets.unread.append(f"The claimed ticket {name} is no issue or file, and has no text here.")
        return self._keep(name, found)

    def _referred(self, name: str) -> None:
        """A mention is no claim, so one that leads nowhere refuses nothing."""
        try:
            found = self._find(name)
        except Refusal as refusal:
            if refusal.code not in _CANNOT_BE_READ:
                raise
            self.tickets.warnings.append(f"It refers to ticket {name}, which could not be read. {refusal.message}")
            return
        if found or self.repository.tickets.filter(number=self._number(name) or 0).exists():
            self._keep(name, found)

    def _keep(self, name: str, found: Issue | TicketFile | None) -> None:
        if isinstance(found, Issue) and found.pull_request:
            return
        title, body = (found.title, found.body) if found else (None, None)
        reference = None if name.isdigit() else name
        ticket = save_ticket(
            self.actor, self.repository, self._number(name), title=title, body=body, reference=reference
        )
        self.tickets.numbers[name] = ticket.number
        if isinstance(found, Issue):
            self.tickets.issues[ticket.number] = found

    def _number(self, name: str) -> int | None:
        texts = TicketText.objects.filter(ticket__repository=self.repository, reference=name.upper()).order_by("id")
        return int(name) if name.isdigit() else texts.values_list("ticket__number", flat=True).last()

    def _find(self, name: str) -> Issue | TicketFile | None:
        """A name that is no path means a file on the base, else the issue, else a file that the change adds."""
        assert self.change.git
        if "." in name:
            return ticket_file(self.change.git, self.change.base, name)
        return (
            self._file_named(name, self.change.base)
            or (self.remote.issue(int(name)) if name.isdigit() else None)
            or self._file_named(name, self.change.head)
        )

    def _file_named(self, name: str, revision: str) -> TicketFile | None:
        git, name = self.change.git, name.lower()
        assert git
        spellings = {name, name.zfill(3), name.zfill(4)} if name.isdigit() else {name}
        patterns = self.remote.settings.ticket_files
        globs = [pattern.lower().replace("{ticket}", one) for pattern in patterns for one in spellings]
        paths = [path for path in git.list_files(revision) if name in path.lower() and matches(path.lower(), globs)]
        return ticket_file(git, revision, paths[0]) if paths else None

    def _absence(self, name: str) -> str:
        if "." in name:
            return "but its base has no such file. Correct the path, or merge the ticket first."
        return f"which is neither an issue of {self.remote.slug}, a ticket file nor a ticket in the ledger. Correct it."
