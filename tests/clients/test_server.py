"""The command against a central ledger."""

import asyncio
import json
import socket
import subprocess
import sys
from importlib import import_module
from inspect import Parameter, signature

import pytest
from mcp import Client, StdioServerParameters
from pydantic import TypeAdapter

from reviews.backend.for_clients import FOR_CLIENTS
from tests.clients.changes import SAFE, UNSAFE


def test_two_clones_and_an_agent_take_a_change_from_a_blocker_to_approval(client, clone):
    laptop = clone("laptop")
    laptop.branch("PLAT-106-run")
    laptop.commit(UNSAFE)
    first = client.json("review", cwd=laptop.path, status=1)
    assert [(one["id"], one["severity"]) for one in first["findings"]] == [("i1-F1", "blocker")]
    assert client.json("review", cwd=laptop.path, status=1)["id"] == first["id"]

    async def agent():
        command = StdioServerParameters(
            command=sys.executable, args=["-m", "ledger", "mcp"], env=client.env, cwd=laptop.path
        )
        async with Client(command) as session:
            todo = json.loads((await session.call_tool("todo")).content[0].text)
            assert [(one["id"], one["path"], one["line"]) for one in todo["items"]] == [("i1-F1", "run.py", 5)]
            await session.call_tool("resolve", {"finding": "i1-F1", "resolution": "withdrawn", "reason": "Fine"})
            laptop.commit({"other.py": "A = 1\n"})
            todo = json.loads((await session.call_tool("review")).content[0].text)
            assert (todo["passes"], [one["id"] for one in todo["items"]]) == (False, ["i1-F1"])
            laptop.commit(SAFE)
            assert not (await session.call_tool("resolve", {"finding": "i1-F1"})).is_error
            assert "no finding i9-F9" in (await session.call_tool("resolve", {"finding": "i9-F9"})).content[0].text

    asyncio.run(agent())
    laptop.run("push", "-q", "origin", "HEAD")
    job = clone("job", "--depth", "4", "--no-single-branch")
    job.run("checkout", "-q", "--detach", "origin/PLAT-106-run")
    last = client.json("review", cwd=job.path)
    assert (last["seat"], last["round"], last["outcome"]) == (first["seat"], 3, "approved")
    assert [(one["finding"], one["accepted"]) for one in last["audit"]] == [("i1-F1", True)]
    assert "it is approved" in client("todo", cwd=laptop.path).stdout
    assert "i1-F1" in client("seat", "show", "review/plat-106", cwd=laptop.path).stdout


def test_a_shallow_clone_comes_first_and_a_whole_one_deepens_it(client, clone, origin):
    origin.run("branch", "old", "HEAD~1")
    shallow = clone("shallow", "--depth", "1")
    shallow.branch("new")
    shallow.commit(SAFE)
    client("review", cwd=shallow.path)
    whole = clone("whole")
    whole.switch("old")
    whole.commit(UNSAFE)
    record = client.json("review", cwd=whole.path, status=1)
    assert record["base"] == origin.run("rev-parse", "old")


def test_a_report_travels_with_it_and_the_seat_remembers_base_and_policy(client, clone, tmp_path):
    work = clone("work")
    work.branch("below")
    below = work.commit(UNSAFE)
    work.branch("above")
    work.commit({"a.py": "A = 1\n"})
    (tmp_path / "lint.txt").write_text("a.py:1:1: error: A is too short\n")
    options = ("--base", "below", "--policy", "panel", "--report", tmp_path / "lint.txt")
    first = client.json("review", *options, cwd=work.path, status=3)
    assert [one["title"] for one in first["findings"]] == ["A is too short"]
    assert "only if its token allows" in client("triage", first["id"], "--accept", status=2).stderr
    work.commit({"a.py": "AMOUNT = 1\n"})
    second = client.json("review", cwd=work.path, status=None)
    assert (second["base"], second["policy"]["name"], second["seat"]) == (below, "panel", first["seat"])


def test_a_person_follows_a_finding_and_reads_reports(client, central, clone, origin):
    work = clone("work")
    work.branch("PLAT-7-run")
    work.commit(UNSAFE)
    seat = client.json("review", cwd=work.path, status=1)["seat"]
    client("ticket", "set", "PLAT-7", "--title", "Run it", cwd=work.path)
    assert "Run it" in client("ticket", "show", "plat-7", cwd=work.path).stdout
    assert "i1-F1" in client("finding", seat, "i1-F1", cwd=work.path).stdout
    assert "person" in client("note", seat, "i1-F1", "Seen", cwd=work.path, status=2).stderr
    for name in ("backlog", "outcomes"):
        asked = ("report", name, "--repo", origin.path.name, "--time-zone", "UTC")
        assert client(*asked, "--format", "csv").stdout == central.admin(*asked, "--format", "csv").stdout
        assert client.json(*asked) == central.admin.json(*asked)


@pytest.mark.parametrize("function", FOR_CLIENTS)
def test_whatever_a_client_may_call_has_its_arguments_checked(function):
    part, name = function.split(".")
    called = getattr(import_module(f"reviews.backend.{part}"), name)
    assert {one.kind for one in signature(called).parameters.values()}.isdisjoint(
        {Parameter.VAR_KEYWORD, Parameter.VAR_POSITIONAL}
    )
    assert "local_actor" not in called.__code__.co_names
    assert TypeAdapter(FOR_CLIENTS[function]).validator


def test_a_token_reaches_only_its_own_repository(client, central, clone):
    work = clone("work")
    work.commit(SAFE)
    id = client.json("review", cwd=work.path)["id"]
    central.admin("repo", "add", "--name", "another")
    name = client.json("show", id)["repository"]
    client.env["REVIEW_LEDGER_TOKEN"] = central.admin("token", "create", "other", "--repo", "another").stdout.strip()
    assert "no round" in client("show", id, status=2).stderr
    assert "no rounds yet" in client("show").stdout
    for repo in (name, work.path):
        assert "no repository named" in client("review", "--repo", repo, cwd=work.path, status=2).stderr


def test_commands_run_on_sent_commits_only_confined(client, central, clone):
    (central.admin.home / "policies").mkdir(exist_ok=True)
    (central.admin.home / "policies/checked.toml").write_text('extends = "team"\ncheck = ["true"]\n')
    work = clone("work")
    work.commit(SAFE)
    (central.admin.home / "config.toml").write_text("commands.confine = false\nlimits.bundle_bytes = 5_000\n")
    try:
        assert "only when confined" in client("review", "--policy", "checked", cwd=work.path, status=2).stderr
        work.commit({"big.bin": bytes(hash(str(n)) % 256 for n in range(20_000))})
        assert "limits.bundle_bytes" in client("review", cwd=work.path, status=2).stderr
    finally:
        (central.admin.home / "config.toml").unlink()


@pytest.mark.parametrize("fault", ["down", "slow", "token"])
def test_a_server_that_fails_never_approves(client, clone, fault):
    work = clone("work")
    work.commit(SAFE)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if fault == "slow":
            silent.listen()
        wrong = {"REVIEW_LEDGER_URL": f"http://127.0.0.1:{silent.getsockname()[1]}", "REVIEW_LEDGER_TIMEOUT": "1"}
        client.env |= {"REVIEW_LEDGER_TOKEN": "rl_wrong"} if fault == "token" else wrong
        answer = client.json("review", cwd=work.path, status=2)
    words = {"down": "cannot be reached", "slow": "did not answer within 1 s", "token": "refuses REVIEW_LEDGER_TOKEN"}
    assert (answer["outcome"], words[fault] in answer["error"]["message"]) == (None, True)


def test_the_client_imports_no_django(client, clone):
    work = clone("work")
    work.commit(SAFE)
    for command in ("review", "todo", "show"):
        timed = [sys.executable, "-X", "importtime", "-m", "ledger", command]
        done = subprocess.run(timed, cwd=work.path, env=client.env, capture_output=True, text=True, check=True)
        assert ("pydantic" in done.stderr, "django" in done.stderr) == (True, False)
