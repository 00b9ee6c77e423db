import csv
import html
import io
import json
import re
import zipfile

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from reviews.analytics.catalogue import TOPICS
from reviews.errors import Refusal
from reviews.formats.proof import Export
from reviews.models import Account, Round
from tests.api_client import Api
from tests.cli import run_in_process

MARCH = "since=2025-03-01&until=2025-03-31"


def signed_in(actor):
    client = Client()
    client.force_login(User.objects.get(pk=actor.user_id))
    return client


def sheet(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("topic", [*TOPICS, "replay"])
def test_every_link_of_a_report_page_leads_somewhere(history, topic):
    client = signed_in(history.lead if topic == "access" else history.viewer)
    page = client.get(f"/reports/{topic}/?{MARCH}").text
    assert "Void rounds are left out: 1 here" in page and "style=" not in page
    links = sorted({html.unescape(link) for link in re.findall(rf'href="(/reports/{topic}/[^"]+)"', page)})
    # Nothing serious was dismissed in this history, and a zero leads nowhere.
    assert any("figure=" in link for link in links) == (topic != "dismissed")
    for link in links[:: 4 if topic == "replay" else 1]:
        assert client.get(link).status_code == 200, link


def test_a_page_follows_its_readers_time_zone(history):
    Account.objects.filter(user=history.viewer.user_id).update(time_zone="Asia/Tokyo")
    rows = sheet(signed_in(history.viewer).get("/reports/merges/?since=2025-03-11&until=2025-03-11&format=csv"))
    assert [(row["merged_at"], row["allowed_by"], row["reason"]) for row in rows] == [
        ("2025-03-11 08:35", "lead", "'=It ships today")
    ]


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("outcomes/?since=soon", 400),
        ("outcomes/?format=pdf", 400),
        ("outcomes/?format=csv&table=none", 404),
        ("outcomes/rows/?figure=none", 404),
        ("outcome/", 404),
        ("replay/?threshold=11", 400),
        ("replay/?under=../policy.toml", 400),
        ("export/?format=pdf", 400),
    ],
)
def test_a_bad_address_gets_a_page_that_says_why(history, address, status):
    assert signed_in(history.viewer).get(f"/reports/{address}").status_code == status


def test_exports_are_for_those_with_a_role(history):
    round = Round.objects.get(ticket__number=2)
    addresses = [
        f"/rounds/{round.pk}/export.md",
        f"/seats/{round.seat_id}/dossier",
        f"/tickets/{round.ticket_id}/work-items.zip",
    ]
    viewer, outsider = signed_in(history.viewer), signed_in(history.outsider)
    assert [outsider.get(address).status_code for address in addresses] == [404] * 3
    assert json.loads(outsider.get("/reports/export/?format=json").getvalue())["rounds"] == []
    assert "shop" not in outsider.post("/reports/verify/").text
    verdict, dossier, items = (viewer.get(address).getvalue() for address in addresses)
    assert b"Two buyers" in verdict and b"Overridden on 2025-03-10 by lead" in dossier
    item = zipfile.ZipFile(io.BytesIO(items)).read("2-001-i1-F1.md").decode()
    assert all(part in item for part in ("# Work item 1: Two buyers", "State: open", "Parent: ticket 2", "`app.py:30`"))


def test_a_date_range_streams_and_verifies_until_a_round_is_taken_out(history):
    response = signed_in(history.viewer).get(f"/reports/export/?{MARCH}&format=json")
    text = response.getvalue().decode()
    document = json.loads(text)
    assert response.streaming and [one["ticket"] for one in document["rounds"]] == [1, 1, 2, 3, 3, 4, 5]
    assert Export(text).problems() == []
    del document["rounds"][2]
    assert [problem.code for problem in Export(json.dumps(document)).problems()] == ["export_changed"]


def test_the_verify_page_checks_the_ledger_checkpoints_and_an_export(history):
    client = signed_in(history.viewer)
    text = client.get(f"/rounds/{Round.objects.get(ticket__number=2).pk}/export.json").getvalue()
    mark = re.search(r"shop:\d+:\w{64}", client.get("/reports/verify/").text)[0]

    def checked(**form):
        return client.post("/reports/verify/", form).text

    assert "agrees with 2 checkpoints" in checked(checkpoints=mark, export=SimpleUploadedFile("r.json", text))
    assert "was edited" in checked(export=SimpleUploadedFile("r.json", text.replace(b"It ships", b"It slips")))
    assert "was cut off" in checked(checkpoints=mark.replace("shop:", "shop:9"))
    assert "is not a checkpoint" in checked(checkpoints="shop")


def test_the_api_gives_figures_their_rows_and_csv(history):
    api = Api.of(history.viewer)
    figure = api.get(f"reports/reviewers/?{MARCH}")["tables"]["scorecard"]["rows"][0]["raised"]
    assert figure["value"] == len({row["finding"] for row in api.all(f"{figure['rows']}&limit=3")}) == 4
    rows = sheet(api.client.get(f"/api/v1/reports/reviewers/?{MARCH}&format=csv&table=runs"))
    assert [(row["cost"], row["cost_incomplete"]) for row in rows] == [("2.5", "no"), ("1.25", "yes"), ("", "yes")]
    assert api.get(f"reports/replay/?{MARCH}&without=b")["figures"]["changed"]["value"] == 2


def test_the_api_exports_verifies_and_records_merges(history):
    api = Api.of(history.bot)
    dossier = api.client.get("/api/v1/repositories/shop/seats/review/1/export/").getvalue().decode()
    assert len(Export(dossier).records) == 2 and Export(dossier).problems() == []
    assert Export(dossier.replace('"status": "accepted"', '"status": "open"', 1)).problems()
    assert [one["name"] for one in api.all("repositories/shop/tickets/2/export/")] == ["2-001-i1-F1.md"]
    assert api.send("GET", f"export/?{MARCH}&format=sarif")["Content-Type"] == "application/sarif+json"
    marks = [one["checkpoint"] for one in api.all("checkpoints/")]
    round = Round.objects.get(ticket__number=7)
    merge = api.post(
        "repositories/shop/merges/", {"kind": "branch", "name": "change-7", "head": round.revision.head}, 201
    )
    assert (merge["round_id"], merge["outcome"], merge["open_blockers"]) == (round.pk, "approved", [])
    assert api.post("verify/", {"checkpoints": marks})["verified"]


def test_the_commands(history, capsys, tmp_path):
    def run(*args):
        assert not run_in_process(*args)
        return capsys.readouterr().out

    dates = ("--since", "2025-03-01", "--until", "2025-03-31", "--time-zone", "UTC")
    assert all(topic.question in run("report", *dates) for topic in list(TOPICS.values())[::5])
    assert json.loads(run("report", "merges", "--json", *dates))["figures"]["unreviewed"]["value"] == 2
    assert len(run("report", "merges", "--rows", "unreviewed", "--format", "csv", *dates).splitlines()) == 3
    assert run("export", "--dossier", "review/1", "--repo", "shop").startswith("# Dossier of `review/1`")
    assert "2-001-i1-F1.md" in run("export", "--work-items", "2", "--repo", "shop", "--into", str(tmp_path / "items"))
    (tmp_path / "march.json").write_text(run("export", "--format", "json", *dates))
    replayed = json.loads(run("replay", str(tmp_path / "march.json"), "--without", "b", "--json"))
    assert replayed["figures"]["changed"]["value"] == 2
    assert "That is the stored verdict." in run("replay", str(Round.objects.get(ticket__number=2).pk))
    with pytest.raises(Refusal, match="Name a round"):
        run("export")
