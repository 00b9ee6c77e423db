import csv
import io
import warnings
import zipfile
from datetime import date

import pytest
from django.contrib.auth.models import User

from reviews.actions.admin.signing_keys import present_key
from reviews.actions.decisions.merges import record_merge
from reviews.analytics.selection import select
from reviews.errors import Refusal
from reviews.formats.proof import read_checkpoints
from reviews.formats.signed.archives import check_archive
from reviews.models import Override
from reviews.models.guards import remove_guards
from reviews.queries.signed.pack import REPORTS, audit_pack
from reviews.queries.verify import verify_ledger
from reviews.rules.quarters import quarter_dates, recent_quarters
from tests.factories import ADMIN, RepositoryFactory


def pack_of(actor, quarter="2025-Q1", **filters):
    return audit_pack(actor, select(actor, quarter_dates(quarter) | filters), present_key)


def files_of(pack):
    with zipfile.ZipFile(io.BytesIO(pack)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rows(files, name, *columns):
    return [tuple(row[one] for one in columns) for row in csv.DictReader(io.StringIO(files[name].decode("utf-8-sig")))]


def test_it_says_what_merged_who_reviewed_and_decided_and_every_exception(history):
    files = files_of(pack_of(history.lead))
    assert rows(files, "merged.csv", "change", "standing", "open_blockers", "merged_by") == [
        ("shop change-1", "approved", "0", "maintainer"),
        ("shop change-2", "overridden", "1", "maintainer"),
        ("shop change-3", "stale", "0", "maintainer"),
        ("shop change-4", "unreviewed", "0", "other"),
        ("shop change-5", "against the verdict (changes requested)", "0", "other"),
        ("shop change-6", "unreviewed", "0", "maintainer"),
    ]
    rounds = rows(files, "rounds.csv", "verdict", "reviewed_by", "decided_by")
    assert [verdict for verdict, *_ in rounds] == [
        *("approved", "changes requested", "approved", "changes requested", "escalated", "approved"),
        *("none (void)", "changes requested"),
    ]
    assert rounds[2][2] == "the policy's rules alone"
    assert "a (program); b (program, gave no report)" in rounds[4][1] and "t (program" not in rounds[4][1]
    assert rounds[3][2].startswith("teammate (person) amended") and rounds[3][2].endswith(
        "lead (person) overrode the verdict"
    )
    assert rows(files, "exceptions.csv", "when", "who", "did", "reason") == [
        ("2025-03-10 23:30", "lead (person)", "Let a change pass against its verdict", "'=It ships today"),
        ("2025-03-14 10:00", "lead (person)", "Voided a round, so that it no longer counts", "The brief leaked"),
    ]
    page = files["report.html"].decode()
    assert all(f'id="{name}"' in page for name in REPORTS) and "had not ended" not in page
    assert verify_ledger(checkpoints=read_checkpoints(files["checkpoints.txt"].decode())) == []


def test_a_quarter_holds_only_its_own_and_says_when_it_is_not_over(history):
    record_merge(history.bot, history.repository, name="#9", head="9" * 40, title="<script>x</script>")
    files = files_of(pack_of(history.lead, "2025-Q2"))
    assert [len(rows(files, name)) for name in ("merged.csv", "rounds.csv", "exceptions.csv")] == [1, 0, 0]
    page = files["report.html"].decode()
    assert "had not ended" in page and "&lt;script&gt;" in page and "<script" not in page


def test_it_is_for_a_lead_who_is_a_person_and_leaves_nothing_out(history, client):
    RepositoryFactory(name="elsewhere")
    assert b"elsewhere" in files_of(pack_of(ADMIN))["report.html"]
    assert not any(b"elsewhere" in content for content in files_of(pack_of(history.lead)).values())
    for actor in (history.viewer, history.outsider, history.member("robot", "lead", bot=True)):
        with pytest.raises(Refusal, match=r"for a lead|Only a person"):
            pack_of(actor)
    with pytest.raises(Refusal, match="leaves nothing out"):
        pack_of(history.lead, author="somebody")
    client.force_login(User.objects.get(username="lead"))
    assert '<option value="2025-Q1" selected>' in client.get("/reports/export/").text
    assert "report.html" in files_of(client.get("/reports/export/audit-pack.zip?quarter=2025-Q1&repository=").content)


def test_a_ledger_that_does_not_verify_is_not_signed(history):
    remove_guards()
    Override.objects.update(reason="Nothing to see")
    with pytest.raises(Refusal, match=r"does not verify. Override \d+ was changed"):
        pack_of(history.lead)


def test_any_change_to_a_pack_is_found(history):
    pack, keys = pack_of(history.lead), [present_key().public_key()]
    files = files_of(pack)

    def problems(members):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive, warnings.catch_warnings(action="ignore"):
            for name, content in members:
                archive.writestr(name, content)
        return list(map(str, check_archive(buffer.getvalue(), keys)[0]))

    assert problems(files.items()) == []
    assert problems((files | {"merged.csv": b""}).items()) == ["merged.csv was edited."]
    assert problems((files | {"more.html": b""}).items()) == ["more.html was added."]
    assert problems([("rounds.csv", b""), *files.items()]) == ["rounds.csv is there twice."]
    assert problems(one for one in files.items() if one[0] != "exceptions.csv") == ["exceptions.csv was taken out."]
    with pytest.raises(Refusal, match="signature does not fit"):
        problems((files | {"SHA256SUMS": b""}).items())
    with pytest.raises(Refusal, match="damaged"):
        check_archive(pack[:-100], keys)


def test_quarters():
    assert quarter_dates("2024q4") == {"since": "2024-10-01", "until": "2024-12-31"}
    assert quarter_dates("2025-Q2") == {"since": "2025-04-01", "until": "2025-06-30"}
    assert recent_quarters(date(2025, 3, 31), 2) == ["2025-Q1", "2024-Q4"]
    for text in ("", "2025-Q5", "25-Q1", "2025"):
        with pytest.raises(Refusal, match="not a quarter"):
            quarter_dates(text)
