"""One model fills every lens and role of each policy, through the real command."""

import re

import pytest

from tests.model_servers import Error, Says


def model(request):
    prompt = request.prompt
    ids = re.findall(r"^id: (\S+)", prompt, re.M)
    if "Your role: scorer" in prompt:
        return Says({"scores": [{"finding": id, "confidence": 9} for id in ids]})
    if "Your role: adjudicator" in prompt:
        rulings = [{"finding": id, "ruling": "unfounded", "evidence": "pay.py:1 is right"} for id in ids]
        return Says({"rulings": rulings}) if request.results else Says(calls=[("read_file", {"path": "pay.py"})])
    if "Your role: gate" in prompt:
        evidence = {"commit": re.search(r"^commit (\w+)", prompt, re.M)[1], "path": "pay.py", "line": 1}
        return Says({"criteria": [{"number": 1, "status": "met", "evidence": evidence}]})
    labels = {"tag": "consider", "class": "tech"} if "has come back" in prompt else {}
    finding = {"title": "The total is unexplained", "path": "pay.py", "line": 1, **labels}
    vote = "revise" if "grade the change" in prompt else None
    return Says({"findings": [finding], "vote": vote, "criteria": [{"number": 1, "status": "met"}]})


@pytest.fixture
def arguments(repo, tmp_path):
    repo.commit({"pay.py": "total = 1\n"})
    repo.branch("pay")
    repo.commit({"pay.py": "total = 2\n"})
    (tmp_path / "criteria.md").write_text("- The total is two\n")
    return ["review", repo.path, "--model", "openai:m", "--criteria", tmp_path / "criteria.md", "--accept"]


@pytest.mark.parametrize(
    ("policy", "stages"),
    [("gate", {"score"}), ("unanimous", {"adjudicate"}), ("tiered", {"retag", "gate"}), ("solo", {"retag"})],
)
def test_one_model_carries_a_policy(server, cli, arguments, policy, stages):
    server.script(model)
    record = cli.json(*arguments, "--policy", policy)
    assert (record["outcome"], record["integrity"], len(record["findings"])) == ("approved", "complete", 1)
    assert {assignment["stage"] for assignment in record["assignments"]} == {"review", *stages}


def test_a_lens_that_fails_forbids_approval_and_its_key_is_not_stored(server, cli, arguments, home):
    key = cli.env["OPENAI_API_KEY"] = "not-a-real-key-0123456789"
    server.script(
        lambda request: Error(401, f"Bad key {key}") if "lens: security" in request.prompt else model(request)
    )
    record = cli.json(*arguments, status=3)
    assert (record["outcome"], record["integrity"]) == ("escalated", "degraded")
    assert "Bad key [key]" in str(record["reasons"])
    assert not [path for path in home.rglob("*") if path.is_file() and key.encode() in path.read_bytes()]
    assert "It is in 0 rows" in cli("redact", "--dry-run", "--reason", "Packed text too", stdin=key).stdout
