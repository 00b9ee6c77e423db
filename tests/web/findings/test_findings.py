import re
from html import unescape

import pytest

from reviews.actions.decisions.seats import void_round
from reviews.models import Finding
from reviews.web.findings import pages as findings
from tests.desk import report, seen
from tests.web.reading import words

TICKET = "/repositories/shop/tickets/7/"


def listed(response):
    return re.findall(r"<span>i1-(F\d+)</span>", response.text)


def follow(client, response, direction):
    link = re.search(rf'rel="{direction}" href="([^"]+)"', response.text)
    return link and client.get(unescape(link[1]))


def url_of(key):
    return f"/findings/{Finding.objects.get(key=key).pk}/"


def test_filters(desk, browse, batch):
    desk.triage(batch, i1_F2="defer")
    viewer = browse(desk.viewer)
    for query, expected in {
        "": "F3 F2 F1",
        "q=TIMEOUT+app.py": "F1",
        "q=i1-f2": "F2",
        "severity=minor": "F3",
        "disposition=defer": "F2",
        "status=open": "F3 F1",
        "reviewer=b&repository=shop": "F1",
        "alert=on": "",
        "severity=grave": "",
        "before=99999999999999999999": "F3 F2 F1",
    }.items():
        assert listed(viewer.get(f"/findings/?{query}")) == expected.split(), query
    assert listed(browse(desk.outsider).get("/findings/")) == []
    assert viewer.get("/findings/?q=%00").status_code == 400


@pytest.mark.parametrize("query", ["", "status=open"])
def test_paging_shows_each_finding_once(desk, browse, monkeypatch, query):
    monkeypatch.setattr(findings, "_SEARCHED_FOR_STATUS", 70)
    desk.say("a", report(*(seen(f"Fault {n}", None, "minor", None, rule=f"R{n}") for n in range(120))))
    desk.review()
    viewer = browse(desk.viewer)
    pages = [viewer.get(f"/findings/?{query}")]
    while page := follow(viewer, pages[-1], "next"):
        pages.append(page)
    assert [key for page in pages for key in listed(page)] == [f"F{n}" for n in range(120, 0, -1)]
    assert listed(follow(viewer, pages[2], "prev")) == listed(pages[1])


def test_a_finding_has_one_row_and_its_whole_history(desk, browse):
    desk.say("a", report(seen()))
    desk.review()
    head, teammate = desk.push(line10="v10 = fetch(10, 1)"), browse(desk.teammate)
    resolve = f"{url_of('i1-F1')}resolve/"
    assert "does not exist" in words(teammate.post(resolve, {"kind": "addressed", "revision": "f00"}))
    assert "needs a reason" in words(teammate.post(resolve, {"kind": "withdrawn"}))
    teammate.post(resolve, {"kind": "addressed"})
    second = desk.review()
    history = words(teammate.get(url_of("i1-F1"))).partition("History")[2]
    steps = ["Raised at app.py:10", "teammate decided", f"resolved it at {head[:10]}", "Seen again", "by a refused"]
    assert sorted(steps, key=history.index) == steps
    assert listed(teammate.get("/findings/")) == ["F1"]
    void_round(desk.lead, desk.round(second), "It was told too much")
    assert listed(teammate.get("/findings/?status=claimed")) == ["F1"]


def test_the_deferred_list_warns_and_takes_decisions(desk, browse, batch, home):
    (home / "config.toml").write_text("deferred_warning = 1")
    desk.triage(batch, i1_F2="defer", i1_F3="defer")
    teammate = browse(desk.teammate)
    assert "shop has 2 deferred findings" in words(teammate.get("/findings/deferred/"))
    assert "Promote</button>" not in browse(desk.viewer).get("/findings/deferred/").text
    teammate.post(f"{url_of('i1-F3')}deferral/", {"choice": "carry"})
    asking = teammate.post(f"{url_of('i1-F2')}deferral/", {"choice": "promote"})
    teammate.post(asking.url, {"ticket": desk.ticket})
    page = teammate.get("/findings/deferred/")
    assert listed(page) == ["F3"]
    assert "carried by teammate" in words(page)
    assert "2. The result is never checked" in words(teammate.get(TICKET))


def test_the_inbox_puts_alerts_first_and_lets_go_of_what_is_settled(desk, browse):
    desk.say("a", report(seen("Leaks the key", 10, "blocker", category="security")))
    record, lead = desk.review(accept=False), browse(desk.lead)
    assert re.search("Security alerts .* Leaks the key .* Waiting for triage", words(lead.get("/")))
    assert "You have no role" in words(browse(desk.outsider).get("/"))
    desk.triage(record)
    assert re.search("Leaks the key .* Waiting for fixes", words(lead.get("/")))
    desk.resolve("i1-F1", "withdrawn", reason="It is a public key")
    desk.say("a", None)
    escalated = desk.review(again=True)
    assert "Security alerts" not in words(lead.get("/"))
    assert "Waiting for a decision" in words(lead.get("/"))
    lead.post(f"/rounds/{escalated.id}/override/", {"reason": "Fine"})
    assert "Nothing is waiting for you" in words(lead.get("/"))


def test_the_ticket_takes_edits_marks_and_every_act_on_its_seat(desk, browse, batch):
    desk.triage(batch)
    desk.repo.branch("again")
    desk.push(line20="v20 = 0")
    desk.review()
    lead, teammate = browse(desk.lead), browse(desk.teammate)
    old, new = desk.seat.artifacts.order_by("id")
    teammate.post(f"{TICKET}edit/", {"title": "Fetch it", "body": "## Acceptance criteria\r\n- It is fast"})
    assert teammate.post(f"{TICKET}work/1/", {"kind": "waived", "reason": "No"}).status_code == 400
    assert teammate.post(f"{TICKET}seats/review/retire/", {"reason": "No"}).status_code == 403
    lead.post(f"{TICKET}work/1/", {"kind": "waived", "reason": "Next week"})
    lead.post(f"{TICKET}seats/review/replace/", {"old": old.pk, "new": new.pk, "reason": "Started over"})
    lead.post(f"{TICKET}seats/review/vacate/", {"reason": "Notes lost"})
    text = words(lead.post(f"{TICKET}seats/review/retire/", {"reason": "Drifted"}, follow=True))
    timeline = ["review/7#2", "retired generation 1 Drifted", "vacant Notes lost", "again replaced change", "Round 1"]
    assert sorted(timeline, key=text.index) == timeline
    assert "lead marked work item 1 as waived" in text
    assert desk.seat.ticket.texts.latest("id").criteria == ["It is fast"]
