import json
import sqlite3
import zlib
from contextlib import closing

import pytest
from django.apps import apps
from django.db import IntegrityError, transaction

from reviews.actions.decisions.redaction import redact
from reviews.errors import Refusal
from reviews.formats import markup
from reviews.formats.proof import Export
from reviews.formats.secret import Secret
from reviews.models import Finding, Redaction, TriageDraft, Verdict
from reviews.queries.rounds.record import record_document
from reviews.queries.verify import present_checkpoints, verify_ledger
from reviews.rules.deciding.replay import differences, replay
from tests.desk import report, seen
from tests.factories import ADMIN
from tests.queries.test_verify import tamper

SECRET = 'hunter2"é/\\_Zq81xLp0'
TAIL = "Zq81xLp0"


def everything_stored():
    return str([list(model.objects.values()) for model in apps.get_app_config("reviews").get_models()])


@pytest.fixture
def leaked(desk):
    desk.push(f"Use {SECRET}", line10=f"key = '{SECRET}'")
    finding = seen(f"The key {SECRET} is committed", severity="blocker", category="security", evidence=SECRET)
    desk.say("a", f"Here it is:\n```json\n{json.dumps(report(finding, summary=SECRET))}\n```")
    return desk.review()


def test_every_copy_goes_and_the_chain_still_verifies(desk, leaked):
    TriageDraft.objects.create(user_id=desk.lead.user_id, finding=Finding.objects.get(), route="drop", reason=SECRET)
    before, marks = json.dumps(record_document(desk.round(leaked))), present_checkpoints([desk.repository])
    done = redact(ADMIN, Secret(SECRET + "\r\n"), f"{SECRET} leaked")
    assert TAIL not in everything_stored() and done.sealed_again == [leaked.id]
    assert verify_ledger(checkpoints=marks + Export(before).checkpoints()) == []
    after = Export(json.dumps(record_document(desk.round(leaked))))
    assert after.problems() == [] and differences(after.records[0], replay(after.records[0])) == []
    assert after.records[0].findings[0].title == "The key [redacted] is committed"
    assert Redaction.objects.values_list("actor", "reason").get() == ("admin", "[redacted] leaked")
    with pytest.raises(IntegrityError), transaction.atomic():
        Verdict.objects.update(outcome="approved")


def test_the_seat_goes_on_afterwards(desk, leaked):
    redact(ADMIN, Secret(SECRET), "It leaked")
    desk.push(line10="key = load()")
    desk.say("a", report(audit=[{"finding": "i1-F1", "accepted": True}]))
    assert desk.review().outcome == "approved" and verify_ledger() == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [("short", "at least 8"), ("changes_requested", "own format"), ("teammate", "in the journal")],
)
def test_text_that_is_no_secret_is_refused(leaked, text, cause):
    before = everything_stored()
    with pytest.raises(Refusal, match=cause):
        redact(ADMIN, Secret(text), "It leaked")
    assert everything_stored() == before


def test_it_is_refused_to_a_lead_beside_a_running_round_and_over_damage(desk, leaked):
    with pytest.raises(Refusal, match="administrator"):
        redact(desk.lead, Secret(SECRET), "It leaked")
    desk.open(again=True)
    with pytest.raises(Refusal, match="is running"):
        redact(ADMIN, Secret(SECRET), "It leaked")
    tamper("UPDATE reviews_appearance SET severity = 'nit'")
    with pytest.raises(Refusal, match="does not verify"):
        redact(ADMIN, Secret(SECRET), "It leaked")


@pytest.mark.parametrize(
    "spell",
    [
        str,
        json.dumps,
        markup.text,
        lambda text: json.dumps([json.dumps([json.dumps(text)])]),
        lambda text: json.dumps(text).replace("/", "\\/"),
    ],
)
def test_each_spelling_is_found(spell):
    scrubbed = Secret(SECRET).scrubbed(spell(f"a {SECRET} b"))
    assert scrubbed == spell("a MARK b").replace("MARK", "[redacted]")


def test_a_key_of_many_lines_is_found_in_a_diff_and_json_stays_json():
    key = Secret("-----BEGIN KEY-----\nnMIIEvQIBADANBg\nkqhkiG9w0BAQEF\n-----END KEY-----\n")
    assert key.scrubbed("+nMIIEvQIBADANBg\n+kqhkiG9w0BAQEF\n") == "+[redacted]\n+[redacted]\n"
    assert key.scrubbed('["\\nMIIEvQIBADANBg"]') == '["\\nMIIEvQIBADANBg"]'


def test_the_command_leaves_no_trace_in_the_database_files(cli, repo, tmp_path):
    repo.commit({"app.py": "a = 1\n"})
    repo.branch("change")
    repo.commit({"app.py": f"a = 'key-{TAIL}'\n" + "b = 2\n" * 2_000})
    (cli.home / "policies").mkdir()
    (cli.home / "policies" / "echo.toml").write_text(
        "[[reviewers]]\nname = 'a'\ncommand = ['echo', '{\"findings\": []}']"
    )

    def traces():
        files = {file.name: file.read_bytes() for file in cli.home.glob("ledger.sqlite3*")}
        return [name for name, content in files.items() if any(form in content for form in (TAIL.encode(), *packed))]

    # As a running server does, this keeps the write-ahead log from being removed.
    with closing(sqlite3.connect(cli.home / "ledger.sqlite3")) as other:
        other.execute("SELECT count(*) FROM reviews_round").fetchall()
        cli("review", repo.path, "--policy", "echo")
        stored = [text for (text,) in other.execute("SELECT text FROM reviews_blob WHERE typeof(text) = 'blob'")]
        packed = [one[:64] for one in stored if TAIL.encode() in zlib.decompress(one[1:])]
        assert packed and "ledger.sqlite3-wal" in traces()
        assert "Redacted" in cli("redact", "--reason", "It leaked", stdin=f"key-{TAIL}\n").stdout
        assert traces() == []
    cli("verify")
