from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviews.actions.decisions.seats import void_round
from tests.access.world import diff
from tests.api_client import Api
from tests.desk import answers, report, seen

HANGS = seen("The call has no timeout", 1, category="correctness", detail="It waits for ever")
NAME = seen("Rename the variable", 9, "nit", "lib/names.py", category="style")


def test_findings_are_filtered_and_searched(desk):
    desk.use("panel", "a", "b")
    desk.say("a", report(HANGS))
    desk.say("b", report(NAME))
    desk.review(diff())
    api = Api.of(desk.viewer)
    for query, expected in {
        "": "i1-F2 i1-F1",
        "severity=nit": "i1-F2",
        "disposition=feature": "i1-F1",
        "category=Style": "i1-F2",
        "path=lib/": "i1-F2",
        "path=lib": "",
        "reviewer=a": "i1-F1",
        "in_scope=false": "i1-F2",
        "q=TIMEOUT+call": "i1-F1",
        "q=timeout+variable": "",
        "q=%25": "",
        "ticket=7&status=open": "i1-F1",
        "ticket=7&status=untriaged": "",
        "ticket=8": "",
    }.items():
        assert [one["id"] for one in api.all(f"findings/?{query}")] == expected.split(), query
    assert "status: it needs" in api.get("findings/?status=open", 400)["detail"]


def test_a_finding_is_listed_once_and_a_void_round_does_not_speak_for_it(desk):
    desk.say("a", report(HANGS), report(HANGS, audit=answers(i1_F1=False)))
    first, second = desk.review(diff()), desk.review(diff("url"))
    api = Api.of(desk.viewer)
    assert [(one["id"], one["round_id"]) for one in api.all("findings/")] == [("i1-F1", second.id)]
    void_round(desk.lead, desk.round(second), "A leaked brief")
    assert [(one["id"], one["round_id"]) for one in api.all("findings/")] == [("i1-F1", first.id)]
    assert [one["round_id"] for one in api.all(f"findings/?round={second.id}")] == [second.id]


def test_pages_give_every_row_once_in_a_constant_number_of_queries(desk):
    paths = ["rounds/", "findings/", "deferred/", "work-items/", "events/"]
    paths += ["repositories/shop/tickets/", "repositories/shop/seats/"]
    desk.say("a", report(HANGS, NAME))
    api, counts = Api.of(desk.viewer), []
    for ticket in range(1, 5):
        desk.triage(desk.review(diff(), ticket=ticket, accept=False), i1_F2="defer")
        api.get("events/")
        with CaptureQueriesContext(connection) as queries:
            whole = [api.get(path)["results"] for path in paths]
        counts.append(len(queries))
    assert len(set(counts)) == 1, counts
    assert all(len(rows) >= 4 for rows in whole)
    assert [api.all(f"{path}?limit=3") for path in paths] == whole


def test_an_author_is_found_in_any_letter_case_as_in_the_reports(desk):
    record = desk.review()
    author, api = desk.round(record).author, Api.of(desk.viewer)
    assert [one["id"] for one in api.all(f"rounds/?author={author.swapcase()}")] == [record.id]
    assert api.all("rounds/?author=nobody") == []
