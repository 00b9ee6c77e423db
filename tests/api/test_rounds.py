import pytest

from reviews.models import Entry, Round
from tests.api_client import DIFF, Api
from tests.desk import answers, report, seen

OPEN = {"repository": "shop", "ticket": 7, "policy": "test"}
FIXED = DIFF.replace("fetch()", "fetch(timeout=5)")


@pytest.fixture
def bot(desk):
    return Api.of(desk.bot, may_accept=True)


def run(desk, api, **body):
    id = api.post("rounds/", OPEN | body, 202)["id"]
    desk.run(Round.objects.get(pk=id))
    return api.get(f"rounds/{id}/")


def test_commits_are_reviewed_whatever_the_folder_has_uncommitted(desk, bot):
    (desk.repo.path / "app.py").write_text("half done")
    response = bot.send("POST", "rounds/", OPEN | {"base": "main", "head": "change", "criteria": ["It loads"]})
    record = response.json()
    assert (response.status_code, response["Location"]) == (202, f"/api/v1/rounds/{record['id']}/")
    assert (record["state"], record["seat"], record["artifact"]["name"]) == ("running", "review/7", "change")
    assert bot.get("repositories/shop/tickets/7/")["criteria"] == ["It loads"]
    assert bot.post("rounds/", OPEN | {"base": "main", "head": "change"})["id"] == record["id"]


def test_a_documents_versions_are_one_artifact(desk, bot):
    first = run(desk, bot, document={"name": "docs/plan.md", "text": "# Plan\n\nCache.\n"}, surface="plan")
    second = run(desk, bot, document="# Plan\n\nCache prices.\n", surface="plan")
    assert (second["seat"], second["round"], second["artifact"]) == ("plan/7", 2, first["artifact"])
    assert run(desk, bot, document="# Specs\n")["seat"] == "specs/7"


@pytest.mark.parametrize(
    ("body", "status", "code", "named"),
    [
        ({}, 400, "invalid_request", "exactly one"),
        ({"diff": DIFF, "head": "change"}, 400, "invalid_request", "exactly one"),
        ({"diff": DIFF, "critera": []}, 400, "invalid_request", "Did you mean 'criteria'"),
        ({"diff": DIFF, "repository": "/srv/shop"}, 404, "unknown_repository", "/srv/shop"),
        ({"diff": DIFF, "policy": "../policies/test.toml"}, 400, "unknown_policy", "no policy named"),
        ({"diff": DIFF, "policy": "panel"}, 400, "needs_checkout", "base and a head"),
        ({"diff": "no diff"}, 400, "empty_diff", "not a unified diff"),
        ({"head": "--output=x"}, 400, "unknown_revision", "--output=x"),
        ({"head": "change", "base": "change"}, 400, "empty_diff", "empty"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(bot, body, status, code, named):
    entries = Entry.objects.count()
    problem = bot.post("rounds/", OPEN | body, status)
    assert (problem["code"], problem["status"], Entry.objects.count()) == (code, status, entries)
    assert named in problem["detail"]


def test_a_bots_resolution_is_a_claim_until_the_audit_accepts_it(desk, bot):
    desk.say("a", report(seen(line=1)), report(audit=answers(i1_F1=True)))
    id = run(desk, bot, diff=DIFF)["id"]
    assert bot.post(f"rounds/{id}/triage/")["outcome"] == "changes_requested"
    resolutions = f"rounds/{id}/findings/i1-F1/resolutions/"
    assert bot.post(resolutions, {"kind": "withdrawn", "reason": "It is fine"}, 201)["status"] == "claimed"
    assert bot.post(resolutions, {"kind": "addressed"}, 400)["code"] == "revision_required"
    claim = bot.post(resolutions, {"kind": "addressed", "text": FIXED})["resolution"]
    assert [item["state"] for item in bot.all("work-items/?ticket=7")] == ["resolved"]

    second = run(desk, bot, diff=FIXED)
    assert (second["outcome"], second["head"], claim["by_bot"]) == ("approved", claim["revision"], True)
    assert [one["status"] for one in bot.get("repositories/shop/seats/review/7/")["findings"]] == ["accepted"]
    assert [one["outcome"] for one in bot.all("rounds/?ticket=7&limit=1")] == ["approved", "changes_requested"]


def test_a_bot_can_at_most_accept_a_batch(desk, bot):
    desk.say("a", report(seen(line=1)))
    triage = f"rounds/{run(desk, bot, diff=DIFF)['id']}/triage/"
    assert Api.of(desk.bot).post(triage, status=403)["code"] == "person_required"
    bot.post(triage, {"amendments": {"i1-F1": {"disposition": "drop"}}}, 403)
    bot.post(triage, {"decision": "refuse"}, 403)
    assert bot.post(triage)["findings"][0]["decided_by_person"] is False


def test_a_person_splits_and_amends_and_a_stale_version_is_refused(desk):
    desk.use("panel", "a", "b")
    for name in "ab":
        desk.say(name, report(seen(line=1)))
    person = Api.of(desk.teammate)
    round = f"rounds/{run(desk, person, diff=DIFF)['id']}/"
    before = person.get(round + "triage/")["version"]
    batch = person.post(round + "triage/split/", {"finding": "i1-F1", "sources": [1], "version": before})
    assert [one["id"] for one in person.all("findings/")] == ["i1-F2", "i1-F1"]

    later = {key: {"disposition": "defer", "reason": "Later"} for key in ("i1-F1", "i1-F2")}
    assert person.post(round + "triage/", {"amendments": later, "version": before}, 409)["code"] == "stale_batch"
    assert person.post(round + "triage/", {"amendments": later, "version": batch["version"]})["outcome"] == "approved"
    assert person.post(round + "findings/i1-F1/deferral/", {"choice": "promote"})["status"] == "open"
    assert [one["id"] for one in person.all("deferred/")] == ["i1-F2"]


def test_an_override_stays_beside_the_computed_outcome(desk, bot):
    desk.say("a", None)
    id = run(desk, bot, diff=DIFF)["id"]
    record = Api.of(desk.lead).post(f"rounds/{id}/override/", {"reason": "An outage"})
    assert (record["outcome"], record["override"]["by"]) == ("escalated", "lead")
    assert [(one["outcome"], one["overridden"]) for one in bot.all("rounds/")] == [("escalated", True)]


def test_no_fact_can_be_updated_or_deleted(desk, bot):
    id = run(desk, bot, diff=DIFF)["id"]
    for method in ("PUT", "PATCH", "DELETE"):
        for path in (f"rounds/{id}/", f"rounds/{id}/findings/i1-F1/", "repositories/shop/tickets/7/"):
            assert Api.of(desk.lead).json(method, path, {}, 405)["code"] == "method_not_allowed"


def test_only_an_approval_or_override_of_the_present_head_passes(desk, bot):
    def cause(id):
        return bot.get(f"rounds/{id}/approval/", 409)["detail"].partition(": ")[2]

    desk.say("a", report(seen()))
    id = bot.post("rounds/", OPEN | {"head": "change"})["id"]
    assert cause(id) == "it is running."
    desk.run(Round.objects.get(pk=id))
    assert cause(id) == "it is waiting for triage."
    bot.post(f"rounds/{id}/triage/")
    assert cause(id).startswith("its outcome is changes_requested.")
    Api.of(desk.lead).post(f"rounds/{id}/override/", {"reason": "An outage"})
    assert bot.get(f"rounds/{id}/approval/")["override"]["by"] == "lead"
    desk.push(line10="v10 = 0")
    assert cause(id) == "the head has moved."
