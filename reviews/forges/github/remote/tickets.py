"""The tickets that a pull request is for: issues, or files in the repository."""

import re
from dataclasses import dataclass

from reviews.forges.github.remote.client import GitHub
from reviews.forges.github.remote.pulls import find_issue
from reviews.rules.changes.criteria import claimed_tickets, outside_fences
from reviews.rules.globs import matches
from reviews.rules.text import decode
from reviews.sources.git import Git

MOST_TICKETS = 10
_LARGEST_FILE = 200_000
_NOT_PROSE = re.compile(r"<!--.*?(?:-->|\Z)|`[^`\n]+`", re.DOTALL)  # a template's examples stand in these
_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---\n", re.DOTALL)


@dataclass(frozen=True)
class ForgeTicket:
    title: str
    body: str
    has_comments: bool = False
    is_pull_request: bool = False


def claims(description: str, slug: str, url: str) -> list[str]:
    """The numbers and outside references of `Ticket:` lines, then the issues of this repository that it closes."""
    own = rf"(?:{re.escape(slug)})?#|{re.escape(url)}/{re.escape(slug)}/issues/"
    closing = re.compile(rf"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+(?:{own})(\d{{1,9}})\b", re.IGNORECASE)
    lines = outside_fences(_NOT_PROSE.sub(" ", description))
    closed = [number for line in lines if not line.lstrip().startswith(">") for number in closing.findall(line)]
    named = [str(int(one)) if one.isdigit() else one for one in [*claimed_tickets(description), *closed]]
    return list(dict.fromkeys(named))[:MOST_TICKETS]


def find_ticket(github: GitHub, git: Git, revisions: list[str], claim: str) -> ForgeTicket | None:
    """A file on the base, then the issue, and only then a file that the change itself brings."""
    base, head = revisions
    if ticket := _ticket_file(git, base, claim, github.settings.ticket_files):
        return ticket
    if claim.isdigit() and (issue := find_issue(github, int(claim))):
        return ForgeTicket(issue.title, issue.body, issue.comments > 0, bool(issue.pull_request))
    return _ticket_file(git, head, claim, github.settings.ticket_files)


def _ticket_file(git: Git, revision: str, claim: str, patterns: list[str]) -> ForgeTicket | None:
    spellings = {claim.lower(), claim.zfill(3), claim.zfill(4)} if claim.isdigit() else {claim.lower()}
    globs = [pattern.lower().replace("{ticket}", one) for pattern in patterns for one in spellings]
    paths = [
        path for path in git.list_files(revision) if claim.lower() in path.lower() and matches(path.lower(), globs)
    ]
    for data in git.read_files(revision, paths[:1], _LARGEST_FILE).values():
        text = decode(data).replace("\r\n", "\n")
        front = _FRONT_MATTER.match(text)
        body = text[front.end() if front else 0 :].strip()
        titled = front and re.search(r"^title:\s*(.+)", front[1], re.MULTILINE | re.IGNORECASE)
        return ForgeTicket(titled[1].strip("\"' ") if titled else body.split("\n", 1)[0].lstrip("# "), body)
    return None
