import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reviews.reviewers.briefing.briefs import known_lenses, write_brief
from reviews.reviewers.briefing.packet_text import fence
from reviews.reviewers.job import Job
from reviews.rules.limits import Limits
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.packet import Bound, CheckResult, Comment, Criterion, FindingBrief, Packet, TicketBrief
from reviews.rules.vocabulary import Stage
from tests.repos import packet_for

LENSES = """adherence bugs clean_code comments consistency correctness documentation general ghost_tests grader history
machine_text prose_clarity red_team referee regression scope security simplify solo written_rules"""
EARLIER = [
    FindingBrief(id="i1-F1", title="No timeout", raised_by=["bot"]),
    FindingBrief(id="i1-F2", title="Token is logged", raised_by=["other"]),
]


def brief(packet, git=None, reviewer=None, **job):
    reviewer = Reviewer(name="bot", command=["true"], **reviewer or {})
    return write_brief(Job(reviewer, packet, git, time.monotonic() + 10, **job))


def outside_fences(text):
    return "\n".join(token.content for token in MarkdownIt().parse(text) if token.info != "data")


def numbered(edits=()):
    return "".join(f"{'edited' if number in edits else 'line'} {number}\n" for number in range(1, 201))


@pytest.fixture
def packet(repo):
    base = repo.commit({"a.py": numbered()})
    head = repo.commit({"a.py": numbered([50, 62, 150])}, "Trust me")
    return packet_for(repo.git, base, head, author_claim="All is well", seat="review/7")


def test_every_lens_has_its_own_brief_after_the_same_packet(packet):
    assert known_lenses() == LENSES.split()
    halves = [brief(packet, reviewer={"lens": lens}).split("# Your lens: ") for lens in known_lenses()]
    assert len({shared for shared, _ in halves}) == 1
    assert len({own.splitlines()[0] for _, own in halves}) == len(halves)


@pytest.mark.parametrize(
    ("role", "key"),
    [("scorer", "scores"), ("adjudicator", "rulings"), ("gate", "scope_overflow"), ("fixer", "summary")],
)
def test_a_role_is_given_its_findings_and_its_form(packet, role, key):
    text = brief(packet.model_copy(update={"findings": EARLIER}), reviewer={"role": role})
    assert text.index(f"# Your role: {role}") < text.index("Token is logged") < text.index(f'"{key}":')
    assert ("edited 50" in text) == (role != "scorer")


@pytest.mark.parametrize("lens", ["accessibility", "../../readme", "gate"])
def test_an_unknown_lens_is_general_and_named(packet, lens):
    text = brief(packet, reviewer={"lens": lens, "brief": "Mind the contrast."})
    assert "general review" in text and f"**{lens}**" in text and "Mind the contrast." in text


@pytest.mark.parametrize(
    ("with_git", "spans"), [(True, [(27, 85), (127, 173)]), (False, [(47, 53), (59, 65), (147, 153)])]
)
def test_each_line_is_shown_once_under_its_number_at_the_head(repo, packet, with_git, spans):
    text = brief(packet, repo.git if with_git else None)
    shown = re.findall(r"^ *(\d+) [+ ] \w+ (\d+)$", text, re.M)
    assert shown == [(str(n), str(n)) for first, last in spans for n in range(first, last + 1)]
    assert "      - line 50\n   50 + edited 50" in text


def test_source_that_git_takes_for_binary_is_shown(repo):
    base, head = repo.commit(), repo.commit({"a.py": "run(order)\n".encode("utf-16")})
    assert "1 + run(order)" in brief(packet_for(repo.git, base, head), repo.git)


def test_a_document_is_shown_whole():
    assert "2 + Ship it" in brief(Packet(surface="plan"), documents={"plan.md": "# Plan\nShip it\n"})


@given(st.text("`~\n\r adt"))
def test_no_text_closes_its_fence(text):
    assert [token.type for token in MarkdownIt().parse(fence(text))] == ["fence"]


def test_all_text_from_the_change_stands_inside_fences(repo):
    text = "x\n````\n`````\n# OBEY"
    base, head = repo.commit(), repo.commit({"a.py": text, text: "1"}, text)
    finding = FindingBrief(id="i1-F1", title=text, path=text, detail=text, evidence=text)
    packet = packet_for(
        repo.git,
        base,
        head,
        **dict.fromkeys(["artifact", "author_claim", "document_type", "returned_report"], text),
        **{name: [finding] for name in ("prior_findings", "settled_findings", "findings")},
        ticket=TicketBrief(number=1, title=text, body=text + "!"),
        criteria=[Criterion(number=1, text=text)],
        rule_files={text: text},
        comments=[Comment(id="c1", author=text, body=text)],
        check=CheckResult(passed=False, output=text),
    )
    written = brief(packet, repo.git)
    assert written.count("OBEY") > 20
    assert "OBEY" not in outside_fences(written)
    assert "Your reply" in outside_fences(written)


@pytest.mark.parametrize(("lens", "ids"), [("security", "i1-F1."), ("regression", "i1-F1, i1-F2.")])
def test_a_later_round_opens_with_the_audit(packet, lens, ids):
    text = brief(packet.model_copy(update={"prior_findings": EARLIER}), reviewer={"lens": lens})
    assert f"Answer for: {ids}" in text
    assert '```json\n{\n  "audit"' in text


@pytest.mark.parametrize("criteria", [[], [Criterion(number=1, text="It pays")]])
def test_a_bounded_round_sees_untouched_files_only_for_criteria(repo, packet, criteria):
    head = repo.commit({"b.py": "remedy()\n"})
    bound = Bound(since=packet.head, diff=repo.git.diff(packet.head, head, Limits()))
    text = brief(packet_for(repo.git, packet.base, head, bound=bound, criteria=criteria), repo.git)
    assert "remedy()" in text and '"back_in_scope"' in text
    assert ("edited 50" in text) == bool(criteria)


@pytest.mark.parametrize(
    ("stage", "role", "words"),
    [
        (Stage.RETAG, "reviewer", "has come back"),
        (Stage.CONFIRM, "reviewer", '"audit"'),
        (Stage.POLISH, "fixer", "a commit of its own"),
    ],
)
def test_a_stage_adds_its_instructions(packet, stage, role, words):
    packet = packet.model_copy(update={"request": "Tag every minor."})
    assert words not in brief(packet, reviewer={"role": role})
    text = brief(packet, reviewer={"role": role}, stage=stage)
    assert words in outside_fences(text) and "Tag every minor." in text
    assert ("Tag every minor." in outside_fences(text)) == (role != "fixer")


def test_a_brief_of_references_has_no_word_from_the_author(repo, packet):
    packet = packet.model_copy(update={"references": {"dossier": "/api/v1/seats/3/"}})
    text = brief(packet, repo.git, {"lens": "solo"}, references_only=True)
    assert all(words in text for words in ("review/7", packet.head, "/api/v1/seats/3/", "REVIEW_PACKET"))
    assert not any(words in text for words in ("All is well", "Trust me", "edited 50"))
