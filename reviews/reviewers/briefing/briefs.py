"""The text that a reviewer works from: the shared packet, its own assignment, then the form of its reply."""

from functools import cache
from pathlib import Path

from reviews.reviewers.briefing.listing import Listing, is_bounded, list_change
from reviews.reviewers.briefing.packet_text import (
    fence,
    paragraphs,
    render_comments,
    render_findings,
    render_packet,
    render_references,
    render_reviews,
    section,
)
from reviews.reviewers.briefing.reply_format import describe_reply, judges_criteria, lens_name
from reviews.reviewers.job import Job
from reviews.rules.vocabulary import Role, Stage

_FOLDER = Path(__file__).parents[2] / "briefs"
_CHECK_OUTPUT_KEPT = 6_000
_FETCH_FROM_PACKET = (
    "This brief holds references only: fetch what you read. The diff, the ticket, its criteria, the written rules and "
    "the seat's whole dossier are in your packet. A command finds it, as JSON, at the path in `REVIEW_PACKET`; a bot "
    "or a person gets it with the assignment."
)


def write_brief(job: Job) -> str:
    if job.references_only:
        return paragraphs([write_references(job), _FETCH_FROM_PACKET, write_assignment(job)])
    return paragraphs([write_shared(job, list_change(job)), write_assignment(job)])


@cache
def known_lenses() -> list[str]:
    return sorted({path.stem for path in _FOLDER.glob("*.md")}.difference(Role))


def write_shared(job: Job, listings: list[Listing]) -> str:
    """The opening that the reviewers of a round have in common, which a provider can cache."""
    return paragraphs([_read("shared/opening"), render_packet(job, listings)])


def write_references(job: Job) -> str:
    return paragraphs([_read("shared/opening"), render_references(job)])


def write_assignment(job: Job, *, partial: bool = False) -> str:
    """What is asked of this reviewer alone. `partial` says that it is shown only some of the changed files."""
    packet, reviewer = job.packet, job.reviewer
    return paragraphs(
        [
            *(_review(job) if reviewer.role is Role.REVIEWER else _role(job)),
            _read("shared/part") if partial else "",
            section("What the reviewers said of the change as a whole", render_reviews(packet.reviews)),
            section("Findings for you to answer for", render_findings(packet.findings)),
            section("Comments by people", render_comments(packet.comments)),
            _check(job),
            section("Your returned report", packet.returned_report),
            reviewer.brief and f"## From the operator\n\n{reviewer.brief}",
            _request(job),
            describe_reply(job),
        ]
    )


def _review(job: Job) -> list[str]:
    if job.stage is Stage.CONFIRM:
        return ["# Your assignment", _read("shared/confirm")]
    return [
        _lens(job),
        _read("shared/findings"),
        _audit(job),
        _read("shared/bound") if is_bounded(job) else "",
        _read("shared/criteria") if judges_criteria(job) else "",
        _read("shared/retag") if job.stage is Stage.RETAG else "",
    ]


def _role(job: Job) -> list[str]:
    if job.reviewer.role is Role.CHECK:
        return []
    return [_read(job.reviewer.role), _read("shared/polish") if job.stage is Stage.POLISH else ""]


def _lens(job: Job) -> str:
    name = lens_name(job)
    if name in known_lenses():
        text = _read(name)
    else:
        text = paragraphs([_read("general"), name and f"Your lens is **{job.reviewer.lens}**: look at that above all."])
    if name == "machine_text":
        text = paragraphs([text, section("Signs to look for", "\n".join(job.packet.machine_text_signs))])
    if job.packet.document_type:
        return paragraphs([text, "This is a manuscript. Its type of document is:", fence(job.packet.document_type)])
    return text


def _audit(job: Job) -> str:
    earlier = job.packet.prior_findings
    if not earlier:
        return ""
    stands_in = lens_name(job) in ("regression", "solo")
    own = [old.id for old in earlier if stands_in or not old.raised_by or job.reviewer.name in old.raised_by]
    duty = f"Answer for: {', '.join(own)}." if own else "You raised none of them, so your `audit` may be empty."
    return paragraphs([_read("shared/audit"), f"You are the reviewer `{job.reviewer.name}`. {duty}"])


def _request(job: Job) -> str:
    request = job.packet.request
    # A fixer is told the verdict's reasons, which quote findings and criteria.
    if job.reviewer.role is Role.FIXER:
        return section("What the ledger needs mended", request)
    return request and f"## The ledger's instruction\n\n{request}"


def _check(job: Job) -> str:
    if not (check := job.packet.check):
        return ""
    output = check.output[-_CHECK_OUTPUT_KEPT:].strip() or "(no output)"
    return section("The project's check", output, f"It {'passed' if check.passed else 'failed'}. Its output ends:")


@cache
def _read(name: str) -> str:
    return (_FOLDER / f"{name}.md").read_text(encoding="utf-8").strip()
