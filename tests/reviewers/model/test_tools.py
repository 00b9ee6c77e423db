import base64
import random
import string
import sys

import pytest

from reviews.rules.record.packet import Criterion, FindingBrief, TicketBrief
from reviews.sources.git import Git
from tests.model_servers import Error, Says, too_long

CLEAN = Says({"findings": [], "rulings": [], "criteria": [], "scores": []})
JUDGE = {"role": "adjudicator"}
SOLO = {"reviewer": {"lens": "solo"}, "references_only": True}


@pytest.fixture
def packet(change):
    return change({"pay.py": "charge(card)\n"}, base={"lib/guard.py": "import os\ncheck_limit(card)\n"})


@pytest.mark.parametrize(
    ("reviewer", "offered"),
    [
        *[({"role": role}, True) for role in ("adjudicator", "gate")],
        *[({"lens": lens}, True) for lens in ("solo", "history", "security", "")],
        ({"role": "gate", "tools": False}, False),
        ({"role": "scorer", "tools": True}, False),
    ],
)
@pytest.mark.parametrize("provider", ["openai"])
def test_who_gets_tools(server, review, reviewer, offered):
    server.script(CLEAN)
    assert review(reviewer=reviewer).state == "reported"
    assert ("read_file" in server.requests[0].tools) == offered
    assert "run_tests" not in server.requests[0].tools


def test_the_head_is_read_listed_and_searched(server, review, packet, repo):
    calls = {
        "    2  check_limit(card)": ("read_file", {"path": "./lib/guard.py", "first_line": "2"}),
        "lib/\npay.py": ("list_files", {}),
        "\nguard.py\n": ("list_files", {"path": "lib/"}),
        "\nlib/guard.py:2:check_limit(card)\npay.py:1:": ("search", {"text": "(CARD"}),
        "Nothing was found": ("search", {"text": "charge", "path": "lib"}),
        "Start the shop": ("log", {"path": "lib/guard.py"}),
        packet.head[:7]: ("blame", {"path": "pay.py"}),
        "no such tool": ("write_file", {"path": "pay.py"}),
        "must be a JSON object": ("read_file", {"name": "pay.py"}),
        "a JSON object that fits": ("read_file", ["pay.py"]),
    }
    server.script(Says(calls=list(calls.values())), CLEAN)
    reply = review(packet, JUDGE, git=Git(repo.path / "lib"))
    assert (reply.state, reply.usage.input_tokens) == ("reported", 2000)
    for expected, result in zip(calls, server.requests[1].results, strict=True):
        assert expected in result


def test_nothing_outside_the_head_is_reached(server, review, repo, change, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("PRIVATE")
    (repo.path / "link").symlink_to(outside)
    packet = change({"pay.py": "charge(card)\n"})
    repo.commit({"later.py": "PRIVATE"}, "PRIVATE")
    repo.write({"pay.py": "PRIVATE", "untracked.py": "PRIVATE"})
    paths = ["../outside.txt", str(outside), "link", "later.py", "untracked.py", "pay.py", ".git/HEAD", "--all", "a\0"]
    steps = [[(tool, {"path": path}) for path in paths] for tool in ("read_file", "list_files", "log", "blame")]
    steps.append([("search", {"text": "private", "path": path}) for path in ["", *paths]])
    server.script(*(Says(calls=calls) for calls in steps), CLEAN)
    assert review(packet, JUDGE).state == "reported"
    results = server.requests[-1].results
    assert len(results) == sum(map(len, steps))
    assert not [result for result in results if "PRIVATE" in result or "refs/heads" in result]


@pytest.mark.parametrize(("obeys", "state", "requests"), [(True, "reported", 4), (False, "malformed", 5)])
def test_steps_are_limited(server, review, obeys, state, requests):
    server.script(lambda request: CLEAN if obeys and not request.may_call else Says(calls=[("list_files", {})]))
    assert (review(reviewer=JUDGE | {"max_steps": 3}).state, len(server.requests)) == (state, requests)
    assert server.requests[-1].schema


@pytest.mark.parametrize("told", [True, False])
def test_results_stop_where_the_context_ends(server, review, change, told):
    def answer(request):
        if len(request.text) > 24_000:
            return too_long(request)
        return Says(calls=[("read_file", {"path": "long.py"})]) if request.may_call else CLEAN

    server.script(answer)
    packet = change({"pay.py": "1\n"}, base={"long.py": "total += 1\n" * 5000})
    assert review(packet, JUDGE, {"context_tokens": 10_000} if told else {}).state == "reported"
    first, second = server.requests[-1].results
    assert "more lines" in first and "no room" in second


def test_an_adjudicator_runs_the_operators_tests_once_and_without_keys(server, review, packet, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-a-real-key")
    script = "import os; print(open('pay.py').read(), os.getenv('OPENAI_API_KEY'), os.urandom(8).hex()); 1/0"
    server.script(Says(calls=[("run_tests", {})] * 2), CLEAN)
    review(packet, JUDGE, test_command=[sys.executable, "-c", script])
    first, second = server.requests[1].results
    assert "status 1" in first and "charge(card)\n None" in first and first == second


@pytest.mark.parametrize("provider", ["openai"])
def test_an_adjudicator_runs_one_test_of_a_file_at_the_head(server, review, packet):
    names = ["lib/guard.py::test_limit", "--help", "gone.py::test_a", "pay.py::a b", "../pay.py"]
    server.script(Says(calls=[("run_tests", {"test": name}) for name in names]), CLEAN)
    review(packet, JUDGE, test_command=["echo", "running"])
    ran, *refused = server.requests[1].results
    assert "running lib/guard.py::test_limit" in ran
    assert ["Name a file" in result for result in refused] == [True] * 4


def test_no_secret_reaches_the_model(server, review, change):
    noise = random.Random(1)
    token = "ghp_" + "".join(noise.choices(string.ascii_letters + string.digits, k=36))
    lines = [base64.b64encode(noise.randbytes(48)).decode() for _ in range(60)]
    mark = "-----{} PRIVATE KEY-----"
    old, new = ("\n".join([mark.format("BEGIN"), *body, mark.format("END"), ""]) for body in (lines, lines[:50]))
    files = {"pay.py": f"TOKEN = '{token}'\n", "key.txt": new}
    packet = change(files, base={"key.txt": old}, author_claim=f"Uses {token}")
    calls = [("read_file", {"path": "key.txt", "first_line": 9}), ("search", {"text": lines[3][:9]})]
    server.script(Says(calls=[*calls, *(("blame", {"path": path}) for path in files)]), CLEAN)
    assert review(packet, JUDGE).state == "reported"
    sent = server.requests[1].text
    assert "TOKEN = 'ghp_****" in sent and "key.txt:5:" in sent
    assert not [secret for secret in (token, *lines) if secret in sent]


@pytest.mark.parametrize(("reviewer", "state"), [({"lens": "history"}, "reported"), (JUDGE, "failed")])
def test_a_server_without_tools_will_not_do_for_an_adjudicator(server, review, reviewer, state):
    server.script(lambda request: Error(400, "m does not support tools") if request.tools else CLEAN)
    reply = review(reviewer=reviewer)
    assert reply.state == state
    assert ("tools = false" in reply.cause) == (state == "failed")


@pytest.fixture
def seated(change):
    return change(
        {"a.py": "first()\n", "b.py": "second()\n" * 2000},
        author_claim="Trust me",
        ticket=TicketBrief(number=7, title="Pay", body="Trust me"),
        criteria=[Criterion(number=1, text="Cards are charged")],
        prior_findings=[FindingBrief(id="i1-F1", title="No timeout")],
    )


def test_a_seated_reviewer_fetches_what_it_reads(server, review, seated):
    calls = [("read_ticket", {}), ("read_findings", {}), ("read_diff", {}), ("read_diff", {"page": 2})]
    server.script(Says(calls=calls), CLEAN)
    reply = review(seated, **SOLO)
    first, second = server.requests
    assert (reply.state, reply.read) == ("reported", None)
    for words in ("Cards are charged", "No timeout", "first()", "2000 + second()"):
        assert words in second.text and words not in first.text
    assert "log" not in first.tools and "Trust me" not in second.text


@pytest.mark.parametrize(
    ("steps", "fetched"),
    [
        ([], False),
        ([Error(400, "m does not support tools")], False),
        ([Says(calls=[("read_diff", {})])], False),
        ([Says(calls=[("read_ticket", {}), ("read_findings", {}), ("read_diff", {})])], True),
    ],
)
def test_what_it_does_not_fetch_is_put_before_it(server, review, seated, steps, fetched):
    server.script(*steps, CLEAN)
    reply = review(seated, **SOLO)
    last = server.requests[-1].prompt
    assert (reply.state, reply.read) == ("reported", None)
    assert "2000 + second()" in last and ("first()" in last) != fetched
    assert "Trust me" not in last and "Charge the card" not in last


def test_an_answer_on_nothing_read_clears_nothing(server, review, seated):
    cleared = {"audit": [{"finding": "i1-F1", "accepted": True}], "criteria": [{"number": 1, "status": "met"}]}
    server.script(Says({"findings": [{"title": "A guess"}], **cleared}), CLEAN)
    report = review(seated, **SOLO).report
    assert ([found.title for found in report.findings], report.audit, report.criteria) == (["A guess"], [], [])


@pytest.mark.parametrize("provider", ["openai"])
def test_an_answer_after_ollama_dropped_the_brief_is_no_report(server, review):
    ollama = {"system_fingerprint": "fp_ollama"}
    first = Says(calls=[("list_files", {})], tokens=(3000, 9), extra=ollama)
    server.script(first, Says(CLEAN.reply, tokens=(2900, 9), extra=ollama))
    assert review(reviewer=JUDGE).state == "failed"
