import json

import pytest
from django.db import connection

from reviews.actions.decisions.verdicts import override_verdict, settle_escalation
from reviews.errors import Refusal
from reviews.formats.proof import Export, read_checkpoints
from reviews.models import Chain, Entry, RedactionPermit, Repository, Verdict
from reviews.models.belonging import path_to
from reviews.models.guards import fact_models, install_guards, remove_guards
from reviews.queries.rounds.record import record_document
from reviews.queries.verify import present_checkpoints, verify_ledger
from reviews.rules.record.sealing import content_digest, link, sealed_text
from reviews.rules.text import digest
from tests.desk import report, seen
from tests.factories import RepositoryFactory


@pytest.fixture
def closed(desk):
    desk.say("a", report(seen()))
    record = desk.review()
    override_verdict(desk.lead, desk.round(record), "It ships today")
    return record


def tamper(*statements):
    """As the database's owner could."""
    with connection.cursor() as cursor:
        connection.check_constraints()
        remove_guards()
        for statement in statements:
            cursor.execute(statement)
        connection.check_constraints()
    install_guards()


def codes(problems):
    return {problem.code for problem in problems}


def test_an_honest_ledger_verifies(desk, closed):
    desk.push(line10="v10 = 0")
    desk.say("a", None)
    settle_escalation(desk.lead, desk.round(desk.review()), "merge", "The reviewer is down")
    assert verify_ledger(checkpoints=present_checkpoints([desk.repository])) == []
    assert verify_ledger([desk.repository]) == []


@pytest.mark.parametrize(
    ("statement", "code", "named"),
    [
        ("UPDATE reviews_verdict SET outcome = 'approved'", "row_changed", "Verdict "),
        ("UPDATE reviews_round SET outcome = 'approved'", "row_changed", "Round "),
        ("UPDATE reviews_blob SET text = text || ' '", "row_changed", "Blob "),
        ("DELETE FROM reviews_override", "row_removed", "override by lead"),
        ("DELETE FROM reviews_membership WHERE role = 'reviewer'", "row_removed", "Membership "),
        (
            "INSERT INTO reviews_verdict (created_at, round_id, outcome, body) "
            "SELECT created_at, round_id, 'approved', body FROM reviews_verdict",
            "row_added",
            "Verdict ",
        ),
        ("UPDATE reviews_entry SET text = replace(text, 'lead', 'other')", "entry_changed", "of shop"),
        ("UPDATE reviews_entry SET text = '[' WHERE sequence = 2", "entry_changed", "Entry 2 of shop"),
        ("DELETE FROM reviews_entry WHERE sequence = 3", "entry_removed", "Entry 3 of shop"),
        ("DELETE FROM reviews_entry WHERE sequence > 3", "chain_cut", "stops at entry 3"),
    ],
)
def test_tampering_is_found_and_named(closed, statement, code, named):
    tamper(statement)
    assert any(problem.code == code and named in problem.message for problem in verify_ledger())


def test_reordered_entries_are_named(closed):
    move = "UPDATE reviews_entry SET sequence = {} WHERE sequence = {}"
    tamper(move.format(-1, 2), move.format(2, 3), move.format(3, -1))
    assert "Entry 2 of shop is out of place: it was written as entry 3 of shop." in map(str, verify_ledger())


def test_an_entry_that_was_edited_and_hashed_again_breaks_the_link_to_the_next(closed):
    entry = Entry.objects.get(sequence=2)
    text = entry.text.replace('"actor":"admin"', '"actor":"other"')
    remove_guards()
    Entry.objects.filter(sequence=2).update(text=text, hash=link(entry.previous, text))
    tamper()
    assert list(map(str, verify_ledger())) == ["Entry 3 of shop does not follow from the one before it."]


def test_a_checkpoint_of_a_repository_that_is_gone_is_a_problem(desk):
    assert codes(verify_ledger(checkpoints=read_checkpoints(f"gone:1:{'0' * 64}"))) == {"checkpoint_unknown"}


def test_a_neat_cut_is_found_only_with_a_checkpoint(desk, closed):
    with_member = desk.viewer and present_checkpoints([desk.repository])
    last = Entry.objects.latest("id")
    tamper(f"DELETE FROM reviews_entry WHERE id = {last.pk}", "DELETE FROM reviews_membership WHERE role = 'viewer'")
    Chain.objects.update(sequence=last.sequence - 1, hash=last.previous)
    assert verify_ledger() == []
    assert codes(verify_ledger(checkpoints=with_member)) == {"chain_cut"}


def test_a_rewritten_chain_is_found_only_with_a_checkpoint(desk, closed):
    marks = read_checkpoints(json.dumps(record_document(desk.round(closed))))
    remove_guards()
    previous = ""
    for entry in Entry.objects.order_by("sequence"):
        entry.text = entry.text.replace('"actor":"teammate"', '"actor":"other"')
        entry.previous, entry.hash = previous, link(previous, entry.text)
        entry.save()
        previous = entry.hash
    Chain.objects.update(hash=previous)
    tamper()
    assert verify_ledger() == []
    assert codes(verify_ledger(checkpoints=marks)) == {"chain_rewritten"}


def test_one_repository_says_nothing_of_another(desk, closed):
    other = RepositoryFactory(name="other")
    tamper("UPDATE reviews_verdict SET outcome = 'approved'")
    assert verify_ledger([other]) == []
    assert [problem.message.split(" was")[0] for problem in verify_ledger([desk.repository])] == [
        f"Verdict {Verdict.objects.get().pk}"
    ]


def test_lifted_guards_are_a_problem(desk):
    RedactionPermit.objects.create()
    assert codes(verify_ledger()) == {"unguarded"}


def test_every_fact_belongs_to_a_repository():
    assert all(path_to(model, Repository) for model in fact_models())


def leaves(value, path=()):
    if isinstance(value, dict | list) and value:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    else:
        yield path


def passes(text):
    try:
        return not Export(text).problems()
    except Refusal:
        return False


@pytest.mark.parametrize("accept", [True, False], ids=["sealed", "waiting"])
def test_an_edit_anywhere_in_an_export_is_found(desk, accept):
    desk.say("a", report(seen()))
    text = json.dumps(record_document(desk.round(desk.review(accept=accept))))
    assert passes(text)
    for *outer, last in leaves(json.loads(text)):
        document = holder = json.loads(text)
        for key in outer:
            holder = holder[key]
        old = holder[last]
        holder[last] = not old if isinstance(old, bool) else old + 1 if isinstance(old, int | float) else f"{old}x"
        assert not passes(json.dumps(document)), (outer, last)


def test_an_export_that_was_edited_and_given_a_new_digest_does_not_fit_its_seal(desk, closed):
    honest = record_document(desk.round(closed))
    forged = honest | {"outcome": "approved"}
    entry = honest["checkpoint"]["entry"].replace(digest(sealed_text(honest)), digest(sealed_text(forged)))
    with_entry = forged | {"checkpoint": honest["checkpoint"] | {"entry": entry}}
    for document, code in ((forged, "record_changed"), (with_entry, "checkpoint_changed")):
        assert codes(Export(json.dumps(document | {"digest": content_digest(document)})).problems()) == {code}


def test_an_export_survives_being_saved_by_another_program(desk, closed):
    text = json.dumps(record_document(desk.round(closed)), sort_keys=True, ensure_ascii=False)
    assert passes(text.replace(".0,", ","))


def test_a_finished_record_needs_its_seal_and_one_value_for_each_key(desk, closed):
    document = record_document(desk.round(closed))
    assert codes(Export(json.dumps(document | {"checkpoint": None})).problems()) == {"seal_missing"}
    assert not passes('{"outcome": "approved", ' + json.dumps(document)[1:])


def test_the_commands_export_and_verify(cli, repo, tmp_path):
    repo.commit({"app.py": "a = 1\n"})
    repo.branch("change")
    repo.commit({"app.py": "a = 2\n"})
    (tmp_path / "r.json").write_text(json.dumps(report(seen(line=1))))
    cli("review", repo.path, "--report", tmp_path / "r.json", "--accept", status=1)
    (tmp_path / "marks").write_text(cli("checkpoint").stdout, encoding="utf-16", newline="\r\n")
    assert "whoever owns the database can rewrite it" in cli("verify").stdout
    assert "agrees with 1 checkpoint" in cli("verify", "--checkpoint", tmp_path / "marks").stdout
    assert "cut off" in cli("verify", "--checkpoint", f"shop:999:{'0' * 64}", status=1).stdout

    text = cli("export", 1, "--format", "json").stdout
    cli.env["REVIEW_LEDGER_HOME"] = str(tmp_path / "elsewhere")
    (tmp_path / "good.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    cli("verify", tmp_path / "good.json")
    assert "was edited" in cli("verify", "-", stdin=text.replace("changes_requested", "approved"), status=1).stdout
    assert "not valid JSON" in cli("verify", "-", stdin=text[:-30], status=1).stdout
    assert not (tmp_path / "elsewhere" / "ledger.sqlite3").exists()
