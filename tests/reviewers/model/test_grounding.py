"""A model looks at the repository, and the record says whether it could."""

import pytest

from tests.desk import numbered, seen
from tests.model_servers import Error, Says

CLEAN = Says({"findings": []})


@pytest.fixture
def edited(change):
    old, new = numbered(200), numbered(200, line100="v100 = fetch()")
    return change({"a.py": new, "b.py": new, "new.py": "x = 1\n"}, base={"a.py": old, "b.py": old})


def titles(reply):
    return [found.title for found in reply.report.findings]


def test_the_base_can_be_read_under_the_new_name(server, review, change):
    packet = change({"old.py": None, "new.py": numbered(30, line3="v3 = 0")}, base={"old.py": numbered(30)})
    server.script(Says(calls=[("read_base", {"path": "new.py"}), ("read_file", {"path": "new.py"})]), CLEAN)
    assert review(packet).report.tools == "used"
    assert [("v3 = 3" in result, "v3 = 0" in result) for result in server.requests[-1].results] == [
        (True, False),
        (False, True),
    ]


def test_a_second_look_names_what_was_not_opened_and_adds_to_the_first(server, review, edited):
    first, second = (Says({"findings": [seen(title, 100, path="a.py")]}) for title in ("First", "Second"))
    server.script(Says(calls=[("read_file", {"path": "./a.py"})]), first, second)
    reply = review(edited)
    asked = server.requests[-1].text.rpartition("you have not opened them")[2]
    assert (titles(reply), len(server.requests)) == (["First", "Second"], 3)
    assert [name for name in ("a.py", "b.py", "new.py") if name in asked] == ["b.py"]


def test_an_empty_second_look_takes_nothing_back(server, review, edited):
    server.script(Says({"findings": [seen("First", 100, path="a.py")]}), CLEAN)
    reply = review(edited)
    assert (titles(reply), reply.report.tools, len(server.requests)) == (["First"], "unused", 2)


def test_a_second_look_that_is_cut_off_is_no_clean_review(server, review, edited):
    server.script(CLEAN, Says('{"findings": [{"severity": "blocker", "ti', ending="cut_off"))
    assert review(edited).state == "malformed"


def test_a_voter_has_no_tools_and_no_second_look(server, review, edited):
    reply = review(edited, votes=True)
    assert (reply.report.tools, [request.tools for request in server.requests]) == (None, [[]])


def test_a_model_that_cannot_use_tools_is_told_apart(server, review, edited):
    server.script(lambda request: Error(400, "m does not support tools") if request.tools else CLEAN)
    assert review(edited).report.tools == "unavailable"
    assert review(edited, {"role": "verifier"}).state == "failed"


@pytest.mark.parametrize("provider", ["openai"])
def test_a_server_that_drops_the_brief_after_a_call_gives_no_clean_review(server, review, edited):
    def ollama(request):
        said = {"calls": [("read_file", {"path": "a.py"})]} if not request.results else {"reply": {"findings": []}}
        tokens = 90 if request.results else len(request.text) // 3
        return Says(**said, tokens=(tokens, 9), extra={"system_fingerprint": "fp_ollama"})

    server.script(ollama)
    assert review(edited).state == "failed"
