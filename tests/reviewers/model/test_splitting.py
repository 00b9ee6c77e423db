import re

import pytest

from reviews.formats.reports import read_report
from reviews.reviewers.model.merging import merge
from reviews.rules.limits import Limits
from reviews.rules.record.packet import FindingBrief, Packet
from reviews.rules.record.report import Report
from reviews.rules.vocabulary import Stage
from tests.model_servers import Error, Says, too_long

SMALL = {"context_tokens": 8_000}


def source(lines):
    return "".join(f"total = total + price_of(item_{number})\n" for number in range(lines))


def shown(request):
    return re.findall(r"^=== (\S+)", request.prompt, re.M)


def one_finding_a_file(request):
    return Says({"findings": [{"title": f"Fault in {path}", "path": path} for path in shown(request)]})


FILES = {f"f{number}.py": source(80) for number in range(8)}


def test_a_large_change_is_read_whole_in_parts(server, review, change):
    server.script(one_finding_a_file)
    reply = review(change(FILES), settings=SMALL)
    assert 1 < len(server.requests) < len(FILES)
    assert all("one part of the change" in request.prompt for request in server.requests)
    assert [(found.index, found.path) for found in reply.report.findings] == list(enumerate(FILES))
    assert (reply.read, reply.usage.input_tokens) == (None, 1000 * len(server.requests))
    assert read_report(reply.raw, Limits()) == reply.report.model_copy(update={"tools": None})


@pytest.mark.parametrize("told", [True, False])
def test_what_still_does_not_fit_is_unread(server, review, change, told):
    server.script(lambda request: too_long(request) if len(request.prompt) > 18_000 else one_finding_a_file(request))
    reply = review(change(FILES | {"f3_huge.py": source(2000)}), settings=SMALL if told else {})
    assert reply.read == [found.path for found in reply.report.findings] == list(FILES)


@pytest.mark.parametrize("provider", ["openai"])
def test_a_server_that_silently_truncates_is_noticed(server, review, change):
    def ollama(request):
        tokens = min(len(request.prompt) // 4, 4096)
        findings = [{"title": path} for path in shown(request) if tokens < 4096]
        return Says({"findings": findings}, tokens=(tokens, 9), extra={"system_fingerprint": "fp_ollama"})

    server.script(ollama)
    assert [found.title for found in review(change(FILES)).report.findings] == list(FILES)


def test_a_file_that_fits_only_without_its_surroundings_is_read(server, review, change):
    edited = re.sub(r"item_(\d*[05]0)\)", r"other_\1)", source(800))
    reply = review(change({"a.py": edited}, base={"a.py": source(800)}), settings=SMALL)
    assert (reply.state, reply.read) == ("reported", None)
    assert "other_750" in server.requests[0].prompt and "item_760" not in server.requests[0].prompt


def test_nothing_read_is_no_report(server, review, change):
    reply = review(change({"huge.py": source(2000)}), settings=SMALL)
    assert (reply.state, reply.read, server.requests) == ("failed", [], [])
    assert "context_tokens" in reply.cause


@pytest.mark.parametrize("name", ["prices.json", "poetry.lock"])
def test_a_change_of_bulk_data_alone_is_still_reviewed(server, review, change, name):
    reply = review(change({name: source(2000)}), settings=SMALL)
    assert (reply.state, reply.read) == ("reported", [])
    assert name in server.requests[0].prompt


def test_binary_source_that_cannot_be_shown_is_unread(review, change):
    assert review(change({"a.py": b"\0run()", "b.py": "1\n"}), git=None).read == ["b.py"]


def test_one_failed_part_fails_the_whole(server, review, change):
    server.script(one_finding_a_file, Error(400))
    reply = review(change(FILES), settings=SMALL)
    assert (reply.state, reply.report) == ("failed", None)
    assert "Fault in f0.py" in reply.raw


def test_parts_beyond_the_token_limit_are_unread(server, review, change):
    reply = review(change(FILES), settings=SMALL | {"max_total_tokens": 1000})
    (request,) = server.requests
    assert reply.read == shown(request)


def test_an_earlier_finding_is_put_to_the_part_with_its_file(server, review, change):
    earlier = [FindingBrief(id="i1-F1", title="Wrong total", path="f7.py")]
    review(change(FILES, prior_findings=earlier), settings=SMALL)
    assert [("i1-F1" in r.prompt) for r in server.requests] == [("f7.py" in shown(r)) for r in server.requests]


def test_a_scorer_gets_many_findings_in_batches(server, review):
    def score(request):
        return Says({"scores": [{"finding": id, "confidence": 8} for id in re.findall(r"id: (\S+)", request.prompt)]})

    findings = [FindingBrief(id=f"i1-F{number}", title="Wrong", detail="x" * 600) for number in range(70)]
    server.script(score)
    reply = review(Packet(findings=findings), {"role": "scorer"}, SMALL)
    assert [score.finding for score in reply.report.scores] == [finding.id for finding in findings]


def test_a_report_is_retagged_in_one_piece(server, review, change):
    review(change(FILES, returned_report="my first report"), settings=SMALL, stage=Stage.RETAG)
    (request,) = server.requests
    assert "my first report" in request.prompt


def answers(key, subject, name, *values):
    return [{key: [{**subject, name: value}]} for value in values]


@pytest.mark.parametrize(
    ("standing", "other"),
    [
        ({"vote": "reject"}, {"vote": "revise"}),
        ({"vote": "revise"}, {"vote": "merge"}),
        ({}, {"vote": "merge"}),
        ({"escalate": True}, {}),
        ({"confidence": 3}, {"confidence": 9}),
        ({"coverage_plausible": False}, {"coverage_plausible": True}),
        ({"test_quality": {"unit": "weak"}}, {"test_quality": {"unit": "good"}}),
        ({"test_quality": {"unit": "good"}}, {"test_quality": {"unit": "absent"}}),
        answers("audit", {"finding": "i1-F1"}, "accepted", False, True),
        answers("criteria", {"number": 1}, "status", "met", "missing"),
        answers("criteria", {"number": 1}, "status", "partial", "met"),
        answers("rulings", {"finding": "i1-F1"}, "ruling", "valid", "uncertain"),
        answers("rulings", {"finding": "i1-F1"}, "ruling", "uncertain", "unfounded"),
    ],
)
def test_which_answer_stands_where_parts_differ(standing, other):
    standing, other = Report(**standing), Report(**other)
    assert merge([standing, other]) == merge([other, standing]) == standing
