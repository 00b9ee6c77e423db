import base64
import json
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.contrib.auth.models import User

from reviews.actions.decisions.seats import void_round
from reviews.actions.decisions.verdicts import override_verdict
from reviews.errors import Refusal
from reviews.formats.signed.keys import public_pem
from reviews.formats.signed.statements import APPROVAL, standing
from reviews.models import Seal
from reviews.models.guards import remove_guards
from reviews.sample.clock import clock_at
from tests.access.world import diff
from tests.api_client import Api
from tests.desk import report, seen


@pytest.fixture
def signed(desk, run, tmp_path):
    """Signs a round into a file, and gives the statement and a way to verify that file."""

    def signed(round):
        file, key = tmp_path / "verdict.json", run("key")[1]
        file.write_text(run("export", desk.round(round).pk, "--format", "intoto")[1])
        statement = json.loads(base64.b64decode(json.loads(file.read_text())["payload"]))
        return statement, lambda *more: run("verify", file, "--key", key, *more)

    return signed


def test_an_approval_names_its_commit_and_meets_only_the_demands_that_it_should(desk, signed):
    record = desk.review()
    statement, verify = signed(record)
    assert statement["_type"] == "https://in-toto.io/Statement/v1"
    assert statement["subject"] == [{"name": "shop", "digest": {"gitCommit": desk.repo.head}}]
    assert (statement["predicateType"], statement["predicate"]["reviewers"]) == (APPROVAL, ["a"])
    demand = ("--approved", record.head)
    status, said = verify(*demand, "--repo", "shop", "--policy", "test", "--max-age", 60)
    assert (status, said.startswith(f"Approved: commit {record.head} of shop")) == (0, True)
    unmet = [("--approved", record.base), *((*demand, key, one) for key in ("--repo", "--policy") for one in ("x", ""))]
    assert [verify(*options)[0] for options in unmet] == [1] * 5
    with clock_at(datetime.now(UTC) - timedelta(hours=2)):
        assert "too long ago" in signed(record)[1](*demand, "--max-age", 60)[1]


def after_approval(act):
    def make(desk):
        record = desk.review()
        assert record.passes
        act(desk, record)
        return record

    return make


def objection(desk, **request):
    desk.say("a", report(seen()))
    return desk.review(**request)


def overridden(desk):
    record = objection(desk)
    override_verdict(desk.lead, desk.round(record), "It ships today")
    return record


def failed(desk):
    desk.say("a", None)
    return desk.review()


@pytest.mark.parametrize(
    ("outcome", "make"),
    [
        ("changes_requested", objection),
        ("escalated", failed),
        ("triage", lambda desk: objection(desk, accept=False)),
        ("running", lambda desk: desk.open()),
        ("overridden", overridden),
        ("stale", after_approval(lambda desk, _: desk.push(line10="v10 = 0"))),
        ("stale", lambda desk: (overridden(desk), desk.push(line10="v10 = 0"))[0]),
        ("void", after_approval(lambda desk, record: void_round(desk.lead, desk.round(record), "It leaked"))),
        ("overtaken", after_approval(lambda desk, _: objection(desk, again=True))),
        ("overtaken", after_approval(lambda desk, _: objection(desk, ticket=8))),
    ],
)
def test_nothing_else_looks_like_an_approval(desk, signed, outcome, make):
    record = desk.record(make(desk))
    statement, verify = signed(record)
    assert statement["predicate"]["outcome"] == outcome
    assert statement["predicateType"] != APPROVAL and "approved" not in json.dumps(statement).lower()
    status, said = verify()
    assert (status, said.startswith("NO APPROVAL")) == (0, True)
    assert verify("--approved", record.head)[0] == 1
    assert verify("--approved", record.head, "--allow-override")[0] == (outcome != "overridden")


def test_no_diff_plan_or_imported_round_approves_a_commit(desk, signed):
    record = desk.review(diff(), ticket=8)
    statement, verify = signed(record)
    assert (record.passes, statement["subject"][0]["digest"]) == (True, {"sha256": record.head})
    assert verify("--approved", record.head)[0] == 1
    record = desk.review()
    imported = record.policy.model_copy(update={"name": "imported"})
    assert standing(record.model_copy(update={"surface": "plan"}), None)[0] == "code_not_reviewed"
    assert standing(record.model_copy(update={"policy": imported}), None)[0] == "imported"


def test_an_edit_another_key_or_another_kind_of_file_fails(desk, signed, run, tmp_path):
    record = objection(desk)
    statement, verify = signed(record)
    file = tmp_path / "verdict.json"
    envelope = json.loads(file.read_text())
    statement["predicate"]["outcome"] = "approved"
    forged = envelope | {"payload": base64.b64encode(json.dumps(statement).encode()).decode()}
    edits = [forged, *(envelope | one for one in ({"signatures": []}, {"payloadType": "x"}, {"payload": "é"}))]
    texts = [*map(json.dumps, edits), "", json.dumps(envelope)[:-9], '{"payload": 1}', f"{json.dumps(envelope)} and"]
    for text in [*texts, run("export", record.id, "--format", "json")[1]]:
        file.write_text(text)
        assert verify()[0] == 1, text
    file.write_text(json.dumps(envelope, indent=2, sort_keys=True))
    assert verify()[0] == 0
    stranger = public_pem(Ed25519PrivateKey.generate().public_key())
    assert "another key" in run("verify", file, "--key", stranger)[1]
    status, said = run("verify", file)
    assert (status, "add --key" in said) == (1, True)


def test_a_demand_is_met_by_one_verdict_and_by_nothing_else_that_is_signed(desk, signed, run, tmp_path):
    record = desk.review()
    verify, file = signed(record)[1], tmp_path / "verdict.json"
    for text in (file.read_text() * 2, run("checkpoint", "--signed")[1]):
        file.write_text(text)
        assert (verify()[0], verify("--approved", record.head)[0]) == (0, 1)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["f", "--approved", "a" * 40], "--key"),
        (["--key", "k", "--approved", "a" * 40], "verify FILE"),
        (["f", "--key", "k", "--policy", "gate"], "need --approved"),
        (["f", "--key", ""], "no public key"),
        (["f", "--key", "missing.pem"], "cannot be read"),
        (["f", "--key", "-----BEGIN PUBLIC KEY----- AAAA -----END PUBLIC KEY-----"], "damaged"),
        (["f", "--key", "-----BEGIN " + "PRIVATE KEY-----"], "private key"),
        (["f", "--key", public_pem(ec.generate_private_key(ec.SECP256R1()).public_key())], "not an Ed25519"),
    ],
    ids=range(8),
)
def test_a_demand_that_cannot_be_checked_is_refused(run, options, said):
    with pytest.raises(Refusal, match=said):
        run("verify", *options)


@pytest.mark.parametrize("commit", ["", "abc1234", "HEAD"])
def test_only_a_whole_commit_can_be_demanded(run, commit):
    with pytest.raises(Refusal, match="not a whole commit id"):
        run("verify", "f", "--key", "k", "--approved", commit)


def test_a_record_that_was_edited_in_the_database_is_not_signed(desk, run):
    record = objection(desk)
    remove_guards()
    blob = Seal.objects.latest("id").record
    blob.text = blob.text.replace("changes_requested", "approved")
    blob.save()
    with pytest.raises(Refusal, match="does not fit its seal"):
        run("export", record.id, "--format", "intoto")


def test_the_api_and_the_pages_sign_too(desk, run, client, tmp_path):
    record, api, file = desk.review(), Api.of(desk.viewer), tmp_path / "verdict.json"
    client.force_login(User.objects.get(username="viewer"))
    key = client.get("/reports/verify/ledger.pem").text
    answers = [
        api.send("GET", f"rounds/{record.id}/export/?format=intoto"),
        client.get(f"/rounds/{record.id}/export.intoto"),
    ]
    for answer in answers:
        file.write_bytes(answer.getvalue())
        assert run("verify", file, "--key", key, "--approved", record.head)[0] == 0
    marks = [one["checkpoint"] for one in api.all("checkpoints/?signed=true")]
    assert marks[0].startswith("{") and api.post("verify/", {"checkpoints": marks})["verified"]
    kept = client.get("/reports/verify/checkpoints.jsonl").text
    assert "agrees with 1 checkpoint" in client.post("/reports/verify/", {"checkpoints": kept}).text
    assert client.get("/reports/export/?format=intoto").status_code == 400
