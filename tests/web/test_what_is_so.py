"""A page says what is so, and offers the action that works."""

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from reviews.access import Actor
from reviews.actions.admin.repositories import add_repository, set_role
from reviews.actions.admin.tokens import Scope, create_bot_token
from reviews.actions.decisions.merges import record_merge
from reviews.actions.decisions.regroup import merge_findings
from reviews.actions.decisions.seats import void_round
from reviews.actions.decisions.verdicts import override_verdict
from reviews.errors import Conflict
from reviews.models import Finding, Round
from reviews.rules.limits import Limits
from reviews.rules.vocabulary import ArtifactKind, Surface
from reviews.sources.change import document_change
from tests.desk import answers, audited, report, seen
from tests.factories import ADMIN, AdminFactory
from tests.web.reading import fields, words

TICKET = "/repositories/shop/tickets/7/"


def test_every_finding_is_on_the_page_of_changes_and_under_its_own_line(desk, browse):
    elsewhere = [
        seen("On an old line", 20),
        seen("In another file", 1, path="README.md"),
        seen("All of it", None, path=None),
    ]
    desk.say("a", report(*elsewhere, seen("A dropped remark", 40, "nit")))
    url, viewer = f"/rounds/{desk.review().id}/changes/", browse(desk.viewer)
    assert "About the change as a whole major All of it" in words(viewer.get(url))
    assert "README.md unchanged 1 finding" in words(viewer.get(url))
    code = words(viewer.get(f"{url}file/?path=app.py"))
    assert "20 v20 = 20 major On an old line" in code and "40 v40 = 40 nit A dropped remark" in code
    assert "# Shop major In another file" in words(viewer.get(f"{url}file/?path=README.md"))


def test_the_ticket_says_who_voided_and_overrode_and_an_old_override_looks_stale(desk, browse):
    desk.say("a", report(seen()))
    void_round(desk.lead, desk.round(desk.review()), "The brief was wrong")
    override_verdict(desk.lead, desk.round(desk.review()), "It ends the outage")
    desk.push(line20="v20 = 0")
    ticket, inbox = (words(browse(desk.lead).get(url)) for url in (TICKET, "/"))
    assert "lead voided round 1 The brief was wrong just now" in ticket
    assert "lead overrode the verdict of round 1 It ends the outage" in ticket
    assert all("Overridden: changes requested, stale" in text for text in (ticket, inbox))


def test_at_the_cap_the_ticket_offers_the_grant(desk, browse):
    desk.use("panel", "a", max_rounds=1)
    desk.say("a", report(seen()))
    desk.review()
    text = words(browse(desk.lead).get(TICKET))
    assert "Grant one more round" in text and "Start the next round" not in text


def test_a_batch_whose_head_has_moved_looks_stale_in_the_inbox(desk, browse, batch):
    desk.push(line20="v20 = 0")
    assert "Stale: the head has moved" in words(browse(desk.teammate).get("/"))


def test_the_next_round_keeps_the_base(desk, browse):
    desk.repo.run("branch", "stacked-on")
    desk.push(line20="v20 = 0")
    record = desk.review(desk.change(base="stacked-on"))
    assert "base=stacked-on" in browse(desk.teammate).get(f"/rounds/{record.id}/").text


def test_a_promoted_finding_reads_as_one_to_fix_and_an_accepted_one_as_closed(desk, browse, batch):
    desk.triage(batch, i1_F2="defer", i1_F3="defer")
    teammate, ids = browse(desk.teammate), dict(Finding.objects.values_list("key", "pk"))
    promoted = teammate.post(f"/findings/{ids['i1-F2']}/promote/", {"ticket": desk.ticket}, follow=True)
    assert f'href="{TICKET}#work">Work item 2' in promoted.text
    teammate.post(f"/findings/{ids['i1-F3']}/deferral/", {"choice": "accept"})
    assert "never checked shop review/7 i1-F2 app.py:30 Must fix Open" in words(
        teammate.get("/findings/?disposition=feature")
    )
    assert "Accepted for good" in words(teammate.get(f"/findings/{ids['i1-F3']}/"))


def test_the_audit_still_shows_the_code_then_after_the_first_round_is_voided(desk, browse):
    desk.say("a", report(seen()), report(audit=answers(i1_F1=True)))
    first = desk.round(desk.review())
    desk.push(line10="v10 = mended()")
    second = desk.review()
    void_round(desk.lead, first, "The brief was wrong")
    text = words(browse(desk.viewer).get(f"/rounds/{second.id}/audit/i1-F1/"))
    assert text.index("has been voided since") < text.index("v10 = fetch(10)") < text.index("v10 = mended()")


@pytest.mark.parametrize("query", ["q=app.py:10", "q=review/7+F1", "q=ÜBERLAUF", "reviewer=pat"])
def test_search_finds_whatever_a_row_shows(desk, browse, query):
    desk.use("panel", "Pat")
    desk.say("Pat", report(seen("Ein Überlauf")))
    desk.review()
    viewer = browse(desk.viewer)
    assert "Ein Überlauf" in words(viewer.get(f"/findings/?{query}"))
    assert "Ein Überlauf" not in words(viewer.get(f"/findings/?{query}9"))


def test_a_merge_of_findings_outlasts_a_push(desk, batch):
    merge_findings(desk.teammate, desk.round(batch), ["i1-F1", "i1-F2"])
    desk.push(line20="v20 = 0")
    assert [one.id for one in desk.review(accept=False).findings] == ["i1-F1", "i1-F3"]


def test_one_upload_resolves_a_specs_findings_and_starts_the_next_round(desk, browse):
    desk.use("solo", "a")
    desk.say("a", report(seen(line=1, path="spec.md") | {"class": "spec"}), report(audit=answers(s1_F1=True)))
    desk.review(document_change("spec.md", "# Cards expire\n", Limits()), surface=Surface.SPECS)
    sent = {"ticket": 7, "policy": "test", "surface": "specs", "addresses": "on"}
    upload = SimpleUploadedFile("spec.md", b"# Cards expire after a year\n")
    browse(desk.teammate).post("/repositories/shop/open/?kind=document", sent | {"file": upload})
    assert audited(desk.run(Round.objects.latest("id"))) == {"s1-F1": "accepted"}


def test_a_second_report_is_not_shown_as_taken(desk, browse):
    desk.use("panel", {"name": "eyes", "remote": desk.teammate.name})
    url, teammate = f"/assignments/{desk.open().assignments.get().pk}/", browse(desk.teammate)
    teammate.post(url, {"do": "report", "report-summary": "Fine"}, follow=True)
    text = words(teammate.post(url, {"do": "report", "report-summary": "Not fine after all"}))
    assert "This report was not taken" in text and "Your report is in" not in text and "Not fine after all" in text


def test_the_usual_90_days_do_not_follow_the_reader_and_wrong_dates_are_a_field_error(desk, browse):
    viewer = browse(desk.viewer)
    assert fields(viewer.get("/reports/outcomes/"))["since"] == ""
    wrong = viewer.get("/reports/outcomes/?since=2025-02-01&until=2025-01-01&author=sam")
    assert (wrong.status_code, fields(wrong)["author"]) == (400, "sam") and 'class="field-error"' in wrong.text


def test_one_head_that_is_reported_twice_is_one_merge(desk):
    for kind, name in ((ArtifactKind.PULL_REQUEST, "#1"), (ArtifactKind.DIFF, "diff")):
        record_merge(desk.teammate, desk.repository, kind=kind, name=name, head=desk.repo.head)
    assert desk.repository.merges.count() == 1


def test_the_list_of_tokens_says_what_each_can_really_do(desk, browse):
    for name in ("demoted", "disabled"):
        create_bot_token(ADMIN, name, Scope(desk.repository))
    set_role(ADMIN, desk.repository, User.objects.get(username="demoted"), None)
    User.objects.filter(username="disabled").update(is_active=False)
    text = words(browse(desk.lead).get("/settings/tokens/"))
    assert "demoted bot with no role in shop" in text and "its account is disabled" in text


def test_a_missing_policy_is_not_shown_as_the_default_and_a_name_is_taken_in_any_case(desk, browse):
    admin = browse(Actor.of(AdminFactory()))
    admin.post("/repositories/shop/", {"policy": "test"})
    (desk.home / "policies/test.toml").unlink()
    assert '<option value="test" selected>test (its file is missing)' in admin.get("/repositories/shop/").text
    with pytest.raises(Conflict, match="named 'shop'"):
        add_repository(ADMIN, "SHOP")
